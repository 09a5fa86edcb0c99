"""The source of the code that is running, even if its file has been edited since.

A text is taken for a function's source only if Python compiles it to that same function.
"""

import __future__

import ast
import inspect
import linecache
import sys
import threading
import tokenize
import warnings
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass
from functools import lru_cache
from types import CodeType, ModuleType

from gamelab.inputs.ownership import is_users_file

_parsing = threading.RLock()  # Python 3.11's parser fails if two threads are in it at once
Definition = ast.FunctionDef | ast.Lambda


@dataclass(frozen=True)
class Source:
    node: Definition  # without its docstrings and annotations
    lines: list[str]  # of its file


# By file: each text that it has had, and its tree if gamelab rewrote that to run it.
_texts: dict[str, dict[str, ast.Module | None]] = defaultdict(dict)
_sources: dict[tuple[str, CodeType], Source | None] = {}
_imported: dict[str, tuple[object, str]] = {}  # by file: its module's spec, and its text then


def remember(file: str, text: str = "", tree: ast.Module | None = None) -> str:
    """Keep a file's text, and give it: as it is now, unless it is given."""
    if not text:
        with suppress(OSError, SyntaxError, ValueError), tokenize.open(file) as opened:
            text = opened.read()
    if text := text or "".join(linecache.getlines(file)):  # where a notebook's cells are
        _texts[file][text] = tree or _texts[file].get(text)
    return text


def remember_loaded(members: Iterable[object]) -> None:
    """Keep the files of any functions among these, and of the user's newly imported modules."""
    for file in {one.__code__.co_filename for one in members if inspect.isfunction(one)}:
        remember(file)
    for module in filter(inspect.ismodule, sys.modules.copy().values()):
        _as_imported(module)


def _as_imported(module: ModuleType) -> str:
    """The text of a user's module when it was first met."""
    file, spec = vars(module).get("__file__") or "", vars(module).get("__spec__")
    if spec and _imported.get(file, (None,))[0] is not spec:
        _imported[file] = spec, remember(file) if is_users_file(file) else ""
    return _imported[file][1] if spec else ""


def is_edited(module: ModuleType) -> bool:
    text = _as_imported(module) if sys.modules.get(module.__name__) is module else ""
    return bool(text) and text != remember(module.__file__ or "")


def source_of(code: CodeType) -> Source | None:
    """None for code that was typed at a prompt or given to `exec`, say."""
    if (key := (code.co_filename, code)) not in _sources:
        remember(code.co_filename)
        texts = reversed(list(_texts[code.co_filename].items()))
        tries = ((text, tree, apart) for text, tree in texts for apart in (False, True))
        _sources[key] = next(filter(None, (_find(code, *one) for one in tries)), None)
    return _sources[key]


def with_source(code: CodeType, source: Source | None) -> CodeType:
    """For a process that was sent the code, and lacks its file."""
    _sources[code.co_filename, code] = source
    return code


def codes_in(code: CodeType) -> Iterator[CodeType]:
    """Itself, and the code of its inner functions."""
    yield code
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from codes_in(inner)


def names_in(code: CodeType) -> list[str]:
    """Its globals and attributes, which Python lists together."""
    return list(dict.fromkeys(name for one in codes_in(code) for name in one.co_names))


def attributes_set(owner: type) -> Iterator[ast.Attribute]:
    """Wherever the methods of a class assign to one."""
    for member in (one for parent in owner.__mro__ for one in vars(parent).values()):
        method = member.fset if isinstance(member, property) else member
        if inspect.isfunction(method) and (source := source_of(method.__code__)):
            for node in ast.walk(source.node):
                if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store):
                    yield node


def _find(code: CodeType, text: str, tree: ast.Module | None, apart: bool) -> Source | None:
    flags = code.co_flags & __future__.annotations.compiler_flag
    with _parsing:
        codes, nodes = _compiled(text, tree, apart, flags)
    if not (alike := codes.get(_unplaced(code))):
        return None
    own = min(alike, key=lambda one: abs(one.co_firstlineno - code.co_firstlineno))
    here = nodes.get((own.co_name, own.co_firstlineno), [])
    if len(here) > 1:  # lambdas on one line: take the innermost that holds all of it
        spans = [one for one in own.co_positions() if one[3]]
        here = [node for node in here if spans and all(_holds(node, one) for one in spans)]
    return Source(here[-1], text.replace("\f", " ").splitlines()) if here else None


def _holds(node: Definition, span: tuple[int | None, ...]) -> bool:
    first = span[0], span[2]
    return (node.lineno, node.col_offset) < first < (node.end_lineno, node.end_col_offset)  # type: ignore[operator]


def _unplaced(code: CodeType) -> CodeType:
    """So that lines which have only moved still match."""
    constants = (_unplaced(one) if isinstance(one, CodeType) else one for one in code.co_consts)
    return code.replace(co_consts=tuple(constants), co_firstlineno=1, co_linetable=b"")


@lru_cache(maxsize=128)
def _compiled(
    text: str, tree: ast.Module | None, apart: bool, flags: int
) -> tuple[dict[CodeType, list[CodeType]], dict[tuple[str, int], list[Definition]]]:
    """Its code objects, and its definitions by name and line. A notebook compiles the statements
    of a cell `apart`, which can give other code."""
    codes, nodes = defaultdict(list), defaultdict(list)
    with suppress(SyntaxError, ValueError), warnings.catch_warnings(action="ignore"):
        tree = deepcopy(tree) or ast.parse(text)
        flags |= ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
        for part in [ast.Module([one], []) for one in tree.body] if apart else [tree]:
            for code in codes_in(compile(part, "", "exec", flags, dont_inherit=True)):
                codes[_unplaced(code)].append(code)
        for node in ast.walk(tree):
            _strip(node)
            if isinstance(node, Definition):
                line = min(one.lineno for one in [node, *getattr(node, "decorator_list", ())])
                nodes[getattr(node, "name", "<lambda>"), line].append(node)
    return codes, nodes


def _strip(node: ast.AST) -> None:
    """Drop what never runs."""
    parts = vars(node)
    parts.update({name: None for name in ("annotation", "returns") if name in parts})
    if isinstance(parts.get("body"), list):
        parts["body"] = [one for one in parts["body"] if not _is_idle(one)]
    if isinstance(node, ast.JoinedStr):  # some Pythons leave empty text in an f-string
        node.values = [one for one in node.values if getattr(one, "value", None) != ""]


def _is_idle(node: ast.AST) -> bool:
    is_text = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
    return is_text or isinstance(node, ast.Pass)
