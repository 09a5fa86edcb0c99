"""Liar's dice for two: bid on the hidden dice, or call the last bid a lie."""

from gamelab.engine.compiled_game import CompiledGame, Kernels
from gamelab.games.liars_dice import bots, knobs, metrics, moves, rules, state, views
from gamelab.games.liars_dice.notation import DiceNotation

GAME = CompiledGame(
    "liars_dice",
    version=1,
    doc=__doc__,
    kernels=Kernels(
        knobs=knobs.Knobs,
        state=state.Match,
        view=state.View,
        mind=state.Mind,
        start=rules.start,
        play=rules.play,
        observe=views.observe,
        legal=moves.legal,
        candidates=moves.candidates,
        imagine=views.imagine,
        playout=bots.honest,
        appraise=views.appraise,
        uses=moves.uses,
    ),
    notation=DiceNotation,
    bots=bots.BOTS,
    ends=state.ENDS,
    length_unit="rounds",
    metrics=metrics.METRICS,
    mechanics=moves.MECHANICS,
    search_budget=400,
)
