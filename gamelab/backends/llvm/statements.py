"""Compiling statements, and so a whole function."""

import ast
from collections.abc import Sequence
from typing import Any

from gamelab.backends.llvm import values as v
from gamelab.backends.llvm.calls import CallWriter
from gamelab.backends.llvm.routines import UNKNOWN, CompileError, own_nodes
from gamelab.backends.llvm.runtime import containers, heap
from gamelab.backends.llvm.runtime.words import SLOW
from gamelab.backends.llvm.writing import Word
from gamelab.kit.game import Game

# Calls that change nothing, so that a line for the log need not make them.
_HARMLESS = {
    *("join", "format", "str", "repr", "len", "sum", "min", "max", "sorted", "map", "round"),
    *("int", "abs", "lower", "upper", "title", "capitalize", "count", "holders", "kinds", "get"),
}


class FunctionWriter(CallWriter):
    def whole_function(self) -> str:
        routine, nodes = self.routine, list(own_nodes(self.routine.node))
        self._loops: list[tuple[str, str]] = []  # where continue and break go
        self._caller = self.load(self.memory(v.LINE)) if routine.is_users else ""
        arguments = list(routine.signature.parameters)
        hidden = int(routine.captured is not None)
        own = {one.id for one in nodes if isinstance(one, ast.Name) and _is_stored(one)}
        own |= {one.name for one in nodes if isinstance(one, ast.FunctionDef)}
        own -= {name for one in nodes if isinstance(one, ast.Nonlocal) for name in one.names}
        for place, name in enumerate(routine.captured or (), 1):
            self.scopes[0][name] = self.cell(self.call(heap.slot, "%a0", place))
        for name in sorted(own - {*arguments}):
            self.declare(name)
        for place, name in enumerate(arguments, hidden):
            self.declare(name, f"%a{place}")
        if arguments[:1] == ["self"] and not hidden:
            self.run(self.linker.late(("self", routine.function), ""), "%a0")
        yields = any(isinstance(one, ast.Yield | ast.YieldFrom) for one in nodes)
        self._yielded = self.holder(v.LIST, [], 16) if yields else ""
        body = routine.node.body
        self.block(body if isinstance(body, list) else [ast.copy_location(ast.Return(body), body)])
        self.on_return(ast.Return())
        is_slow = routine.function in SLOW
        return self.finished(routine.name, len(arguments) + hidden, "noinline" * is_slow)

    def block(self, statements: Sequence[ast.stmt]) -> None:
        for node in statements:
            if self.routine.is_users:
                line = self.linker.numbered("places", self.routine.place(node))
                self.store(line, self.memory(v.LINE))
            self.visit(node)

    def on_expr(self, node: ast.Expr) -> None:
        if not self._is_only_said(node.value):
            self.visit(node.value)

    def _is_only_said(self, node: ast.expr) -> bool:
        names = [
            getattr(one.func, "attr", getattr(one.func, "id", ""))
            for one in ast.walk(node)
            if isinstance(one, ast.Call)
        ]
        if not isinstance(node, ast.Call) or self.linker.game.log is not Game.log:
            return False
        is_games = ast.unparse(node.func) in ("self.log", "game.log")
        sets = any(isinstance(one, ast.NamedExpr) for one in ast.walk(node))
        return is_games and not sets and {*names[1:]} <= _HARMLESS

    def on_pass(self, node: ast.stmt) -> None:
        pass

    on_nonlocal = on_pass

    def on_return(self, node: ast.Return) -> None:
        word = self.visit(node.value) if node.value else str(v.NONE)
        if self._caller:
            self.store(self._caller, self.memory(v.LINE))
        self.give(self._yielded or word)

    def on_yield(self, node: ast.Yield) -> Word:
        return self.call(heap.append, self._yielded, self.visit(node.value or ast.Constant(None)))

    def on_yieldfrom(self, node: ast.YieldFrom) -> Word:
        return self.call(containers.list_extend, self._yielded, self.argument(node.value))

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
        target, value = node.targets[0], node.value
        parts: Any = [getattr(one, "elts", ()) for one in (target, value)]
        in_step = len(node.targets) == 1 and len(parts[0]) == len(parts[1]) > 1
        if in_step and not isinstance(value, ast.Set):
            self.assign_next(target, list(map(self.visit, parts[1])))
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
        left, right = self.visit(target), self.argument(node.value)
        if isinstance(node.op, ast.Add) and not self.raw:
            self.assign(target, self.call(containers.add_to, left, right))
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
        with self.looping(node.iter, done) as (parts, again):
            self.assign_next(node.target, parts)
            self._lap(node, again, after)
        self._finish(node, done, after)

    def _lap(self, node: ast.For | ast.While, again: str, after: str) -> None:
        self._loops.append((again, after))
        self.block(node.body)
        self._loops.pop()

    def _finish(self, node: ast.For | ast.While, done: str, after: str) -> None:
        self.begin(done)
        self.block(node.orelse)
        self.begin(after)

    def on_continue(self, node: ast.stmt) -> None:
        self.jump(self._loops[-1][isinstance(node, ast.Break)])

    on_break = on_continue


def _is_stored(name: ast.Name) -> bool:
    return isinstance(name.ctx, ast.Store)
