"""What happened between two snapshots of a match, in a few words."""

from gamelab.engine.recording import Told
from gamelab.engine.table import Table


def opening(table: Table) -> list[str]:
    return [f"the match will last {table.snapshot()['length']} rounds, which neither seat knows"]


def narrate(before: Table, action: str, after: Table) -> Told:
    pending, now = before.snapshot()["pending"], after.snapshot()
    if pending is None:
        return Told()
    sent = (pending, action.strip().lower())
    flips = [
        f"seat {seat}'s move arrives as {moves[-1]}"
        for seat, moves in enumerate(now["arrived"])
        if moves[-1] != sent[seat]
    ]
    first, second = now["points"]
    return Told("; ".join([f"round {now['rounds']}: {first:g} to {second:g}", *flips]))
