"""What happened between two snapshots of a match, in a few words."""

from gamelab.engine.recording import Told
from gamelab.engine.table import Data, Table
from gamelab.games.holdem.ranking import KINDS, kind_of, strength_of
from gamelab.games.holdem.rules import button


def opening(table: Table) -> list[str]:
    return ["; ".join(_since(0, table.snapshot()))]


def narrate(before: Table, action: str, after: Table) -> Told:
    old, new = before.snapshot(), after.snapshot()
    if new["settled"]:
        return Told("; ".join(_since(old["hand"], new)))
    if dealt := new["board"][len(old["board"]) :]:
        return Told(f"{new['street']} {' '.join(dealt)}, pot {new['pot']}")
    return Told("" if new["stacks"][old["to_act"]] else "all in")


def _since(announced: int, snapshot: Data) -> list[str]:
    """Each hand's result, and the deal of each hand after the one already `announced`."""
    notes = []
    for hand in snapshot["settled"]:
        notes += [_deal(hand), _result(hand)] if hand["hand"] > announced else [_result(hand)]
    return notes if snapshot["to_act"] is None else [*notes, _deal(snapshot)]


def _deal(hand: Data) -> str:
    first, second = (" ".join(hole) for hole in hand["hole"])
    return f"hand {hand['hand']}, button seat {button(hand['hand'])}: {first} v {second}"


def _result(hand: Data) -> str:
    paid = "split" if hand["winner"] is None else f"seat {hand['winner']} wins {hand['won']}"
    paid += ", stacks {} and {}".format(*hand["stacks"])
    if not hand["showdown"]:
        return paid
    first, second = (KINDS[kind_of(strength_of(hole + hand["board"]))] for hole in hand["hole"])
    return f"board {' '.join(hand['board'])}, {first} v {second}: {paid}"
