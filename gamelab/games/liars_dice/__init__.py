"""Liar's dice for two: bid on the hidden dice, or call the last bid a lie."""

from gamelab.backends.kernels.rulebook import KernelRulebook
from gamelab.games.liars_dice import bots
from gamelab.games.liars_dice.notation import DiceNotation
from gamelab.players.trainer import TrainingConfig

GAME = KernelRulebook(
    __name__,
    version=1,
    playout=bots.honest,
    notation=DiceNotation,
    length_unit="rounds",
    search_budget=400,
    training=TrainingConfig(
        practice=4_096_000,
        inverse_temperature=1.0,
        half_life=100_000,
        learning_rate=(0.004, 0.0005),
        ent_coef=(0.2, 0.0),
        batch_size=1024,
    ),
)
