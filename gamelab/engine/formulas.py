"""Metrics' formulas: names, numbers, comparisons, `and`, `or`, `not` and + - * /.

They are walked, never run as code, because they may come from a stored run.
"""

import ast
import itertools
import operator
from collections.abc import Callable, Collection
from functools import lru_cache, reduce
from typing import Any

import numpy as np

from gamelab.inputs.errors import InputError, brief

_OPERATIONS: dict[type, Callable[..., Any]] = {
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.And: np.logical_and,
    ast.Or: np.logical_or,
    ast.Not: np.logical_not,
    ast.Add: np.add,
    ast.Sub: np.subtract,
    ast.Mult: np.multiply,
    ast.Div: np.divide,
    ast.USub: np.negative,
}
_SHAPES = (ast.Name, ast.Load, ast.Constant, ast.Compare, ast.BoolOp, ast.BinOp, ast.UnaryOp)


@lru_cache(maxsize=512)
def _parse(formula: str) -> ast.expr:
    try:
        tree = ast.parse(formula.strip(), mode="eval").body
        if all(isinstance(node, (*_SHAPES, *_OPERATIONS)) for node in ast.walk(tree)):
            return tree
    except (SyntaxError, ValueError, RecursionError, AttributeError):
        pass
    raise InputError(
        f"Cannot read the formula {brief(formula)}. "
        "Use names, numbers, comparisons, and, or, not and + - * /."
    )


@lru_cache(maxsize=512)
def names_in(formula: str) -> frozenset[str]:
    return frozenset(node.id for node in ast.walk(_parse(formula)) if isinstance(node, ast.Name))


@lru_cache(maxsize=512)
def comparisons(formula: str) -> frozenset[tuple[str, str]]:
    """Each name that is compared with a piece of text, and that text."""
    found = set()
    for node in ast.walk(_parse(formula)):
        sides = [node.left, *node.comparators] if isinstance(node, ast.Compare) else []
        for name, text in itertools.permutations(sides, 2):
            if isinstance(name, ast.Name) and isinstance(word := getattr(text, "value", 0), str):
                found.add((name.id, word))
    return frozenset(found)


def is_linear(formula: str, names: Collection[str]) -> bool:
    """Whether every term has exactly one of `names` as a factor, so that sums pass through it."""

    def degree(node: ast.expr) -> float:
        match node:
            case ast.Name(name):
                return name in names
            case ast.BinOp(left, ast.Mult(), right):
                return degree(left) + degree(right)
            case ast.BinOp(left, ast.Add() | ast.Sub(), right):
                return each if (each := degree(left)) == degree(right) else np.nan
        return np.nan if any(getattr(part, "id", "") in names for part in ast.walk(node)) else 0

    return degree(_parse(formula)) == 1


def evaluate(formula: str, lookup: Callable[[str], Any]) -> Any:
    """The formula's value, where `lookup` gives each name's number or array."""

    def value(node: ast.expr) -> Any:
        match node:
            case ast.Name(name):
                return lookup(name)
            case ast.Constant(constant):
                return constant
            case ast.BoolOp(op, parts):
                return reduce(_OPERATIONS[type(op)], map(value, parts))
            case ast.Compare(left, ops, rights):
                sides = [value(side) for side in (left, *rights)]
                tests = (_OPERATIONS[type(op)](*sides[i : i + 2]) for i, op in enumerate(ops))
                return reduce(np.logical_and, tests)
            case ast.UnaryOp(ast.Not(), inner):
                return np.logical_not(value(inner))
            case ast.UnaryOp(op, inner):
                return _arithmetic(op, value(inner))
            case ast.BinOp(left, op, right):
                return _arithmetic(op, value(left), value(right))

    return value(_parse(formula))


def _arithmetic(op: ast.AST, *values: object) -> Any:
    # Truth values and narrow counts would wrap round in their own types.
    widest = max(getattr(value, "itemsize", 8) for value in values)
    exact = widest <= 2 and isinstance(op, ast.Add | ast.Sub)
    return _OPERATIONS[type(op)](*values, dtype=f"i{2 * widest}" if exact else np.float64)
