"""What a move did, with the map drawn and each contract in words."""

from gamelab.engine.recording import Told
from gamelab.engine.table import Data, Table
from gamelab.games.noble_flood.contract_sets import contracts_in
from gamelab.games.noble_flood.maps import drawn_map
from gamelab.games.noble_flood.wording import move_text, offer_text, titles_of

Titles = dict[str, str]


def opening(table: Table) -> list[str]:
    return _deal(table.snapshot(), _titles(table))


def narrate(before: Table, action: str, after: Table) -> Told:
    old, new, titles = before.snapshot(), after.snapshot(), _titles(before)
    told = Told(move=move_text(action, titles))
    if new["phase"] == "over":
        told.below = _scoring(new, titles)
    elif new["round"] > old["round"]:
        told.below = [*_scoring(new, titles), *_deal(new, titles)]
    else:
        turned_up = old["face_down"][: len(old["face_down"]) - len(new["face_down"])]
        told.note = f"the dealer turns up {' '.join(turned_up)}" if turned_up else ""
        told.below = _offers(new, titles) if old["phase"] == "call" else []
    return told


def _titles(table: Table) -> Titles:
    return titles_of(contracts_in(table.setting["contracts"]))


def _deal(snapshot: Data, titles: Titles) -> list[str]:
    hands = [f"  seat {n}: {' '.join(seat['hand'])}" for n, seat in enumerate(snapshot["seats"])]
    return [
        f"round {snapshot['round']}: seat {snapshot['dealer']} deals",
        *hands,
        "the map, by row and column:",
        *drawn_map(snapshot["map"], 0),
        *(_offers(snapshot, titles) if snapshot["phase"] == "pick" else []),
    ]


def _offers(snapshot: Data, titles: Titles) -> list[str]:
    return ["on offer:", *(offer_text(one, titles) for one in snapshot["row"])]


def _scoring(snapshot: Data, titles: Titles) -> list[str]:
    last = snapshot["last_round"]
    verdicts = [
        f"  seat {one['seat']} {'meets' if one['met'] else 'fails'} {titles[one['id']]}, "
        f"{one['points'] if one['met'] else -one['penalty']:+}: {one['text']}"
        for one in last["contracts"]
    ]
    scores = ", ".join(str(seat["score"]) for seat in snapshot["seats"])
    return ["the finished map:", *drawn_map(last["map"], 0), *verdicts, f"scores: {scores}"]
