"""Lien: a duel for chips with one deck, where suits take, guard, win back and raise."""

from gamelab.backends.kernels.program import Kernels
from gamelab.backends.kernels.rulebook import KernelRulebook
from gamelab.games.lien import bots, knobs, metrics, moves, narration, rules, state
from gamelab.games.lien.notation import LienNotation
from gamelab.players.trainer import TrainingConfig

GAME = KernelRulebook(
    "lien",
    version=1,
    doc=__doc__,
    kernels=Kernels.of(__name__),
    narration=narration,
    replaceable=rules,
    notation=LienNotation,
    bots=bots.BOTS,
    default_bots=[bot.name for bot in bots.STYLES],
    ends=state.ENDS,
    length_unit="turns each",
    metrics=metrics.METRICS,
    mechanics=moves.MECHANICS,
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
    check=knobs.check,
    keys=metrics.keys,
)
