"""A built-in game with some of its rules replaced, and several such in one run."""

from collections.abc import Callable, Mapping
from copy import copy
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from gamelab.backends.kernels import replacing
from gamelab.backends.kernels.rulebook import KernelRulebook
from gamelab.backends.kernels.state import MAX_CANDIDATES
from gamelab.backends.kernels.table import KernelTable
from gamelab.backends.python.rulebook import PlainRulebook
from gamelab.engine.bots import Bot
from gamelab.engine.dependencies import Dependencies
from gamelab.engine.knob_parts import Knobs
from gamelab.engine.knobs import Knob, Setting, digest
from gamelab.engine.records import copy_of
from gamelab.engine.rulebook import Player, Rulebook
from gamelab.engine.rules import MARK, VARIANT
from gamelab.engine.versions import FROM_SOURCE, fingerprint
from gamelab.inputs.errors import InputError, caution
from gamelab.jit.compiler import inlined


@dataclass(frozen=True, eq=False, repr=False)
class Variant:
    """A built-in game under other rules, from `gl.variant`. It goes wherever a game does."""

    base: Rulebook
    name: str
    rules: Mapping[str, Callable[..., Any]]
    knobs: Knobs

    def __repr__(self) -> str:
        own = ", ".join([*self.rules, *self.knobs]) or "name"
        return f"<{self.name}: {self.base.name} with its own {own}>"


_made: dict[str, Rulebook] = {}


def rulebook_of(
    *variants: Variant, mixed: bool = False, fingerprints: tuple[str, ...] = ()
) -> Rulebook:
    """One variant; or, `mixed`, the base game and them all, with a knob that chooses among them.

    A worker is given the fingerprints, as code that it is sent may hash differently.
    """
    fingerprints = fingerprints or tuple(fingerprint(_code_of(one)) for one in variants)
    declared = [[(name, repr(vars(knob))) for name, knob in one.knobs.items()] for one in variants]
    key = digest(
        [variants[0].base.name, mixed, [one.name for one in variants], fingerprints, declared]
    )[:8]
    if key not in _made:
        _made[key] = _built(variants, mixed, fingerprints, key)
    return _made[key]


def _code_of(variant: Variant) -> tuple[Any, ...]:
    return tuple(sorted(variant.rules.items())), tuple(variant.knobs.items())


def _built(
    variants: tuple[Variant, ...], mixed: bool, fingerprints: tuple[str, ...], key: str
) -> Rulebook:
    base, mark, knobs = variants[0].base, MARK + key, _knobs(variants, mixed)
    compiled = isinstance(base, KernelRulebook)
    for name, rule in base.rules.items():
        in_python, in_kernels = rule.usual, inlined(rule.usual)
        for choice, one in enumerate(variants, mixed):
            if name in one.rules:
                pair: tuple[Any, ...] = replacing.replacement(
                    rule, one.rules[name], base.knobs | knobs, compiled=compiled
                )
                if mixed:
                    chosen = choice if compiled else one.name
                    pair = tuple(
                        replacing.chosen_by_variant(chosen, *both)
                        for both in zip(pair, (in_python, in_kernels), strict=True)
                    )
                rule.in_python[mark], rule.in_kernels[mark] = in_python, in_kernels = pair
                rule.replacers.setdefault(mark, set()).add(choice)
    # Adding a candidate must not look like an edit, so a mixture is known by its games alone.
    version = f"{base.schema.version}." + (
        f"{0:010}-{key[:6]}-{FROM_SOURCE}" if mixed else fingerprints[0]
    )
    kind: Any = _OfKernels if compiled else _OfPython
    made = kind(base, knobs, mark)
    made.variants, made.mixed, made.fingerprints = variants, mixed, fingerprints
    made.name = base.name if mixed else variants[0].name
    made.doc = base.doc if mixed else f"{made.name}, a variant of {base.doc}"
    made.knobs, made.rules, made.built_in = base.knobs | knobs, base.rules, True
    made.schema = replace(base.schema, name=made.name, version=version, base=base.name)
    made.check_names()
    if compiled:
        replaced = ", ".join(dict.fromkeys(name for one in variants for name in one.rules))
        owners = ", ".join(one.name for one in variants)
        made.equip(base.sources + key, f"The rule {replaced} of {owners}")
    return made


def _knobs(variants: tuple[Variant, ...], mixed: bool) -> dict[str, Knob[Any]]:
    """Variants that share a knob's name share the knob. Each keeps its own default and range."""
    knobs: dict[str, Knob[Any]] = {}
    for variant in variants:
        for name, own in variant.knobs.items():
            knob = knobs.setdefault(name, copy(own))
            if (type(knob.default), knob.dtype, knob.choices) != (
                type(own.default),
                own.dtype,
                own.choices,
            ):
                raise InputError(
                    f"Two variants have a knob {name}, of different kinds. Rename one."
                )
            knob.low, knob.high = min(knob.low, own.low), max(knob.high, own.high)
    if mixed:
        names = [variants[0].base.name, *(one.name for one in variants)]
        knobs[VARIANT] = Knob(names[0], choices=names, doc="Whose rules are played.").named(VARIANT)
    return knobs


class _Varied(Rulebook):
    variants: tuple[Variant, ...]
    mixed: bool
    fingerprints: tuple[str, ...]

    def __reduce__(self) -> tuple[Any, ...]:
        return partial(rulebook_of, mixed=self.mixed, fingerprints=self.fingerprints), self.variants

    def users_parts(self) -> list[Any]:
        return [code for variant in self.variants for code in variant.rules.values()]

    def played_at(self, setting: Setting) -> Rulebook:
        if not self.mixed:
            return self
        chosen = [one for one in self.variants if one.name == setting[VARIANT]]
        prints = tuple(self.fingerprints[self.variants.index(one)] for one in chosen)
        return rulebook_of(*chosen, fingerprints=prints) if chosen else self.variants[0].base

    def check(self, setting: Setting) -> None:
        super().check(setting)
        for variant in self.variants:
            if not self.mixed or variant.name == setting[VARIANT]:
                _check_knobs(variant, self.changed(setting))


def _check_knobs(variant: Variant, changed: Setting) -> None:
    for name, knob in variant.knobs.items():
        knob.check(changed.get(name, knob.default))
    for name, code in variant.rules.items():
        for unread in set(variant.base.rules[name].instead_of) & set(changed):
            if unread not in (found := Dependencies(code)).attributes | found.texts:
                caution(
                    f"{unread} changes nothing in {variant.name}, whose {name} does not read it."
                )


class _OfKernels(_Varied, KernelRulebook):
    def __init__(self, base: KernelRulebook, knobs: Knobs, mark: str) -> None:
        vars(self).update(vars(base))
        record = type("Knobs", (base.kernels.knobs,), {**knobs, "__annotations__": {mark: int}})
        self.kernels = replace(base.kernels, knobs=record)

    def player(self, bot: Bot, table: Any, seat: int) -> Player:
        usual = super().player(bot, table, seat)
        if bot.kind == "python":
            return usual

        def choose() -> str:
            try:
                return usual()
            except Exception as error:
                self._find_the_rule(table, seat)
                raise error if bot.kind == "compiled" else error.__cause__ or error from None

        return choose

    def _find_the_rule(self, table: KernelTable, seat: int) -> None:
        """Think as the bots do, in Python, where a rule that fails can say why."""
        view, moves = table.observe(seat), [0] * MAX_CANDIDATES
        self.kernels.candidates(view, table.knobs, moves)
        for bot in self.bots.values():
            if bot.kind == "kernel":
                agent = copy_of(self.agents.fresh(bot, table.notation).record)[0]
                bot.code(view, table.knobs, agent.state)


class _OfPython(_Varied, PlainRulebook):
    def __init__(self, base: Rulebook, knobs: Knobs, mark: str) -> None:
        game = type(base.users_code.__name__, (base.users_code,), {**knobs, mark: True})
        PlainRulebook.__init__(self, game, base.schema.version, sorts=False)
