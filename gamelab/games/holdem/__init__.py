"""Heads-up no-limit Texas hold'em: a match of a few hands, with stacks carried over."""

from gamelab.games.holdem import (
    bots,
    detail,
    features,
    knobs,
    metrics,
    moves,
    narration,
    rules,
    state,
    views,
)
from gamelab.games.holdem.notation import HoldemNotation
from gamelab.kernels.program import Kernels
from gamelab.kernels.rulebook import KernelRulebook
from gamelab.players.learner import Schooling

GAME = KernelRulebook(
    "holdem",
    version=1,
    doc=__doc__,
    kernels=Kernels.of(knobs, state, rules, views, moves, bots, features, detail),
    narration=narration,
    replaceable=rules,
    notation=HoldemNotation,
    bots=bots.BOTS,
    ends=state.ENDS,
    length_unit="hands",
    metrics=metrics.METRICS,
    mechanics=moves.MECHANICS,
    search_budget=400,
    schooling=Schooling(
        practice=400_000,
        sharpness=3.0,
        foresight=0.9,
        curiosity=0.12,
        pace=0.005,
        lesson=2048,
        rereads=1,
    ),
    check=knobs.check,
)
