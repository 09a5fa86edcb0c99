"""What `runtime/state.py` needs to know of one game. Some of it is code, written out here."""

import inspect
import threading
from collections.abc import Callable, Mapping, Sequence
from keyword import iskeyword
from types import SimpleNamespace

from gamelab.backends.function_bots import random
from gamelab.backends.llvm.host_calls import Link
from gamelab.backends.llvm.routines import Routine, written
from gamelab.backends.llvm.runtime import methods, state
from gamelab.backends.python.card_moves import names_used
from gamelab.backends.python.rulebook import PlainRulebook
from gamelab.engine.bots import Bot, wants_memory
from gamelab.engine.escape_analysis import keys_read, reads
from gamelab.kit.counting import Entry
from gamelab.kit.game import Game
from gamelab.kit.views import is_public, open_question, shown

_numbering = threading.Lock()


def number_of(entry: Entry, entries: dict[Entry, int]) -> int:
    with _numbering:
        return entries.setdefault(entry, len(entries))


def glue_for(
    rules: PlainRulebook, bots: Sequence[Bot], entries: dict[Entry, int]
) -> SimpleNamespace:
    """`entries` is filled with what the game counts, as that is met."""
    verbs, (faction, opponents) = rules.kit.verbs, rules.schema.faction_counts or ("", "")

    def entry(call: Link) -> int:
        keys = {}
        while isinstance(call.earlier, Link):
            keys[call.earlier.value], call = call.value, call.earlier.earlier
        return number_of(rules.counts.entry(call.earlier, not call.value, keys, False), entries)

    return SimpleNamespace(
        sorts=bool(rules.sorts),
        picks_offers=bool(rules.verbs and not rules.sorts),
        random=next((number for number, bot in enumerate(bots) if bot.code is random), -1),
        reshuffles=rules.reshuffles,
        judges=rules.judges,
        views_are_copies=rules.views_are_copies,
        is_derived=bool(rules.kit and rules.views_are_copies),
        unlisted=("rng", "box_", *rules.knobs),
        faction=faction,
        opponents=opponents,
        factions=_function("game", [f"return game.{faction}"] if faction else []),
        entry=entry,
        move=verbs.move,
        moves=methods.verbs_moves if rules.verbs else methods.text_moves,
        make=_make(verbs.methods),
        uses=_uses(rules.users_code.mechanics),
        numbers=_numbers(rules.users_code),
        call_bot=_call_bot(rules, bots),
    )


def _function(arguments: str, lines: Sequence[str], **scope: object) -> Routine:
    return written("\n    ".join([f"def glue({arguments}):", "pass", *lines]), scope)


def _make(verbs: Mapping[str, Callable[..., object]]) -> Routine:
    lines = ["verb, given = move.verb, move.arguments"]
    for name, method in verbs.items():
        own = list(inspect.signature(method).parameters.values())[1:]
        own = [one for one in own if one.kind < one.KEYWORD_ONLY]
        needed = sum(one.default is one.empty and one.kind != one.VAR_POSITIONAL for one in own)
        most = len(own) + (6 if any(one.kind == one.VAR_POSITIONAL for one in own) else 0)
        for count in range(needed, most + 1):
            listed = ", ".join(f"given[{place}]" for place in range(count))
            lines.append(
                f"if verb == {name!r} and len(given) == {count}: return game.{name}({listed})"
            )
    return _function("game, move", [*lines, "raise TypeError('this move has too many arguments')"])


def _uses(mechanics: Mapping[str, Callable[..., bool]]) -> Routine:
    tests = {f"test_{place}": test for place, test in enumerate(mechanics.values())}
    choices = [
        f"{test}(look(game, game.to_act), move) if name == {name!r} else "
        for test, name in zip(tests, mechanics, strict=True)
    ]
    test = f"{''.join(choices)}name in names_used(denied[0], move)"
    line = f"return any({test} for name in denied[1])"
    return _function("game, move, denied", [line], look=state.look, names_used=names_used, **tests)


def _numbers(game: type[Game]) -> Routine:
    """A row's numbers, in the order of `columns_of`."""
    lines = [f"row = [length, {''.join(f'game.{name}, ' for name in game.counts)}]"]
    for name in ("scores", *game.seat_counts):
        lines.append(f"if len(game.{name}) != seats: raise TypeError('a seat has no {name}')")
        lines.append(f"row += [game.{name}[seat] for seat in range(seats)]")
    return _function("game, length, seats", [*lines, "return row"])


def columns_of(game: type[Game], seats: int) -> list[str]:
    by_seat = (f"{name}_{seat}" for name in ("score", *game.seat_counts) for seat in range(seats))
    return ["length", *game.counts, *by_seat]


def _call_bot(rules: PlainRulebook, bots: Sequence[Bot]) -> Routine:
    lines, codes = [], {}
    for number, bot in enumerate(bots):
        codes[f"bot_{number}"] = bot.code
        passed = ["view", "actions" if bot.code is random else "actions.copy()", "player.rng"]
        passed += [f"{name}=given[{place}]" for place, name in enumerate(bot.params)]
        if wants_memory(bot.code):
            passed.append("memory=player.memory")
        lines.append(f"if number == {number}:")
        lines += [f"    {line}" for line in _view_for(rules, bot.code)]
        lines.append(f"    return bot_{number}({', '.join(passed)})")
    arguments = "game, number, given, player, actions"
    return _function(arguments, lines, look=state.look, shown=shown, asked=open_question, **codes)


def _view_for(rules: PlainRulebook, code: object) -> list[str]:
    """A whole view takes longer than a move, so a bot is given only the parts that it names."""
    keys = keys_read(code, 0)
    # What is only on the class is in no view.
    on_class = {*dir(rules.users_code)} - {*rules.knobs, *rules.kit.piles, rules.schema.faction}
    if keys is None or keys & on_class or not (rules.kit and rules.views_are_copies):
        return ["view = look(game, player.seat)" if reads(code, 0) else "view = None"]
    lines = ["view = {'seat': player.seat}" if "seat" in keys else "view = {}"]
    if "question" in keys:
        lines.append("if question := asked(game, player.seat): view['question'] = question")
    for key in sorted(keys):
        if key.isidentifier() and not iskeyword(key) and is_public(key, rules.kit.unshown):
            lines.append(
                f"if hasattr(game, {key!r}): view[{key!r}] = shown(game.{key}, player.seat)"
            )
    return lines
