"""What is measured of Noble Flood, and the counting that the rules call for it."""

from gamelab.engine.knobs import Setting
from gamelab.engine.metrics import Metric, mean, rate
from gamelab.games.noble_flood import state
from gamelab.games.noble_flood.contracts import MAX_POINTS
from gamelab.games.noble_flood.judging import holds
from gamelab.games.noble_flood.knobs import Knobs
from gamelab.games.noble_flood.slots import fresh_order
from gamelab.games.noble_flood.state import Offer, State
from gamelab.jit.compiler import inlined, kernel

# Where player counts are pooled, a map weighs as many as its players, as the designer's did.
METRICS = {
    "contract_chance": Metric(
        "rate",
        "held * players",
        "length * players",
        "Finished maps on which a contract holds, taken or not.",
        ("contract",),
    ),
    "contract_success": Metric(
        "rate", "met", "taken", "Contracts met per contract taken.", ("contract",)
    ),
    "contract_points": Metric(
        "mean",
        f"({MAX_POINTS} * length - {MAX_POINTS - 1} * held) * players",
        "length * players",
        "The points that a contract's chance earns, before rounding.",
        ("contract",),
    ),
    "moves_per_turn": mean("moves", per="turns", doc="Ways to place a card, in an average turn."),
    "discards_per_round": mean("discards", per="length", doc="Cards that could not be laid."),
    "dealer_advantage": mean(
        "dealer_points - other_points / (players - 1)",
        per="length",
        doc="The dealer's mean score in a round, less the other players'.",
    ),
    "winning_score": mean("top_score", doc="The highest total of a game, shared or not."),
    "idle_rate": rate("end == 'idle'", doc="Games stopped because nobody would take a contract."),
}


def keys(setting: Setting) -> dict[str, list[str]]:
    return {"contract": [row["contract"] for row in setting["contracts"].data]}


@kernel
def survey(game: State, knobs: Knobs) -> None:
    """Try every contract on the finished map. They share one order, and so the same slots."""
    order = fresh_order(game.survey, knobs.top_number)
    for contract in range(knobs.contract_count):
        if holds(game.layout.map, knobs.terms[contract], order, knobs.map_size):
            game.result.held[contract] += 1


@inlined
def count_contract(game: State, offer: Offer, points: int) -> None:
    public, result = game.public, game.result
    result.seats[offer.owner].taken[offer.contract] += 1
    result.seats[offer.owner].met[offer.contract] += offer.met
    if offer.owner == public.dealer:
        result.dealer_points += points
    else:
        result.other_points += points


@inlined
def count_turn(game: State, move: int) -> None:
    game.result.turns += 1
    game.result.moves += game.layout.options.moves
    if state.verb_of(move) == state.DISCARD:
        game.result.discards += 1
        game.public.discards[state.subject_of(move)] += 1
