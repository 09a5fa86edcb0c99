"""Hold'em's bots. None of them learns the other seat's habits, or plays to the match score."""

from gamelab.engine.bots import built_in
from gamelab.engine.cards import only, suit
from gamelab.engine.knobs import Knob
from gamelab.engine.rng import below, uniform
from gamelab.games.holdem.knobs import Knobs
from gamelab.games.holdem.layout import draw
from gamelab.games.holdem.moves import FOLDING, pot_after_calling, sized_raise, uses
from gamelab.games.holdem.ranking import kind_of, ranks_of, strength
from gamelab.games.holdem.rules import all_in, least_raise, may_raise, to_call
from gamelab.games.holdem.state import CALL, CHECK, FOLD, PREFLOP, AgentState, View
from gamelab.jit.compiler import inlined, kernel
from gamelab.jit.machine import count_bits, highest_bit, lowest_bit

WEAK, FAIR, STRONG = range(3)


@inlined
def check_or_call(view: View) -> int:
    return CALL if to_call(view.hand, view.seat) else CHECK


@inlined
def check_or_fold(view: View, agent: AgentState) -> int:
    folds = to_call(view.hand, view.seat) > 0 and not agent.denied & FOLDING
    return FOLD if folds else check_or_call(view)


@kernel
def raise_or_call(view: View, knobs: Knobs, agent: AgentState, pots: float) -> int:
    total = sized_raise(view, knobs, pots)
    if may_raise(view.hand, view.seat) and not uses(view, knobs, total) & agent.denied:
        return total
    return check_or_call(view)


@inlined
def starting_points(hole: int) -> int:
    """The two ranks added, with aces 14, and 12 more for a pair or 2 more if suited."""
    ranks = ranks_of(hole)
    points = highest_bit(ranks) // 4 + lowest_bit(ranks) // 4 + 4
    if count_bits(ranks) == 1:
        return points + 12
    return points + 2 if suit(highest_bit(hole)) == suit(lowest_bit(hole)) else points


@kernel
def holding(view: View, standard: int) -> int:
    """Before the flop, by starting points. After it, a pair is FAIR and top pair is STRONG."""
    if view.hand.street == PREFLOP:
        points = starting_points(view.hole)
        return STRONG if points >= standard + 5 else FAIR if points >= standard else WEAK
    board = view.hand.board
    gain = kind_of(strength(view.hole | board)) - kind_of(strength(board))
    if gain != 1:
        return STRONG if gain else WEAK
    mine, top = ranks_of(view.hole), only(highest_bit(ranks_of(board)))
    return STRONG if mine & top or (count_bits(mine) == 1 and mine > top) else FAIR


@kernel
def by_holding(view: View, knobs: Knobs, agent: AgentState, standard: int) -> int:
    held = holding(view, standard)
    if held == STRONG:
        return raise_or_call(view, knobs, agent, 0.75)
    # A bet of the whole pot asks for a third of what the pot becomes.
    if held == FAIR and 3 * to_call(view.hand, view.seat) <= pot_after_calling(view):
        return check_or_call(view)
    return check_or_fold(view, agent)


@kernel
def winning_chance(view: View, agent: AgentState) -> float:
    """Its share of the pot against random cards, over `samples` run-outs."""
    halves = 0
    for _ in range(agent.samples):
        board = view.hand.board
        for _card in range(5 - count_bits(board)):
            board |= only(draw(agent.rng, view.hole | board))
        theirs = only(draw(agent.rng, view.hole | board))
        theirs |= only(draw(agent.rng, view.hole | board | theirs))
        lead = strength(view.hole | board) - strength(theirs | board)
        halves += 2 if lead > 0 else int(lead == 0)
    return halves / (2 * agent.samples)


@kernel
def caller(view: View, knobs: Knobs, agent: AgentState) -> int:
    """Always checks or calls."""
    return check_or_call(view)


@kernel
def random(view: View, knobs: Knobs, agent: AgentState) -> int:
    """Picks evenly among the legal kinds of move, and then among the raise sizes."""
    hand, seat = view.hand, view.seat
    quiet = 2 if to_call(hand, seat) else 1
    kind = below(agent.rng, quiet + may_raise(hand, seat))
    if kind == quiet:
        least = least_raise(hand, knobs, seat)
        return least + below(agent.rng, all_in(hand, seat) - least + 1)
    return FOLD if kind else check_or_call(view)


@kernel
def maniac(view: View, knobs: Knobs, agent: AgentState) -> int:
    """Raises the pot most of the time, whatever it holds, and never folds."""
    if uniform(agent.rng) < agent.aggression:
        return raise_or_call(view, knobs, agent, agent.bet_size)
    return check_or_call(view)


@kernel
def tight(view: View, knobs: Knobs, agent: AgentState) -> int:
    """Raises with high cards or top pair, calls up to the pot with a little less, or folds."""
    return by_holding(view, knobs, agent, agent.standard)


@kernel
def equity(view: View, knobs: Knobs, agent: AgentState) -> int:
    """Samples its winning chance: raises when it is high, and calls when it beats the pot odds."""
    chance = winning_chance(view, agent)
    # The longer the street's betting has gone on, the less like random cards the other hand is.
    if chance ** max(1, view.hand.acted) > agent.raise_above:
        return raise_or_call(view, knobs, agent, agent.bet_size)
    if (chance - agent.margin) * pot_after_calling(view) >= to_call(view.hand, view.seat):
        return check_or_call(view)
    return check_or_fold(view, agent)


@kernel
def playout(view: View, knobs: Knobs, agent: AgentState) -> int:
    """How search expects both seats to go on: by their cards, but calling often on nothing.

    Against a seat that always folded weak cards, search would learn to shove every hand.
    """
    move = by_holding(view, knobs, agent, 16)
    return CALL if move == FOLD and uniform(agent.rng) < 0.4 else move


def _bet_size(pots: float) -> Knob[float]:
    return Knob(pots, low=0, high=1000, doc="Its raises, as a multiple of the pot.")


BOTS = (
    built_in(caller),
    built_in(random),
    built_in(
        maniac,
        aggression=Knob(0.8, low=0, high=1, doc="How often it raises when it may."),
        bet_size=_bet_size(1.0),
    ),
    built_in(
        tight,
        standard=Knob(
            20, low=0, high=41, doc="It plays ranks that add to this; a pair adds 12, a suit 2."
        ),
    ),
    built_in(
        equity,
        samples=Knob(50, low=1, high=100_000, doc="Run-outs sampled for each decision."),
        margin=Knob(0.1, low=-1, high=1, doc="How far its chance must beat the pot odds."),
        raise_above=Knob(0.65, low=0, high=1, doc="It raises with a chance above this."),
        bet_size=_bet_size(0.75),
    ),
)
