"""Which of a game's lists have a place for each seat, so that the table can name their numbers."""

import ast
import inspect
from collections.abc import Iterator

from gamelab.engine.rulebook import Rulebook
from gamelab.inputs.source import source_of
from gamelab.kit.game import Game


def lists_by_seat(game: Rulebook) -> set[str]:
    """Those that it declares, or indexes by the seat to act. Their length would prove nothing."""
    found, code = {"scores", *game.schema.seat_counts}, getattr(game, "users_code", None)
    if getattr(code, "view", None) is Game.view:  # a view of its own may turn a list round
        for _, method in inspect.getmembers(code, inspect.isfunction):
            if source := source_of(method.__code__):
                found.update(_indexed_by_seat(source.node))
    return found


def _indexed_by_seat(method: ast.AST) -> Iterator[str]:
    seats = {"self.to_act", "1 - self.to_act"}
    for node in ast.walk(method):
        match node:
            case ast.Assign([ast.Name(name)], value) if ast.unparse(value) in seats:
                seats.add(name)
            case ast.Assign([ast.Tuple(names)], ast.Tuple(values)):
                pairs = zip(map(ast.unparse, names), map(ast.unparse, values), strict=False)
                seats.update([name for name, value in pairs if value in seats])
            case ast.Subscript(ast.Attribute(ast.Name("self"), name), index):
                if ast.unparse(index) in seats:
                    yield name
