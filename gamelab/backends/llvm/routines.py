"""A function to compile: its source, its signature, and what the names in it stand for."""

import ast
import builtins
import inspect
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from types import FunctionType
from typing import Any, TypeVar

from gamelab.engine.dependencies import contents
from gamelab.inputs.ownership import is_ours
from gamelab.inputs.source import Definition, source_of

UNKNOWN = object()
N = TypeVar("N", bound=ast.AST)
_ITEMS = "items_"  # the argument of a generator expression's function
# These run no other code of the game's while they take a generator's items.
_CONSUMERS = (list, tuple, set, frozenset, dict, sorted, sum, min, max, any, all, next, Counter)


class CompileError(Exception):
    """Code that cannot compile. It holds what to write instead."""


@dataclass(eq=False)
class Routine:
    node: Definition
    function: Any  # itself; or, for one defined inside another, the outermost
    signature: inspect.Signature
    lines: list[str]  # of its file
    # Of an inner function: the outer variables that it uses, and whether each is boxed.
    captured: dict[str, bool] | None = None
    name: str = ""

    @cached_property
    def is_raw(self) -> bool:
        return not self.is_users and self.function.__globals__.get("RAW") is True

    @property
    def is_users(self) -> bool:
        return bool(self.lines) and not is_ours(self.function.__code__.co_filename)

    @cached_property
    def is_generator(self) -> bool:
        return any(isinstance(one, ast.Yield | ast.YieldFrom) for one in own_nodes(self.node))

    @cached_property
    def variables(self) -> set[str]:
        nodes = list(own_nodes(self.node))
        outer = {name for one in nodes if isinstance(one, ast.Nonlocal) for name in one.names}
        return stored_in(nodes) - outer

    @cached_property
    def used_up(self) -> set[ast.AST]:
        """The generator expressions that can be worked out where they stand."""
        taken = stored_in(ast.walk(self.node)) | {
            *self.signature.parameters,
            *(self.captured or ()),
        }
        found = set[ast.AST]()
        for node in own_nodes(self.node):
            match node:
                case ast.Starred(items) | ast.Call(ast.Attribute(ast.Constant(), "join"), [items]):
                    found.add(items)
                case ast.Call(ast.Name(name), [items, *more], named) if name not in taken:
                    called, others = self.outer(name), [*more, *(one.value for one in named)]
                    has_key = called is not sorted and any(one.arg == "key" for one in named)
                    is_plain = all(isinstance(one, ast.Constant | ast.Lambda) for one in others)
                    if any(called is one for one in _CONSUMERS) and is_plain and not has_key:
                        found.add(items)
        return {one for one in found if isinstance(one, ast.GeneratorExp)}

    @cached_property
    def boxed(self) -> set[str]:
        """A variable that changes, and that an inner function uses, is kept in a list of one."""
        inner = (
            one
            for one in own_nodes(self.node)
            if isinstance(one, Definition | ast.GeneratorExp) and one not in self.used_up
        )
        changing = {name for one in inner for name in names_in(one)} & stored_in(
            ast.walk(self.node)
        )
        return changing | {name for name, is_boxed in (self.captured or {}).items() if is_boxed}

    def place(self, node: Any) -> str:
        file = Path(self.function.__code__.co_filename).name
        return f"{file}, line {node.lineno}: {self.lines[node.lineno - 1].strip()}"

    def outer(self, name: str) -> Any:
        """A name that is none of its own variables."""
        code, cells = self.function.__code__, self.function.__closure__
        if name in code.co_freevars:
            return contents(cells[code.co_freevars.index(name)])
        return self.function.__globals__.get(name, getattr(builtins, name, UNKNOWN))

    def inner(self, node: Definition, captured: dict[str, bool]) -> "Routine":
        given = node.args
        if getattr(node, "decorator_list", ()) or not all(
            isinstance(one, ast.Constant | None) for one in [*given.defaults, *given.kw_defaults]
        ):
            raise CompileError(
                "an inner function takes no decorator, and only numbers and text as defaults. "
                "Pass the value in, or return the function from one that takes it"
            )
        bare = [ast.arg(one.arg) for one in (*given.posonlyargs, *given.args)]
        if given.vararg or given.kwarg or given.kwonlyargs:
            raise CompileError("an inner function takes only plain arguments")
        head = ast.Lambda(
            ast.arguments([], bare, None, [], [], None, given.defaults), ast.Tuple([])
        )
        signature = inspect.signature(eval(ast.unparse(head)))
        return Routine(node, self.function, signature, self.lines, captured)


def written(source: str, scope: dict[str, Any]) -> Routine:
    """From the text of one function, which gamelab has put together."""
    node: Any = ast.parse(source).body[0]
    exec(source, scope)
    return Routine(node, scope[node.name], inspect.signature(scope[node.name]), [])


def routine_of(function: FunctionType) -> Routine:
    if not (source := source_of(function.__code__)):
        raise CompileError(
            f"the source of {function.__name__} is lost. Define it in a file, or in a notebook's "
            "cell with no %% magic; or, if its file has been edited, load it again"
        )
    if inspect.iscoroutinefunction(function):
        raise CompileError(f"{function.__name__} is async. Make it an ordinary function")
    signature = inspect.signature(function, follow_wrapped=False)
    return Routine(source.node, function, signature, source.lines)


def own_nodes(node: ast.AST) -> Iterator[ast.AST]:
    """Less the insides of inner functions, and the targets of comprehensions."""
    for child in ast.iter_child_nodes(node):
        if not (isinstance(node, ast.comprehension) and child is node.target):
            yield child
            if not isinstance(child, Definition):
                yield from own_nodes(child)


def stored_in(nodes: Iterable[ast.AST]) -> set[str]:
    names = set()
    for node in nodes:
        match node:
            case ast.Name(name, ast.Store()) | ast.FunctionDef(name) | ast.ClassDef(name):
                names.add(name)
            case ast.MatchAs(name=str(name)) | ast.MatchStar(str(name)):
                names.add(name)
            case (
                ast.ExceptHandler(name=str(name)) | ast.alias(name, None) | ast.alias(_, str(name))
            ):
                names.add(name.partition(".")[0])
    return names


def located(made: N, like: ast.AST) -> N:
    """Give a line to all of it that has none in the user's file."""
    for node in ast.walk(made):
        if getattr(node, "lineno", 1) == 1:
            ast.copy_location(node, like)
    return made


def as_function(node: ast.GeneratorExp) -> Any:
    """The generator function that Python makes of it, which takes its first iterable."""
    if any(isinstance(one, ast.NamedExpr) for one in ast.walk(node)):
        raise CompileError(":= cannot be compiled in this generator. Use a list, or a loop")
    body: ast.stmt = ast.Expr(ast.Yield(node.elt))
    for clause in reversed(node.generators):
        for test in reversed(clause.ifs):
            body = ast.If(test, [body], [])
        items = ast.Name(_ITEMS, ast.Load()) if clause is node.generators[0] else clause.iter
        body = ast.For(clause.target, items, [body], [])
    function: Any = ast.parse(f"def generator({_ITEMS}): pass").body[0]
    function.body = [body]
    return located(function, node)


def names_in(node: ast.AST) -> set[str]:
    return {one.id for one in ast.walk(node) if isinstance(one, ast.Name)}
