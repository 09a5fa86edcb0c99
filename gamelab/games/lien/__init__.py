"""Lien: a duel for chips with one deck, where suits take, guard, win back and raise."""

from gamelab.backends.kernels.rulebook import KernelRulebook
from gamelab.games.lien import bots, narration
from gamelab.games.lien.notation import LienNotation
from gamelab.players.trainer import TrainingConfig

GAME = KernelRulebook(
    __name__,
    version=1,
    notation=LienNotation,
    default_bots=[bot.name for bot in bots.STYLES],
    length_unit="turns each",
    seat_names=narration.SEATS,
    search_budget=300,
    training=TrainingConfig(
        practice=2_048_000,
        inverse_temperature=12.0,
        learning_rate=(0.01, 0.001),
        ent_coef=(0.1, 0.03),
        gae_lambda=0.7,
        batch_size=1024,
    ),
)
