"""The search bot, written once for every game.

It imagines the hidden cards, plays each candidate move out, and drops the worse half of the
candidates until one is left. It is given only a view, so it cannot peek.
"""

from typing import Any

from gamelab.engine.bots import Bot
from gamelab.engine.knobs import Knob
from gamelab.engine.luck import BOTS, branch, random_bits, shuffle
from gamelab.engine.state import NOBODY, clear
from gamelab.jit.compiler import Kernel, kernel
from gamelab.jit.machine import highest_bit, wipe
from gamelab.jit.runaway import Runaway, asked_to_stop

UNSETTLED = -1.0  # what a game's `appraise` says while a playout should go on
MAX_PLAYOUT = 100_000
MAX_UNFINISHED = 10  # playouts in a row, before the game is taken never to end
NEVER_ENDS = f"search's playouts do not end within {MAX_PLAYOUT:,} moves. Give the game a turn cap"


def search_bot(budget: int, version: object) -> Bot:
    return Bot(
        "search",
        None,
        "search",
        f"1.{version}",
        "Samples what it cannot see and plays its candidate moves out.",
        {"budget": Knob(budget, low=1, high=100_000, doc="Playouts for each decision.")},
    )


@kernel
def by_result(state: Any, knobs: Any, view: Any) -> float:
    """The usual appraisal: play to the end, where a win is 1, a loss 0 and no winner a half."""
    if state.to_act != NOBODY:
        return UNSETTLED
    if state.result.winner == NOBODY:
        return 0.5
    return 1.0 if state.result.winner == view.seat else 0.0


@kernel
def unfinished(desk: Any) -> float:
    """What a playout that had to be cut short is worth."""
    desk.unfinished += 1
    if desk.unfinished >= MAX_UNFINISHED or asked_to_stop():
        raise Runaway(NEVER_ENDS)
    return 0.5


def playouts(
    imagine: Kernel, observe: Kernel, play: Kernel, policy: Kernel, appraise: Kernel
) -> Kernel:
    def try_move(chair: Any, desk: Any, move: int, luck: int) -> float:
        """What `move` is worth in one imagined world."""
        state, knobs = desk.state, chair.knobs
        clear(state, luck)
        imagine(chair.sees, knobs, state)
        for seat in range(len(desk.minds)):
            wipe(desk.minds[seat])
            desk.minds[seat].rng.state = branch(luck, BOTS + seat)
        desk.minds[chair.sees.seat].denied = chair.mind.denied
        for _ in range(MAX_PLAYOUT):
            if play(state, knobs, move):
                raise ValueError("search met a refused move in a playout")
            worth = appraise(state, knobs, chair.sees)
            if worth != UNSETTLED:
                desk.unfinished = 0
                return worth
            desk.sees.seat = state.to_act
            observe(state, knobs, state.to_act, desk.sees)
            move = policy(desk.sees, knobs, desk.minds[state.to_act])
        return unfinished(desk)

    return try_move


def halving(list_allowed: Kernel, try_move: Kernel) -> Kernel:
    def choose(chair: Any, desk: Any) -> int:
        moves, worth = desk.moves, desk.worth
        count = list_allowed(chair, moves)
        # So that a tie, or a budget too small to try them all, favours no kind of move.
        shuffle(chair.mind.rng, moves, count)
        count = min(count, chair.mind.budget)
        for index in range(count):
            worth[index] = 0.0
        luck, left, world = random_bits(chair.mind.rng), chair.mind.budget, 0
        while count > 1 and left >= count:
            rounds = highest_bit(count - 1) + 1
            for _ in range(max(1, left // (rounds * count))):
                # Every move meets the same worlds, so luck cancels between them.
                world += 1
                for index in range(count):
                    worth[index] += try_move(chair, desk, moves[index], branch(luck, world))
                left -= count
            _best_first(moves, worth, count)
            count = (count + 1) // 2
        return moves[0]

    return choose


@kernel
def _best_first(moves: Any, worth: Any, count: int) -> None:
    for end in range(1, count):
        at = end
        while at > 0 and worth[at] > worth[at - 1]:
            moves[at], moves[at - 1] = moves[at - 1], moves[at]
            worth[at], worth[at - 1] = worth[at - 1], worth[at]
            at -= 1
