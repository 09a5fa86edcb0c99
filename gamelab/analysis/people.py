"""What people's games settle so far, how they differ from bots', and how many more would tell."""

import math
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from gamelab.analysis import strength, summary
from gamelab.analysis.display import for_whom, labels_text, spaced
from gamelab.analysis.even import even_share
from gamelab.analysis.groups import Query
from gamelab.analysis.intervals import each_of
from gamelab.analysis.run import Run
from gamelab.analysis.targets import Target, goals_in, read_targets, verdict_of
from gamelab.analysis.trainings import student
from gamelab.engine.knobs import Setting
from gamelab.engine.metrics import Metric, is_of_first_seat, mean

_FAIR = 0.05  # each side of an even share
# A smaller difference is not worth more games: of a rate, and as a share of a mean's spread.
_SMALL_RATE, _SMALL_SPREAD = 0.1, 0.2

DIFFERS = ("higher", "lower")


def questions(run: Run, targets: Mapping[str, object] | None, level: float) -> pd.DataFrame:
    """Each row of each target, at each setting, where one target's intervals hold together."""
    records, plan = [], run.plan
    for target in read_targets(plan, goals_in(targets)) if targets else _usual_targets(run):
        by_setting = defaultdict(list)
        for rows in summary.estimates(run, target.query):
            by_setting[tuple(rows.labels[name] for name in plan.varied)].append(rows)
        for found in by_setting.values():
            table = summary.table(found, level, True)
            games = [rows.found.deals for rows in found for _ in rows.keys]
            for place, row in enumerate(table.to_dict("records")):
                verdict = verdict_of(target, table.iloc[[place]])[0]
                value = row["estimate"]
                edge = min(target.low, target.high, key=lambda end: abs(end - value))
                margin = value - row["low"] if edge < value else row["high"] - value
                more = _more(games[place], margin, abs(edge - value)) if verdict == "unsure" else 0
                who = labels_text({name: row[name] for name in target.query.columns})
                figures = {name: row[name] for name in ("estimate", "low", "high")}
                records.append(
                    {"metric": target.metric, "for": who, "target": str(target), **figures}
                    | {"games": games[place], "verdict": verdict, "more_games": more}
                )
    return _table(records)


def _usual_targets(run: Run) -> list[Target]:
    """The bands that the game declares, and an even share for the first seat and each faction."""
    plan, schema = run.plan, run.plan.schema
    known = {name: one for name, one in schema.metrics.items() if plan.records(one.names)}
    bands = {name: one.target for name, one in known.items() if one.target}
    found = read_targets(plan, goals_in(bands)) if bands else []
    first_seat = next(name for name in known if is_of_first_seat(known[name]))
    shares: list[tuple[str, str | None]] = [(first_seat, None)]
    shares += [("win_rate", name) for name in schema.faction_counts[:1] if plan.records([name])]
    sizes = {len(cell.lineup) for cell in plan.cells} - {1} if schema.zero_sum else set()
    for seats in sorted(sizes):
        for name, by in shares:
            (target,) = read_targets(plan, goals_in({name: {"by": by, "band": (0, 1)}}))
            target.query.seats = seats
            if any(len(c.lineup) == seats and plan.records([by], c) for c in plan.cells):
                even = (even_share(run, target.query) if by else None) or 1 / seats
                target.low, target.high = round(even - _FAIR, 2), round(even + _FAIR, 2)
                found.append(target)
    return found


def _more(games: int, margin: float, gap: float) -> float:
    """Until the margin is within the gap, if the figure stays as it is; or else missing."""
    if not gap > 1e-9 or not math.isfinite(margin):
        return math.nan
    return max(math.ceil(games * (margin / gap) ** 2) - games, 1)


def _table(records: list[dict[str, Any]]) -> pd.DataFrame:
    table = pd.DataFrame(records, columns=None if records else ["metric", "verdict", "more_games"])
    return table.astype({"more_games": "Int64"})


class _Figure(NamedTuple):
    value: float
    below: float  # its margins
    above: float
    n: float
    games: int

    @classmethod
    def of(cls, rows: summary.Rows, level: float) -> "_Figure":
        found, (low, high) = rows.found, rows.interval(level)
        value = found.value[0]
        return cls(value, value - low[0], high[0] - value, found.n[0], int(found.contributing[0]))


def differences(
    people: Run, runs: Sequence[Run], rules_of: Callable[[Setting], Hashable], level: float
) -> pd.DataFrame:
    """People's figures beside those of each bot in every seat, at the settings that both played.

    A bot's settings count for as much as they do among the people's games. Its verdicts hold
    together. `margin` is how far apart the two must be, to surely differ.
    """
    asked = list(_asked(people))
    count = sum(len(summary.estimates(people, _pooled(people, *one))) for one in asked)
    level, records = each_of(level, count), []
    for metric, by in asked:
        ours: dict[str, dict[Hashable, summary.Rows]] = defaultdict(dict)
        for rows in summary.estimates(people, query := Query(people.plan, metric, by)):
            ours[_who(rows, by)][_rules(rows, rules_of)] = rows
        theirs: dict[tuple[str, str], dict[Hashable, summary.Rows]] = defaultdict(dict)
        for run in (run for run in runs if any(len({*c.lineup}) == 1 for c in run.plan.cells)):
            mirrors = Query(run.plan, metric, [*by, "bot"], {"mirror": True})
            for rows in summary.estimates(run, mirrors):
                theirs[rows.labels["bot"], _who(rows, by)][_rules(rows, rules_of)] = rows
        for (bot, who), own in theirs.items():
            both = [(rows, own[key]) for key, rows in ours[who].items() if key in own]
            if both := [pair for pair in both if all(one.found.n[0] > 0 for one in pair)]:
                pooled = _pooled(people, metric, by)
                pooled.among = {cell for rows, _ in both for cell in rows.cells}
                (rows,) = (r for r in summary.estimates(people, pooled) if _who(r, by) == who)
                record = _compared(_Figure.of(rows, level), both, query.is_rate, level)
                records.append({"metric": query.name, "for": who, "bot": bot} | record)
    return _table(records)


def _asked(people: Run) -> Iterator[tuple[dict[str, Metric], list[str]]]:
    """Every metric that the sheet has the counts for, each once, with what to split it by."""
    plan, schema = people.plan, people.plan.schema
    counts = [
        n for n in (*schema.game_counts, *schema.seat_counts) if n not in schema.faction_counts
    ]
    metrics = schema.metrics | {name: mean(name) for name in counts if name not in schema.metrics}
    seen: set[object] = {("won", "1")}  # which is an even share, whoever plays
    for name, metric in metrics.items():
        formula = "first seat" if is_of_first_seat(metric) else (metric.counts, metric.per)
        is_new = formula not in seen or (name == "win_rate" and not schema.zero_sum)
        if is_new and metric.kind != "quantile" and plan.records(metric.names):
            seen.add(formula)
            yield {name: metric}, []
    if schema.faction and plan.records([schema.faction]):
        yield {"win_rate": schema.metrics["win_rate"]}, [schema.faction]


def _pooled(run: Run, metric: object, by: list[str]) -> Query:
    return Query(run.plan, metric, by, None, run.plan.varied)


def _who(rows: summary.Rows, by: list[str]) -> str:
    return labels_text({name: rows.labels[name] for name in by})


def _rules(rows: summary.Rows, rules_of: Callable[[Setting], Hashable]) -> Hashable:
    return rules_of(rows.query.plan.settings[next(iter(rows.cells)).setting])


def _compared(
    ours: _Figure, both: list[tuple[summary.Rows, summary.Rows]], is_rate: bool, level: float
) -> dict[str, Any]:
    """The two margins are combined as Newcombe does for a difference of rates."""
    weights = np.array([rows.found.n[0] for rows, _ in both]) / ours.n
    bots = np.array([_Figure.of(rows, level) for _, rows in both])
    theirs, gap = weights @ bots[:, 0], ours.value - weights @ bots[:, 0]
    their_margin = np.linalg.norm(weights * np.nan_to_num(bots[:, 2 if gap > 0 else 1]))
    margin, small = ours.below if gap > 0 else ours.above, _SMALL_RATE
    if not is_rate:  # a few games may happen to agree, so they are taken to vary as the bots' do
        variances = np.nan_to_num([one.found.variance[0] for _, one in both]) * bots[:, 4]
        spread = float(weights @ variances) ** 0.5
        usual = float(student(np.array(max(ours.games, 2)), level)) * spread / ours.games**0.5
        margin, small = np.maximum(margin, usual), _SMALL_SPREAD * spread
    whole = float(np.hypot(margin, their_margin))
    gap = 0.0 if math.isclose(ours.value, theirs, abs_tol=1e-9) else gap
    verdict = "alike" if abs(gap) + whole <= small + 1e-9 else "unsure"
    verdict = DIFFERS[int(gap < 0)] if abs(gap) > whole else verdict
    if any(strength.unsettled(one.query.plan, one.cells) for _, one in both):
        verdict = strength.UNSETTLED
    more = _more(ours.games, margin, max(abs(gap), small - abs(gap))) if verdict == "unsure" else 0
    return {
        "estimate": ours.value,
        "low": ours.value - ours.below,
        "high": ours.value + ours.above,
        "games": ours.games,
        "bots_estimate": theirs,
        "margin": whole,
        "verdict": verdict,
        "more_games": more,
    }


def nearest_first(table: pd.DataFrame) -> list[str]:
    """The bots of `differences`, by their squared distances from the people, in margins.

    All share each figure's least margin, or a bot whose games vary wildly would seem near to all.
    """
    if table.empty:
        return []
    margins = table["margin"].mask(table["margin"] < 1e-9).groupby([table["metric"], table["for"]])
    distances = (table["estimate"] - table["bots_estimate"]) / margins.transform("min")
    squares = (distances**2).groupby(table["bot"], sort=False).mean()
    return list(squares.dropna().sort_values(kind="stable").index)


def topic(row: Mapping[Any, Any]) -> str:
    return for_whom(spaced(row["metric"]), row["for"])
