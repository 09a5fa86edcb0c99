"""The Noble Flood write-up's figures that are not metrics."""

from typing import Any

from gamelab.games.noble_flood import GAME
from gamelab.studies.ledger import LEVEL
from gamelab.tools.lookup import start

# A measure takes the run of its row's experiment, if any, and gives estimate, low, high and n.
Figure = tuple[float, float, float, float]


def _exactly(value: float) -> Figure:
    return value, value, value, 1


def first_cards_dealt(run: Any) -> Figure:
    dealt = start(GAME, knobs={"players": 4, "hand_size": 4}).snapshot()
    return _exactly(len(dealt["face_down"]) + sum(len(seat["hand"]) for seat in dealt["seats"]))


def turns_each(run: Any) -> Figure:
    each = run.games.eval("turns / (length * players)")
    return each.mean(), each.min(), each.max(), len(each)


def full_house_rank(run: Any) -> Figure:
    """Its place on the ladder, and the best and worst places that the intervals allow."""
    options = {"by": "contract", "pool": "players", "level": LEVEL, "simultaneous": True}
    ladder = run.summary("contract_chance", **options).set_index("contract")
    own, others = ladder.loc["full_house_any"], ladder.drop("full_house_any")
    sides = (("estimate", "estimate"), ("low", "high"), ("high", "low"))
    place, best, worst = (1 + (others[theirs] > own[ours]).sum() for theirs, ours in sides)
    return place, best, worst, own["n"]


def base_contracts(run: Any) -> Figure:
    return _exactly(len(GAME.setting()["contracts"].data))


def deck_size(run: Any) -> Figure:
    setting = GAME.setting()
    return _exactly(4 * setting["top_number"] * setting["decks"])


MEASURES = {
    measure.__name__: measure
    for measure in (first_cards_dealt, turns_each, full_house_rank, base_contracts, deck_size)
}
