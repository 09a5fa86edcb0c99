"""A pattern of `match`, as the test that it makes and the parts that it names."""

import ast
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from gamelab.backends.llvm.routines import CompileError

Captures = dict[str, ast.expr]
_WHOLE = (bool, dict, float, frozenset, int, list, set, str, tuple)  # `int(n)` names the subject


def _given(value: Any) -> ast.expr:
    return ast.Constant(value)


def _call(function: object, *arguments: ast.expr) -> ast.expr:
    return ast.Call(_given(function), list(arguments), [])


def _compare(left: ast.expr, operator: ast.cmpop, right: ast.expr) -> ast.expr:
    return ast.Compare(left, [operator], [right])


def expanded(
    pattern: ast.pattern, subject: ast.expr, known: Callable[[ast.expr], Any]
) -> tuple[ast.expr, Captures]:
    """`known` gives the class that a name stands for."""
    tests, captures = [_given(True)], Captures()

    def within(inner: ast.pattern, part: ast.expr) -> None:
        test, found = expanded(inner, part, known)
        tests.append(test)
        captures.update(found)

    match pattern:
        case ast.MatchValue(value):
            tests.append(_compare(subject, ast.Eq(), value))
        case ast.MatchSingleton(single):
            tests.append(_compare(subject, ast.Is(), _given(single)))
        case ast.MatchAs(inner, name):
            if inner:
                within(inner, subject)
            captures |= {name: subject} if name else {}
        case ast.MatchStar(name):
            captures |= {name: subject} if name else {}
        case ast.MatchOr(choices):
            *earlier, (last, captures) = (expanded(one, subject, known) for one in choices)
            tests.append(ast.BoolOp(ast.Or(), [*(test for test, _ in earlier), last]))
            for test, found in reversed(earlier):
                captures = {name: ast.IfExp(test, found[name], captures[name]) for name in found}
        case ast.MatchSequence(parts):
            star = next(
                (at for at, one in enumerate(parts) if isinstance(one, ast.MatchStar)), None
            )
            fits, least = (ast.Eq(), len(parts)) if star is None else (ast.GtE(), len(parts) - 1)
            tests.append(_call(isinstance, subject, _given(Sequence)))
            tests.append(ast.UnaryOp(ast.Not(), _call(isinstance, subject, _given(str))))
            tests.append(_compare(_call(len, subject), fits, _given(least)))
            for at, one in enumerate(parts):
                if at == star:
                    rest = ast.Slice(_given(at), _given(at - least or None))
                    within(one, ast.Subscript(_call(list, subject), rest))
                else:
                    place = at if star is None or at < star else at - len(parts)
                    within(one, ast.Subscript(subject, _given(place)))
        case ast.MatchMapping(keys, parts, None):
            tests.append(_call(isinstance, subject, _given(Mapping)))
            for key, one in zip(keys, parts, strict=True):
                tests.append(_compare(key, ast.In(), subject))
                within(one, ast.Subscript(subject, key))
        case ast.MatchClass(named, parts, keywords, others):
            tests.append(_call(isinstance, subject, named))
            if known(named) in _WHOLE and len(parts) == 1:
                within(parts[0], subject)
                parts = []
            fields = [*getattr(known(named), "__match_args__", ())[: len(parts)], *keywords]
            if len(fields) < len(parts) + len(keywords):
                raise CompileError("this pattern has more parts than its class. Name each of them")
            for field, one in zip(fields, [*parts, *others], strict=True):
                tests.append(_call(hasattr, subject, _given(field)))
                within(one, ast.Attribute(subject, field))
        case _:
            raise CompileError("** cannot be compiled in a pattern. Leave it out")
    return ast.BoolOp(ast.And(), tests[1:] or tests), captures
