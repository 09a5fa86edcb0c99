"""Compiling calls: to functions, classes, methods and Python's built-ins."""

import ast
import inspect
import types
from typing import Any

from gamelab.backends.llvm import values as v
from gamelab.backends.llvm.loops import LoopWriter
from gamelab.backends.llvm.routines import UNKNOWN, CompileError, Routine, located
from gamelab.backends.llvm.runtime import containers, heap, words
from gamelab.backends.llvm.runtime.words import INSTRUCTIONS
from gamelab.backends.llvm.supported import FOR_TWO, advice, is_compilable, is_pure
from gamelab.backends.llvm.writing import Word
from gamelab.kit.game import Game


class CallWriter(LoopWriter):
    def on_call(self, node: ast.Call) -> Word:
        if any(keyword.arg is None for keyword in node.keywords):
            raise CompileError("** cannot be compiled in a call. Write the arguments out")
        called, count = self.known(node.func), len(node.args)
        if called is words.drain:
            return self.run(self.late(node, "resume"), *map(self.visit, node.args))
        if called is print:
            return self._print(node)
        if called is hasattr and count == 2 and isinstance(name := self.known(node.args[1]), str):
            return self.run(self.late(node, "has", name), self.visit(node.args[0]))
        stops_early = count and any(called is one for one in (any, all, next))
        if stops_early and node.args[0] in self.routine.used_up:
            return self._first(node, called)
        if called is not UNKNOWN:
            return self._direct(node, called, *self._arguments(node, called in (map, filter)))
        if not isinstance(method := node.func, ast.Attribute):
            return self._dispatch(node, self.visit(method), "call", "")
        if isinstance(method.value, ast.Call) and self.known(method.value.func) is super:
            if method.value.args or self.routine.captured is not None:
                raise CompileError("super takes no arguments, and goes in the method itself")
            own = self.on_name(ast.Name(next(iter(self.routine.signature.parameters))))
            return self._dispatch(node, own, "super", self.routine.outer("__class__"), method.attr)
        owner, game = self.visit(method.value), self.linker.game
        if method.attr == "log" and game.log is Game.log and count == 1 and not node.keywords:
            return self._log(node, owner)
        return self._dispatch(node, owner, "call", method.attr)

    def _arguments(self, node: ast.Call, maps: bool = False) -> tuple[list[Word], dict[str, Word]]:
        given = [self._as_function(one) for one in node.args[:maps]]
        given += map(self.visit, node.args[maps:])
        return given, {
            str(one.arg): (self._as_function if one.arg == "key" else self.visit)(one.value)
            for one in node.keywords
        }

    def _as_function(self, node: ast.expr) -> Word:
        """A built-in or a class is no function in compiled code, but a lambda can call it."""
        if not callable(called := self.known(node)) or inspect.isfunction(called):
            return self.visit(node)
        wrapper: Any = ast.parse("lambda one_: called(one_)", mode="eval").body
        wrapper.body.func = node
        return self.on_lambda(located(wrapper, node))

    def _dispatch(self, node: ast.Call, first: Word, *what: object) -> Word:
        given, named = self._arguments(node)
        late = self.late(node, *what, len(given), tuple(named))
        return self.run(late, first, *given, *named.values())

    def _direct(
        self, node: ast.Call, called: Any, given: list[Word], named: dict[str, Word]
    ) -> Word:
        if len(given) == 2 and not named and called in FOR_TWO:
            return self.call(FOR_TWO[called], *given)
        is_builtin = self.linker.is_builtin(called) and not (
            called is vars and self.routine.is_users
        )
        if isinstance(called, Routine) or called in INSTRUCTIONS or is_builtin:
            self.linker.admit_class(called)
            return self.call(called, *given, named=named)
        if is_pure(called):
            self.linker.admit_class(called)
            return self.call_host(called, given, named)
        if isinstance(called, types.MethodType) and isinstance(called.__self__, type):
            raise CompileError("a classmethod cannot be compiled. Use a function")
        if not is_compilable(called):
            raise CompileError(advice(called, ast.unparse(node.func)))
        if not isinstance(called, type):
            return self.call(called, *given, named=named)
        self.linker.kind_of(called)
        made = self.run(self.late(node, "new", called))
        self.call(self.linker.method(called, "__init__"), made, *given, named=named)
        return made

    def _print(self, node: ast.Call) -> Word:
        self.linker.prints.append(self.routine.place(node))
        for one in (*node.args, *(one.value for one in node.keywords if one.arg != "file")):
            self._unsaid(one)
        return str(v.NONE)

    def _log(self, node: ast.Call, owner: Word) -> Word:
        cell, after = self.cell(str(v.NONE)), self.name()
        kind = self.linker.kind_of(self.linker.game)
        with self.when(f"eq i64 {self.call(heap.kind, owner)}, {kind}"):
            self._unsaid(node.args[0])
            self.jump(after)
        self.store(self._dispatch(node, owner, "call", "log"), cell)
        self.begin(after)
        return self.load(cell)

    def _unsaid(self, node: Any) -> None:
        """Work out all that goes into some text, but not the text, which nobody will read."""
        match node:
            case ast.JoinedStr(parts):
                for part in parts:
                    self._unsaid(part)
            case ast.FormattedValue(value, _, form):
                for one in filter(None, (value, form)):
                    self._unsaid(one)
            case ast.BinOp(left, ast.Add() | ast.Mod(), right) if _is_text(left):
                self._unsaid(left)
                self._unsaid(right)
            case ast.Call(ast.Attribute(ast.Constant(str()), "format"), given, []):
                for one in given:
                    self._unsaid(one)
            case ast.Call(ast.Attribute(ast.Constant(str()), "join"), [items], []):
                self._all_unsaid(items)
            case ast.Call(function, [value], []) if self.known(function) in (str, repr):
                self._unsaid(value)
            case ast.Starred(items):
                self._all_unsaid(items)
            case _:
                self.visit(node)

    def _all_unsaid(self, items: ast.expr) -> None:
        match items:
            case ast.GeneratorExp(item, generators) | ast.ListComp(item, generators):
                with self.each(generators):
                    self._unsaid(item)
            case ast.Call(function, [applied, given]) if (
                self.known(function) is map and self.known(applied) is str
            ):
                self._all_unsaid(given)
            case _:
                self.call(
                    containers.items_of, self.call(containers.in_any_order, self.visit(items))
                )

    def _first(self, node: ast.Call, called: Any) -> Word:
        """any, all and next stop at their answer, and never work out the rest."""
        source: Any = node.args[0]
        otherwise = self.visit(node.args[1]) if node.args[1:] else str(v.FALSE + (called is all))
        cell, found, after = self.cell(otherwise), self.name(), self.name()
        with self.each(source.generators):
            if called is next:
                self.store(self.visit(source.elt), cell)
                self.jump(after)
            else:
                following = self.name()
                self.branch(
                    source.elt, *((found, following) if called is any else (following, found))
                )
                self.begin(following)
        if called is next and not node.args[1:]:
            self.fail("next found nothing")
        self.jump(after)
        self.begin(found)
        self.store(v.FALSE + (called is any), cell)
        self.begin(after)
        return self.load(cell)


def _is_text(node: ast.expr) -> bool:
    if isinstance(node, ast.BinOp):
        return _is_text(node.left)
    return isinstance(node, ast.JoinedStr) or type(getattr(node, "value", None)) is str
