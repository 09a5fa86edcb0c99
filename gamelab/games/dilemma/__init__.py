"""The iterated prisoner's dilemma, with a hidden length, a noisy channel and a bar to clear."""

from gamelab.backends.kernels.program import Kernels
from gamelab.backends.kernels.rulebook import KernelRulebook
from gamelab.games.dilemma import bots, knobs, metrics, moves, narration, rules, state
from gamelab.games.dilemma.notation import DilemmaNotation
from gamelab.players.trainer import TrainingConfig

GAME = KernelRulebook(
    "dilemma",
    version=1,
    doc=__doc__,
    kernels=Kernels.of(__name__, inlined_bots=tuple(bot.code for bot in bots.BOTS)),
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
    training=TrainingConfig(practice=1_024_000, inverse_temperature=2.0, exploring=(2.0, 0.0)),
    check=knobs.check,
)
