"""What happened between two snapshots of a match, in a few words."""

from gamelab.engine.cards import card_set, read_cards
from gamelab.engine.recording import Told
from gamelab.engine.table import Data, Table
from gamelab.games.holdem.ranking import KINDS, kind_of, strength
from gamelab.games.holdem.rules import button
from gamelab.inputs.errors import InputError


def opening(table: Table) -> list[str]:
    return ["; ".join(_since(0, table.snapshot()))]


def narrate(before: Table, action: str, after: Table) -> Told:
    return Told(_note(before.snapshot(), after.snapshot()))


def _note(before: Data, after: Data) -> str:
    if after["settled"]:
        return "; ".join(_since(before["hand"], after))
    if new := after["board"][len(before["board"]) :]:
        return f"{after['street']} {' '.join(new)}, pot {after['pot']}"
    return "" if after["stacks"][before["to_act"]] else "all in"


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
    first, second = (
        KINDS[kind_of(strength(card_set(read_cards(hole + hand["board"], InputError))))]
        for hole in hand["hole"]
    )
    return f"board {' '.join(hand['board'])}, {first} v {second}: {paid}"
