"""Compiling expressions, all but calls and comprehensions."""

import ast
import itertools
import operator
import types
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from gamelab.backends.llvm import values as v
from gamelab.backends.llvm.host_calls import written_out
from gamelab.backends.llvm.routines import UNKNOWN, CompileError, Routine, names_in
from gamelab.backends.llvm.runtime import containers, heap, host, operators, tables, words
from gamelab.backends.llvm.writing import Word, Writer
from gamelab.inputs.source import Definition

Parts = Word | list["Parts"]  # a list is a tuple that need not be made, if it is unpacked at once

# For each operator: its function, and its instruction in RAW code.
OPERATORS: dict[type, tuple[Any, str]] = {
    ast.Add: (operators.add, "add"),
    ast.Sub: (operators.subtract, "sub"),
    ast.Mult: (operators.multiply, "mul"),
    ast.Div: (operators.divide, ""),
    ast.FloorDiv: (operators.floor_divide, "sdiv"),
    ast.Mod: (operators.remainder, "srem"),
    ast.Pow: (operators.power, ""),
    ast.BitAnd: (operators.bits_and, "and"),
    ast.BitOr: (operators.bits_or, "or"),
    ast.BitXor: (operators.bits_xor, "xor"),
    ast.LShift: (operators.shift_left, "shl"),
    ast.RShift: (operators.shift_right, "ashr"),
}
# When one of those needs only that instruction.
_IS_BARE = {
    ast.Add: operators.are_small,
    ast.Sub: operators.are_small,
    ast.Mult: operators.are_tiny,
}
# For each comparison: its function or its relation, its instruction in RAW code, and Python's own.
_COMPARISONS: dict[type, tuple[Any, str, Any]] = {
    ast.Eq: (operators.equal, "eq", operator.eq),
    ast.NotEq: (operators.equal, "ne", operator.ne),
    ast.Lt: (operators.LESS, "slt", operator.lt),
    ast.LtE: (operators.AT_MOST, "sle", operator.le),
    ast.Gt: (operators.GREATER, "sgt", operator.gt),
    ast.GtE: (operators.AT_LEAST, "sge", operator.ge),
    ast.In: (containers.contains, "", None),
    ast.NotIn: (containers.contains, "", None),
    ast.Is: (operators.identical, "eq", None),
    ast.IsNot: (operators.identical, "ne", None),
}
_LITERAL = ast.Tuple | ast.Constant | ast.UnaryOp | ast.USub | ast.Load
_ADVICE = {
    ast.Try: "try cannot be compiled. Test with if first",
    ast.With: "with cannot be compiled. Read files through a gl.CsvKnob",
    ast.Global: "a global cannot be changed. Keep it on self, or in a bot's memory",
    ast.Import: "move this import to the top of the file",
    ast.ImportFrom: "move this import to the top of the file",
    ast.ClassDef: "move this class to the top level of the file",
    ast.Starred: "* cannot be compiled in a call. Write the arguments out, or pass the list",
    ast.Slice: "a slice can only be read. Make a new list instead",
    ast.Yield: "a yield gives nothing back here. Put it on a line of its own",
}


class ExpressionWriter(Writer):
    def __init__(self, linker: Any, routine: Routine) -> None:
        super().__init__(linker)
        self.routine, self.raw = routine, routine.is_raw
        self.scopes: list[dict[str, str]] = [{}]
        self._assigned = set[str]()  # the cells of the variables that surely have a value here

    def visit(self, node: Any) -> Any:
        depth = len(self.scopes)
        try:
            if not (method := getattr(self, f"on_{type(node).__name__.lower()}", None)):
                raise CompileError(
                    _ADVICE.get(type(node), "this kind of Python cannot be compiled")
                )
            return method(node)
        except (CompileError, OverflowError) as error:
            if not self.routine.is_users:
                raise
            self.linker.refuse(self.routine.place(node), error)
        del self.scopes[depth:]
        self.refused(node)
        return str(v.NONE)  # and go on, to find every such line

    def refused(self, node: ast.AST) -> None:
        pass

    def note_branch(self, node: ast.AST) -> None:
        if self.routine.is_users:
            number = self.linker.branch(self.routine.place(node))
            place = self.result(f"getelementptr inbounds i8, ptr %M, i64 {8 * v.BRANCHES + number}")
            self.line(f"store i8 1, ptr {place}, !tbaa !5")

    @contextmanager
    def maybe(self) -> Iterator[None]:
        """Around code that may not run."""
        before = self._assigned.copy()
        yield
        self._assigned = before

    def declare(self, name: str, first: Word | None = None) -> None:
        word = first or str(v.UNSET)
        word = self.holder(v.LIST, [word]) if name in self.routine.boxed else word
        self.scopes[-1][name] = cell = self.lasting_cell(word)
        if first:
            self._assigned.add(cell)

    def variable(self, name: str) -> str | None:
        return next((scope[name] for scope in reversed(self.scopes) if name in scope), None)

    def known(self, node: Any) -> Any:
        """What it stands for, if that is settled before the game; or UNKNOWN."""
        if isinstance(node, ast.Constant):
            return node.value
        if isinstance(node, ast.Name) and not self.variable(node.id):
            if (found := self.routine.outer(node.id)) is UNKNOWN:
                raise CompileError(f"{node.id} is not defined")
            return self.linker.stand_ins.get(id(found), found)
        owner = self.known(node.value) if isinstance(node, ast.Attribute) else None
        if isinstance(owner, types.ModuleType | type | types.SimpleNamespace):
            if not hasattr(owner, node.attr):
                raise CompileError(f"{ast.unparse(node.value)} has no {node.attr}")
            return getattr(owner, node.attr)
        return UNKNOWN

    def on_constant(self, node: ast.AST) -> Word:
        value = self.known(node)
        if self.routine.is_users:
            self.linker.admit(value, ast.unparse(node))
        return self.constant(value, raw=self.raw)

    def on_name(self, node: ast.Name) -> Word:
        if not (cell := self.variable(node.id)):
            return self.on_constant(node)
        word = self.load(cell)
        word = self.call(heap.slot, word, 0) if node.id in self.routine.boxed else word
        if self.routine.is_users and cell not in self._assigned:
            with self.when(f"eq i64 {word}, {v.UNSET}"):
                self.fail(f"{node.id} has no value yet")
        return word

    def on_attribute(self, node: ast.Attribute) -> Word:
        if self.known(node) is not UNKNOWN:
            return self.on_constant(node)
        return self.run(self.late(node, "get", node.attr), self.visit(node.value))

    def late(self, node: Any, *what: Any) -> str:
        """A function that must wait until all the game's classes are known."""
        if any(type(one) is str and one[:2] == "__" != one[-2:] for one in what):
            raise CompileError("a name with two underscores before it cannot be compiled. Use one")
        return self.linker.late(what, self.routine.place(node) if self.routine.is_users else "")

    def on_subscript(self, node: ast.Subscript) -> Word:
        if self.raw and self.known(node.value) is words.M:
            return self.load(self.memory(self.visit(node.slice)))
        holder, part = self.visit(node.value), node.slice
        if not isinstance(part, ast.Slice):
            return self.call(containers.get_item, holder, self.visit(part))
        bounds = (self.visit(n) if n else v.NONE for n in (part.lower, part.upper, part.step))
        return self.call(containers.get_slice, holder, *bounds)

    def joined(self, parts: Parts) -> Word:
        if isinstance(parts, list):
            return self.holder(v.TUPLE, list(map(self.joined, parts)))
        return parts

    @staticmethod
    def is_starred(node: ast.Tuple | ast.List) -> bool:
        return any(isinstance(one, ast.Starred) for one in node.elts)

    def _unpack(self, target: ast.Tuple | ast.List, parts: Parts) -> None:
        count, stars = len(target.elts), [isinstance(one, ast.Starred) for one in target.elts]
        if any(stars):
            before = stars.index(True)
            items = self.call(containers.rest_of, self.joined(parts), before, count - before - 1)
            parts = [self.call(heap.item, items, at) for at in range(count)]
        elif not isinstance(parts, list) or len(parts) != count:
            items = self.call(containers.unpacked, self.joined(parts), count)
            parts = [self.call(heap.item, items, at) for at in range(count)]
        for one, part in zip(target.elts, parts, strict=True):
            self.assign(one.value if isinstance(one, ast.Starred) else one, part)

    def assign(self, target: Any, parts: Parts) -> None:
        if isinstance(target, ast.Tuple | ast.List):
            return self._unpack(target, parts)
        word = self.joined(parts)
        if isinstance(target, ast.Name):
            cell: Any = self.variable(target.id)
            self._assigned.add(cell)
            if target.id in self.routine.boxed:
                self.call(heap.set_slot, self.load(cell), 0, word)
            else:
                self.store(word, cell)
        elif isinstance(target, ast.Attribute):
            if self.known(target.value) is not UNKNOWN:
                raise CompileError(_ADVICE[ast.Global])
            self.run(self.late(target, "set", target.attr), self.visit(target.value), word)
        elif self.raw:
            self.store(word, self.memory(self.visit(target.slice)))
        else:
            self.call(containers.set_item, self.visit(target.value), self.visit(target.slice), word)

    def on_namedexpr(self, node: ast.NamedExpr) -> Word:
        with self.maybe():
            self.assign(node.target, word := self.visit(node.value))
        return word

    def operate(self, sign: ast.operator, left: Word, right: Word, other: Any = None) -> Word:
        """`other` is called in place of the operator's usual function."""
        if type(sign) not in OPERATORS:
            raise CompileError("@ cannot be compiled. Write the sum out")
        function, bare = OPERATORS[type(sign)]
        if self.raw:
            return self.result(f"{bare} i64 {left}, {right}")
        if type(sign) not in _IS_BARE:
            return self.call(function, left, right)
        cell = self.cell(self.result(f"{bare} i64 {left}, {right}"))
        with self.rarely(self.call(_IS_BARE[type(sign)], left, right)):
            self.store(self.call(other or function, left, right), cell)
        return self.load(cell)

    def on_binop(self, node: ast.BinOp) -> Word:
        return self.operate(node.op, self.visit(node.left), self.visit(node.right))

    def on_unaryop(self, node: ast.UnaryOp) -> Word:
        if isinstance(node.op, ast.Not):
            return self._as_bool(node)
        if isinstance(node.op, ast.USub) and type(number := self.known(node.operand)) is int:
            return self.constant(-number, raw=self.raw)
        word, is_minus = self.visit(node.operand), isinstance(node.op, ast.USub)
        if isinstance(node.op, ast.UAdd):
            return self.call(operators.plus, word)
        if self.raw:
            return self.result(f"sub i64 0, {word}" if is_minus else f"xor i64 -1, {word}")
        return self.call(operators.negate if is_minus else operators.invert, word)

    def branch(self, test: Any, yes: str, no: str) -> None:
        with self._noting(test, yes, no) as exits:
            self._branch(test, *exits)

    @contextmanager
    def _noting(self, node: ast.AST, *exits: str) -> Iterator[list[str]]:
        """Labels that lead to these, by way of noting the branch."""
        yield (edges := [self.name() for _ in exits])
        for edge, label in zip(edges, exits, strict=True):
            self.begin(edge)
            self.note_branch(node)
            self.jump(label)

    def _branch(self, test: Any, yes: str, no: str) -> None:
        if isinstance(test, ast.UnaryOp) and isinstance(test.op, ast.Not):
            self._branch(test.operand, no, yes)
        elif isinstance(test, ast.BoolOp):
            for part, later in itertools.pairwise(test.values):
                following = self.name()
                exits = (following, no) if isinstance(test.op, ast.And) else (yes, following)
                self._branch(part, *exits)
                self.begin(following)
                self.note_branch(later)
            self._branch(test.values[-1], yes, no)
        elif isinstance(test, ast.Compare):
            left = self.visit(test.left)
            for at, node in enumerate(test.comparators):
                if at and not isinstance(node, ast.Name | ast.Constant):
                    self.note_branch(node)
                right, following = self.visit(node), self.name()
                self.fork(self._comparison(test, at, left, right), following, no)
                self.begin(following)
                left = right
            self.jump(yes)
        else:
            self.fork(self.is_true(self.visit(test)), yes, no)

    def is_true(self, word: Word) -> str:
        return f"ne i64 {word if self.raw else self.call(operators.truth, word)}, 0"

    def _comparison(self, node: ast.Compare, at: int, left: Word, right: Word) -> str:
        function, bare, relation = _COMPARISONS[type(sign := node.ops[at])]
        sides = [node.left, *node.comparators][at : at + 2]
        is_single = any(
            self.known(one) is single for one in sides for single in (None, True, False)
        )
        if self.raw or (
            function is operators.identical and (is_single or not self.routine.is_users)
        ):
            return f"{bare} i64 {left}, {right}"
        holds = "eq" if isinstance(sign, ast.NotEq | ast.NotIn | ast.IsNot) else "ne"
        if not relation:
            return (
                f"{holds} i64 {self.call(function, *((left, right) if bare else (right, left)))}, 0"
            )
        bit = self.result(
            f"icmp {'eq' if function is operators.equal else bare} i64 {left}, {right}"
        )
        cell = self.cell(self.result(f"zext i1 {bit} to i64"))
        are_small = self.call(operators.are_small, left, right)
        if function is operators.equal:
            with self.when(f"eq i64 {are_small}, 0"):
                self.store(self.call(function, left, right), cell)
        else:
            with self.rarely(are_small):
                self.store(self.call(operators.ordered, left, right, function), cell)
        return f"{holds} i64 {self.load(cell)}, 0"

    def either(self, test: ast.expr, then: Callable[[], Any], otherwise: Callable[[], Any]) -> None:
        yes, no, after = self.name(), self.name(), self.name()
        self.branch(test, yes, no)
        self.begin(yes)
        then()
        self.jump(after)
        self.begin(no)
        otherwise()
        self.begin(after)

    def _as_bool(self, node: ast.expr) -> Word:
        yes, no = (ast.copy_location(ast.Constant(one), node) for one in (True, False))
        return self.on_ifexp(ast.IfExp(node, yes, no))

    def on_compare(self, node: ast.Compare) -> Word:
        if len(node.ops) > 1 or not self.routine.is_users:
            return self._as_bool(node)
        left, right = self.visit(node.left), self.visit(node.comparators[0])
        holds = self.result(f"icmp {self._comparison(node, 0, left, right)}")
        word = self.result(f"select i1 {holds}, i64 {v.TRUE}, i64 {v.FALSE}")
        if relation := _COMPARISONS[type(node.ops[0])][2]:
            return self.call(operators.compared, word, self.constant(relation), left, right)
        return word

    def on_ifexp(self, node: ast.IfExp) -> Word:
        cell = self.cell()
        self.either(
            node.test,
            lambda: self.store(self.visit(node.body), cell),
            lambda: self.store(self.visit(node.orelse), cell),
        )
        return self.load(cell)

    def on_boolop(self, node: ast.BoolOp) -> Word:
        cell, after = self.cell(), self.name()
        for part in node.values[:-1]:
            self.store(word := self.visit(part), cell)
            following = self.name()
            exits = (following, after) if isinstance(node.op, ast.And) else (after, following)
            with self._noting(part, *exits) as edges:
                self.fork(self.is_true(word), *edges)
            self.begin(following)
        self.store(self.visit(node.values[-1]), cell)
        self.begin(after)
        return self.load(cell)

    def on_list(self, node: Any) -> Word:
        kind = v.LIST if isinstance(node, ast.List) else v.TUPLE
        if all(isinstance(one, _LITERAL) for one in ast.walk(node)):
            return self.constant(eval(ast.unparse(node)))
        if not self.is_starred(node):
            return self.holder(kind, list(map(self.visit, node.elts)), 6 * (kind == v.LIST))
        made = self.holder(kind, [], 6)
        for one in node.elts:
            if isinstance(one, ast.Starred):
                self.call(containers.list_extend, made, self.visit(one.value))
            else:
                self.call(heap.append, made, self.visit(one))
        return made

    on_tuple = on_list

    def on_set(self, node: ast.Set) -> Word:
        made = self.holder(v.SET, [], 8)
        for one in node.elts:
            self.call(tables.set_add, made, self.visit(one))
        return made

    def on_dict(self, node: ast.Dict) -> Word:
        made = self.holder(v.DICT, [], max(2 * len(node.keys), 12))
        for key, value in zip(node.keys, node.values, strict=True):
            if key:
                self.call(tables.put, made, self.visit(key), self.visit(value))
            else:
                self.run(self.late(node, "call", "update", 1, ()), made, self.visit(value))
        return made

    def on_joinedstr(self, node: ast.JoinedStr) -> Word:
        text = self.constant("")
        for part in node.values:
            text = self.call(operators.add, text, self.visit(part))
        return text

    def on_formattedvalue(self, node: ast.FormattedValue) -> Word:
        host_call, value = self.constant(written_out(node.conversion)), self.visit(node.value)
        form = self.visit(node.format_spec) if node.format_spec else self.constant("")
        return self.call(host.call_host, host_call, value, form)

    def on_lambda(self, node: Definition) -> Word:
        routine, closure = self.closure(node)
        self.call(heap.set_slot, closure, 0, self.linker.function_number(routine))
        return closure

    def closure(self, node: Definition) -> tuple[Routine, Word]:
        """After a place for its number, a closure holds the variables that it uses."""
        names = sorted(filter(self.variable, names_in(node)))
        routine = self.routine.inner(node, {name: name in self.routine.boxed for name in names})
        cells: Any = map(self.variable, names)
        return routine, self.holder(v.FUNCTION, ["0", *map(self.load, cells)])
