"""The smallest change to the rules that meets some targets."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from gamelab import games
from gamelab.analysis import precision, summary
from gamelab.analysis.race import Candidate, Race, tiers
from gamelab.analysis.run import Run
from gamelab.analysis.sweeps import file_arguments, play
from gamelab.analysis.targets import Target, read_targets
from gamelab.engine.errors import InputError, brief, whole
from gamelab.engine.knobs import digest, label
from gamelab.runs import grid, progress
from gamelab.runs.experiment import MAX_DEALS, Experiment, cast, prepare
from gamelab.runs.workers import checked_jobs

MAX_GRID = 200_000
_USUAL_DEALS = 2000, 100_000
# A winner that only just passed would fail a second trial of the same size half the time.
_CONFIRMATION = 4
_KEYS = "game title vary targets knobs bots lineups deals max_changes seed duplicate level jobs"


@dataclass(repr=False)
class Tuning:
    """What `tune` found."""

    best: dict[str, Any] | None  # knobs to pass to a sweep; None if nothing met the targets
    changes: dict[
        str, Any
    ]  # how the best, or else the nearest miss, differs from the current rules
    table: pd.DataFrame  # both of those and the current rules, measured once on fresh deals
    tried: pd.DataFrame  # every setting tried, with rough figures that flatter the survivors
    games: int  # played in all
    grid_games: int  # what the whole grid would take at the search's precision
    targets: list[Target]

    def __repr__(self) -> str:
        changes = ", ".join(f"{name} = {label(value)}" for name, value in self.changes.items())
        if self.best is None:
            verdict = f"Nothing met the targets. The nearest: {changes or 'the current rules'}."
        else:
            verdict = (
                f"The smallest change: {changes}."
                if changes
                else "The current rules meet the targets."
            )
        knobs = [name for name in self.tried if name in self.table]
        table = self.table.drop(columns=[*knobs, "n"], errors="ignore").astype(object)
        shown = table.map(lambda v: "" if pd.isna(v) else f"{v:.4g}" if isinstance(v, float) else v)
        cost = (
            f"{len(self.tried):,} settings tried in {self.games:,} games; "
            f"the whole grid would take {self.grid_games:,}."
        )
        return "\n".join([verdict, "On fresh deals:", shown.to_string(index=False), cost])


def tune(
    game: Any,
    *,
    vary: Mapping[str, Any],
    targets: Mapping[str, Any],
    knobs: Mapping[str, Any] | None = None,
    bots: Sequence[Any] | None = None,
    lineups: Sequence[Sequence[Any]] | None = None,
    deals: int | None = None,
    max_changes: int | None = None,
    seed: int = 0,
    duplicate: bool = False,
    level: float = 0.95,
    jobs: int | None = None,
    progress: bool = True,
) -> Tuning:
    """Find the setting that meets every target by changing the fewest knobs, then by the least.

    vary: each knob's values. knobs: the current rules, where they are not the defaults.
    targets: `{"guest_win_rate": (0.49, 0.51), "win_rate": {"by": "bot", "band": (None, 0.6)}}`.
    A target is met when its whole interval lies in its band.
    deals: how many the last settings in the race play. Unless told, enough for the bands.
    max_changes: try no setting that changes more knobs than this.
    """
    return _tune(**locals())


def tune_file(path: str | Path, **changes: Any) -> Tuning:
    """Run a TOML file whose keys are `tune`'s arguments. `changes` override them."""
    arguments = file_arguments(path, changes, f"{_KEYS} progress")
    for name in ("title", "files"):
        arguments.pop(name, None)
    if missing := [name for name in ("vary", "targets") if name not in arguments]:
        raise InputError(f"{path} needs a table [{missing[0]}].")
    return _tune(**arguments)


class _Space:
    """The current rules, and the values that each knob may move to."""

    def __init__(
        self,
        game: Any,
        vary: Any,
        knobs: Any,
        bots: Any,
        lineups: Any,
        folder: Path | None,
        **design: Any,
    ) -> None:
        rules = self.rules = games.rulebook(game, folder)
        players, listed = cast(rules, bots, lineups, folder)
        self.bots = list(players.values())
        seating = {"lineups": [[players[name] for name in one] for one in listed]}
        self.design = design | (seating if listed else {"bots": self.bots})
        vary = grid.flattened(vary, rules, self.bots)
        if not isinstance(vary, Mapping) or not vary:
            raise InputError(f"vary must map knobs to their values, not {brief(vary)}.")
        self.axes = grid.axes(rules, vary, self.bots, folder)
        given = grid.fixed_knobs(rules, knobs, (), self.bots, folder)
        setting = rules.setting(given, bots=self.bots)
        self.current = {
            name: setting.get(name, rules.knob(name, self.bots).default) for name in self.axes
        }
        self.fixed = {name: value for name, value in given.items() if name not in self.axes}

    def size(self, max_changes: int) -> int:
        counts = [1]  # of the settings with each number of changes
        for name, values in self.axes.items():
            others = sum(value != self.current[name] for value in values)
            counts = [a + b * others for a, b in zip([*counts, 0], [0, *counts], strict=True)]
        return sum(counts[: max_changes + 1])

    def playable(self, candidate: Candidate) -> bool:
        return grid.playable(self.rules, self.fixed | candidate.values, self.bots)

    def experiment(self, settings: list[dict[str, Any]], **changes: Any) -> Experiment:
        return prepare(self.rules, vary=settings, knobs=self.fixed, **self.design | changes)


def _tune(
    game: Any,
    *,
    vary: Any,
    targets: Any,
    knobs: Any = None,
    bots: Any = None,
    lineups: Any = None,
    deals: Any = None,
    max_changes: Any = None,
    seed: Any = 0,
    duplicate: Any = False,
    level: Any = 0.95,
    jobs: Any = None,
    progress: bool = True,
    folder: Path | None = None,
) -> Tuning:
    space = _Space(game, vary, knobs, bots, lineups, folder, seed=seed, duplicate=duplicate)
    now = space.experiment([space.current])
    goals, level, jobs = (
        read_targets(now.plan, targets),
        summary.checked_level(level),
        checked_jobs(jobs),
    )
    most = len(space.axes) if max_changes is None else whole("max_changes", max_changes, 0, 1000)
    if (size := space.size(most)) > MAX_GRID:
        raise InputError(
            f"That is {size:,} settings; the limit is {MAX_GRID:,}. "
            "Use fewer values, or max_changes."
        )
    counter = _Counter(progress)
    if deals is None:
        pilot = play(now.with_deals(precision.PILOT_DEALS), [], jobs=jobs)
        counter.games, deals = len(pilot), _deals_for(pilot, goals)
    deals = whole("deals", deals, 2, MAX_DEALS // _CONFIRMATION)
    race, tried, winner = Race(space.experiment, goals, level, jobs, counter.add), [], None
    with counter.showing(
        f"{space.rules.name}: tuning over {size:,} settings, on up to {deals:,} deals each"
    ):
        for _, tier in zip(range(most + 1), tiers(space.axes, space.current), strict=False):
            tried += (field := list(filter(space.playable, tier)))
            if winner := race.winner(field, deals):
                break
        nearest = winner or _nearest_miss(tried, goals)
        settings = [space.current, nearest.values] if nearest.changes else [space.current]
        fresh_seed = int(digest([now.plan.seed, "fresh deals"])[:15], 16)
        fresh = play(
            space.experiment(settings, seed=fresh_seed, deals=deals * _CONFIRMATION), [], jobs=jobs
        )
        counter.add(len(fresh))
    table = _fresh_figures(fresh, goals, level, space.current)
    met = bool(table["met"][table["rules"] == table["rules"].iloc[-1]].all())
    table["rules"] = table["rules"].replace("changed", "best" if met else "nearest")
    return Tuning(
        space.fixed | nearest.values if met else None,
        {name: value for name, value in nearest.values.items() if value != space.current[name]},
        table,
        _tried_table(tried, goals),
        counter.games,
        size * len(now.plan.cells) * deals,
        goals,
    )


class _Counter:
    """Counts the games, on a progress bar if one is wanted."""

    def __init__(self, shown: bool) -> None:
        self.games, self._shown = 0, shown

    def showing(self, heading: str) -> Any:
        if self._shown:
            progress.say(heading)
        self._bar = progress.bar(None, self.games, shown=self._shown)
        return self._bar

    def add(self, games: int) -> None:
        self.games += games
        self._bar.update(games)


def _deals_for(pilot: Run, goals: list[Target]) -> int:
    """Enough for each interval to take up two fifths of its band."""
    widths = [
        precision.Width(goal.query(pilot._plan), (goal.high - goal.low) * 0.4)
        for goal in goals
        if 0 < goal.high - goal.low < math.inf and not goal.is_quantile
    ]
    return int(np.clip(precision.deals_needed(pilot, widths), *_USUAL_DEALS))


def _nearest_miss(tried: list[Candidate], goals: list[Target]) -> Candidate:
    """Of those that lasted longest, the one least outside its bands, on each target's own scale."""
    worst = np.array([candidate.worst for candidate in tried])
    spreads = [
        np.std(column[np.isfinite(column)]) if np.isfinite(column).any() else 0
        for column in worst.T
    ]
    misses = sum(
        goal.outside(column).clip(min=0) / (spread or 1)
        for goal, column, spread in zip(goals, worst.T, spreads, strict=True)
    )
    ranked = zip(tried, np.atleast_1d(misses), strict=True)
    return min(
        ranked, key=lambda pair: (-pair[0].deals, pair[1], pair[0].changes, pair[0].distance)
    )[0]


def _fresh_figures(
    run: Run, goals: list[Target], level: float, current: dict[str, Any]
) -> pd.DataFrame:
    parts = []
    for setting in run._plan.settings:
        where = {name: [label(setting[name])] for name in current}
        rules = "current" if all(setting[name] == current[name] for name in current) else "changed"
        for goal in goals:
            options = goal.options | {"where": goal.options["where"] | where}
            rows = run.summary(goal.metric, **options, level=level, simultaneous=True)
            rows.insert(0, "rules", rules)
            parts.append(rows.assign(target=str(goal), met=goal.holds(rows["low"], rows["high"])))
    table, last = pd.concat(parts, ignore_index=True), [*summary.FIGURES, "target", "met"]
    return table[[*(name for name in table if name not in last), *last]]


def _tried_table(tried: list[Candidate], goals: list[Target]) -> pd.DataFrame:
    return pd.DataFrame(
        {name: label(value) for name, value in candidate.values.items()}
        | {"knobs_changed": candidate.changes, "deals_played": candidate.deals}
        | {goal.metric: worst for goal, worst in zip(goals, candidate.worst, strict=True)}
        for candidate in tried
    )
