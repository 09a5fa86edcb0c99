"""What happened between two snapshots of a match, in a few words."""

from gamelab.engine.table import Data


def opening(snapshot: Data) -> str:
    first, second = (" ".join(map(str, dice)) for dice in snapshot["dice"])
    return f"seat 0 rolls {first}, seat 1 rolls {second}"


def narrate(before: Data, action: str, after: Data) -> str:
    if after["rounds"] == before["rounds"]:
        return ""
    call = after["last_call"]
    notes = [f"{call['showing']} showing, so seat {call['loser']} loses a die"]
    if after["games_won"] != before["games_won"]:
        notes.append(f"seat {1 - call['loser']} wins game {before['game']}")
    if after["to_act"] is not None:
        notes.append(opening(after))
    return "; ".join(notes)
