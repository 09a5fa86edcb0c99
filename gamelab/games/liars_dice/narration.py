"""What happened between two snapshots of a match, in a few words."""

from gamelab.engine.recording import Told
from gamelab.engine.table import Data, Table


def opening(table: Table) -> list[str]:
    return [_rolls(table.snapshot())]


def _rolls(snapshot: Data) -> str:
    first, second = (" ".join(map(str, dice)) for dice in snapshot["dice"])
    return f"seat 0 rolls {first}, seat 1 rolls {second}"


def narrate(before: Table, action: str, after: Table) -> Told:
    old, new = before.snapshot(), after.snapshot()
    if new["rounds"] == old["rounds"]:
        return Told()
    call = new["last_call"]
    parts = [f"{call['showing']} showing, so seat {call['loser']} loses a die"]
    if new["games_won"] != old["games_won"]:
        parts.append(f"seat {1 - call['loser']} wins game {old['game']}")
    if new["to_act"] is not None:
        parts.append(_rolls(new))
    return Told("; ".join(parts))
