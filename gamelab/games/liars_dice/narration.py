"""What happened between two snapshots of a match, in a few words."""

from gamelab.engine.recording import Told
from gamelab.engine.table import Data, Table


def opening(table: Table) -> list[str]:
    return [_rolls(table.snapshot())]


def _rolls(snapshot: Data) -> str:
    first, second = (" ".join(map(str, dice)) for dice in snapshot["dice"])
    return f"seat 0 rolls {first}, seat 1 rolls {second}"


def narrate(before: Table, action: str, after: Table) -> Told:
    return Told(_note(before.snapshot(), after.snapshot()))


def _note(before: Data, after: Data) -> str:
    if after["rounds"] == before["rounds"]:
        return ""
    call = after["last_call"]
    buffer = [f"{call['showing']} showing, so seat {call['loser']} loses a die"]
    if after["games_won"] != before["games_won"]:
        buffer.append(f"seat {1 - call['loser']} wins game {before['game']}")
    if after["to_act"] is not None:
        buffer.append(_rolls(after))
    return "; ".join(buffer)
