"""The bots of liar's dice."""

from gamelab.engine.bots import built_in
from gamelab.engine.knobs import Knob
from gamelab.engine.rng import below, uniform
from gamelab.games.liars_dice.knobs import MAX_DICE, Knobs
from gamelab.games.liars_dice.moves import BLUFFING, CALLING, least_quantity
from gamelab.games.liars_dice.rules import caller_loses, counting_as, dice_in_play, die_counts
from gamelab.games.liars_dice.state import (
    LIAR,
    NO_BID,
    AgentState,
    View,
    bid_of,
    face_of,
    quantity_of,
)
from gamelab.jit.compiler import inlined, kernel


@inlined
def _chance_a_die(knobs: Knobs, face: int) -> float:
    counting = 0
    for die in range(1, knobs.faces + 1):
        counting += die_counts(knobs, die, face)
    return counting / knobs.faces


@kernel
def chance_to_stand(knobs: Knobs, quantity: int, known: int, dice: int, chance: float) -> float:
    """The binomial chance that a caller would lose, with `known` dice showing and `dice` unseen."""
    if chance == 0:
        return 1.0 * caller_loses(knobs, quantity, known)
    total, exactly, certain = 0.0, chance**dice, True
    for matches in range(dice, -1, -1):
        if caller_loses(knobs, quantity, known + matches):
            total += exactly
        else:
            certain = False
        exactly *= matches * (1 - chance) / ((dice - matches + 1) * chance)
    return 1.0 if certain else total


@kernel
def chance_of(view: View, knobs: Knobs, agent: AgentState, bid: int) -> float:
    """The chance that a bid would stand, given one's own dice and any that it takes on trust."""
    face, hidden = face_of(bid), view.table.dice[1 - view.seat]
    trusted = min(agent.trust, hidden) if face == face_of(view.table.bidding.bid) else 0
    known = counting_as(knobs, view.cup, face) + trusted
    return chance_to_stand(
        knobs, quantity_of(bid), known, hidden - trusted, _chance_a_die(knobs, face)
    )


@inlined
def _may_call(view: View, agent: AgentState) -> bool:
    return view.table.bidding.bid != NO_BID and not agent.denied & CALLING


@inlined
def _may_name(view: View, knobs: Knobs, agent: AgentState, face: int) -> bool:
    if agent.denied & BLUFFING and not counting_as(knobs, view.cup, face):
        return False
    return least_quantity(view, face) <= dice_in_play(view.table)


@kernel
def random(view: View, knobs: Knobs, agent: AgentState) -> int:
    """Picks any legal move, each as likely as the next."""
    bid = view.table.bidding.bid
    bids = dice_in_play(view.table) * knobs.faces
    passed = (quantity_of(bid) - 1) * knobs.faces + face_of(bid) if bid else 0
    place = passed + below(agent.rng, bids - passed + (bid != NO_BID))
    return LIAR if place == bids else bid_of(place // knobs.faces + 1, place % knobs.faces + 1)


@kernel
def honest(view: View, knobs: Knobs, agent: AgentState) -> int:
    """Bids no more of a face than it expects there to be, and otherwise calls."""
    hidden = view.table.dice[1 - view.seat]
    best, most_to_spare = LIAR, -99.0
    for face in range(1, knobs.faces + 1):
        expected = counting_as(knobs, view.cup, face) + hidden * _chance_a_die(knobs, face)
        to_spare = expected + agent.stretch - least_quantity(view, face)
        if to_spare > most_to_spare and _may_name(view, knobs, agent, face):
            best, most_to_spare = bid_of(least_quantity(view, face), face), to_spare
    return LIAR if most_to_spare < -1e-9 and _may_call(view, agent) else best


@kernel
def odds(view: View, knobs: Knobs, agent: AgentState) -> int:
    """Makes the likeliest bid, or calls if the standing bid is likelier still to be false."""
    best, likeliest = LIAR, -1.0
    if _may_call(view, agent):
        likeliest = 1 - chance_of(view, knobs, agent, view.table.bidding.bid)
    for face in range(knobs.faces, 0, -1):
        if _may_name(view, knobs, agent, face):
            bid = bid_of(least_quantity(view, face), face)
            chance = chance_of(view, knobs, agent, bid)
            if chance > likeliest:
                best, likeliest = bid, chance
    return best


@kernel
def bluffer(view: View, knobs: Knobs, agent: AgentState) -> int:
    """Calls when odds would, but some of its bids name a face at random."""
    move, face = odds(view, knobs, agent), 1 + below(agent.rng, knobs.faces)
    if move != LIAR and uniform(agent.rng) < agent.bluff and _may_name(view, knobs, agent, face):
        return bid_of(least_quantity(view, face), face)
    return move


BOTS = (
    built_in(random),
    built_in(
        honest,
        stretch=Knob(0.0, low=-MAX_DICE, high=MAX_DICE, doc="Dice that it adds to its estimate."),
    ),
    built_in(
        odds,
        trust=Knob(0, low=0, high=MAX_DICE, doc="Hidden dice that it takes to match the last bid."),
    ),
    built_in(bluffer, bluff=Knob(0.3, low=0, high=1, doc="The share of its bids made at random.")),
)
