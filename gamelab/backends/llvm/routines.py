"""A function to compile: its source, its signature, and what the names in it stand for."""

import ast
import builtins
import inspect
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from types import FunctionType
from typing import Any

from gamelab.engine.dependencies import contents
from gamelab.inputs.ownership import is_ours
from gamelab.inputs.source import Definition, source_of

UNKNOWN = object()


class CompileError(Exception):
    """Code that cannot compile. It holds what to write instead, and then where it is."""


@dataclass(eq=False)
class Routine:
    node: Definition
    function: Any  # itself; or, for one defined inside another, the outermost
    signature: inspect.Signature
    lines: list[str]  # of its file
    captured: tuple[str, ...] | None = None  # of an inner function: the variables that it shares
    name: str = ""
    calls: set[str] = field(default_factory=set)

    @property
    def is_raw(self) -> bool:
        return not self.is_users and self.function.__globals__.get("RAW") is True

    @property
    def is_users(self) -> bool:
        return bool(self.lines) and not is_ours(self.function.__code__.co_filename)

    def place(self, node: ast.stmt) -> str:
        file = Path(self.function.__code__.co_filename).name
        return f"{file}, line {node.lineno}: {self.lines[node.lineno - 1].strip()}"

    def outer(self, name: str) -> Any:
        """A name that is none of its own variables."""
        code, cells = self.function.__code__, self.function.__closure__
        if name in code.co_freevars:
            return contents(cells[code.co_freevars.index(name)])
        return self.function.__globals__.get(name, getattr(builtins, name, UNKNOWN))

    def inner(self, node: Definition, captured: tuple[str, ...]) -> "Routine":
        given = node.args
        if getattr(node, "decorator_list", ()) or not all(
            isinstance(one, ast.Constant | None) for one in [*given.defaults, *given.kw_defaults]
        ):
            raise CompileError("an inner function takes no decorator, and only plain defaults")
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
    signature = inspect.signature(function, follow_wrapped=False)
    return Routine(source.node, function, signature, source.lines)


def own_nodes(node: ast.AST) -> Iterator[ast.AST]:
    """Less the insides of inner functions, and the targets of comprehensions."""
    for child in ast.iter_child_nodes(node):
        if not (isinstance(node, ast.comprehension) and child is node.target):
            yield child
            if not isinstance(child, Definition):
                yield from own_nodes(child)


def names_in(node: ast.AST) -> set[str]:
    return {one.id for one in ast.walk(node) if isinstance(one, ast.Name)}
