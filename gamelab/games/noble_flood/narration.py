"""What happened between two snapshots of a game, in a few words."""

from typing import Any

from gamelab.engine.table import Data
from gamelab.games.noble_flood.maps import bounds, read_map


def opening(snapshot: Data) -> str:
    hands = " / ".join(" ".join(seat["hand"]) for seat in snapshot["seats"])
    notes = [f"round {snapshot['round']}: seat {snapshot['dealer']} deals {hands}"]
    notes.append(f"map {_cropped(snapshot['map'])}")
    return "; ".join(notes + (_new_offers([], snapshot) if snapshot["phase"] == "pick" else []))


def narrate(before: Data, action: str, after: Data) -> str:
    if after["round"] > before["round"] or after["phase"] == "over":
        return "; ".join(_scoring(after) + ([] if after["phase"] == "over" else [opening(after)]))
    notes = _new_offers(before["row"], after)
    if len(after["face_down"]) < len(before["face_down"]):
        notes.append(f"the dealer turns up {before['face_down'][0]}")
    return "; ".join(notes)


def _card(contract: dict[str, Any]) -> str:
    slots = " ".join(map(str, contract["slots"]))
    return contract["id"] + (f"({slots})" if slots else "")


def _new_offers(old_row: list[dict[str, Any]], snapshot: Data) -> list[str]:
    new = [_card(contract) for contract in snapshot["row"] if contract not in old_row]
    return [f"on offer: {', '.join(new)}"] if new else []


def _scoring(snapshot: Data) -> list[str]:
    last = snapshot["last_round"]
    verdicts = [
        f"seat {c['seat']} "
        + (f"meets {_card(c)} +{c['points']}" if c["met"] else f"fails {_card(c)} -{c['penalty']}")
        for c in last["contracts"]
    ]
    scores = " ".join(str(seat["score"]) for seat in snapshot["seats"])
    return [f"finished map {_cropped(last['map'])}", *verdicts, f"scores {scores}"]


def _cropped(lines: list[str]) -> str:
    rows, columns = bounds(read_map(lines)[0])
    return " / ".join(" ".join(lines[row].split()[columns.start : columns.stop]) for row in rows)
