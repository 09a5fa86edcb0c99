"""Writing one function's LLVM instructions. Every value is a word, and FAILED is passed back up."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from gamelab.backends.llvm import values as v
from gamelab.backends.llvm.host_calls import HostCall
from gamelab.backends.llvm.routines import CompileError, Routine
from gamelab.backends.llvm.runtime import containers, heap, host, operators, tables
from gamelab.backends.llvm.runtime.words import INSTRUCTIONS, SLOW
from gamelab.engine.dependencies import is_users
from gamelab.jit.machine import signed

Word = str  # a number or a register, as LLVM writes it
ENTRY = "; entry"  # where a function that may call itself gets its guard


class Writer:
    def __init__(self, linker: Any) -> None:
        self.linker, self.calls = linker, set[str]()
        self._cells, self._lines, self._count = list[str](), list[str](), 0
        self.lasting: list[str] = []  # the cells that a generator keeps over a `yield`
        self._line = ""  # a cell for the user's line, by its number

    def name(self) -> str:
        self._count += 1
        return f"v{self._count}"

    def line(self, text: str) -> None:
        self._lines.append(text)

    def result(self, instruction: str) -> Word:
        self.line(f"%{(name := self.name())} = {instruction}")
        return f"%{name}"

    def cell(self, first: Word | None = None) -> str:
        """A place for a value that changes."""
        self._cells.append(name := f"%{self.name()}")
        if first is not None:
            self.store(first, name)
        return name

    def lasting_cell(self, first: Word | None = None) -> str:
        self.lasting.append(name := self.cell(first))
        return name

    def at_line(self, place: str) -> None:
        self._line = self._line or self.cell()
        self.store(self.linker.numbered("places", place), self._line)

    def store(self, word: Word | int, place: str) -> None:
        self.line(f"store i64 {word}, ptr {place}, !tbaa !3")

    def load(self, place: str) -> Word:
        """Nothing that is kept is FAILED, which spares most of the checks for it."""
        return self.result(f"load i64, ptr {place}, !tbaa !3, !range !1")

    def memory(self, index: Word | int) -> str:
        return self.result(f"getelementptr inbounds i64, ptr %M, i64 {index}")

    def begin(self, label: str) -> None:
        """Go on into a new block."""
        self.line(f"br label %{label}\n{label}:")

    def leave(self, instruction: str) -> None:
        self.line(f"{instruction}\n{self.name()}:")

    def jump(self, label: str) -> None:
        self.leave(f"br label %{label}")

    def fork(self, test: str, yes: str, no: str) -> None:
        """`test` is a comparison, such as `eq i64 1, 2`."""
        self.leave(f"br i1 {self.result(f'icmp {test}')}, label %{yes}, label %{no}")

    @contextmanager
    def when(self, test: str) -> Iterator[None]:
        yes, after = self.name(), self.name()
        self.fork(test, yes, after)
        self.begin(yes)
        yield
        self.begin(after)

    @contextmanager
    def rarely(self, unless: Word) -> Iterator[None]:
        is_rare, rare, after = self.result(f"icmp eq i64 {unless}, 0"), self.name(), self.name()
        self.line(f"br i1 {is_rare}, label %{rare}, label %{after}, !prof !7\n{rare}:")
        yield
        self.begin(after)

    def switch(self, word: Word, numbers: Sequence[int]) -> Iterator[int]:
        """Stops in each case, which must return; and ends in none of them."""
        labels, otherwise = [self.name() for _ in numbers], self.name()
        cases = " ".join(f"i64 {n}, label %{to}" for n, to in zip(numbers, labels, strict=True))
        self.leave(f"switch i64 {word}, label %{otherwise} [{cases}]")
        for number, label in zip(numbers, labels, strict=True):
            self.begin(label)
            yield number
        self.begin(otherwise)

    def give(self, word: Word) -> None:
        self.leave(f"ret i64 {word}")

    def fail(self, why: str) -> None:
        self.store(self.linker.numbered("reasons", why), self.memory(v.WHY))
        self.jump("failed")

    def constant(self, value: object, *, raw: bool = False) -> Word:
        if raw and isinstance(value, int):
            return str(signed(value))
        if (word := v.word_of(value)) is not None:
            return str(word)
        place = self.memory(self.linker.constant(value))  # filled in once, before any play
        kind = v.INTERNED if isinstance(value, str) else v.KINDS.get(type(value))
        words = f"!{{i64 {kind << v.KIND}, i64 {kind + 1 << v.KIND}}}" if kind else "!1"
        return self.result(f"load i64, ptr {place}, !range {words}, !invariant.load !{{}}")

    def run(self, name: str, *words: Word | int, checked: bool = True, rare: bool = False) -> Word:
        self.calls.add(name)
        listed = "".join(f", i64 {word}" for word in words)
        word = self.result(f'call i64 @"{name}"(ptr %M{listed}){" cold" if rare else ""}')
        if checked:
            is_failed, sound = self.result(f"icmp eq i64 {word}, {v.FAILED}"), self.name()
            self.line(f"br i1 {is_failed}, label %failed, label %{sound}, !prof !0\n{sound}:")
        return word

    def call(
        self, called: object, *words: Word | int, named: Mapping[str, Word] = {}, closure: Word = ""
    ) -> Word:
        """A function, a routine or a machine operation."""
        if called in INSTRUCTIONS:
            return self.run(self.linker.operation(called, len(words)), *words, checked=False)
        routine = called if isinstance(called, Routine) else self.linker.routine(called)
        try:
            given = routine.signature.bind(*map(str, words), **named).arguments
        except TypeError as error:
            raise CompileError(f"compiled code cannot make this call: {error}") from None
        passed = [] if routine.captured is None else [closure]
        for name, one in routine.signature.parameters.items():
            if one.kind is one.VAR_POSITIONAL:
                passed.append(self.holder(v.TUPLE, given.get(name, ())))
            elif one.kind is one.VAR_KEYWORD:
                passed.append(table := self.holder(v.DICT, [], 2 * len(given.get(name, ()))))
                for key, word in given.get(name, {}).items():
                    self.call(tables.add_new, table, self.constant(key), word)
            elif name in given:
                passed.append(given[name])
            else:
                if routine.is_users:
                    self.linker.admit(one.default, f"the default of {name}")
                passed.append(self.constant(one.default, raw=routine.is_raw))
        name, function = self.linker.used(routine), routine.function
        is_private = function in SLOW and function.__name__[0] == "_"
        is_rare = is_private or function is host.attribute_of
        return self.run(name, *passed, checked=function not in _SURE, rare=is_rare)

    def call_host(self, called: object, given: Sequence[Word], named: Mapping[str, Word]) -> Word:
        """Have Python call a function, or a method by name, unless it already has."""
        first, *rest = [*given, *named.values()] or [str(v.UNSET)]
        host_call = self.constant(HostCall(called, tuple(named), len(rest) > 1))
        second = self.holder(v.TUPLE, rest) if len(rest) > 1 else [*rest, str(v.UNSET)][0]
        is_shared = hasattr(called, "cache_info") and is_users(called)
        return self.call(
            host.call_shared if is_shared else host.call_host, host_call, first, second
        )

    def holder(self, kind: int, words: Sequence[Word], room: int = 0) -> Word:
        new = heap.new_table if kind in (v.DICT, v.SET) else heap.new
        made = self.call(new, kind, len(words), max(len(words), room))
        for place, word in enumerate(words):
            self.call(heap.set_slot, made, place, word)
        return made

    def finish(self, name: str, arguments: int, *, is_apart: bool = False) -> None:
        """Hand the function to the linker. One that `is_apart` is never inlined."""
        self.give(str(v.NONE))
        self.line("br label %failed\nfailed:")
        if self._line:
            self.call(heap.note_line, self.load(self._line))
        listed = "".join(f", i64 %a{place}" for place in range(arguments))
        attributes = "noinline" if is_apart else ""
        lines = [
            f'define internal i64 @"{name}"(ptr %M{listed}) nounwind {attributes} {{',
            *(f"{cell} = alloca i64" for cell in self._cells),
            *([f"store i64 0, ptr {self._line}"] if self._line else []),
            ENTRY,
            *self._lines,
            f"ret i64 {v.FAILED}\n}}",
        ]
        self.linker.written[name] = "\n".join(lines), self.calls


# These never fail, and a check after each would be most of the code.
_SURE = {
    *(heap.kind, heap.is_whole, heap.is_float, heap.is_listed, heap.is_instance, heap.size),
    *(heap.start, heap.item, heap.slot, heap.set_slot, containers.note_order),
    *(heap.is_table, heap.is_mapping, heap.is_generator, heap.is_odd, heap.is_small),
    *(heap.note_line, operators.are_small, operators.are_tiny),
}
