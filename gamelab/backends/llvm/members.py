"""Compiling `x.name`, which goes by the kind of `x`, and so waits until every kind is known."""

import dataclasses
import inspect
import operator
from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any

from gamelab.backends.llvm import supported
from gamelab.backends.llvm import values as v
from gamelab.backends.llvm.routines import CompileError, Routine
from gamelab.backends.llvm.runtime import containers, heap, host
from gamelab.backends.llvm.writing import Word, Writer
from gamelab.engine.dependencies import is_built_in, is_users
from gamelab.kit.components import Pile
from gamelab.kit.game import Computed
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

    def write(self, name: str, job: str, *details: object) -> None:
        self.finish(name, getattr(self, f"_{job}")(*details), is_apart=job == "resume")

    def _resume(self) -> int:
        """A generator's next item, or UNSET; unless it is given a list for them all."""
        for name in self._each_numbered("generators"):
            self.give(self.run(name, "%a0", "%a1", checked=False))
        return 2

    def _each_numbered(self, what: str) -> Iterator[str]:
        """A case for each generator or method, whose number is the first slot of its value."""
        names = {number: name for name, number in self.linker.numbers[what].items()}
        return map(names.__getitem__, self.switch(self.call(heap.slot, "%a0", 0), list(names)))

    def _each(self, kinds: Iterable[int]) -> Iterator[int]:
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
        if name in ("__name__", "__self__"):
            self._of_method(name)
        usual = {kind: self._on_class(owner, name) for kind, owner in self._classes.items()}
        fields = {kind: self.linker.fields[owner] for kind, owner in self._classes.items()}
        bound = self._methods(name) if self._is_users else {}
        kinds = {k for k in usual if usual[k] is not _MISSING or name in fields[k]} | {*bound}
        for kind in self._each(sorted(kinds - {0})):
            if isinstance(usual.get(kind), property):
                self.give(self.call(usual[kind].fget, "%a0"))
                continue
            if name in fields.get(kind, ()):
                word = self.call(heap.slot, "%a0", fields[kind].index(name))
                with self.when(f"ne i64 {word}, {v.UNSET}"):
                    self.give(word)
            if kind in bound:
                self.give(self.holder(v.METHOD, [self.linker.numbered("methods", name), "%a0"]))
            elif isinstance(usual[kind], Computed):
                self.give(self.call(usual[kind].fget, "%a0"))
            elif usual[kind] is _MISSING:
                self.fail(f"{name} has not been set")
            else:
                self.give(self.constant(usual[kind]))
        getter = self.constant(_getter(name))
        if self._is_users or name in _EVERY_MOVE:
            number = self.linker.numbered("columns", name)
            if number < v.MOST_COLUMNS:
                self.give(self.call(host.column_of, "%a0", getter, v.COLUMNS + number * v.COLUMN))
        self.give(self.call(host.attribute_of, "%a0", getter))
        return 1

    def _of_method(self, part: str) -> None:
        for _ in self._each([v.METHOD]):
            for name in self._each_numbered("methods"):
                is_name = part == "__name__"
                self.give(self.constant(name) if is_name else self.call(heap.slot, "%a0", 1))
            self.fail("this is no method")

    def _has(self, name: str) -> int:
        for kind in self._each(self._classes):
            owner = self._classes[kind]
            if name in (fields := self.linker.fields[owner]):
                word = self.call(heap.slot, "%a0", fields.index(name))
                with self.when(f"ne i64 {word}, {v.UNSET}"):
                    self.give(str(v.TRUE))
            found = inspect.getattr_static(owner, name, _MISSING)
            self.give(str(v.FALSE + (found is not _MISSING)))
        self.give(self.call_host(hasattr, ["%a0", self.constant(name)], {}))
        return 1

    def _on_class(self, owner: type, name: str) -> Any:
        if name in ("__class__", "__slots__"):
            return owner if name == "__class__" else _kept(tuple(self.linker.fields[owner]))
        found = inspect.getattr_static(owner, name, _MISSING)
        if found is _MISSING or isinstance(found, property | Computed):
            return found
        # A method, a knob or a pile.
        if hasattr(found, "__get__") or (is_built_in(type(found)) and not isinstance(found, str)):
            return _MISSING
        self.linker.admit(found, f"{owner.__name__}.{name}")
        return found

    def _set(self, name: str) -> int:
        for kind in self._each(k for k, c in self._classes.items() if self._can_set(c, name)):
            owner = self._classes[kind]
            if isinstance(found := inspect.getattr_static(owner, name, None), property):
                self.give(self.call(found.fset, "%a0", "%a1"))
                continue
            place = self.linker.fields[owner].index(name)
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

    def _can_set(self, owner: type, name: str) -> bool:
        if isinstance(found := inspect.getattr_static(owner, name, None), property):
            return found.fset is not None
        is_guarded = hasattr(found, "__set__") and is_users(type(found))
        return name in self.linker.fields[owner] and not is_guarded

    def _call(self, name: str, count: int, keywords: tuple[str, ...]) -> int:
        """A method; or, with no name, a function that is a value."""
        if name:
            self._method(name, *_arguments(count, keywords))
        else:
            self._function(*_arguments(count, keywords))
        return 1 + count + len(keywords)

    def _super(self, child: type, name: str, count: int, keywords: tuple[str, ...]) -> int:
        """The next class to have it depends on the object."""
        given, named = _arguments(count, keywords)
        for kind in self._each(k for k, one in self._classes.items() if issubclass(one, child)):
            if not (routine := self.linker.method(self._classes[kind], name, after=child)):
                raise CompileError(f"no parent class has a method {name} that can be compiled")
            self.give(self.call(routine, "%a0", *given, named=named))
        self.fail("super is for a class whose objects can change")
        return 1 + count + len(keywords)

    def _forward(self, name: str, first: Word, given: list[Word], named: dict[str, Word]) -> None:
        calling = self.linker.late(("call", name, len(given), tuple(named)), "")
        self.give(self.run(calling, first, *given, *named.values()))

    def _function(self, given: list[Word], named: dict[str, Word]) -> None:
        functions = self.linker.functions
        for kind in self._each([v.FUNCTION, v.METHOD]):
            if kind == v.FUNCTION:
                fitting = [n for n, one in enumerate(functions) if _takes(one, given, named)]
                for one in self.switch(self.call(heap.slot, "%a0", 0), fitting):
                    self.give(self.call(functions[one], *given, named=named, closure="%a0"))
            else:
                for name in self._each_numbered("methods"):
                    self._forward(name, self.call(heap.slot, "%a0", 1), given, named)
            self.fail("this function cannot take these arguments")
        self.give(self.call_host("__call__", ["%a0", *given], named))

    def _methods(self, name: str) -> dict[int, tuple[Routine, list[Word]]]:
        """By kind, each with its `self` unless it is static."""
        linker, found = self.linker, dict[int, tuple[Routine, list[Word]]]()
        for kind, methods in linker.methods.items():
            if name in methods:
                found[kind] = linker.routine(methods[name]), ["%a0"]
        for kind, owner in self._classes.items():
            if isinstance(own := inspect.getattr_static(owner, name, None), staticmethod):
                found[kind] = linker.routine(own.__func__), []
            elif routine := linker.method(owner, name):
                found[kind] = routine, ["%a0"]
        return found

    def _method(self, name: str, given: list[Word], named: dict[str, Word]) -> None:
        linker, methods = self.linker, self._methods(name).items()
        found = {kind: (routine, [*own, *given]) for kind, (routine, own) in methods}
        found = {kind: pair for kind, pair in found.items() if _takes(*pair, named)}
        held = {
            kind: linker.fields[c] for kind, c in self._classes.items() if name in linker.fields[c]
        }
        is_field = any(
            name in inspect.get_annotations(one) for c in linker.frozen for one in c.__mro__
        )
        is_known = is_field or any(
            hasattr(one, name) for one in (*supported.UNCHANGING, float, *linker.frozen)
        )
        if self._strict and not (found or held or is_known):
            instead = _ADVICE.get(name, "Check its name and arguments against the manual's list")
            raise CompileError(f"this call of .{name} cannot be compiled. {instead}")
        if 0 in found:
            with self.when(f"ne i64 {self.call(heap.is_whole, '%a0')}, 0"):
                self.give(self.call(found[0][0], *found.pop(0)[1], named=named))
        for kind in self._each(sorted({*found, *held})):
            if kind in held:
                function = self.call(heap.slot, "%a0", held[kind].index(name))
                with self.when(f"ne i64 {function}, {v.UNSET}"):
                    self._forward("", function, given, named)
            if kind in found:
                self.give(self.call(found[kind][0], *found[kind][1], named=named))
            else:
                self.fail(f"{name} has not been set")
        # On a list, Python would change only its own copy.
        with self.when(f"sle i64 {self.call(heap.kind, '%a0')}, {v.INTERNED}"):
            self._frozen_method(name, given, named)
            if is_field:
                self._forward("", self.run(linker.late(("get", name), ""), "%a0"), given, named)
            self.give(self.call_host(name, ["%a0", *given], named))
        self.fail(f"compiled code has no .{name} for this kind of value. Use a loop")

    def _frozen_method(self, name: str, given: list[Word], named: dict[str, Word]) -> None:
        """It may change its arguments, or give a list to change, so it is not left to Python."""
        for owner in list(self.linker.frozen):
            found = inspect.getattr_static(owner, name, None)
            if name[:2] != "__" and inspect.isfunction(found) and supported.is_compilable(found):
                routine, kind = self.linker.routine(found), self.call(containers.type_of, "%a0")
                if _takes(routine, ["%a0", *given], named):
                    with self.when(f"eq i64 {kind}, {self.constant(owner)}"):
                        self.give(self.call(routine, "%a0", *given, named=named))


def _arguments(count: int, keywords: tuple[str, ...]) -> tuple[list[Word], dict[str, Word]]:
    given = [f"%a{place}" for place in range(1, count + 1)]
    return given, {key: f"%a{place}" for place, key in enumerate(keywords, count + 1)}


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
    arguments, keywords, lines = ["self"], list[str](), ["pass"]
    for field in dataclasses.fields(owner):
        name, has_factory = field.name, field.default_factory is not dataclasses.MISSING
        scope[f"usual_{name}"] = field.default_factory if has_factory else field.default
        usual = f"usual_{name}()" if has_factory else f"usual_{name}"
        is_optional = scope[f"usual_{name}"] is not dataclasses.MISSING
        if field.init:
            among = keywords if field.kw_only else arguments
            among.append(f"{name}=..." if is_optional else name)
            value = f"{usual} if {name} is ... else {name}" if is_optional else name
            lines.append(f"self.{name} = {value}")
        elif is_optional:
            lines.append(f"self.{name} = {usual}")
    if hasattr(owner, "__post_init__"):
        lines.append("self.__post_init__()")
    listed = ", ".join([*arguments, "*", *keywords] if keywords else arguments)
    return f"def start({listed}):\n    " + "\n    ".join(lines), scope


def dataclass_equality(owner: type) -> tuple[str, dict[str, Any]]:
    """As `dataclass_start`, of its `__eq__`."""
    names = [field.name for field in dataclasses.fields(owner) if field.compare]
    tests = "".join(f" and a.{name} == b.{name}" for name in names)
    source = f"def same(a, b): return True{tests} if type(a) is type(b) else NotImplemented"
    return source, {"__name__": __name__}
