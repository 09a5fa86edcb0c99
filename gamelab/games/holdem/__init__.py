"""Heads-up no-limit Texas hold'em: a match of a few hands, with stacks carried over."""

from gamelab.backends.kernels.rulebook import KernelRulebook
from gamelab.games.holdem.notation import HoldemNotation
from gamelab.players.trainer import TrainingConfig

GAME = KernelRulebook(
    __name__,
    version=1,
    notation=HoldemNotation,
    length_unit="hands",
    search_budget=400,
    training=TrainingConfig(
        practice=2_048_000,
        inverse_temperature=3.0,
        half_life=100_000,
        learning_rate=(0.004, 0.0002),
        ent_coef=(0.12, 0.0),
        batch_size=2048,
    ),
)
