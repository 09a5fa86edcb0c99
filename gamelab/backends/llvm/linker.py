"""Gathering all that a game's code reaches into one program of LLVM's."""

import dataclasses
import inspect
from collections import Counter, defaultdict
from collections.abc import Mapping
from typing import Any

import numpy as np

from gamelab.backends.llvm import members, supported
from gamelab.backends.llvm import values as v
from gamelab.backends.llvm.routines import CompileError, Routine, routine_of, written
from gamelab.backends.llvm.runtime import heap, words
from gamelab.backends.llvm.statements import FunctionWriter
from gamelab.backends.llvm.writing import ENTRY
from gamelab.inputs.errors import brief
from gamelab.inputs.source import attributes_set

_GENERATED = {"__init__": members.dataclass_start, "__eq__": members.dataclass_equality}


class Linker:
    def __init__(self, game: type, kit_builtins: Mapping[Any, Any]) -> None:
        self.methods = dict(supported.METHODS)
        self.prints: list[str] = []  # the user's lines that do
        self.refusals: dict[str, str] = {}  # by the user's line, what to write instead
        self.branches: list[str] = []  # the line of each
        self.game, self._builtins = game, supported.BUILTINS | dict(kit_builtins)
        self.stand_ins: dict[int, Any] = {}  # by the id of a global, what it is for this game
        self.constants: list[Any] = []
        self.numbers: dict[str, dict[Any, int]] = defaultdict(dict)
        self.functions: list[Routine] = []  # those that are used as values
        self.fields: dict[type, list[str]] = {}  # for each class that has a kind
        self.frozen: dict[type, None] = {}  # classes whose objects are interned, in order
        self._routines: dict[Any, Routine] = {}
        self._waiting: list[Routine] = []
        self._late: dict[tuple[Any, ...], tuple[str, list[str]]] = {}  # its name, and users' lines
        self.written: dict[str, tuple[str, set[str]]] = {}  # each one's text, and what it calls

    def numbered(self, what: str, key: object) -> int:
        """From 1."""
        return self.numbers[what].setdefault(key, len(self.numbers[what]) + 1)

    def refuse(self, place: str, error: Exception) -> None:
        self.refusals.setdefault(place, error.args[0])

    def branch(self, place: str) -> int:
        if len(self.branches) == 8 * (v.RECENT - v.BRANCHES):
            raise CompileError("the game has too many branches")
        self.branches.append(place)
        return len(self.branches) - 1

    def constant(self, value: object) -> int:
        key = (type(value), value) if type(value).__name__ in ("str", "HostCall") else id(value)
        number = self.numbered("constants", key)
        if number > len(self.constants):
            self.constants.append(value)
        if v.CONSTANTS + number >= v.BRANCHES:
            raise CompileError("the game spells out too many different values. Put them in a sheet")
        return v.CONSTANTS + number

    def admit(self, value: Any, name: str, seen: set[int] | None = None) -> None:
        """Check that a value of the user's can be a constant."""
        seen = set() if seen is None else seen
        if v.word_of(value) is not None or id(value) in seen:
            return
        seen.add(id(value))
        self.admit_class(value if isinstance(value, type) else type(value))
        if type(value) in (list, tuple, set, dict, Counter):
            for one in [*value, *(value.values() if isinstance(value, dict) else ())]:
                self.admit(one, name, seen)
        elif supported.is_frozen(type(value)):
            for one in supported.fields_of(value).values():
                self.admit(one, name, seen)
        elif isinstance(value, (*supported.UNCHANGING, np.generic)):
            pass
        elif inspect.isfunction(value) and supported.is_compilable(value):
            self.function_number(self.routine(value))
        elif callable(value) and not supported.is_pure(value):
            raise CompileError(f"{name} cannot be passed around. Call it, in a lambda if need be")
        elif not callable(value) and value is not ... and value is not NotImplemented:
            raise CompileError(
                f"{name} holds {brief(value)}, which could change. A constant is a number, text, "
                "an enum, a frozen dataclass or a function, or a list, tuple or dict of them"
            )

    def admit_class(self, kind: Any) -> None:
        if supported.is_frozen(kind):
            self.frozen[kind] = None
        elif kind is Counter:
            self.methods[v.COUNTER] = supported.COUNTER_METHODS

    def is_builtin(self, called: object) -> bool:
        return called in self._builtins

    def routine(self, function: Any) -> Routine:
        function = self._builtins.get(function, function)
        if function not in self._routines:
            self._routines[function] = routine_of(function)
        return self._routines[function]

    def used(self, routine: Routine) -> str:
        if not routine.name:  # no other name starts with a number, so none can clash with it
            routine.name = f"{self.numbered('routines', routine)}.{routine.function.__name__}"
            self._waiting.append(routine)
        return routine.name

    def function_number(self, routine: Routine) -> int:
        if routine not in self.functions:
            self.functions.append(routine)
        return self.functions.index(routine)

    def operation(self, operation: object, arguments: int) -> str:
        name = f"operation.{self.numbered('operations', operation)}"
        listed = "".join(f", i64 %a{place}" for place in range(arguments))
        steps = "\n".join(words.INSTRUCTIONS[operation])
        head = f'define internal i64 @"{name}"(ptr %M{listed}) alwaysinline'
        self.written[name] = f"{head} {{\n{steps}\nret i64 %r\n}}", set()
        return name

    def late(self, what: tuple[Any, ...], place: str) -> str:
        name, places = self._late.setdefault(what, (f"{what[0]}.{len(self._late)}", []))
        if place:
            places.append(place)
        return name

    def kind_of(self, owner: type, more: tuple[str, ...] = ()) -> int:
        """Its fields are the attributes that its methods set, and `more`."""
        if owner not in self.fields:
            supported.check_class(owner)
            declared = dataclasses.fields(owner) if dataclasses.is_dataclass(owner) else ()
            assigned = (one.attr for one in attributes_set(owner))
            names = [*more, *(one.name for one in declared), *assigned]
            self.fields[owner] = list(dict.fromkeys(names))
            if v.INSTANCE + len(self.fields) > v.NO_KIND:
                raise CompileError("the game has too many classes")
        return v.INSTANCE + list(self.fields).index(owner)

    def method(self, owner: type, name: str, after: type | None = None) -> Routine | None:
        """The first in its order of parents, or the first `after` one of them."""
        line = owner.__mro__[owner.__mro__.index(after) + 1 if after else 0 :]
        home = next((one for one in line if name in vars(one)), object)
        found = vars(home).get(name)
        if inspect.isfunction(found) and (self.is_builtin(found) or supported.is_compilable(found)):
            return self.routine(found)
        if inspect.isfunction(found) and dataclasses.is_dataclass(home):
            if name in _GENERATED and found not in self._routines:
                self._routines[found] = written(*_GENERATED[name](home))
            return self._routines.get(found)
        if name == "__bool__" and hasattr(owner, "__len__"):
            return self.routine(supported.HAS_ITEMS)
        return (
            self.routine(supported.USUAL_METHODS[name]) if name in supported.USUAL_METHODS else None
        )

    def program(self, entry: Any) -> str:
        """`entry` takes four words. It is exported in the way that numba calls an address.

        It is of no use if there are `refusals`.
        """
        main, guard = self.used(self.routine(entry)), self.used(self.routine(heap.descend))
        known = None
        while known != (known := self._progress()):
            while self._waiting:
                FunctionWriter(self, self._waiting.pop(0)).whole_function()
            # A helper may give the game an attribute that no method of its own does.
            given = (
                what[1] for what, (_, place) in self._late.items() if what[0] == "set" and place
            )
            self.fields[self.game] = list(dict.fromkeys([*self.fields[self.game], *given]))
            self._write_late(final=False)
        self._write_late(final=True)
        if self.refusals:
            return ""
        check = (
            f'%deep = call i64 @"{guard}"(ptr %M)\n%stop = icmp eq i64 %deep, {v.FAILED}\n'
            "br i1 %stop, label %failed, label %go\ngo:"
        )
        boxed = {one.name for one in self.numbers["routines"] if not one.is_raw}
        boxed |= self.numbers["generators"].keys()
        texts = [
            text.replace(ENTRY, check if self._needs_guard(name, boxed) else "")
            for name, (text, _) in self.written.items()
        ]
        export = _EXPORT.format(main=main, failed=v.FAILED, after=v.FAILED + 1)
        return "\n".join([words.DECLARED, *texts, export])

    def _progress(self) -> tuple[int, ...]:
        sizes = (self.written, self._waiting, self._late, self.functions, self.fields, self.frozen)
        return tuple(map(len, (*sizes, self.methods, self.numbers["methods"])))

    def _write_late(self, *, final: bool) -> None:
        for what, (name, places) in list(self._late.items()):
            try:
                members.MemberWriter(self, bool(places), final).write(name, *what)
            except (CompileError, OverflowError) as error:
                for place in places or [""]:
                    self.refuse(place, error)

    def _needs_guard(self, name: str, boxed: set[str]) -> bool:
        """Each circle of calls has a function that is slow or not RAW. Where it can be, the guard
        is on one that is not RAW, as those that are get called most."""
        if name not in boxed and "noinline" not in self.written[name][0].partition("\n")[0]:
            return False
        seen, waiting = set[str](), list(self.written[name][1])
        while waiting and name not in seen:
            if (called := waiting.pop()) not in seen and (name in boxed or called not in boxed):
                seen.add(called)
                waiting += self.written[called][1]
        return name in seen


_EXPORT = """
define i32 @enter(ptr %result, ptr %error, i64 %address, i64 %a0, i64 %a1, i64 %a2, i64 %a3) {{
%M = inttoptr i64 %address to ptr
%word = call i64 @"{main}"(ptr %M, i64 %a0, i64 %a1, i64 %a2, i64 %a3)
store i64 %word, ptr %result
ret i32 0
}}
!1 = !{{i64 {after}, i64 {failed}}}
!0 = !{{!"branch_weights", i32 1, i32 100000}}
!7 = !{{!"branch_weights", i32 1, i32 200}}
; Noting a branch changes no word.
!2 = !{{!"word", !6}}
!3 = !{{!2, !2, i64 0}}
!4 = !{{!"branch", !6}}
!5 = !{{!4, !4, i64 0}}
!6 = !{{!"memory"}}
"""
