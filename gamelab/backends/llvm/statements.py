"""Compiling statements, and so a whole function."""

import ast
from collections.abc import Sequence
from typing import Any

from gamelab.backends.llvm import values as v
from gamelab.backends.llvm.calls import CallWriter
from gamelab.backends.llvm.patterns import expanded
from gamelab.backends.llvm.routines import UNKNOWN, CompileError, located
from gamelab.backends.llvm.runtime import containers, heap
from gamelab.backends.llvm.runtime.words import SLOW
from gamelab.backends.llvm.writing import Word, Writer

# A generator is a frame on the heap: its number, where it is to go on from, and then its cells.
# It is resumed with that frame, and with a list to put all its items in, or else None.
_RESUMES_AT, _FIRST_CELL = 1, 2


class FunctionWriter(CallWriter):
    def whole_function(self) -> None:
        routine = self.routine
        self._loops: list[tuple[str, str]] = []  # where continue and break go
        self._resumptions = [self.name(), self.name()]  # a generator's start, end, and each yield
        hidden = int(routine.captured is not None)
        count = len(routine.signature.parameters) + hidden
        given = [f"%a{place}" for place in range(count)]
        if routine.is_generator:
            cells, self._yielded = [self.lasting_cell() for _ in given], self.cell()
            self.jump("resume")
            self.begin(self._resumptions[0])
            given = list(map(self.load, cells))
        self._declare_all(given[:hidden], given[hidden:])
        self.note_branch(routine.node)
        body = routine.node.body
        self.block(body if isinstance(body, list) else [ast.copy_location(ast.Return(body), body)])
        self.on_return(ast.Return())
        if routine.is_generator:
            self._finish_generator(count)
        else:
            self.finish(routine.name, count, is_apart=routine.function in SLOW)

    def _declare_all(self, closure: list[Word], arguments: list[Word]) -> None:
        routine = self.routine
        for place, name in enumerate(routine.captured or (), 1):
            self.scopes[0][name] = self.lasting_cell(self.call(heap.slot, *closure, place))
        for name in sorted(routine.variables - {*routine.signature.parameters}):
            self.declare(name)
        for name, word in zip(routine.signature.parameters, arguments, strict=True):
            self.declare(name, word)
        if [*routine.signature.parameters][:1] == ["self"] and not closure:
            self.run(self.linker.late(("self", routine.function), ""), arguments[0])

    def _finish_generator(self, arguments: int) -> None:
        name, labels = self.routine.name, self._resumptions
        self.begin("suspend")
        for place, cell in enumerate(self.lasting, _FIRST_CELL):
            self.call(heap.set_slot, "%a0", place, self.load(cell))
        self.give(self.load(self._yielded))
        self.begin("resume")
        for place, cell in enumerate(self.lasting, _FIRST_CELL):
            self.store(self.call(heap.slot, "%a0", place), cell)
        for number in self.switch(self.call(heap.slot, "%a0", _RESUMES_AT), range(len(labels))):
            self.jump(labels[number])
        self.begin(labels[1])
        self.give(str(v.UNSET))
        self.finish(resume := f"{name}.resume", 2)
        start = Writer(self.linker)
        frame = start.call(heap.filled, v.GENERATOR, _FIRST_CELL + len(self.lasting), v.UNSET)
        first = [self.linker.numbered("generators", resume), 0]
        for place, word in enumerate([*first, *(f"%a{at}" for at in range(arguments))]):
            start.call(heap.set_slot, frame, place, word)
        start.give(frame)
        start.finish(name, arguments)

    def block(self, statements: Sequence[ast.stmt]) -> None:
        with self.maybe():
            for node in statements:
                if self.routine.is_users:
                    self.at_line(self.routine.place(node))
                self.visit(node)

    def refused(self, node: Any) -> None:
        """What is inside it may not compile either."""
        if not isinstance(node, ast.expr | ast.FunctionDef | ast.ClassDef | ast.AsyncFunctionDef):
            for part in (node, *getattr(node, "handlers", ())):
                for name in ("body", "orelse", "finalbody"):
                    self.block(getattr(part, name, ()))

    def on_expr(self, node: ast.Expr) -> None:
        if isinstance(node.value, ast.Yield):
            self._yield(self.visit(node.value.value or ast.Constant(None)))
        elif isinstance(node.value, ast.YieldFrom):
            advance, done = self.opened(node.value.value), self.name()
            self.begin(again := self.name())
            self._yield(self.joined(advance(done)))
            self.jump(again)
            self.begin(done)
        else:
            self.visit(node.value)

    def _yield(self, word: Word) -> None:
        with self.when(f"eq i64 %a1, {v.NONE}"):
            self.call(heap.set_slot, "%a0", _RESUMES_AT, len(self._resumptions))
            self.store(word, self._yielded)
            self.jump("suspend")
        self.call(heap.append, "%a1", word)
        self._resumptions.append(label := self.name())
        self.begin(label)

    def on_pass(self, node: ast.stmt) -> None:
        pass

    def on_nonlocal(self, node: ast.Nonlocal) -> None:
        if not all(map(self.variable, node.names)):
            raise CompileError("this variable outlives the game. Keep it on self")

    def on_return(self, node: ast.Return) -> None:
        word = self.visit(node.value) if node.value else str(v.NONE)
        if self.routine.is_generator:
            self.call(heap.set_slot, "%a0", _RESUMES_AT, 1)
        self.give(str(v.UNSET) if self.routine.is_generator else word)

    def on_raise(self, node: Any) -> None:
        """A user's error is told by playing the game again in Python."""
        ours = () if self.routine.is_users else getattr(node.exc, "args", ())
        why = self.known(ours[0]) if ours else UNKNOWN
        self.fail(why if isinstance(why, str) else "it raised an error")

    def on_assert(self, node: ast.Assert) -> None:
        self.either(node.test, lambda: None, lambda: self.fail("an assert failed"))

    def on_functiondef(self, node: ast.FunctionDef) -> None:
        self.assign(ast.Name(node.name), self.on_lambda(node))

    def on_assign(self, node: ast.Assign) -> None:
        first, value = node.targets[0], node.value
        in_step = len(node.targets) == 1 and isinstance(first, ast.Tuple | ast.List)
        if in_step and isinstance(value, ast.Tuple) and not self.is_starred(value):
            self.assign(first, list(map(self.visit, value.elts)))
            return
        word = self.visit(value)
        for target in node.targets:
            self.assign(target, word)

    def on_annassign(self, node: ast.AnnAssign) -> None:
        if node.value:
            self.assign(node.target, self.visit(node.value))

    def on_augassign(self, node: ast.AugAssign) -> None:
        target: Any = node.target
        self.scopes.append({})
        if not isinstance(target, ast.Name) and self.known(target.value) is UNKNOWN:
            target = ast.copy_location(type(target)(**dict(ast.iter_fields(target))), target)
            target.value = self._held(target.value)
            if isinstance(target, ast.Subscript):
                target.slice = self._held(target.slice)
        left, right = self.visit(target), self.visit(node.value)
        if isinstance(node.op, ast.Add | ast.Sub) and not self.raw:
            changing = containers.add_to if isinstance(node.op, ast.Add) else containers.take_from
            self.assign(target, self.operate(node.op, left, right, changing))
        else:
            if not self.raw:
                self.call(containers.refuse_in_place, left)
            self.assign(target, self.operate(node.op, left, right))
        self.scopes.pop()

    def _held(self, node: ast.expr) -> ast.Name:
        """So that it is worked out only once."""
        self.declare(name := f" {self.name()}", self.visit(node))
        return ast.copy_location(ast.Name(name), node)

    def on_delete(self, node: ast.Delete) -> None:
        for target in node.targets:
            if not isinstance(target, ast.Subscript):
                raise CompileError(
                    "del takes only an item of a list or a dict. Set it to None instead"
                )
            self.call(containers.delete, self.visit(target.value), self.visit(target.slice))

    def on_if(self, node: ast.If) -> None:
        if isinstance(settled := self.known(node.test), bool):
            self.block(node.body if settled else node.orelse)
        else:
            self.either(node.test, lambda: self.block(node.body), lambda: self.block(node.orelse))

    def on_match(self, node: ast.Match) -> None:
        subject, after = self._held(node.subject), self.name()
        for case in node.cases:
            test, captures = expanded(case.pattern, subject, self.known)
            fits, allowed, following = self.name(), self.name(), self.name()
            self.branch(located(test, case.pattern), fits, following)
            self.begin(fits)
            with self.maybe():
                parts = [self.visit(located(one, case.pattern)) for one in captures.values()]
                for name, word in zip(captures, parts, strict=True):
                    self.assign(ast.Name(name), word)
                if case.guard:
                    self.branch(case.guard, allowed, following)
                self.begin(allowed)
                self.block(case.body)
            self.jump(after)
            self.begin(following)
        self.begin(after)

    def on_while(self, node: ast.While) -> None:
        again, inside, done, after = (self.name() for _ in range(4))
        self.begin(again)
        if self.routine.is_users:
            self.call(heap.lap)
        self.branch(node.test, inside, done)
        self.begin(inside)
        self._lap(node, again, after)
        self.jump(again)
        self._finish(node, done, after)

    def on_for(self, node: ast.For) -> None:
        done, after = self.name(), self.name()
        with self.looping(self.opened(node.iter), node.target, done) as again:
            self._lap(node, again, after)
        self._finish(node, done, after)

    def _lap(self, node: ast.For | ast.While, again: str, after: str) -> None:
        self._loops.append((again, after))
        self.block(node.body)
        self._loops.pop()

    def _finish(self, node: ast.For | ast.While, done: str, after: str) -> None:
        self.begin(done)
        if node.orelse:
            self.note_branch(node.orelse[0])
        self.block(node.orelse)
        self.begin(after)

    def on_continue(self, node: ast.stmt) -> None:
        for exits in self._loops[-1:]:  # there are none in a loop that was refused
            self.jump(exits[isinstance(node, ast.Break)])

    on_break = on_continue
