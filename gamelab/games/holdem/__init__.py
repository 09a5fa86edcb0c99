"""Heads-up no-limit Texas hold'em: a match of a few hands, with stacks carried over."""

from gamelab.engine.compiled_game import CompiledGame, Kernels
from gamelab.games.holdem import bots, knobs, metrics, moves, rules, state, views
from gamelab.games.holdem.notation import HoldemNotation

GAME = CompiledGame(
    "holdem",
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
        playout=bots.playout,
        appraise=views.appraise,
        uses=moves.uses,
    ),
    notation=HoldemNotation,
    bots=bots.BOTS,
    ends=state.ENDS,
    length_unit="hands",
    metrics=metrics.METRICS,
    mechanics=moves.MECHANICS,
    search_budget=400,
    check=knobs.check,
)
