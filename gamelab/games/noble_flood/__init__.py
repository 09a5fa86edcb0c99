"""Noble Flood, by Pandaqi: take contracts for poker hands, then build one map of cards together."""

from gamelab.engine.compiled_game import CompiledGame, Kernels
from gamelab.games.noble_flood import bots, knobs, metrics, moves, rules, state, views
from gamelab.games.noble_flood.notation import FloodNotation

GAME = CompiledGame(
    "noble_flood",
    version=1,
    doc=__doc__,
    kernels=Kernels(
        knobs=knobs.Knobs,
        state=state.Game,
        view=state.View,
        mind=state.Mind,
        start=rules.start,
        play=rules.play,
        observe=views.observe,
        legal=moves.legal,
        candidates=moves.legal,
        imagine=views.imagine,
        playout=bots.playout,
        appraise=views.appraise,
        uses=moves.uses,
        fill_knobs=knobs.fill,
    ),
    notation=FloodNotation,
    bots=bots.BOTS,
    default_bots=["random"],
    ends=state.ENDS,
    length_unit="rounds",
    metrics=metrics.METRICS,
    mechanics=moves.MECHANICS,
    seats="players",
    search_budget=100,
    check=knobs.check,
    keys=metrics.keys,
)
