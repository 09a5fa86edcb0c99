"""Whether strong play has only one plan, and which moves it never makes."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
import scipy

from gamelab.analysis.display import quoted, spaced
from gamelab.reports.sentences import estimate_text, joined
from gamelab.reviews.findings import FLAW, SOUND, UNSURE, Finding, figure_in, verdict_of
from gamelab.reviews.playing import Games

_MOST_WINS = 0.6  # that one plan may account for
_BEYOND_LUCK = 0.3  # more than in random play, or else the rules force it on everyone
_ONE_BLOW = 2 / 3  # of a winner's gains in score
_UNUSED = 0.05  # of games
_FEW_MOVES = 12  # different ones, which are then told apart by more than their kind
_WATCHED = 200  # games, for the mechanics
# Moves that are there for when nothing else will do.
_IDLE = (
    "pass",
    "done",
    "stop",
    "skip",
    "rest",
    "close",
    "wait",
    "end",
    "resign",
    "concede",
    "walk",
)
_SUITS = {"S": "spades", "H": "hearts", "D": "diamonds", "C": "clubs"}
_TIMES = {1: "once", 2: "twice"}


def _share(hits: Any, level: float) -> dict[str, float]:
    """Of some games, with an exact interval."""
    count, games = int(np.sum(hits)), max(len(hits), 1)
    low, high = scipy.stats.binomtest(count, games).proportion_ci(level)
    return {"estimate": count / games, "low": low, "high": high}


def _winners(moves: pd.DataFrame) -> pd.DataFrame:
    """The moves of each game's first winner, with what each gained in score."""
    scores = moves.filter(regex=r"^score_\d+$")
    gains = scores.groupby(moves["game_id"]).diff().fillna(0).to_numpy()
    won = moves.assign(gain=gains[np.arange(len(moves)), moves["seat"]].clip(0))[moves["won"]]
    return won[won["seat"] == won.groupby("game_id")["seat"].transform("min")]


def _blows(winners: pd.DataFrame) -> pd.DataFrame:
    """The moves that each made most of a winner's score."""
    by_game = winners.groupby("game_id")["gain"]
    is_most = winners["gain"] > _ONE_BLOW * by_game.transform("sum")
    return winners[is_most & (by_game.transform("size") > 1)]


def _alike(winners: pd.DataFrame, column: str, value: str) -> pd.Series:
    """By game, whether the winner made no other move."""
    return (winners[column] == value).groupby(winners["game_id"]).all()


def plans(games: Games) -> Iterator[Finding]:
    strong, random = _winners(games.moves), _winners(games.random_moves)
    if strong.empty:
        return
    ids, found = strong["game_id"].unique(), []
    if len(blows := _blows(strong)):
        kind = blows["kind"].mode()[0]
        blows, usual = blows[blows["kind"] == kind], _blows(random)
        by_luck = len(usual) / max(random["game_id"].nunique(), 1)
        found.append(
            (kind, pd.Index(ids).isin(blows["game_id"]), by_luck, _blow_text(strong, blows))
        )
    for column in ["kind"] + ["move"] * (games.random_moves["move"].nunique() <= _FEW_MOVES):
        value = strong[column].mode()[0]
        by_luck = _alike(games.random_moves, column, value).mean()
        words = f"make no move but {quoted(spaced(value))}"
        found.append((value, _alike(strong, column, value)[ids].to_numpy(), by_luck, words))
    odd = [one for one in found if one[1].mean() > one[2] + _BEYOND_LUCK]
    subject, hits, _, words = max(odd, key=lambda one: one[1].mean(), default=("", ids * 0, 0, ""))
    share = _share(hits, games.level)
    verdict = verdict_of(share["low"], share["high"], _MOST_WINS)
    said = f"One plan {'wins' if verdict == FLAW else 'may win'} too often. "
    said += (
        f"Among {games.who}, the winners {words}, in {estimate_text(share, True)} of their wins."
    )
    if verdict == SOUND:
        subject, said = "one plan", "No one move, or kind of move, accounts for most wins."
    limit = f"Over {_MOST_WINS:.0%} of wins come of one move, or of one kind again and again."
    game = games.example(ids[hits > 0])
    yield Finding("strategy", subject, verdict, said, figure_in(share), limit, game=game)


def _blow_text(winners: pd.DataFrame, blows: pd.DataFrame) -> str:
    """As `hold once, then score nearly all with one chain (suit S, chain length 5)`."""
    at = winners["game_id"].map(blows.set_index("game_id")["number"])
    counts = pd.crosstab(*(winners[winners["number"] < at][name] for name in ("game_id", "kind")))
    usual = counts.reindex(blows["game_id"], fill_value=0).median().round().sort_values()[::-1]
    before = [
        f"{spaced(str(kind))} {_TIMES.get(int(times), f'{times:.0f} times')}"
        for kind, times in usual[usual > 0].head(3).items()
    ]
    details = []
    for name in blows.columns[blows.columns.get_loc("kind") + 1 : blows.columns.get_loc("won")][:3]:  # type: ignore[operator]
        is_number = pd.api.types.is_numeric_dtype(blows[name])
        value = blows[name].median() if is_number else blows[name].mode().get(0)
        if is_number or (blows[name] == value).mean() > _MOST_WINS:
            details.append(f"{spaced(name)} {value:g}" if is_number else _SUITS.get(value, value))
    blow = f"make most of their score with one {spaced(blows['kind'].iloc[0])}"
    blow += f" (usually {', '.join(map(str, details))})" * bool(details)
    return f"{joined(before)}, and then {blow}" if before else blow


def unused(games: Games) -> Iterator[Finding]:
    """Kinds of move that random play makes, and the mechanics that the game declares."""
    by_game = games.moves.groupby("game_id")["kind"].agg(set)
    common = games.random_moves.groupby("kind")["game_id"].nunique()
    common = common[common > 4 * _UNUSED * games.random_moves["game_id"].nunique()]
    kinds = [kind for kind in common.index if not kind.lower().startswith(_IDLE)]
    # With no verbs, a first word may be a card or a square, of which strong play needs only some.
    kinds = [] if len(common) > _FEW_MOVES else kinds
    uses = {kind: [kind in own for own in by_game] for kind in kinds} | _mechanics_used(games)
    shares = {name: _share(hits, games.level) for name, hits in uses.items()}
    limit = f"It is used in under {_UNUSED:.0%} of games."
    for name, share in shares.items():
        if (verdict := verdict_of(-share["high"], -share["low"], -_UNUSED)) != SOUND:
            state = "may have" if verdict == UNSURE else "has"
            meaning = games.session.game.mechanics.get(name, "").rstrip(".")
            what = quoted(spaced(name)) + f" ({meaning[:1].lower()}{meaning[1:]})" * bool(meaning)
            said = f"The {'move' if name in kinds else 'mechanic'} {what} "
            said += f"{state} no place in good play. "
            said += f"Among {games.who} it is used in {estimate_text(share, True)} of games."
            game, figure = games.example(by_game.index), figure_in(share)
            yield Finding("strategy", name, verdict, said, figure, limit, is_minor=True, game=game)
    if len(shares) > 1 and all(share["low"] >= _UNUSED for share in shares.values()):
        said = f"Every kind of move has its use among {games.who}."
        yield Finding("strategy", "unused moves", SOUND, said, limit=limit)


def _mechanics_used(games: Games) -> dict[str, list[bool]]:
    game, run = games.session.game, games.strong
    found: dict[str, list[bool]] = {name: [] for name in game.mechanics}
    for sample in run.samples(run.plan.cells, _WATCHED, ()) if found else ():
        for deal, actions in zip(sample.deals, sample.recording.actions(), strict=True):
            table, waiting = game.table(sample.setting, sample.seed_of(deal)), {*found}
            for action in actions:
                if not (waiting := {name for name in waiting if not table.uses(action, (name,))}):
                    break
                table.play(action)
            for name, own in found.items():
                own.append(name not in waiting)
    return found
