"""Compiling calls: to functions, classes, methods and Python's built-ins."""

import ast
import types
from typing import Any

from gamelab.backends.llvm import values as v
from gamelab.backends.llvm.expressions import ExpressionWriter
from gamelab.backends.llvm.routines import UNKNOWN, CompileError, Routine
from gamelab.backends.llvm.runtime.words import INSTRUCTIONS
from gamelab.backends.llvm.supported import FOR_TWO, advice, is_compilable, is_pure
from gamelab.backends.llvm.writing import Word


class CallWriter(ExpressionWriter):
    def on_call(self, node: ast.Call) -> Word:
        if any(keyword.arg is None for keyword in node.keywords):
            raise CompileError("** cannot be compiled in a call. Write the arguments out")
        called, count = self.known(node.func), len(node.args)
        if called is print:
            return str(v.NONE)
        if (called is map or called is filter) and count == 2:
            return self.on_listcomp(_as_comprehension(node, called is map))
        if called is hasattr and count == 2 and isinstance(name := self.known(node.args[1]), str):
            return self.run(self.late(node, "has", name), self.visit(node.args[0]))
        stops_early = count and any(called is one for one in (any, all, next))
        if stops_early and (word := self._first(node, called)):
            return word
        method = node.func if called is UNKNOWN and isinstance(node.func, ast.Attribute) else None
        if (
            method
            and isinstance(inner := method.value, ast.Call)
            and self.known(inner.func) is super
        ):
            called, given = self._inherited(method.attr)
        else:
            given = [self.visit(method.value if method else node.func)] if called is UNKNOWN else []
        given += map(self.argument, node.args)
        sorts = any(called is one for one in (sorted, min, max)) or (
            method and method.attr == "sort"
        )
        named = {
            str(one.arg): self.visit(
                self._as_function(one.value) if sorts and one.arg == "key" else one.value
            )
            for one in node.keywords
        }
        if called is UNKNOWN:
            late = self.late(node, "call", method.attr if method else "", count, tuple(named))
            return self.run(late, *given, *named.values())
        return self._direct(node, called, given, named)

    def _as_function(self, node: ast.expr) -> ast.expr:
        """A built-in or a method is no value in compiled code, but a lambda can call it."""
        is_variable = isinstance(node, ast.Name) and self.variable(node.id)
        if is_variable or isinstance(node, ast.Lambda | ast.Constant):
            return node
        return _located(f"lambda one_: ({ast.unparse(node)})(one_)", node)

    def _direct(
        self, node: ast.Call, called: Any, given: list[Word], named: dict[str, Word]
    ) -> Word:
        if len(given) == 2 and not named and called in FOR_TWO:
            return self.call(FOR_TWO[called], *given)
        if isinstance(called, Routine) or called in INSTRUCTIONS or self.linker.is_builtin(called):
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
        if starting := self.linker.method(called, "__init__"):
            self.call(starting, made, *given, named=named)
        return made

    def _inherited(self, name: str) -> tuple[Any, list[Word]]:
        own, game = self.routine.outer("__class__"), self.linker.game
        line = (game if issubclass(game, own) else own).__mro__
        for parent in line[line.index(own) + 1 :]:
            if name in vars(parent):
                first = next(iter(self.routine.signature.parameters))
                return vars(parent)[name], [self.on_name(ast.Name(first))]
        raise CompileError(f"no parent class has {name}")

    def _first(self, node: ast.Call, called: Any) -> Word | None:
        """any, all and next stop at their answer, and never work out the rest."""
        source: Any = node.args[0]
        if called is next and isinstance(source, ast.Call) and self.known(source.func) is iter:
            source = _as_comprehension(ast.Call(node.func, [node.func, *source.args], []), None)
        if not isinstance(source, ast.GeneratorExp):
            return None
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


def _located(source: str, like: Any) -> Any:
    made = ast.parse(source, mode="eval").body
    for node in ast.walk(made):
        ast.copy_location(node, like)
    return made


def _as_comprehension(node: ast.Call, maps: bool | None) -> ast.GeneratorExp:
    """Of `map`, of `filter` or, with None, of all the items."""
    function, items = map(ast.unparse, node.args)
    applied = "one_" if function == "None" or maps is None else f"({function})(one_)"
    test = f" if {applied}" * (maps is False)
    return _located(f"({applied if maps else 'one_'} for one_ in ({items}){test})", node.args[1])
