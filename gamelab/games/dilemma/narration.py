"""What happened between two snapshots of a match, in a few words."""

from gamelab.engine.recording import Told
from gamelab.engine.table import Data, Table


def opening(table: Table) -> list[str]:
    return [f"the match will last {table.snapshot()['length']} rounds, which neither seat knows"]


def narrate(before: Table, action: str, after: Table) -> Told:
    return Told(_note(before.snapshot(), action, after.snapshot()))


def _note(before: Data, action: str, after: Data) -> str:
    if before["pending"] is None:
        return ""
    sent = (before["pending"], action.strip().lower())
    flips = [
        f"seat {seat}'s move arrives as {moves[-1]}"
        for seat, moves in enumerate(after["arrived"])
        if moves[-1] != sent[seat]
    ]
    first, second = after["points"]
    return "; ".join([f"round {after['rounds']}: {first:g} to {second:g}", *flips])
