"""Heads-up no-limit Texas hold'em: a match of a few hands, with stacks carried over."""

from gamelab.games.holdem import bots, knobs, metrics, moves, narration, rules, state, views
from gamelab.games.holdem.notation import HoldemNotation
from gamelab.kernels.program import Kernels
from gamelab.kernels.rulebook import KernelRulebook

GAME = KernelRulebook(
    "holdem",
    version=1,
    doc=__doc__,
    kernels=Kernels.of(knobs, state, rules, views, moves, bots),
    narration=narration,
    replaceable=rules,
    notation=HoldemNotation,
    bots=bots.BOTS,
    ends=state.ENDS,
    length_unit="hands",
    metrics=metrics.METRICS,
    mechanics=moves.MECHANICS,
    search_budget=400,
    check=knobs.check,
)
