"""Whether strong play has only one plan."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from gamelab.analysis.display import quoted, spaced
from gamelab.reports.sentences import estimate_text, joined
from gamelab.reviews.balance import aim_for_move
from gamelab.reviews.findings import FLAW, SOUND, Finding, figure_in, share_of, verdict_of
from gamelab.reviews.playing import Games
from gamelab.reviews.unused import FEW_MOVES, Option, kinds_of_move

_MOST_WINS = 0.6  # that one plan may account for
_BEYOND_LUCK = 0.3  # more than in random play, or else the rules force it on everyone
_A_PLAN = 3  # moves, with fewer of which it is no wonder that they are all alike
_ONE_BLOW = 2 / 3  # of a winner's gains in score
_MOST_MOVES = 0.75  # for one move to be tried on its own
_LITTLE = 0.03  # lost by a player who makes no other, in `Games.unit`
_SUITS = {"S": "spades", "H": "hearts", "D": "diamonds", "C": "clubs"}
_TIMES = {1: "once", 2: "twice"}
_LIMIT = f"Over {_MOST_WINS:.0%} of wins come of one move, or one move is all that a player needs."


@dataclass
class _Plan:
    move: str
    words: str  # what the winners do
    is_followed: pd.Series  # by game
    by_luck: float  # how often it is in random play


def plans(games: Games) -> Iterator[Finding]:
    winners = _winners(games.moves)
    if winners.empty:
        return
    favourites = _favourites(games, winners)
    found = [*_one_blow(games, winners)]
    if winners.groupby("game_id").size().median() >= _A_PLAN:
        found += [_one_move(games, winners, one) for one in favourites]
    odd = [one for one in found if one.is_followed.mean() > one.by_luck + _BEYOND_LUCK]
    findings = [_finding(games, one) for one in odd]
    if not any(one.verdict == FLAW for one in findings):
        findings += [found for one in favourites for found in _on_its_own(games, one)]
    said = "No one move, or kind of move, accounts for most wins."
    doubts = [one for one in findings if one.verdict != SOUND]
    sound = Finding("strategy", "one plan", SOUND, said, limit=_LIMIT)
    yield min(doubts, key=lambda one: one.rank, default=sound)


def _finding(games: Games, plan: _Plan) -> Finding:
    share = share_of(plan.is_followed, games.level)
    verdict = verdict_of(share["low"], share["high"], _MOST_WINS)
    said = f"One plan {'wins' if verdict == FLAW else 'may win'} too often. Among {games.who}, "
    said += f"the winners {plan.words}, in {estimate_text(share, True)} of their wins."
    size = share["estimate"] / _MOST_WINS
    found = Finding("strategy", plan.move, verdict, said, figure_in(share), _LIMIT, size)
    found.game = games.example(plan.is_followed.index[plan.is_followed])
    found.aim = aim_for_move(games, plan.move)
    return found


def _winners(moves: pd.DataFrame) -> pd.DataFrame:
    """The moves of each game's first winner, with what each gained in score."""
    scores = moves.filter(regex=r"^score_\d+$")
    gains = scores.groupby(moves["game_id"]).diff().fillna(0).to_numpy()
    won = moves.assign(gain=gains[np.arange(len(moves)), moves["seat"]].clip(0))[moves["won"]]
    return won[won["seat"] == won.groupby("game_id")["seat"].transform("min")]


def _favourites(games: Games, winners: pd.DataFrame) -> list[Option]:
    """The winners' commonest move, of a few. And their commonest kind, if there are others to
    choose from: to play a card and never pass is no plan."""
    found = []
    if games.random_moves["move"].nunique() <= FEW_MOVES:
        found.append(Option("move", winners["move"].mode()[0]))
    kind = Option("kind", winners["kind"].mode()[0])
    if len({*kinds_of_move(games)} - {kind}) > 1 and all(one.name != kind.name for one in found):
        found.append(kind)
    return found


def _one_move(games: Games, winners: pd.DataFrame, option: Option) -> _Plan:
    strong, random = (
        option.among(moves).groupby(moves["game_id"]).all()
        for moves in (winners, games.random_moves)
    )
    words = f"make no move but {quoted(spaced(option.name))}"
    return _Plan(option.name, words, strong, random.mean())


def _on_its_own(games: Games, option: Option) -> Iterator[Finding]:
    """Strong players may vary their moves to no purpose, so one is made to keep to its first."""
    strong, random = (option.among(one).mean() for one in (games.moves, games.random_moves))
    others = option.others(games.random_moves)
    if strong < max(_MOST_MOVES, random + _BEYOND_LUCK) or not games.can_deny(others):
        return
    loss = games.loss(others)
    verdict = verdict_of(-loss["high"], -loss["low"], -_LITTLE * games.unit)
    name = quoted(spaced(option.name))
    said = f"One move {'is' if verdict == FLAW else 'may be'} all that a player needs. Among "
    said += f"{games.who}, {name} is {strong:.0%} of moves, and making it whenever it is allowed "
    said += f"costs a player {games.loss_text(loss)}."
    found = Finding("strategy", option.name, verdict, said, figure_in(loss), _LIMIT)
    found.game, found.aim = games.example(games.moves["game_id"]), aim_for_move(games, option.name)
    yield found


def _one_blow(games: Games, winners: pd.DataFrame) -> Iterator[_Plan]:
    if len(blows := _blows(winners)):
        kind, random = blows["kind"].mode()[0], _winners(games.random_moves)
        blows, ids = blows[blows["kind"] == kind], pd.Index(winners["game_id"].unique())
        by_luck = len(_blows(random)) / max(random["game_id"].nunique(), 1)
        is_followed = pd.Series(ids.isin(blows["game_id"]), ids)
        yield _Plan(kind, _blow_text(winners, blows), is_followed, by_luck)


def _blows(winners: pd.DataFrame) -> pd.DataFrame:
    """The moves that each made most of a winner's score."""
    by_game = winners.groupby("game_id")["gain"]
    is_most = winners["gain"] > _ONE_BLOW * by_game.transform("sum")
    return winners[is_most & (by_game.transform("size") > 1)]


def _blow_text(winners: pd.DataFrame, blows: pd.DataFrame) -> str:
    """As `hold once, and then make most of their score with one chain (usually suit: spades)`."""
    at = winners["game_id"].map(blows.set_index("game_id")["number"])
    earlier = winners[winners["number"] < at]
    counts = pd.crosstab(earlier["game_id"], earlier["kind"])
    usual = counts.reindex(blows["game_id"], fill_value=0).median().round().sort_values()[::-1]
    before = [
        f"{spaced(str(kind))} {_TIMES.get(int(times), f'{times:.0f} times')}"
        for kind, times in usual[usual > 0].head(3).items()
    ]
    blow = f"make most of their score with one {spaced(blows['kind'].iloc[0])}"
    if details := _usual_details(blows):
        blow += f" (usually {', '.join(details)})"
    return f"{joined(before)}, and then {blow}" if before else blow


def _usual_details(moves: pd.DataFrame) -> list[str]:
    """From the first few of the columns that a game adds to its table of moves."""
    columns, details = list(moves.columns), []
    for name in columns[columns.index("kind") + 1 : columns.index("won")][:3]:
        if pd.api.types.is_numeric_dtype(moves[name]):
            details.append(f"{spaced(name)}: {moves[name].median():g}")
        elif (moves[name] == (value := moves[name].mode().get(0))).mean() > _MOST_WINS:
            details.append(f"{spaced(name)}: {_SUITS.get(str(value), value)}")
    return details
