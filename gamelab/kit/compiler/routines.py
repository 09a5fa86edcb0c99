"""A function to compile: its source, its signature, and what the names in it stand for."""

import ast
import builtins
import dis
import inspect
import linecache
import os
import types
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any

from gamelab.engine.reach import contents
from gamelab.inputs.errors import InputError
from gamelab.inputs.files import read_text
from gamelab.inputs.ownership import is_ours

Definition = ast.FunctionDef | ast.Lambda
COMPREHENSION = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp
UNKNOWN = object()


class Unfit(Exception):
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

    def place(self, node: Any) -> str:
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
            raise Unfit("an inner function takes no decorator, and only plain defaults")
        bare = [ast.arg(one.arg) for one in (*given.posonlyargs, *given.args)]
        if given.vararg or given.kwarg or given.kwonlyargs:
            raise Unfit("an inner function takes only plain arguments")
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


def routine_of(function: Any, texts: dict[str, str]) -> Routine:
    """`texts` are files by name. It keeps any that are read, for workers that lack them."""
    code = function.__code__
    if code.co_filename not in texts:
        texts[code.co_filename] = text_of(code.co_filename)
    text = texts[code.co_filename]
    found = _definition(code, text)
    if not found:
        raise Unfit(
            f"the source of {function.__name__} has changed since it was loaded. Load it again"
            if text
            else f"the source of {function.__name__} is lost. Define it in a file, or in a "
            "notebook's cell with no %% magic"
        )
    signature = inspect.signature(function, follow_wrapped=False)
    return Routine(found, function, signature, text.replace("\f", " ").splitlines())


def text_of(file: str) -> str:
    with suppress(InputError):
        if os.path.isfile(file):
            return read_text(Path(file))
    return "".join(linecache.getlines(file))  # where a notebook's cells are


@lru_cache(maxsize=64)
def _parsed(text: str) -> tuple[list[Definition], list[types.CodeType]]:
    try:
        tree = ast.parse(text)
        code = compile(tree, "", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
    except SyntaxError:
        return [], []
    return [node for node in ast.walk(tree) if isinstance(node, Definition)], list(_codes(code))


def _codes(code: types.CodeType) -> Iterator[types.CodeType]:
    yield code
    for inner in code.co_consts:
        if isinstance(inner, types.CodeType):
            yield from _codes(inner)


def _gist(code: types.CodeType) -> list[Any]:
    """Enough to tell an edit, less what depends on how its file was run."""
    return [
        step.argrepr.replace("NULL + ", "")
        .replace(" + NULL", "")
        .replace("NULL|self", "")
        .strip(" +")
        for part in _codes(code)
        for step in dis.get_instructions(part)
        if step.argrepr and not step.argrepr.startswith(("to ", "<code", "frozenset"))
    ]


def _definition(code: types.CodeType, text: str) -> Definition | None:
    nodes, codes = _parsed(text)
    line = code.co_firstlineno
    if not any(one.co_firstlineno == line and _gist(one) == _gist(code) for one in codes):
        return None
    last = max(
        (at, column) for at, _, column, _ in code.co_positions() if at and column is not None
    )
    here = [
        node
        for node in nodes
        if min(one.lineno for one in [node, *getattr(node, "decorator_list", ())]) == line
        and getattr(node, "name", "<lambda>") == code.co_name
    ]
    # Several lambdas may share a line.
    around = [
        node
        for node in here
        if (node.lineno, node.col_offset) <= last <= (node.end_lineno, node.end_col_offset)
    ]
    return (around or here)[-1] if here else None


def own_nodes(node: ast.AST) -> Iterator[ast.AST]:
    """Less the insides of inner functions, and the targets of comprehensions."""
    for child in ast.iter_child_nodes(node):
        if not (isinstance(node, ast.comprehension) and child is node.target):
            yield child
            if not isinstance(child, Definition):
                yield from own_nodes(child)


def names_in(node: ast.AST) -> set[str]:
    return {one.id for one in ast.walk(node) if isinstance(one, ast.Name)}


def keys_read(
    function: Any, argument: int, texts: dict[str, str], depth: int = 4
) -> set[str] | None:
    """The keys that it spells out in brackets after one argument. None if it may read others."""
    if not inspect.isfunction(function) or argument >= function.__code__.co_argcount or not depth:
        return None
    routine, name = routine_of(function, texts), function.__code__.co_varnames[argument]
    keys = set[str]()
    for node in ast.walk(routine.node):
        for child in ast.iter_child_nodes(node):
            if not (isinstance(child, ast.Name) and child.id == name):
                continue
            found = None
            if isinstance(node, ast.Subscript) and isinstance(node.slice, ast.Constant):
                found = {str(node.slice.value)}
            elif isinstance(node, ast.Call) and child in node.args and _is_global(node, routine):
                helper = routine.outer(ast.unparse(node.func))
                found = keys_read(helper, node.args.index(child), texts, depth - 1)
            if found is None:
                return None
            keys |= found
    return keys


def _is_global(call: ast.Call, routine: Routine) -> bool:
    """Whether it is a plain call of a function that was defined outside."""
    own = {
        name
        for code in _codes(routine.function.__code__)
        for name in code.co_varnames + code.co_cellvars
    }
    is_plain = not any(isinstance(one, ast.Starred) for one in call.args)
    return is_plain and isinstance(call.func, ast.Name) and call.func.id not in own
