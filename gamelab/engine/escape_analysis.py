"""What a bot's source shows that it never does with its arguments, so that work can be spared.

A bot with no source may do anything.
"""

import ast
from collections.abc import Mapping
from functools import lru_cache
from types import CodeType, FunctionType

from gamelab.inputs.source import codes_in, names_in, source_of

# Functions and methods that change no list or dict.
_HARMLESS = frozenset(
    "abs all any int len max min next range sorted str sum "  # noqa: SIM905
    "choice count get index integers items keys random split startswith values".split()
)
_HELPERS_DEEP = 4


def reads(bot: object, argument: int) -> bool:
    """Whether it may use one of its arguments, by place."""
    return type(bot) is not FunctionType or _reads(bot.__code__, argument)


@lru_cache(maxsize=256)
def _reads(code: CodeType, argument: int) -> bool:
    return _keys_read(code, argument, {}, 1) != set()


def keys_read(bot: object, argument: int, depth: int = _HELPERS_DEEP) -> set[str] | None:
    """The keys that it spells out in brackets after one argument. None if it may read others."""
    if type(bot) is not FunctionType or not depth:
        return None
    return _keys_read(bot.__code__, argument, bot.__globals__, depth)


def _keys_read(
    code: CodeType, argument: int, scope: Mapping[str, object], depth: int
) -> set[str] | None:
    source = source_of(code)
    if not source or argument >= code.co_argcount or {"locals", "vars", "eval"} & {*names_in(code)}:
        return None
    keys = set[str]()
    for parent in ast.walk(source.node):
        for child in ast.iter_child_nodes(parent):
            if not (isinstance(child, ast.Name) and child.id == code.co_varnames[argument]):
                continue
            found = None
            if isinstance(parent, ast.Subscript) and isinstance(parent.slice, ast.Constant):
                found = {str(parent.slice.value)}
            elif isinstance(parent, ast.Call) and child in parent.args and _is_plain(parent, code):
                helper = scope.get(ast.unparse(parent.func))
                found = keys_read(helper, parent.args.index(child), depth - 1)
            if found is None:
                return None
            keys |= found
    return keys


def _is_plain(call: ast.Call, code: CodeType) -> bool:
    """Whether it calls a global, with no * among its arguments."""
    own = {n for one in codes_in(code) for n in one.co_varnames + one.co_cellvars + one.co_freevars}
    is_starred = any(isinstance(one, ast.Starred) for one in call.args)
    return isinstance(call.func, ast.Name) and call.func.id not in own and not is_starred


def only_looks(bot: object) -> bool:
    """Whether it surely neither changes nor keeps what it is given."""
    if type(bot) is not FunctionType or bot.__closure__:
        return False
    names = _names_if_harmless(bot.__code__)
    return names is not None and bot.__globals__.keys().isdisjoint(names)


@lru_cache(maxsize=256)
def _names_if_harmless(code: CodeType) -> list[str] | None:
    source, names = source_of(code), names_in(code)
    if not source or not _HARMLESS.issuperset(names) or any(map(_changes, ast.walk(source.node))):
        return None
    return names


def _changes(node: ast.AST) -> bool:
    if isinstance(node, ast.Subscript | ast.Attribute):
        return not isinstance(node.ctx, ast.Load)
    return isinstance(node, ast.AugAssign | ast.Global)
