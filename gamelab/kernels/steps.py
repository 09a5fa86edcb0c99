"""The entry points of a game's rules: whole games, or one call at a time."""

from typing import Any

from gamelab.engine.state import clear, give_luck
from gamelab.jit.compiler import Kernel
from gamelab.jit.machine import call_at
from gamelab.kernels import learning, loop


def entry_points(kernels: Any) -> dict[str, tuple[Kernel, str]]:
    """Each one by name, with the types of its arguments. All run the same kernels."""
    deal, show, guess = kernels.start, kernels.observe, kernels.imagine
    deal_again = kernels.reshuffle

    def start(state: Any, knobs: Any, luck: int) -> int:
        clear(state, luck)
        deal(state, knobs)
        return 0

    def observe(state: Any, knobs: Any, seat: int, view: Any) -> int:
        view.seat = seat
        show(state, knobs, seat, view)
        return 0

    def imagine(view: Any, knobs: Any, state: Any, luck: int) -> int:
        clear(state, luck)
        guess(view, knobs, state)
        return 0

    def reshuffle(state: Any, knobs: Any, luck: int) -> int:
        give_luck(state, luck)
        deal_again(state, knobs)
        return 0

    def choose(chair: Any, desk: Any) -> int:
        return call_at(chair.bot, (chair, desk))

    def as_it_is(rule: Kernel) -> Kernel:
        return lambda record, knobs, argument: rule(record, knobs, argument)

    glance = kernels.glance or kernels.observe
    whole_games = loop.deals_loop(deal, show, kernels.play, glance, kernels.inlined_bots)
    practise = learning.practice_loop(kernels.settled, kernels.appraise)
    return {
        "play_deals": (
            whole_games,
            "state knobs chair[] chair[] desk int int state[] result[] int[]",
        ),
        "practise": (practise, "state chair[] chair[] desk int int state[] int"),
        "start": (start, "state knobs int"),
        "observe": (observe, "state knobs int view"),
        "imagine": (imagine, "view knobs state int"),
        "reshuffle": (reshuffle, "state knobs int"),
        "choose": (choose, "chair desk"),
        "play": (as_it_is(kernels.play), "state knobs int"),
        "legal": (as_it_is(kernels.legal), "view knobs int[]"),
        "uses": (as_it_is(kernels.uses), "view knobs int"),
    }
