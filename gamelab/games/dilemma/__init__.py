"""The iterated prisoner's dilemma, with a hidden length, a noisy channel and a bar to clear."""

from gamelab.games.dilemma import bots, knobs, metrics, moves, narration, rules, state, views
from gamelab.games.dilemma.notation import DilemmaNotation
from gamelab.kernels.program import Kernels
from gamelab.kernels.rulebook import KernelRulebook

GAME = KernelRulebook(
    "dilemma",
    version=1,
    doc=__doc__,
    kernels=Kernels.of(knobs, state, rules, views, moves, bots),
    narration=narration,
    replaceable=rules,
    notation=DilemmaNotation,
    bots=bots.BOTS,
    ends=state.ENDS,
    length_unit="rounds",
    metrics=metrics.METRICS,
    mechanics=moves.MECHANICS,
    zero_sum=False,
    search_budget=200,
    check=knobs.check,
)
