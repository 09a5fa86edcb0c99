"""Noble Flood, by Pandaqi: take contracts for poker hands, then build one map of cards together."""

from gamelab.backends.kernels.rulebook import KernelRulebook
from gamelab.games.noble_flood.notation import FloodNotation
from gamelab.players.trainer import TrainingConfig

GAME = KernelRulebook(
    __name__,
    version=1,
    notation=FloodNotation,
    default_bots=["random"],
    length_unit="rounds",
    seats="players",
    search_budget=100,
    training=TrainingConfig(
        practice=256_000,
        inverse_temperature=12.0,
        half_life=50_000,
        ent_coef=(0.1, 0.01),
        gae_lambda=0.7,
        batch_size=1024,
        update_epochs=2,
    ),
)
