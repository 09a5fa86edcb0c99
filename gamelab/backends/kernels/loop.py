"""The sweep's own loop for a game made of kernels, and the entry points of its bots.

It stands apart from `engine.playing` because rules are called directly, so that small ones are
inlined: a move can cost 5 ns. Bots are called by address, so that a new line-up compiles nothing.
A game may have all its own bots inlined too.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from gamelab.engine.playing import ENDLESS, MAX_DECISIONS
from gamelab.engine.records import Record
from gamelab.engine.rng import below, child_seed
from gamelab.engine.state import NOBODY, BaseView, clear
from gamelab.jit.compiler import Kernel, inlined
from gamelab.jit.machine import blank_like, call_at, copy_into
from gamelab.jit.runaway import Runaway, asked_to_stop


def _by_address(observe: Kernel) -> Kernel:
    def choose(state: Any, agent: Any, seat: int) -> int:
        agent.sees.seat, state.is_observed = seat, True
        observe(state.game, state.knobs, seat, agent.sees)
        return call_at(agent.bot, (state, agent))

    return inlined(choose)


def _or_inlined(otherwise: Kernel, number: int, glance: Kernel, bot: Kernel) -> Kernel:
    def choose(state: Any, agent: Any, seat: int) -> int:
        if agent.inlined != number:
            return otherwise(state, agent, seat)
        view = blank_like(agent.sees)
        view.seat = seat
        glance(state.game, state.knobs, seat, view)
        return bot(view, state.knobs, agent.state)

    return inlined(choose)


def deals_loop(
    start: Kernel, observe: Kernel, play: Kernel, glance: Kernel, bots: Sequence[Kernel]
) -> Kernel:
    choose = _by_address(observe)
    for number, bot in enumerate(bots, 1):
        choose = _or_inlined(choose, number, glance, bot)

    @inlined
    def decide(state: Any, seat: int) -> int:
        return play(state.game, state.knobs, choose(state, state.agents[seat], seat))

    def one_seat(state: Any) -> int:
        return decide(state, state.game.to_act)

    def both_seats(state: Any) -> int:
        if state.game.to_act == 0 and decide(state, 0):
            return 1
        return decide(state, 1) if state.game.to_act == 1 else 0

    step = inlined(both_seats if bots else one_seat)

    def play_deals(state: Any, seed: int, first: int, count: int, setups: np.ndarray) -> int:
        for game in range(count):
            state.seed, state.deal = child_seed(seed, first + game), first + game
            if len(setups):
                copy_into(state.game, setups[game])
            else:
                clear(state.game, state.seed)
                start(state.game, state.knobs)
            state.seat_bots()
            decisions = 0
            while state.game.to_act != NOBODY:
                decisions += 1
                if step(state):
                    raise ValueError("a move was refused")
                if decisions % 256 == 0 and (decisions > MAX_DECISIONS or asked_to_stop()):
                    raise Runaway(ENDLESS)
            state.keep_result()
        return 0

    return play_deals


def seated(bot: Kernel) -> Kernel:
    def choose(state: Any, agent: Any) -> int:
        return bot(agent.sees, state.knobs, agent.state)

    return choose


def allowed_candidates(candidates: Kernel, uses: Kernel) -> Kernel:
    def list_allowed(view: BaseView, knobs: Record, denied: int, moves: list[int]) -> int:
        """The short list, less what the bot is denied, unless that leaves it nothing."""
        count = min(candidates(view, knobs, moves), len(moves))
        kept = 0
        if denied:
            for index in range(count):
                if not uses(view, knobs, moves[index]) & denied:
                    moves[kept] = moves[index]
                    kept += 1
        return kept if kept else count

    return list_allowed


def restricted(uses: Kernel) -> Kernel:
    def choose(state: Any, agent: Any) -> int:
        """Any bot, with a denied move swapped for a random allowed one."""
        move, denied = call_at(agent.unrestricted, (state, agent)), agent.state.denied
        if uses(agent.sees, state.knobs, move) & denied:
            other = state.move(below(agent.state.rng, state.legal_moves(denied)))
            if not uses(agent.sees, state.knobs, other) & denied:
                return other
        return move

    return choose
