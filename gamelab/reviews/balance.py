"""Whether seats and factions are even, and whether the game's targets are met."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import scipy

from gamelab.analysis.display import capital, figure_text, spaced
from gamelab.analysis.run import Run
from gamelab.analysis.seats import SHARE
from gamelab.reports.sentences import estimate_text, gap_text, span_text
from gamelab.reviews.findings import FLAW, SOUND, UNSURE, Finding, figure_in, share_of, verdict_of
from gamelab.reviews.playing import RANDOM, Games

# Both are in `Games.unit`, and so are shares of the wins in a game for two.
_GAP = 0.1  # between the best seat and the worst
_AIM = 0.03  # each side of an even share, for a repair
_FORCED = 0.995
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth"
_VERDICTS = {"missed": FLAW, "met": SOUND}
_BLOCKS = 30  # of deals, where there are no trainings


def _aim(by: str, even: float, games: Games) -> dict[str, Any]:
    goal = {"by": by, "band": (even - _AIM * games.unit, even + _AIM * games.unit)}
    return (
        {"share": goal | {"metric": SHARE["seat_gap"]}}
        if games.is_for_wins
        else {"mean_score": goal}
    )


def aim_for_move(games: Games, name: str) -> dict[str, Any] | None:
    """That a move be as good as the others, by the quickest test: that random play does as well
    without it."""
    if not (games.has_rivals and games.is_for_wins and games.can_deny([name])):
        return None
    random = games.session.game.bot(RANDOM)
    goal = _aim("bot", 1 / games.seats, games)["share"]
    return {"share": goal | {"bots": [random, replace(random, without=(name,))]}}


def seat_name(games: Games, seat: int) -> str:
    names = games.session.game.seat_names
    return f"the {names[seat]}" if names else f"the {_ORDINALS.split()[seat]} seat"


def _by_seat(games: Games) -> tuple[pd.Series, float]:
    """Each seat's share of the wins, or its score, and Tukey's margin for any two's difference.

    Seats pool their variance between trainings, as each has too few to go by alone.
    """
    results, blocks = games.results(games.strong), games.strong.plan.cells[0].trainings or _BLOCKS
    if games.is_for_wins:
        results = results.div(results.sum(axis=1), axis=0).dropna()
    means = results.groupby(results.index % blocks).mean()
    freedom = (len(means) - 1) * (games.seats - 1)
    if freedom < 1:
        return results.mean(), np.inf
    residual = means.sub(means.mean(axis=1), axis=0)
    variance = ((residual - residual.mean()) ** 2).sum().sum() / freedom
    widest = scipy.stats.studentized_range.ppf(games.level, games.seats, freedom)
    return results.mean(), widest * (variance / len(means)) ** 0.5


def seats(games: Games) -> Iterator[Finding]:
    if not games.has_rivals or not games.unit:
        return
    is_rate, limit, count = games.is_for_wins, _GAP * games.unit, f"{games.seats} players"
    subject = f"seat_gap with {count}"
    words = f"The best seat leads the worst by over {gap_text(limit, is_rate)}."
    results = games.results(games.strong)
    decided = share_of(results.nunique(axis=1) > 1, games.level)
    if is_rate and decided["high"] < limit:  # so no seat can lead by that much
        said = f"No seat gains much with {count}. Among {games.who}, only "
        said += f"{estimate_text(decided, True)} of games have a winner and a loser."
        yield Finding("seats", subject, SOUND, said, limit=words)
        return
    shares, margin = _by_seat(games)
    worst, *_, best = shares.sort_values(kind="stable").index
    gap = shares[best] - shares[worst]
    figure = gap, max(gap - margin, 0), min(gap + margin, 1 if is_rate else np.inf)
    verdict = verdict_of(*figure[1:], limit)
    first, last = (seat_name(games, seat) for seat in (best, worst))
    most, least = (figure_text(shares[seat], is_rate) for seat in (best, worst))
    span = span_text(figure[1:], is_rate)
    state = {FLAW: "are unfair", SOUND: "are fair"}.get(verdict, "may be unfair")
    said = f"The seats {state} with {count}. Among {games.who}, {first} "
    said += f"takes {most} of the wins" if is_rate else f"scores {most}"
    said += f" and {last} {least}, a gap of {gap_text(gap, is_rate)} ({span})."
    aim: Any = _aim("seat", shares.mean(), games)
    if is_rate and shares[best] * decided["estimate"] > _FORCED and _has_no_luck(games):
        said, aim = f"With {count} the game is a forced win for {first}. ", None
        said += f"Nothing is hidden or left to luck, and among {games.who} it wins {most} of games."
    rows = games.strong.seats
    game = games.example(rows["game_id"][(rows["seat"] == best) & rows["won"]])
    yield Finding("seats", subject, verdict, said, figure, words, gap / limit, game=game, aim=aim)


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
    unit, is_rate = games.unit, games.is_for_wins
    metric: Any = "mean_score" if not is_rate else SHARE if games.has_rivals else "win_rate"
    rows = games.strong.summary(metric, by=name, level=games.level, simultaneous=True)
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
        aim = _aim(name, even, games) if games.has_rivals else None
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


def levels(games: Games, runs: Mapping[str, Run]) -> pd.DataFrame:
    """The game's main figures, in words, for each of some runs."""
    metrics = runs[RANDOM].plan.schema.metrics
    names = dict.fromkeys([*[*metrics][:1], "median_length", "no_winner_rate", "mean_score"])
    if not games.has_rivals:
        names.pop("first_seat_win_rate", None)
    figures = pd.concat(run.summary([*names]).assign(players=who) for who, run in runs.items())
    table = {"players": list(runs)}
    for name, rows in figures.groupby("metric", sort=False):
        is_rate = metrics[str(name)].kind == "rate"
        # A game with no scores, or no winners, has a column that says nothing.
        if not any(rows["estimate"].fillna(0).eq(end).all() for end in (0, int(is_rate))):
            texts = [estimate_text(row, is_rate) for row in rows.to_dict("records")]
            table[spaced(str(name))] = texts
    return pd.DataFrame(table)
