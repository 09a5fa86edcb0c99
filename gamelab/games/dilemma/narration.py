"""What happened between two snapshots of a match, in a few words."""

from gamelab.engine.table import Data


def opening(snapshot: Data) -> str:
    return f"the match will last {snapshot['length']} rounds, which neither seat knows"


def narrate(before: Data, action: str, after: Data) -> str:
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
