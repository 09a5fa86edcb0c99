"""Compiling expressions, all but calls."""

import ast
import types
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from gamelab.backends.llvm import values as v
from gamelab.backends.llvm.host_calls import written_out
from gamelab.backends.llvm.routines import UNKNOWN, CompileError, Routine, names_in, own_nodes
from gamelab.backends.llvm.runtime import containers, heap, host, operators, words
from gamelab.backends.llvm.writing import Word, Writer
from gamelab.inputs.source import Definition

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
# For each comparison: its function, whether that takes the sides swapped, and its instruction.
_COMPARISONS: dict[type, tuple[Any, bool, str]] = {
    ast.Eq: (operators.equal, False, "eq"),
    ast.NotEq: (operators.equal, False, "ne"),
    ast.Lt: (operators.less, False, "slt"),
    ast.LtE: (operators.at_most, False, "sle"),
    ast.Gt: (operators.less, True, "sgt"),
    ast.GtE: (operators.at_most, True, "sge"),
    ast.In: (containers.contains, True, ""),
    ast.NotIn: (containers.contains, True, ""),
    ast.Is: (None, False, "eq"),
    ast.IsNot: (None, False, "ne"),
}
_ADVICE = {
    ast.Try: "try cannot be compiled. Test with if first",
    ast.With: "with cannot be compiled. Read files through a gl.CsvKnob",
    ast.Match: "match cannot be compiled. Use if and elif",
    ast.Global: "a global cannot be changed. Keep it on self, or in a bot's memory",
    ast.Import: "move this import to the top of the file",
    ast.ImportFrom: "move this import to the top of the file",
    ast.ClassDef: "move this class to the top level of the file",
    ast.Starred: "* cannot be compiled here. Write the items out, or use a slice",
    ast.Slice: "a slice can only be read. Make a new list instead",
    ast.GeneratorExp: "a generator must go straight into a call. Use a list, in square brackets",
}


class ExpressionWriter(Writer):
    def __init__(self, linker: Any, routine: Routine) -> None:
        super().__init__(linker)
        self.routine, self.raw = routine, routine.is_raw
        self.scopes: list[dict[str, str]] = [{}]
        inner = filter(_may_be_function, own_nodes(routine.node))
        # A variable that an inner function may use is kept in a list of one, which they share.
        self.shared = {*(routine.captured or ()), *(n for one in inner for n in names_in(one))}

    def visit(self, node: Any) -> Any:
        try:
            if not (method := getattr(self, f"on_{type(node).__name__.lower()}", None)):
                raise CompileError(
                    _ADVICE.get(type(node), "this kind of Python cannot be compiled")
                )
            return method(node)
        except (CompileError, OverflowError) as error:
            if len(error.args) == 1 and self.routine.is_users:
                raise CompileError(error.args[0], self.routine.place(node)) from None
            raise

    def declare(self, name: str, first: Word = str(v.UNSET)) -> None:
        first = self.holder(v.LIST, [first]) if name in self.shared else first
        self.scopes[-1][name] = self.cell(first)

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
        return self.call(heap.slot, word, 0) if node.id in self.shared else word

    def on_attribute(self, node: ast.Attribute) -> Word:
        if self.known(node) is not UNKNOWN:
            return self.on_constant(node)
        return self.run(self.late(node, "get", node.attr), self.visit(node.value))

    def late(self, node: Any, *what: Any) -> str:
        """A function that must wait until all the game's classes are known."""
        return self.linker.late(what, self.routine.place(node) if self.routine.is_users else "")

    def on_subscript(self, node: ast.Subscript) -> Word:
        if self.raw and self.known(node.value) is words.M:
            return self.load(self.memory(self.visit(node.slice)))
        holder, part = self.visit(node.value), node.slice
        if not isinstance(part, ast.Slice):
            return self.call(containers.get_item, holder, self.visit(part))
        bounds = (self.visit(n) if n else v.NONE for n in (part.lower, part.upper, part.step))
        return self.call(containers.get_slice, holder, *bounds)

    def assign(self, target: Any, word: Word) -> None:
        if isinstance(target, ast.Name):
            cell: Any = self.variable(target.id)
            if target.id in self.shared:
                self.call(heap.set_slot, self.load(cell), 0, word)
            else:
                self.store(word, cell)
        elif isinstance(target, ast.Tuple | ast.List):
            items = self.call(containers.unpacked, word, len(target.elts))
            parts = [self.call(heap.item, items, at) for at in range(len(target.elts))]
            for one, part in zip(target.elts, parts, strict=True):
                self.assign(one, part)
        elif isinstance(target, ast.Starred):
            raise CompileError(_ADVICE[ast.Starred])
        elif isinstance(target, ast.Attribute):
            if self.known(target.value) is not UNKNOWN:
                raise CompileError(_ADVICE[ast.Global])
            self.run(self.late(target, "set", target.attr), self.visit(target.value), word)
        elif self.raw:
            self.store(word, self.memory(self.visit(target.slice)))
        else:
            self.call(containers.set_item, self.visit(target.value), self.visit(target.slice), word)

    def on_namedexpr(self, node: ast.NamedExpr) -> Word:
        self.assign(node.target, word := self.visit(node.value))
        return word

    def operate(self, operator: ast.operator, left: Word, right: Word) -> Word:
        if type(operator) not in OPERATORS:
            raise CompileError("@ cannot be compiled. Write the sum out")
        function, bare = OPERATORS[type(operator)]
        return (
            self.result(f"{bare} i64 {left}, {right}")
            if self.raw
            else self.call(function, left, right)
        )

    def on_binop(self, node: ast.BinOp) -> Word:
        return self.operate(node.op, self.visit(node.left), self.visit(node.right))

    def on_unaryop(self, node: ast.UnaryOp) -> Word:
        if isinstance(node.op, ast.Not):
            return self.on_compare(node)
        if isinstance(node.op, ast.USub) and type(number := self.known(node.operand)) is int:
            return self.constant(-number, raw=self.raw)
        word, is_minus = self.visit(node.operand), isinstance(node.op, ast.USub)
        if isinstance(node.op, ast.UAdd):
            return self.operate(ast.Add(), "0", word)
        if self.raw:
            return self.result(f"sub i64 0, {word}" if is_minus else f"xor i64 -1, {word}")
        return self.call(operators.negate if is_minus else operators.invert, word)

    def branch(self, test: Any, yes: str, no: str) -> None:
        if isinstance(test, ast.UnaryOp) and isinstance(test.op, ast.Not):
            self.branch(test.operand, no, yes)
        elif isinstance(test, ast.BoolOp):
            for part in test.values[:-1]:
                following = self.name()
                exits = (following, no) if isinstance(test.op, ast.And) else (yes, following)
                self.branch(part, *exits)
                self.begin(following)
            self.branch(test.values[-1], yes, no)
        elif isinstance(test, ast.Compare):
            left = self.visit(test.left)
            for operator, node in zip(test.ops, test.comparators, strict=True):
                right, following = self.visit(node), self.name()
                self.fork(self._comparison(operator, left, right), following, no)
                self.begin(following)
                left = right
            self.jump(yes)
        else:
            self.fork(self.is_true(self.visit(test)), yes, no)

    def is_true(self, word: Word) -> str:
        return f"ne i64 {word if self.raw else self.call(operators.truth, word)}, 0"

    def _comparison(self, operator: ast.cmpop, left: Word, right: Word) -> str:
        function, swapped, bare = _COMPARISONS[type(operator)]
        if self.raw or not function:
            return f"{bare} i64 {left}, {right}"
        word = self.call(function, *((right, left) if swapped else (left, right)))
        return f"{'eq' if isinstance(operator, ast.NotEq | ast.NotIn) else 'ne'} i64 {word}, 0"

    def either(self, test: ast.expr, then: Callable[[], Any], otherwise: Callable[[], Any]) -> None:
        yes, no, after = self.name(), self.name(), self.name()
        self.branch(test, yes, no)
        self.begin(yes)
        then()
        self.jump(after)
        self.begin(no)
        otherwise()
        self.begin(after)

    def on_compare(self, node: ast.expr) -> Word:
        return self.on_ifexp(ast.IfExp(node, ast.Constant(True), ast.Constant(False)))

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
            self.fork(self.is_true(word), *exits)
            self.begin(following)
        self.store(self.visit(node.values[-1]), cell)
        self.begin(after)
        return self.load(cell)

    def on_list(self, node: Any) -> Word:
        kind = v.LIST if isinstance(node, ast.List) else v.TUPLE
        if kind == v.TUPLE and all(isinstance(one, ast.Constant) for one in node.elts):
            return self.constant(ast.literal_eval(node))
        if not any(isinstance(one, ast.Starred) for one in node.elts):
            return self.holder(kind, list(map(self.visit, node.elts)), 6 * (kind == v.LIST))
        made = self.holder(kind, [], 6)
        for one in node.elts:
            if isinstance(one, ast.Starred):
                self.call(containers.list_extend, made, self.argument(one.value))
            else:
                self.call(heap.append, made, self.visit(one))
        return made

    on_tuple = on_list

    def on_set(self, node: ast.Set) -> Word:
        made = self.call(containers.empty_set)
        for one in node.elts:
            self.call(containers.set_add, made, self.visit(one))
        return made

    def on_dict(self, node: ast.Dict) -> Word:
        made = self.holder(v.DICT, [], max(2 * len(node.keys), 12))
        for key, value in zip(node.keys, node.values, strict=True):
            if key:
                self.call(containers.put, made, self.visit(key), self.visit(value))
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
        captured = tuple(sorted(filter(self.variable, names_in(node))))
        number = self.linker.function_number(self.routine.inner(node, captured))
        cells: Any = map(self.variable, captured)
        return self.holder(v.FUNCTION, [str(number), *map(self.load, cells)])

    def argument(self, node: ast.AST) -> Word:
        """Where a generator is used up at once, and so may be a list."""
        return self.on_listcomp(node) if isinstance(node, ast.GeneratorExp) else self.visit(node)

    def on_listcomp(self, node: Any) -> Word:
        kinds = {ast.SetComp: v.SET, ast.DictComp: v.DICT}
        made = self.holder(kind := kinds.get(type(node), v.LIST), [], 12)
        with self.each(node.generators):
            if kind == v.DICT:
                self.call(containers.put, made, self.visit(node.key), self.visit(node.value))
            else:
                adding = heap.append if kind == v.LIST else containers.set_add
                self.call(adding, made, self.visit(node.elt))
        return made

    on_setcomp = on_dictcomp = on_listcomp

    @contextmanager
    def each(self, generators: Sequence[ast.comprehension]) -> Iterator[None]:
        """The inside of a comprehension."""
        if not generators:
            yield
            return
        first, after = generators[0], self.name()
        with self.looping(first.iter, after) as (word, again):
            self.scopes.append({})
            for name in sorted(names_in(first.target)):
                self.declare(name)
            self.assign_next(first.target, word)
            for test in first.ifs:
                self.branch(test, following := self.name(), again)
                self.begin(following)
            with self.each(generators[1:]):
                yield
            self.scopes.pop()
        self.begin(after)

    def assign_next(self, target: Any, parts: list[Word]) -> None:
        if len(parts) > 1 and len(getattr(target, "elts", ())) == len(parts):
            for one, part in zip(target.elts, parts, strict=True):
                self.assign(one, part)
        else:
            self.assign(target, self.holder(v.TUPLE, parts) if len(parts) > 1 else parts[0])

    @contextmanager
    def looping(self, source: Any, done: str) -> Iterator[tuple[list[Word], str]]:
        """Gives each item, after its number if it is enumerated; and the label of the next lap."""
        is_call = isinstance(source, ast.Call) and not source.keywords
        called = self.known(source.func) if is_call else None
        numbered = called is enumerate and len(source.args) == 1
        again, inside = self.name(), self.name()
        if called is range:
            bounds = [self.visit(one) for one in source.args]
            bounds = bounds if self.raw else [self.call(operators.whole, one) for one in bounds]
            first, last, step = ["0", *bounds, "1"] if len(bounds) == 1 else [*bounds, "1"][:3]
            with self.when(f"eq i64 {step}, 0"):
                self.fail("a range's step cannot be 0")
            sign = self.result(f"or i64 {self.result(f'ashr i64 {step}, 63')}, 1")
            last = self.result(f"mul i64 {last}, {sign}")
        else:
            given = self.argument(source.args[0] if numbered else source)
            items, first, step, sign = self.call(containers.items_of, given), "0", "1", "1"
        counter = self.cell(first)
        self.begin(again)
        place = self.load(counter)
        end = last if called is range else self.call(heap.size, items)
        self.fork(f"slt i64 {self.result(f'mul i64 {place}, {sign}')}, {end}", inside, done)
        self.begin(inside)
        self.store(self.result(f"add i64 {place}, {step}"), counter)
        if self.routine.is_users and called is range:
            self.call(heap.lap)
        one = place if called is range else self.call(heap.item, items, place)
        yield [place] * numbered + [one], again
        self.jump(again)


def _may_be_function(node: ast.AST) -> bool:
    """A `key` that is a method or a built-in is wrapped in a lambda."""
    is_key = isinstance(node, ast.keyword) and node.arg == "key"
    return isinstance(node, Definition) or (is_key and not isinstance(node.value, ast.Name))  # type: ignore[attr-defined]
