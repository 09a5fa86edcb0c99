"""Whether seats and factions are even, and whether the game's targets are met."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd

from gamelab.analysis.display import capital, figure_text, spaced
from gamelab.analysis.seats import SHARE
from gamelab.engine.metrics import ONE_WIN, rate
from gamelab.reports.sentences import estimate_text, gap_text
from gamelab.reviews.findings import FLAW, SOUND, UNSURE, Finding, figure_in, verdict_of
from gamelab.reviews.playing import RANDOM, Games

_GAP = 0.1  # between the best seat's share of the wins and the worst's
_AIM = 0.03  # each side of an even share, for a repair
_FORCED = 0.995
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth"
_VERDICTS = {"missed": FLAW, "met": SOUND}
_SPLIT_WINS = rate(f"won {ONE_WIN}", per="winner >= 0")


def _rows(games: Games, by: str) -> tuple[pd.DataFrame, float, bool]:
    """Each one's share of the wins, or its score; and what a gap of 1 in win rate is in those."""
    run, is_rate = games.strong, games.session.game.objective != "score"
    metric = SHARE if is_rate else "mean_score"
    rows = run.summary(metric, by=by, level=games.level, simultaneous=True)
    return rows.dropna(subset="estimate"), 1 if is_rate else 2 * run.seats["score"].std(), is_rate


def _aim(by: str, even: float, is_rate: bool, unit: float) -> dict[str, Any]:
    band = max(even - _AIM * unit, 0 if is_rate else -np.inf), even + _AIM * unit
    goal = {"by": by, "band": band}
    return {"share": goal | {"metric": _SPLIT_WINS}} if is_rate else {"mean_score": goal}


def seat_name(games: Games, seat: int) -> str:
    names = games.session.game.seat_names
    return f"the {names[seat]}" if names else f"the {_ORDINALS.split()[seat]} seat"


def seats(games: Games) -> Iterator[Finding]:
    rows, unit, is_rate = _rows(games, "seat")
    if not games.has_rivals or len(rows) < 2 or not unit:
        return
    worst, best = rows.sort_values("estimate").iloc[[0, -1]].to_dict("records")
    gap, low = best["estimate"] - worst["estimate"], rows["low"].max() - rows["high"].min()
    high, limit = rows["high"].max() - rows["low"].min(), _GAP * unit
    verdict, count = verdict_of(low, high, limit), f"{games.seats} players"
    first, last = (seat_name(games, row["seat"]) for row in (best, worst))
    figures = (estimate_text(row, is_rate) for row in (best, worst))
    verb, state = "takes" if is_rate else "scores", {FLAW: "are unfair", SOUND: "are fair"}
    said = f"The seats {state.get(verdict, 'may be unfair')} with {count}. Among {games.who}, "
    said += f"{first} {verb} {next(figures)}{' of the wins' * is_rate}, and {last} {next(figures)}."
    aim: Any = _aim("seat", rows["estimate"].mean(), is_rate, unit)
    if is_rate and best["estimate"] > _FORCED and _has_no_luck(games):
        said, aim = f"With {count} the game is a forced win for {first}. ", None
        said += f"Nothing is hidden or left to luck, and among {games.who} it wins "
        said += f"{figure_text(best['estimate'], True)} of games."
    rows = games.strong.seats
    won = rows["game_id"][(rows["seat"] == best["seat"]) & rows["won"]]
    words = f"The best seat leads the worst by over {gap_text(limit, is_rate)}."
    figure, game = (gap, max(low, 0), min(high, 1) if is_rate else high), games.example(won)
    yield Finding(
        "seats",
        f"seat_gap with {count}",
        verdict,
        said,
        figure,
        words,
        gap / limit,
        game=game,
        aim=aim,
    )


def _has_no_luck(games: Games) -> bool:
    """Whether some games go just the same under other seeds."""
    game, moves = games.session.game, games.random_moves
    if game.hides_something or game.schema.faction:
        return False
    for _, own in [*moves.groupby("game_id")["move"]][:5]:
        tables = [game.table(games.setting, seed) for seed in range(3)]
        for move in own:
            if any(table.snapshot() != tables[0].snapshot() for table in tables):
                return False
            if any(move not in table.legal_actions() for table in tables):
                return False
            for table in tables:
                table.play(move)
        if any(table.row() != tables[0].row() for table in tables):
            return False
    return True


def factions(games: Games) -> Iterator[Finding]:
    if not (name := games.strong.plan.schema.faction):
        return
    rows, unit, is_rate = _rows(games, name)
    if not games.has_rivals:  # a share of the wins would be the same for all
        rows = games.strong.summary(
            "win_rate" if is_rate else "mean_score", by=name, level=games.level, simultaneous=True
        )
    even, limit, played = rows["estimate"].mean(), _GAP / 2 * unit, games.strong.seats
    for row in rows.to_dict("records") if unit else ():
        is_ahead = row["estimate"] > even
        gaps = row["low"] - even, even - row["high"], row["high"] - even, even - row["low"]
        verdict = verdict_of(max(gaps[:2]), max(gaps[2:]), limit)
        state = {FLAW: "is too", UNSURE: "may be too"}.get(verdict)
        state = f"{state} {'strong' if is_ahead else 'weak'}" if state else "is in balance"
        said = f"{row[name]} {state}. Among {games.who} it {'wins' if is_rate else 'scores'} "
        said += f"{estimate_text(row, is_rate)}, where even is {figure_text(even, is_rate)}."
        own = played["game_id"][(played[name] == row[name]) & (played["won"] == is_ahead)]
        words = f"It is over {gap_text(limit, is_rate)} from even."
        size = abs(row["estimate"] - even) / limit
        aim = _aim(name, even, is_rate, unit) if games.has_rivals else None
        yield Finding(
            "faction",
            row[name],
            verdict,
            said,
            figure_in(row),
            words,
            size,
            game=games.example(own),
            aim=aim,
        )


def targets(games: Games, wanted: Mapping[str, object]) -> Iterator[Finding]:
    for name, goal in wanted.items():
        table = games.strong.scorecard({name: goal}, level=games.level)
        for row in table.to_dict("records"):
            metric, attrs = row["metric"], table.attrs
            verdict, band = _VERDICTS.get(row["verdict"], UNSURE), attrs["targets"][metric]
            state = {FLAW: "misses", SOUND: "meets"}.get(verdict, "may miss")
            figure = estimate_text(row, metric in attrs["rates"], attrs["units"][metric])
            said = f"{capital(attrs['scopes'][metric])} {state} its target of {band}. "
            said += f"Among {games.who} it is {figure}."
            game = games.example(games.strong.games["game_id"])
            yield Finding(
                "target",
                metric,
                verdict,
                said,
                figure_in(row),
                f"It is not {band}.",
                game=game,
                aim={name: goal},
            )


def levels(runs: Mapping[str, Any]) -> pd.DataFrame:
    """The game's main figures, in words, for each of some runs."""
    metrics = runs[RANDOM].plan.schema.metrics
    names = dict.fromkeys([*[*metrics][:1], "median_length", "no_winner_rate", "mean_score"])
    rows = []
    for who, run in runs.items():
        figures = run.summary([*names]).to_dict("records")
        each = {
            spaced(row["metric"]): estimate_text(row, metrics[row["metric"]].kind == "rate")
            for row in figures
        }
        rows.append({"players": who} | each)
    return pd.DataFrame(rows)
