"""The iterated prisoner's dilemma, with a hidden length, a noisy channel and a bar to clear."""

from gamelab.engine.compiled_game import CompiledGame, Kernels
from gamelab.games.dilemma import bots, knobs, metrics, moves, rules, state, views
from gamelab.games.dilemma.notation import DilemmaNotation

GAME = CompiledGame(
    "dilemma",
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
        candidates=moves.legal,
        imagine=views.imagine,
        playout=bots.playout,
        appraise=views.appraise,
        uses=moves.uses,
    ),
    notation=DilemmaNotation,
    bots=bots.BOTS,
    ends=state.ENDS,
    length_unit="rounds",
    metrics=metrics.METRICS,
    mechanics=moves.MECHANICS,
    zero_sum=False,
    search_budget=200,
    check=knobs.check,
)
