"""Compiling `x.name`, which goes by the kind of `x`, and so waits until every kind is known."""

import dataclasses
import inspect
import operator
from functools import cache
from typing import Any

from gamelab.backends.llvm import supported
from gamelab.backends.llvm import values as v
from gamelab.backends.llvm.routines import CompileError, Routine
from gamelab.backends.llvm.runtime import containers, heap
from gamelab.backends.llvm.writing import Word, Writer
from gamelab.engine.dependencies import is_built_in
from gamelab.kit.components import Pile
from gamelab.kit.piles import reseated

_getter = cache(operator.attrgetter)
_MISSING = object()
_EVERY_MOVE = ("verb", "arguments")
_ADVICE = {
    "integers": "Give it only low and high. For several numbers, use a list comprehension",
    "random": "Give it nothing. For several numbers, use a list comprehension",
    "choice": "Give it only the list. For weights, compare rng.random() with their running total",
    "permutation": "Make a list, and shuffle that",
}


class MemberWriter(Writer):
    def __init__(self, linker: Any, is_users: bool, strict: bool) -> None:
        """If it is `strict`, a user's call of a method that nothing has is refused."""
        super().__init__(linker)
        self._is_users, self._strict = is_users, is_users and strict
        self._classes = {linker.kind_of(one): one for one in list(linker.fields)}

    def write(self, name: str, job: str, *details: object) -> str:
        return self.finished(name, getattr(self, f"_{job}")(*details))

    def _each(self, kinds: Any) -> Any:
        return self.switch(self.call(heap.kind, "%a0"), list(kinds))

    def _new(self, owner: type) -> int:
        kind, size = self.linker.kind_of(owner), size_of(owner, self.linker.fields[owner])
        made = self.call(heap.filled, kind, size, v.UNSET)
        if keeps_order(owner):
            self.call(heap.set_slot, made, size - 1, 0)
        self.give(made)
        return 0

    def _self(self, method: Any) -> int:
        owners = [
            kind
            for kind, owner in self._classes.items()
            if any(vars(parent).get(method.__name__) is method for parent in owner.__mro__)
        ]
        if len(owners) == 1:
            self.call(containers.expect, "%a0", owners[0])
        self.give("0")
        return 1

    def _get(self, name: str) -> int:
        usual = {kind: self._on_class(owner, name) for kind, owner in self._classes.items()}
        fields = {kind: self.linker.fields[owner] for kind, owner in self._classes.items()}
        for kind in self._each(k for k in usual if usual[k] is not _MISSING or name in fields[k]):
            if isinstance(usual[kind], property):
                self.give(self.call(usual[kind].fget, "%a0"))
                continue
            if name in fields[kind]:
                word = self.call(heap.slot, "%a0", fields[kind].index(name))
                with self.when(f"ne i64 {word}, {v.UNSET}"):
                    self.give(word)
            if usual[kind] is _MISSING:
                self.fail(f"{name} has not been set")
            else:
                self.give(self.constant(usual[kind]))
        getter = self.constant(_getter(name))
        if self._is_users or name in _EVERY_MOVE:
            number = self.linker.numbered("columns", name)
            if number < v.MOST_COLUMNS:
                self.give(
                    self.call(containers.column_of, "%a0", getter, v.COLUMNS + number * v.COLUMN)
                )
        self.give(self.call(containers.attribute_of, "%a0", getter))
        return 1

    def _has(self, name: str) -> int:
        for kind in self._each(self._classes):
            owner, found = (
                self._classes[kind],
                inspect.getattr_static(self._classes[kind], name, _MISSING),
            )
            if name in (fields := self.linker.fields[owner]):
                with self.when(
                    f"ne i64 {self.call(heap.slot, '%a0', fields.index(name))}, {v.UNSET}"
                ):
                    self.give(str(v.TRUE))
            self.give(str(v.FALSE + (found is not _MISSING)))
        self.give(self.call_host(hasattr, ["%a0", self.constant(name)], {}))
        return 1

    def _on_class(self, owner: type, name: str) -> Any:
        if name in ("__class__", "__slots__"):
            return owner if name == "__class__" else _kept(tuple(self.linker.fields[owner]))
        found = inspect.getattr_static(owner, name, _MISSING)
        if found is _MISSING or isinstance(found, property):
            return found
        # A method, a knob or a pile.
        if hasattr(found, "__get__") or (is_built_in(type(found)) and not isinstance(found, str)):
            return _MISSING
        self.linker.admit(found, f"{owner.__name__}.{name}")
        return found

    def _set(self, name: str) -> int:
        for kind in self._each(
            k for k, c in self._classes.items() if name in self.linker.fields[c]
        ):
            owner = self._classes[kind]
            place, found = self.linker.fields[owner].index(name), getattr(owner, name, None)
            if isinstance(found, property) and found.fset:
                self.give(self.call(found.fset, "%a0", "%a1"))
                continue
            if isinstance(found, Pile) and found.seen_by != "everyone":
                kept = self.call(reseated, self.call(heap.slot, "%a0", place), "%a1")
                self.give(self.call(heap.set_slot, "%a0", place, kept))
                continue
            if keeps_order(owner):
                with self.when(f"eq i64 {self.call(heap.slot, '%a0', place)}, {v.UNSET}"):
                    self.call(containers.note_order, "%a0", place)
            self.give(self.call(heap.set_slot, "%a0", place, "%a1"))
        self.fail(f"{name} is new to this object. Set it in __init__ first")
        return 2

    def _call(self, name: str, count: int, keywords: tuple[str, ...]) -> int:
        """A method; or, with no name, a function that is a value."""
        given = [f"%a{place}" for place in range(1, count + 1)]
        named = {key: f"%a{place}" for place, key in enumerate(keywords, count + 1)}
        if name:
            self._method(name, given, named)
        else:
            self._function(given, named)
        return 1 + count + len(keywords)

    def _function(self, given: list[Word], named: dict[str, Word]) -> None:
        functions = self.linker.functions
        with self.when(f"eq i64 {self.call(heap.kind, '%a0')}, {v.FUNCTION}"):
            fitting = [n for n, one in enumerate(functions) if _takes(one, given, named)]
            for number in self.switch(self.call(heap.slot, "%a0", 0), fitting):
                self.give(self.call(functions[number], *given, named=named, closure="%a0"))
        self.give(self.call_host("__call__", ["%a0", *given], named))

    def _method(self, name: str, given: list[Word], named: dict[str, Word]) -> None:
        linker, found = self.linker, dict[int, tuple[Routine, list[Word]]]()
        for kind, methods in supported.METHODS.items():
            if name in methods:
                found[kind] = linker.routine(methods[name]), ["%a0", *given]
        for kind, owner in self._classes.items():
            if isinstance(own := inspect.getattr_static(owner, name, None), staticmethod):
                found[kind] = linker.routine(own.__func__), given
            elif routine := linker.method(owner, name):
                found[kind] = routine, ["%a0", *given]
        found = {kind: pair for kind, pair in found.items() if _takes(*pair, named)}
        held = [kind for kind, owner in self._classes.items() if name in linker.fields[owner]]
        is_known = any(hasattr(one, name) for one in (*supported.UNCHANGING, float, *linker.frozen))
        if self._strict and not (found or held or is_known):
            instead = _ADVICE.get(name, "Check its name and arguments against the manual's list")
            raise CompileError(f"this call of .{name} cannot be compiled. {instead}")
        if 0 in found:
            with self.when(f"ne i64 {self.call(heap.is_whole, '%a0')}, 0"):
                self.give(self.call(found[0][0], *found.pop(0)[1], named=named))
        for kind in self._each({*found, *held}):
            if kind in found:
                self.give(self.call(found[kind][0], *found[kind][1], named=named))
            else:
                function = self.run(linker.late(("get", name), ""), "%a0")
                calling = linker.late(("call", "", len(given), tuple(named)), "")
                self.give(self.run(calling, function, *given, *named.values()))
        # On a list, Python would change only its own copy.
        with self.when(f"sle i64 {self.call(heap.kind, '%a0')}, {v.INTERNED}"):
            self.give(self.call_host(name, ["%a0", *given], named))
        self.fail(f"compiled code has no .{name} for this kind of value. Use a loop")


@cache
def _kept(names: tuple[str, ...]) -> tuple[str, ...]:
    return names


def keeps_order(owner: type) -> bool:
    """Of its attributes, which `vars` needs. gamelab's own classes are spared the room."""
    return not is_built_in(owner)


def size_of(owner: type, fields: list[str]) -> int:
    return 2 * len(fields) + 1 if keeps_order(owner) else len(fields)


def _takes(routine: Routine, given: list[Word], named: dict[str, Word]) -> bool:
    try:
        routine.signature.bind(*given, **named)
    except TypeError:
        return False
    return True


def dataclass_start(owner: type) -> tuple[str, dict[str, Any]]:
    """The source of a dataclass's `__init__`, which Python does not keep; and its globals."""
    scope: dict[str, Any] = {"__name__": __name__}
    arguments, lines = {False: ["self"], True: []}, ["pass"]
    for field in dataclasses.fields(owner):
        name, has_factory = field.name, field.default_factory is not dataclasses.MISSING
        scope[f"usual_{name}"] = field.default_factory if has_factory else field.default
        usual = f"usual_{name}" + "()" * has_factory
        is_optional = scope[f"usual_{name}"] is not dataclasses.MISSING
        if field.init:
            arguments[bool(field.kw_only)].append(name + "=..." * is_optional)
            lines.append(f"self.{name} = {f'{usual} if {name} is ... else ' * is_optional}{name}")
        elif is_optional:
            lines.append(f"self.{name} = {usual}")
    lines += ["self.__post_init__()"] * hasattr(owner, "__post_init__")
    listed = ", ".join(arguments[False] + ["*"] * bool(arguments[True]) + arguments[True])
    return f"def start({listed}):\n    " + "\n    ".join(lines), scope
