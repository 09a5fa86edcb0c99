"""Noble Flood, by Pandaqi: take contracts for poker hands, then build one map of cards together."""

from gamelab.backends.kernels.program import Kernels
from gamelab.backends.kernels.rulebook import KernelRulebook
from gamelab.games.noble_flood import bots, knobs, metrics, moves, narration, rules, state
from gamelab.games.noble_flood.notation import FloodNotation
from gamelab.players.trainer import TrainingConfig

GAME = KernelRulebook(
    "noble_flood",
    version=1,
    doc=__doc__,
    kernels=Kernels.of(__name__),
    narration=narration,
    replaceable=rules,
    notation=FloodNotation,
    bots=bots.BOTS,
    default_bots=["random"],
    ends=state.ENDS,
    length_unit="rounds",
    metrics=metrics.METRICS,
    mechanics=moves.MECHANICS,
    seats="players",
    search_budget=100,
    training=TrainingConfig(practice=256_000, inverse_temperature=12.0, shaping=0.0, denied=0.0),
    check=knobs.check,
    keys=metrics.keys,
)
