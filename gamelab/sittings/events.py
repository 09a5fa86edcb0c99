"""A move as one seat saw it."""

from dataclasses import dataclass, field
from typing import Any

from gamelab.backends.python.table import PlainTable
from gamelab.engine.registry import offered
from gamelab.engine.rulebook import Rulebook
from gamelab.engine.table import Table
from gamelab.kit.game import Game


@dataclass
class Event:
    """A move, between two of the person's views. Another seat's `action` may be a secret."""

    seat: int
    action: str
    before: Any
    after: Any = None
    witnessed: Any = None  # what the person saw happen on the way, where the game's study says
    is_open: bool = False  # whether the game hides nothing, so that the action is no secret
    unseals: bool = False  # whether it was the last of some sealed answers
    # Each of these begins with the seat that did it; or None, for what follows sealed answers.
    logged: list[tuple[int | None, str]] = field(default_factory=list)
    moved: list[tuple[int | None, Any, str, str]] = field(default_factory=list)  # card, from, to

    @property
    def actor(self) -> int | None:
        """The seat that the move's outcome is put down to."""
        return None if self.unseals else self.seat


def played(game: Rulebook, table: Table, action: str, viewer: int, before: Any) -> Event:
    """Make a move, as seen from the seat `viewer`, whose view is `before`."""
    witness = offered(game.schema.family, "witness", None) if game.built_in else None
    event, earlier = Event(table.to_act or 0, action, before), witness and table.copy()
    if isinstance(table, PlainTable):
        _watch(table, event, viewer)
    else:
        table.play(action)
    event.action, event.after = " ".join(action.split()), table.view(viewer)
    event.witnessed = witness and witness(earlier, event.action, table)
    return event


def _watch(table: PlainTable, event: Event, viewer: int) -> None:
    game, box, moved = table.game, table.game.box_, list[Any]()
    was_open = _hides_nothing(game)
    if box and _has_usual_view(game):
        box.moved = moved
    try:
        table.play(event.action)
    finally:
        if box:
            box.moved = None
    event.is_open, event.unseals = was_open and _hides_nothing(game), bool(box and box.unsealed)
    event.moved = [(seat, *route) for seat, mark, *route in moved if mark >> viewer & 1]
    for seat, line in table.event_log.said() if table.event_log else ():
        event.logged.append((seat if box else event.seat, line))


def _has_usual_view(game: Game) -> bool:
    return type(game).view is Game.view


def _hides_nothing(game: Game) -> bool:
    if not _has_usual_view(game) or any(
        name[0] == "_" for name in vars(game).keys() - {"_outcome"}
    ):
        return False
    box = game.box_
    return not box or not (box.questions or any(pile.seers != box.everyone for pile in box.piles))
