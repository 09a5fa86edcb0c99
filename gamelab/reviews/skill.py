"""How much a better player gains, and how much the deal alone decides."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd

from gamelab.analysis.display import figure_text
from gamelab.analysis.run import Run
from gamelab.analysis.trainings import normal
from gamelab.engine.bots import Bot
from gamelab.reports.sentences import estimate_text, gap_text
from gamelab.reviews.findings import FLAW, SOUND, UNSURE, Finding, figure_in, verdict_of
from gamelab.reviews.playing import RANDOM, Games

_LITTLE = 0.1  # that strong play gains on random play, in `Games.unit`
_DECIDED = 0.5  # the correlation between two results of one deal


def _against(games: Games, weak: Bot) -> tuple[pd.Series, float, Run]:
    """What the best bot gains by taking a seat from weak ones, and what it gets. Partners all
    change together."""
    others = weak if games.has_rivals else games.best
    return games.compare((games.best, others), (weak, weak), games.session.deals // 2)


def skill(games: Games) -> Iterator[Finding]:
    session, is_rate = games.session, games.is_for_wins
    gain, result, run = _against(games, session.game.bot(RANDOM))
    over_beginner = _against(games, session.beginner)[1]
    limit = _LITTLE * games.unit
    verdict = verdict_of(-gain["high"], -gain["low"], -limit)
    state = {
        FLAW: "Choices hardly matter.",
        UNSURE: "Choices may hardly matter.",
        SOUND: "Skill pays.",
    }
    gets = "wins" if is_rate else "scores"
    first, second = (figure_text(one, is_rate) for one in (result, over_beginner))
    if games.has_rivals:
        said = f"A strong player {gets} {first} against random moves, "
        said += f"and {second} against beginners."
        if is_rate and games.seats > 2:
            said += f" Even is {result - gain['estimate']:.0%}."
    else:
        more = estimate_text(gain, is_rate)
        said = f"Strong play {gets} {first}, which is {more} more than random moves."
    words = f"Strong play gains under {gap_text(limit, is_rate)} on random moves."
    seats = run.seats
    lost = seats["game_id"][(seats["bot"] == games.best.label) & ~seats["won"]]
    game = partial(run.replay, int(lost.iloc[0])) if len(lost) else None
    yield Finding(
        "skill", "win_rate", verdict, f"{state[verdict]} {said}", figure_in(gain), words, game=game
    )
    yield from _luck(games)


def _luck(games: Games) -> Iterator[Finding]:
    """If the deal decides, its result is the same whoever plays it."""
    weak = games.results(games.casual[RANDOM])
    strong = games.results(games.strong)[: len(weak)]
    weak, strong = (_beyond_factions(games, one) for one in (weak, strong))
    if not (scale := np.sqrt((weak**2).sum().sum() * (strong**2).sum().sum())):
        return
    alike = float((weak * strong).sum().sum() / scale)
    margin = normal(games.level) / (len(weak) - 3) ** 0.5
    low, high = np.tanh(np.arctanh(np.clip(alike, -0.999, 0.999)) + margin * np.array([-1, 1]))
    verdict = verdict_of(low, high, _DECIDED)
    state = {
        FLAW: "decides too much",
        UNSURE: "may decide too much",
        SOUND: "does not decide the game",
    }
    row = {"estimate": max(alike, 0), "low": max(low, 0), "high": max(high, alike, 0)}
    said = f"The deal {state[verdict]}. It accounts for {estimate_text(row, True)} of the result, "
    said += "going by how alike random and strong players fare on one deal."
    words = f"The two results correlate by over {_DECIDED:.0%}."
    game = games.example(games.strong.games["game_id"])
    yield Finding("skill", "luck of the deal", verdict, said, figure_in(row), words, game=game)


def _beyond_factions(games: Games, results: pd.DataFrame) -> pd.DataFrame:
    """Less what the seats and factions account for, as those are judged on their own."""
    columns = np.ones((len(results), 1))
    if faction := games.strong.plan.schema.faction:
        dealt = games.casual[RANDOM].seats[faction].to_numpy(str).reshape(results.shape)
        columns = pd.get_dummies(pd.DataFrame(dealt)).to_numpy(float)
    return (results - columns @ np.linalg.lstsq(columns, results, rcond=None)[0]).round(9)
