"""The Noble Flood write-up's figures that are not metrics."""

from gamelab.analysis.run import Run
from gamelab.games.noble_flood import GAME
from gamelab.studies.ledger import LEVEL, Figure
from gamelab.tools.lookup import start


def first_cards_dealt(run: None) -> int:
    dealt = start(GAME, knobs={"players": 4, "hand_size": 4}).snapshot()
    return len(dealt["face_down"]) + sum(len(seat["hand"]) for seat in dealt["seats"])


def turns_each(run: Run) -> Figure:
    each = run.games.eval("turns / (length * players)")
    return each.mean(), each.min(), each.max(), len(each)


def full_house_rank(run: Run) -> Figure:
    """Its place on the ladder, and the best and worst places that the intervals allow."""
    table = run.summary(
        "contract_chance", by="contract", pool="players", level=LEVEL, simultaneous=True
    )
    ladder = table.set_index("contract")
    own, others = ladder.loc["full_house_any"], ladder.drop("full_house_any")
    sides = (("estimate", "estimate"), ("low", "high"), ("high", "low"))
    place, best, worst = (1 + (others[theirs] > own[ours]).sum() for theirs, ours in sides)
    return place, best, worst, own["n"]


def base_contracts(run: None) -> int:
    return len(GAME.setting()["contracts"].data)


def deck_size(run: None) -> int:
    setting = GAME.setting()
    return 4 * setting["top_number"] * setting["decks"]


MEASURES = {
    measure.__name__: measure
    for measure in (first_cards_dealt, turns_each, full_house_rank, base_contracts, deck_size)
}
