"""The entry points of a game's rules: whole games, or one call at a time."""

from typing import Any

from gamelab.backends.kernels import loop
from gamelab.backends.kernels.declared import Kernels
from gamelab.engine.records import Record
from gamelab.engine.state import BaseState, BaseView, clear, reseed
from gamelab.jit.compiler import Kernel, kernel
from gamelab.jit.machine import copy_into


def entry_points(kernels: Kernels) -> dict[str, tuple[Kernel, str]]:
    """Each one by name, with the types of its arguments. All run the same kernels."""
    deal, show, sample = kernels.start, kernels.observe, kernels.determinize
    deal_again = kernels.reshuffle

    def start(game: BaseState, knobs: Record, seed: int) -> int:
        clear(game, seed)
        deal(game, knobs)
        return 0

    def observe(game: BaseState, knobs: Record, seat: int, view: BaseView) -> int:
        view.seat = seat
        show(game, knobs, seat, view)
        return 0

    def determinize(view: BaseView, knobs: Record, game: BaseState, seed: int) -> int:
        clear(game, seed)
        sample(view, knobs, game)
        return 0

    def reshuffle(game: BaseState, knobs: Record, seed: int) -> int:
        reseed(game, seed)
        deal_again(game, knobs)
        return 0

    list_allowed = kernel(loop.allowed_candidates(kernels.candidates, kernels.uses))

    def candidates(state: Any, agent: Any, denied: int) -> int:
        return list_allowed(agent.sees, state.knobs, denied, state.moves)

    def choose(state: Any, game: BaseState, scratch: int) -> int:
        """At a table, where the state holds one bot from move to move."""
        copy_into(state.game, game)
        state.is_observed, state.scratch = False, scratch
        if not state.started:
            state.started = True
            state.seat_bots()
        return state.bot_move()

    def as_it_is(rule: Kernel) -> Kernel:
        return lambda record, knobs, argument: rule(record, knobs, argument)

    glance = kernels.glance or kernels.observe
    whole_games = loop.deals_loop(deal, show, kernels.play, glance, kernels.inlined_bots)
    return {
        "play_deals": (whole_games, "state int int int game[]"),
        "start": (start, "game knobs int"),
        "observe": (observe, "game knobs int view"),
        "determinize": (determinize, "view knobs game int"),
        "reshuffle": (reshuffle, "game knobs int"),
        "candidates": (candidates, "state agent int"),
        "choose": (choose, "state game int"),
        "play": (as_it_is(kernels.play), "game knobs int"),
        "legal": (as_it_is(kernels.legal), "view knobs int[]"),
        "uses": (as_it_is(kernels.uses), "view knobs int"),
    }
