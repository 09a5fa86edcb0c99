"""The iterated prisoner's dilemma, with a hidden length, a noisy channel and a bar to clear."""

from gamelab.backends.kernels.rulebook import KernelRulebook
from gamelab.games.dilemma import bots
from gamelab.games.dilemma.notation import DilemmaNotation
from gamelab.players.trainer import TrainingConfig

GAME = KernelRulebook(
    __name__,
    version=1,
    inlined_bots=tuple(bot.code for bot in bots.BOTS),
    notation=DilemmaNotation,
    length_unit="rounds",
    zero_sum=False,
    search_budget=200,
    training=TrainingConfig(practice=1_024_000, inverse_temperature=2.0, exploring=(2.0, 0.0)),
)
