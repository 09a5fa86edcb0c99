"""Lien: a duel for chips with one deck, where suits take, guard, win back and raise."""

from gamelab.engine.compiled_game import CompiledGame, Kernels
from gamelab.games.lien import bots, knobs, metrics, moves, narration, rules, state, views
from gamelab.games.lien.notation import LienNotation

GAME = CompiledGame(
    "lien",
    version=1,
    doc=__doc__,
    kernels=Kernels(
        knobs=knobs.Knobs,
        state=state.Sitting,
        view=state.View,
        mind=state.Mind,
        start=rules.start,
        play=rules.play,
        observe=views.observe,
        legal=moves.legal,
        candidates=moves.candidates,
        imagine=views.imagine,
        playout=bots.playout,
        uses=moves.uses,
    ),
    notation=LienNotation,
    bots=bots.BOTS,
    default_bots=[bot.name for bot in bots.STYLES],
    ends=state.ENDS,
    length_unit="turns each",
    metrics=metrics.METRICS,
    mechanics=moves.MECHANICS,
    seat_names=narration.SEATS,
    search_budget=300,
    check=knobs.check,
    keys=metrics.keys,
)
