"""What a move did, with the map drawn and each contract in words."""

from gamelab.engine.recording import Told
from gamelab.engine.table import Data, Table
from gamelab.games.noble_flood.maps import drawn_map
from gamelab.games.noble_flood.wording import offer_text


def opening(table: Table) -> list[str]:
    return _deal(table.snapshot())


def narrate(before: Table, action: str, after: Table) -> Told:
    old, new = before.snapshot(), after.snapshot()
    if new["phase"] == "over":
        return Told(below=_scoring(new))
    if new["round"] > old["round"]:
        return Told(below=[*_scoring(new), *_deal(new)])
    turned_up = old["face_down"][: len(old["face_down"]) - len(new["face_down"])]
    note = f"the dealer turns up {' '.join(turned_up)}" if turned_up else ""
    return Told(note, _offers(new) if old["phase"] == "call" else [])


def _deal(snapshot: Data) -> list[str]:
    hands = [f"  seat {n}: {' '.join(seat['hand'])}" for n, seat in enumerate(snapshot["seats"])]
    return [
        f"round {snapshot['round']}: seat {snapshot['dealer']} deals",
        *hands,
        "the map, by row and column:",
        *drawn_map(snapshot["map"], 0),
        *(_offers(snapshot) if snapshot["phase"] == "pick" else []),
    ]


def _offers(snapshot: Data) -> list[str]:
    return ["on offer:", *map(offer_text, snapshot["row"])]


def _scoring(snapshot: Data) -> list[str]:
    last = snapshot["last_round"]
    verdicts = [
        f"  seat {one['seat']} {'meets' if one['met'] else 'fails'} {one['id']}, "
        f"{one['points'] if one['met'] else -one['penalty']:+}: {one['text']}"
        for one in last["contracts"]
    ]
    scores = ", ".join(str(seat["score"]) for seat in snapshot["seats"])
    return ["the finished map:", *drawn_map(last["map"], 0), *verdicts, f"scores: {scores}"]
