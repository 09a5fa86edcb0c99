"""Target bands, and how a setting's figures stand against them."""

import math
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from gamelab.analysis import strength, summary, written
from gamelab.analysis.display import ENDS, for_whom, labels_text, spaced, value_text
from gamelab.analysis.groups import Players, Query
from gamelab.analysis.names import named_filter
from gamelab.analysis.precision import split_goal
from gamelab.analysis.summary import Rows
from gamelab.engine.bots import Bot, Denied, bot_from
from gamelab.engine.metrics import Metric
from gamelab.inputs.errors import InputError, brief, find, listed, whole
from gamelab.inputs.numbers import read_number
from gamelab.runs.experiment import MAX_DEALS
from gamelab.runs.observing import DRAMA, FEWEST_DEALS, Observer
from gamelab.runs.plan import Cell, Plan
from gamelab.runs.results import Results

HELD_BACK = "held back"  # a working column: whether a row is unsure for want of trainings

RowName = tuple[tuple[str, Any], ...]  # what a target's `by` names, each with its value


@dataclass
class Target:
    """Every row of a metric must lie in a band, ends included."""

    metric: str  # as tables show it, with whatever tells it from the metric's other targets
    query: Query
    low: float
    high: float
    is_observed: bool  # a measure of drama, for which games are played again
    sample: int | None  # the deals to observe, if not the usual number
    expected: dict[RowName, None] = field(default_factory=dict)  # rows that no setting may lose

    def query_for(self, plan: Plan) -> Query:
        """Its query, put to another plan."""
        plan = DRAMA.added_to(plan) if self.is_observed else plan
        query = Query(plan, self.query.asked, **self.query.options)
        query.players = self.query.players
        return query

    def within(self, by: list[str], where: dict[str, list[Any]], pool: list[str]) -> "Target":
        """Split, filtered and pooled as a report is, wherever it does not say so for itself."""
        own = self.query
        fitting = [name for name in own.known if own.per_seat or name != "seat"]
        where = {name: values for name, values in where.items() if name in own.known} | own.where
        by = own.by or [name for name in by if name in fitting and not own.fixes(name)]
        query = Query(own.plan, own.asked, by, where, pool)
        query.players = own.players
        query.groups()  # which refuses a filter that none of their games meets
        return replace(self, query=query)

    def cells(self, plan: Plan) -> set[Cell]:
        return self.query_for(plan).cells()

    def estimates(self, run: Results, observer: Observer, share: float = 1) -> list[Rows]:
        """`share` scales its own number of deals to observe, for the rounds of a race."""
        query, deals = self.query_for(run.plan), self.sample
        if self.is_observed:
            deals = deals and max(math.ceil(share * deals), min(deals, FEWEST_DEALS))
            run = observer.observed(run, query.cells(), deals)
        return summary.estimates(run, query)

    def figures(self, found: list[Rows]) -> list[tuple[RowName, float]]:
        """Each row's figure, with what tells it apart at any setting. A count's bins do not, as
        they differ from run to run."""
        query = self.query
        binned = [name for name, split in query.splits.items() if split.is_number]
        by = [name for name in query.by if name not in (*binned, *query.plan.varied)]
        named = []
        for rows in found:
            for key, value in zip(rows.keys, rows.found.value, strict=True):
                labels = rows.labels | dict(zip(query.keys, key, strict=True))
                named.append((tuple((name, labels[name]) for name in by), value))
        return named

    def expect(self, found: list[Rows]) -> None:
        """Note the rows of the current rules."""
        self.expected |= {row: None for row, value in self.figures(found) if not np.isnan(value)}

    def lost(self, found: list[Rows]) -> list[RowName]:
        """The rows of the current rules, such as a faction's, that these rows of a setting lack."""
        query, figures = self.query, self.figures(found)
        # A key that only other settings have still gets a row here, with no figure.
        kept = {row for row, value in figures if not (query.keys and np.isnan(value))}

        def seating(row: RowName) -> RowName:
            return tuple(part for part in row if part[0] not in (*query.keys, *query.splits))

        # A smaller table has fewer seats and opponents, which is no loss.
        seated = {seating(row) for row, _ in figures}
        lacking = [row for row in self.expected if row not in kept]
        return [row for row in lacking if seating(row) in seated or not seated]

    def table(self, found: list[Rows], level: float) -> pd.DataFrame:
        """One setting's rows, whose intervals hold together. A lost row has no figure or deals."""
        table = summary.table(found, level, True).assign(metric=self.metric)
        table[HELD_BACK] = for_want_of_trainings(self, found, table)
        lost = self.lost(found)
        if len(table) and not lost:
            return table
        # With no rows at all, it has one with no figure, as it would if it were not split.
        lost = lost or [tuple((name, None) for name in self.query.by)]
        blank = {"metric": self.metric, **dict.fromkeys(ENDS, math.nan), "n": 0, "deals": 0}
        blanks = pd.DataFrame([blank | dict(row) | {HELD_BACK: False} for row in lost])
        kept = [row not in lost for row, _ in self.figures(found)]
        return strength.stacked([table[kept], blanks]) if any(kept) else blanks

    @property
    def scope(self) -> str:
        """In words: what it measures, and of whom."""
        query = self.query
        where = named_filter(query.where, query.plan)
        kept = {k: "/".join(map(value_text, v)) for k, v in where.items()}
        parts = [for_whom(spaced(query.name), labels_text(kept))]
        parts += [f"for each {spaced(name)}" for name in query.by if name not in query.plan.varied]
        parts += [f"over every value of {spaced(name)}" for name in query.pool]
        if self.metric.startswith(f"{query.name} (") and query.players:
            parts.append(f"as played by {' and '.join(query.players.bots)}")
        return ", ".join(parts)

    def who(self, row: Mapping[Any, Any] | pd.Series) -> str:
        """In words, which of its rows this is."""
        return labels_text({name: row[name] for name in self.query.by if pd.notna(row[name])})

    def outside(self, values: np.ndarray) -> np.ndarray:
        """How far each value lies outside the band; negative within it. Missing is endless."""
        return np.nan_to_num(
            np.maximum(self.low - values, values - self.high), nan=math.inf, posinf=math.inf
        )

    def holds(self, low: np.ndarray, high: np.ndarray) -> np.ndarray:
        return (low >= self.low) & (high <= self.high)

    def __str__(self) -> str:
        low, high = (
            f"{end * 100:g}%" if self.query.is_rate else f"{end:g}" for end in (self.low, self.high)
        )
        if math.isinf(self.low):
            return f"at most {high}"
        return f"at least {low}" if math.isinf(self.high) else f"{low} to {high}"


@dataclass
class Goal:
    """One target as it was written."""

    metric: str | Metric
    given: object
    bots: list[Any]


def goals_in(targets: object) -> list[Goal]:
    if not isinstance(targets, Mapping) or not targets:
        raise InputError(
            "targets must map metrics to bands, like {'first_seat_win_rate': (0.49, 0.51)}, "
            f"not {brief(targets)}."
        )
    found = []
    for metric, given in targets.items():
        several = isinstance(given, list | tuple) and any(
            isinstance(one, Mapping | list | tuple) for one in given
        )
        for goal in given if several else [given]:
            if not isinstance(goal, Mapping):
                found.append(Goal(metric, goal, []))
                continue
            rest = {str(key).strip().lower(): value for key, value in goal.items()}
            if len(rest) < len(goal):
                raise InputError(f"The target for {metric} has one key twice: {brief(goal)}.")
            if "bots" in rest and (isinstance(rest["bots"], Mapping) or not listed(rest["bots"])):
                raise InputError(f"The bots of {metric} must be a list, not {brief(rest['bots'])}.")
            bots = listed(rest.pop("bots", None))
            is_band = rest.keys() <= {"low", "high"}
            found.append(Goal(metric, {"band": rest} if is_band else rest, bots))
    return found


def read_targets(plan: Plan, goals: list[Goal], usual: Players | None = None) -> list[Target]:
    """A goal that names no bots is judged on `usual`, or else on all the plan's line-ups."""
    found, names = [], Counter[str]()
    for goal in goals:
        is_observed, sample = _is_of_drama(goal), None
        judged = DRAMA.added_to(plan) if is_observed else plan
        others = ["bots", "deals"] if is_observed else ["bots"]
        query, parts = split_goal(judged, goal.metric, goal.given, "band", *others)
        if "deals" in parts:
            sample = whole(f"The deals of {query.name}", parts["deals"], 2, MAX_DEALS)
        low, high = _band(query.name, parts["band"])
        if query.is_rate and any(math.isfinite(end) and end > 1 for end in (low, high)):
            raise InputError(
                f"{query.name} is a rate: write its band like 0.49 or '49%', not {parts['band']}."
            )
        if knobs := [name for name in (*query.pool, *query.where) if name in plan.settings[0]]:
            raise InputError(
                f"A target is judged a setting at a time, so it cannot name {knobs[0]}."
            )
        own = _players(query, goal.bots) if goal.bots else None
        query.players = own or usual
        query.groups()  # which refuses a filter that none of their games meets
        name = query.name + (f" ({', '.join(own.bots)})" if own else "")
        names[name] += 1
        if names[name] > 1:
            name += f" #{names[name]}"
        found.append(Target(name, query, low, high, is_observed, sample))
    return found


def _is_of_drama(goal: Goal) -> bool:
    """A metric that is written out under such a name is not."""
    keys = [str(key).lower() for key in goal.given] if isinstance(goal.given, Mapping) else []
    return "metric" not in keys and written.is_of_drama(goal.metric)


def _players(query: Query, bots: list[Any]) -> Players:
    players = Players(tuple(dict.fromkeys(query.value("bot", _label_of(bot)) for bot in bots)))
    if not any(map(players.play, query.plan.cells)):
        raise InputError(
            f"A target for {query.name} needs a line-up of only {' or '.join(players.bots)}, "
            "and this run has none."
        )
    return players


def _label_of(bot: Any) -> Any:
    """As a run lists it. No rules are at hand here, and none of the bot's code is run."""
    if isinstance(bot, Denied):
        return f"{_label_of(bot.bot)}(without={'+'.join(bot.mechanics)})"
    if isinstance(bot, str):
        return re.sub(r"^[^=]*\.py:", "", bot)
    return bot.label if isinstance(bot, Bot) else bot_from(bot).label if callable(bot) else bot


def _band(metric: str, band: object) -> tuple[float, float]:
    """`(0.49, 0.51)`, `(None, 0.6)`, or in TOML, which has no None, `{high = 0.6}`."""
    if isinstance(band, Mapping):
        ends = {find("key", key, ("low", "high"), f"for {metric}"): v for key, v in band.items()}
        band = ends.get("low"), ends.get("high")
    if isinstance(band, str) or not isinstance(band, Sequence) or len(band) != 2:
        raise InputError(f"The band for {metric} must be (low, high), not {brief(band)}.")
    low, high = (
        endless if end in (None, endless) else read_number(str(end), what=f"The band for {metric}")
        for end, endless in zip(band, (-math.inf, math.inf), strict=True)
    )
    if low > high or (math.isinf(low) and math.isinf(high)):
        raise InputError(
            f"The band for {metric} needs a low end, a high end, or both in that order."
        )
    return low, high


def may_be_met(table: pd.DataFrame, targets: list[Target]) -> bool:
    """Whether every estimate lies in its band, though not yet every interval."""
    estimates = (table["estimate"][table["metric"] == one.metric].to_numpy() for one in targets)
    inside = all((one.outside(own) <= 0).all() for one, own in zip(targets, estimates, strict=True))
    return inside and not (table["met"].all() or strength.marked(table).any())


def verdict_of(target: Target, rows: pd.DataFrame) -> tuple[str, pd.Series]:
    """By the whole interval of every row; and the row that decides. To lose a row is to miss."""
    if target.expected and len(lost := rows[rows["deals"] == 0]):
        return "missed", lost.iloc[0]
    low, high = rows["low"].to_numpy(), rows["high"].to_numpy()
    clear = np.nan_to_num(np.fmax(target.low - high, low - target.high), nan=-math.inf)
    clear[unsettled := strength.marked(rows).to_numpy()] = -math.inf
    if clear.max() > 0:
        return "missed", rows.iloc[clear.argmax()]
    if unsettled.any():
        return strength.UNSETTLED, rows.iloc[unsettled.argmax()]
    furthest = np.maximum(target.outside(low), target.outside(high)).argmax()
    return "met" if target.holds(low, high).all() else "unsure", rows.iloc[furthest]


def for_want_of_trainings(target: Target, found: list[Rows], table: pd.DataFrame) -> np.ndarray:
    """Which rows of their table are neither in nor out, mostly because the trainings differ."""
    low, high = table["low"].to_numpy(), table["high"].to_numpy()
    unsure = ~target.holds(low, high) & (high >= target.low) & (low <= target.high)
    return unsure & (np.array([share for rows in found for share in rows.found.lasting]) > 0)
