"""Compiling what `for` loops over, and comprehensions. Each item is fetched when Python would."""

import ast
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from gamelab.backends.llvm import values as v
from gamelab.backends.llvm.expressions import ExpressionWriter, Parts
from gamelab.backends.llvm.routines import as_function, stored_in
from gamelab.backends.llvm.runtime import containers, heap, operators, tables
from gamelab.backends.llvm.writing import Word

Advance = Callable[[str], Parts]  # writes the fetching of one item, or else a jump to the label
_RESUMED = v.SMALL - 1  # a generator's place, which is past the end of any list


class LoopWriter(ExpressionWriter):
    def opened(self, source: Any) -> Advance:
        is_call = isinstance(source, ast.Call)
        if is_call and not any(isinstance(one, ast.Starred) for one in source.args):
            called, given = self.known(source.func), source.args
            named = {one.arg: one.value for one in source.keywords}
            if called is range and 1 <= len(given) <= 3 and not named:
                return self._counting(given)
            starts = [*given[1:], *named.values()]
            if called is enumerate and given and len(starts) <= 1 and {*named} <= {"start"}:
                return self._numbering(self.opened(given[0]), *starts)
            is_strict = self.known(named["strict"]) if {*named} == {"strict"} else named or False
            if called is zip and given and isinstance(is_strict, bool):
                return self._zipping(list(map(self.opened, given)), is_strict)
        return self.stepping(self.visit(source))

    def _counting(self, given: list[ast.expr]) -> Advance:
        bounds = [self.visit(one) for one in given]
        bounds = bounds if self.raw else [self.call(operators.whole, one) for one in bounds]
        bounds = ["0", *bounds, "1"] if len(bounds) == 1 else [*bounds, "1"][:3]
        with self.when(f"eq i64 {bounds[2]}, 0"):
            self.fail("a range's step cannot be 0")
        cells = list(map(self.lasting_cell, bounds))
        is_short = all(type(n := self.known(one)) is int and abs(n) < 100 for one in given)

        def advance(done: str) -> Word:
            place, last, step = map(self.load, cells)
            sign = self.result(f"or i64 {self.result(f'ashr i64 {step}, 63')}, 1")
            at, end = (self.result(f"mul i64 {one}, {sign}") for one in (place, last))
            self.fork(f"slt i64 {at}, {end}", inside := self.name(), done)
            self.begin(inside)
            self.store(self.result(f"add i64 {place}, {step}"), cells[0])
            if self.routine.is_users and not is_short:
                self.call(heap.lap)
            return place

        return advance

    def _numbering(self, inner: Advance, start: ast.expr | None = None) -> Advance:
        counter = self.lasting_cell(self.call(operators.whole, self.visit(start)) if start else "0")

        def advance(done: str) -> Parts:
            one, number = inner(done), self.load(counter)
            self.store(self.result(f"add i64 {number}, 1"), counter)
            return [number, one]

        return advance

    def _zipping(self, sources: list[Advance], is_strict: bool) -> Advance:
        def advance(done: str) -> Parts:
            if not is_strict:
                return [source(done) for source in sources]
            ended, uneven, inside = self.name(), self.name(), self.name()
            row = [source(uneven if at else ended) for at, source in enumerate(sources)]
            self.jump(inside)
            self.begin(ended)
            for source in sources[1:]:
                source(ended := self.name())
                self.jump(uneven)
                self.begin(ended)
            self.jump(done)
            self.begin(uneven)
            self.fail("zip was given lists of different lengths")
            self.begin(inside)
            return row

        return advance

    def stepping(self, word: Word) -> Advance:
        source = self.lasting_cell(word := self.call(containers.iterable, word))
        is_generator = self.call(heap.is_generator, word)
        counter = self.lasting_cell(self.result(f"mul i64 {is_generator}, {_RESUMED}"))

        def advance(done: str) -> Word:
            items, place, one = self.load(source), self.load(counter), self.cell()
            listed, beyond, resumed, inside = (self.name() for _ in range(4))
            self.fork(f"slt i64 {place}, {self.call(heap.size, items)}", listed, beyond)
            self.begin(listed)
            self.store(self.result(f"add i64 {place}, 1"), counter)
            self.store(self.call(heap.item, items, place), one)
            self.jump(inside)
            self.begin(beyond)
            self.fork(f"eq i64 {place}, {_RESUMED}", resumed, done)
            self.begin(resumed)
            self.store(word := self.run(self.linker.late(("resume",), ""), items, v.NONE), one)
            self.fork(f"eq i64 {word}, {v.UNSET}", done, inside)
            self.begin(inside)
            return self.load(one)

        return advance

    @contextmanager
    def looping(self, advance: Advance, target: ast.expr, done: str) -> Iterator[str]:
        """The inside of a loop. Gives the label of its next lap."""
        self.begin(again := self.name())
        with self.maybe():
            self.assign(target, advance(done))
            self.note_branch(target)
            yield again
        self.jump(again)

    @contextmanager
    def each(self, generators: Sequence[ast.comprehension]) -> Iterator[None]:
        """The inside of a comprehension."""
        advance = self.opened(generators[0].iter)
        self.scopes.append({})
        for name in sorted(stored_in(n for one in generators for n in ast.walk(one.target))):
            self.declare(name)
        with self._clauses(advance, *generators):
            yield
        self.scopes.pop()

    @contextmanager
    def _clauses(
        self, advance: Advance, first: ast.comprehension, *rest: ast.comprehension
    ) -> Iterator[None]:
        with self.looping(advance, first.target, after := self.name()) as again:
            for test in first.ifs:
                self.branch(test, following := self.name(), again)
                self.begin(following)
            if rest:
                with self._clauses(self.opened(rest[0].iter), *rest):
                    yield
            else:
                yield
        self.begin(after)

    def on_listcomp(self, node: Any) -> Word:
        kinds = {ast.SetComp: v.SET, ast.DictComp: v.DICT}
        made = self.holder(kind := kinds.get(type(node), v.LIST), [], 12)
        with self.each(node.generators):
            if kind == v.DICT:
                self.call(tables.put, made, self.visit(node.key), self.visit(node.value))
            else:
                adding = heap.append if kind == v.LIST else tables.set_add
                self.call(adding, made, self.visit(node.elt))
        return made

    on_setcomp = on_dictcomp = on_listcomp

    def on_generatorexp(self, node: ast.GeneratorExp) -> Word:
        if node in self.routine.used_up:
            return self.on_listcomp(node)
        routine, closure = self.closure(as_function(node))
        items = self.call(containers.iterable, self.visit(node.generators[0].iter))
        return self.call(routine, items, closure=closure)
