"""The compiled play loop, written once and bound to each game's rules.

Rules are called directly, so that small ones are inlined. Bots are called by address, so that a
new line-up compiles nothing. A game may have all its own bots inlined too.
"""

from collections.abc import Sequence
from typing import Any

from gamelab.engine.luck import BOTS, below, branch
from gamelab.engine.rulebook import ENDLESS, MAX_DECISIONS
from gamelab.engine.state import NOBODY, clear
from gamelab.jit.compiler import Kernel, inlined
from gamelab.jit.machine import blank_like, call_at, copy_into
from gamelab.jit.runaway import Runaway, asked_to_stop


@inlined
def sit(chair: Any, fresh: Any, luck: int, seat: int, deal: int) -> None:
    """A chair holds a bot's view, its mind and its own copy of the knobs, new for each game."""
    copy_into(chair, fresh)
    chair.mind.rng.state = branch(luck, BOTS + seat)
    chair.sees.seat, chair.deal = seat, deal


def _by_address(observe: Kernel) -> Kernel:
    def choose(state: Any, knobs: Any, chair: Any, desk: Any, seat: int) -> int:
        observe(state, knobs, seat, chair.sees)
        return call_at(chair.bot, (chair, desk))

    return inlined(choose)


def _or_inlined(otherwise: Kernel, number: int, glance: Kernel, bot: Kernel) -> Kernel:
    def choose(state: Any, knobs: Any, chair: Any, desk: Any, seat: int) -> int:
        if chair.inlined != number:
            return otherwise(state, knobs, chair, desk, seat)
        view = blank_like(chair.sees)
        view.seat = seat
        glance(state, knobs, seat, view)
        return bot(view, chair.knobs, chair.mind)

    return inlined(choose)


def deals_loop(
    start: Kernel, observe: Kernel, play: Kernel, glance: Kernel, bots: Sequence[Kernel]
) -> Kernel:
    """A chair's `inlined` is its bot's place among `bots`, from 1, if it is there."""
    choose = _by_address(observe)
    for number, bot in enumerate(bots, 1):
        choose = _or_inlined(choose, number, glance, bot)

    @inlined
    def decide(state: Any, knobs: Any, chair: Any, desk: Any, seat: int) -> int:
        return play(state, knobs, choose(state, knobs, chair, desk, seat))

    def one_seat(state: Any, knobs: Any, chairs: Any, desk: Any) -> int:
        return decide(state, knobs, chairs[state.to_act], desk, state.to_act)

    def both_seats(state: Any, knobs: Any, chairs: Any, desk: Any) -> int:
        if state.to_act == 0 and decide(state, knobs, chairs[0], desk, 0):
            return 1
        return decide(state, knobs, chairs[1], desk, 1) if state.to_act == 1 else 0

    step = inlined(both_seats if bots else one_seat)

    def play_deals(
        state: Any, knobs: Any, chairs: Any, fresh: Any, desk: Any, luck: int, first: int,
        starts: Any, results: Any, finished: Any,
    ) -> int:  # fmt: skip
        """Fill `results`, counting in `finished[0]`, and stop at a refused move."""
        for game in range(len(results)):
            deal_luck = branch(luck, first + game)
            if len(starts):  # positions that were set up in Python
                copy_into(state, starts[game])
            else:
                clear(state, deal_luck)
                start(state, knobs)
            for seat in range(len(chairs)):
                sit(chairs[seat], fresh[seat], deal_luck, seat, first + game)
            decisions = 0
            while state.to_act != NOBODY:
                decisions += 1
                if step(state, knobs, chairs, desk):
                    return 1
                if decisions % 256 == 0 and (decisions > MAX_DECISIONS or asked_to_stop()):
                    raise Runaway(ENDLESS)
            copy_into(results[game], state.result)
            finished[0] = game + 1
        return 0

    return play_deals


def seated(bot: Kernel) -> Kernel:
    def choose(chair: Any, desk: Any) -> int:
        return bot(chair.sees, chair.knobs, chair.mind)

    return choose


def allowed_candidates(candidates: Kernel, uses: Kernel) -> Kernel:
    def list_allowed(chair: Any, moves: Any) -> int:
        """The short list, less what the bot is denied, unless that leaves it nothing."""
        count = min(candidates(chair.sees, chair.knobs, moves), len(moves))
        kept = 0
        if chair.mind.denied:
            for index in range(count):
                if not uses(chair.sees, chair.knobs, moves[index]) & chair.mind.denied:
                    moves[kept] = moves[index]
                    kept += 1
        return kept if kept else count

    return list_allowed


def short_list(list_allowed: Kernel) -> Kernel:
    return lambda chair, desk: list_allowed(chair, desk.moves)


def restricted(list_allowed: Kernel, uses: Kernel) -> Kernel:
    def choose(chair: Any, desk: Any) -> int:
        """Any bot, with a denied move swapped for a random allowed one."""
        move = call_at(chair.unrestricted, (chair, desk))
        if uses(chair.sees, chair.knobs, move) & chair.mind.denied:
            other = desk.moves[below(chair.mind.rng, list_allowed(chair, desk.moves))]
            if not uses(chair.sees, chair.knobs, other) & chair.mind.denied:
                return other
        return move

    return choose
