"""The calls of `self.count` in a game's source, which give its counts before it is played."""

import ast
from collections.abc import Iterator

from gamelab.engine.dependencies import Dependencies, is_users
from gamelab.inputs.source import names_in, source_of
from gamelab.jit.compiler import as_python
from gamelab.kit.counting import Count
from gamelab.kit.game import Game

_PARAMETERS = ("name", "seat", "amount")


def count_calls(game: type[Game]) -> tuple[list[Count], bool]:
    """Those that are sure, and whether watching play may show more.

    Lists and text have a `count` too, but it takes no keywords, and is called for its answer.
    """
    found, counts, may_be_more = Dependencies(game), [], False
    methods = [as_python(one) for parent in game.__mro__ for one in vars(parent).values()]
    classes = (one for one in found.seen.values() if isinstance(one, type) and is_users(one))
    is_only_ours = not any("count" in vars(one) for one in classes)
    for function in (one for one in found.functions if "count" in names_in(one.__code__)):
        if not (source := source_of(function.__code__)):
            may_be_more = True
            continue
        own = function.__code__.co_varnames[:1] if any(function is one for one in methods) else ()
        unused = {node.value for node in ast.walk(source.node) if isinstance(node, ast.Expr)}
        for call, owner, count in sorted(_calls(source.node), key=lambda one: one[0].lineno):
            is_sure = call in unused or bool(call.keywords)
            if owner in own:
                is_sure = game.count is Game.count and (is_sure or "count" not in found.assigned)
            if is_sure and (owner in own or is_only_ours):
                counts.append(count)
            elif owner.endswith(("game", "self")):
                may_be_more = True
    return counts, may_be_more


def _calls(function: ast.AST) -> Iterator[tuple[ast.Call, str, Count]]:
    """Each call of anything's `count` that spells out a name, with what it is called on."""
    for node in ast.walk(function):
        match node:
            case ast.Call(ast.Attribute(owner, "count"), arguments, keywords):
                given: dict[str | None, ast.expr] = dict(zip(_PARAMETERS, arguments, strict=False))
                given |= {one.arg: one.value for one in keywords}
                is_spelt = None not in given and ast.Starred not in map(type, arguments)
                name, seat = given.get("name"), given.get("seat")
                if is_spelt and isinstance(name, ast.Constant) and isinstance(name.value, str):
                    has_seat = seat is not None and ast.unparse(seat) != "None"
                    keys = tuple(str(key) for key in given if key not in _PARAMETERS)
                    yield node, ast.unparse(owner), Count(name.value, has_seat, keys)
