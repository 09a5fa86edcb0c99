"""The smallest change to the rules that meets some targets."""

import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Unpack

import numpy as np
import pandas as pd

from gamelab import games
from gamelab.analysis import precision, summary
from gamelab.analysis.run import Run
from gamelab.analysis.targets import Target, read_targets
from gamelab.analysis.tuning import Tuning
from gamelab.engine.bots import Bots, Lineups
from gamelab.engine.knobs import KnobValues, digest, label
from gamelab.games import GameLike
from gamelab.inputs.errors import InputError, brief, whole
from gamelab.runs import grid
from gamelab.runs.experiment import MAX_DEALS, Experiment, cast, prepare
from gamelab.runs.grid import Grid
from gamelab.runs.progress import bar, say
from gamelab.tools.experiment_file import file_arguments
from gamelab.tools.race import Candidate, Race, tiers
from gamelab.tools.sweeps import Playing, run_experiment

MAX_GRID = 200_000
_USUAL_DEALS = 2000, 100_000
# A winner that only just passed would fail a second trial of the same size half the time.
_CONFIRMATION = 4


class Targeting(Playing, total=False):
    targets: Mapping[str, object]
    max_changes: int | None
    level: float


def tune(
    game: GameLike,
    *,
    vary: Grid,
    targets: Mapping[str, object],
    knobs: KnobValues | None = None,
    bots: Bots | None = None,
    lineups: Lineups | None = None,
    deals: int | None = None,
    max_changes: int | None = None,
    seed: int = 0,
    duplicate: bool = False,
    level: float = 0.95,
    jobs: int | None = None,
    progress: bool = True,
) -> Tuning:
    """Find the setting that meets every target by changing the fewest knobs, then by the least.

    A target is met when its whole interval lies in its band.

    Args:
        game: A built-in game's name, a `gl.Game` class, or `"file.py:Class"`.
        vary: The values that each knob may move to.
        targets: A band for each metric: `{"guest_win_rate": (0.49, 0.51)}`, or `{"win_rate": {"by":
            "bot", "band": (None, 0.6)}}`.
        knobs: The current rules, where they are not the defaults.
        bots: Play every ordered line-up of these. The default is the game's usual bots.
        lineups: Or play only these. The last bot of a short one fills the remaining seats.
        deals: How many the last settings in the race play. The default is enough for the bands.
        max_changes: Try no setting that changes more knobs than this.
        seed: Fixes all the luck.
        duplicate: Give every line-up the same luck, as in duplicate bridge.
        level: How sure each interval is.
        jobs: Workers, or -1 for all cores. The default is all for compiled play, one for Python.
        progress: Show the size of the job, and a progress bar.
    """
    return _tune(**locals())


def tune_file(path: str | Path, **changes: Unpack[Targeting]) -> Tuning:
    """Run a tuning file.

    Args:
        path: A TOML file whose keys are `tune`'s arguments.
        **changes: Arguments of `tune`, which override the file's.
    """
    arguments = file_arguments(path, changes, list(Targeting.__annotations__))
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
        knobs: Any = None,
        bots: Any = None,
        lineups: Any = None,
        folder: Path | None = None,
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
    *,
    targets: Any,
    deals: Any = None,
    max_changes: Any = None,
    level: Any = 0.95,
    jobs: Any = None,
    progress: bool = True,
    **rules: Any,
) -> Tuning:
    space = _Space(**rules)
    now = space.experiment([space.current])
    goals, level = read_targets(now.plan, targets), summary.checked_level(level)
    most = len(space.axes) if max_changes is None else whole("max_changes", max_changes, 0, 1000)
    if (size := space.size(most)) > MAX_GRID:
        raise InputError(
            f"That is {size:,} settings; the limit is {MAX_GRID:,}. "
            "Use fewer values, or max_changes."
        )
    pilot = 0
    if deals is None:
        run = run_experiment(now.with_deals(precision.PILOT_DEALS), jobs=jobs)
        pilot, deals = len(run), _deals_for(run, goals)
    deals = whole("deals", deals, 2, MAX_DEALS // _CONFIRMATION)
    if progress:
        say(f"{space.rules.name}: tuning over {size:,} settings, on up to {deals:,} deals each")
    with bar(None, pilot, shown=progress) as played:
        race, tried, winner = Race(space.experiment, goals, level, jobs, played.update), [], None
        for _, tier in zip(range(most + 1), tiers(space.axes, space.current), strict=False):
            tried += (field := list(filter(space.playable, tier)))
            if winner := race.winner(field, deals):
                break
        nearest = winner or _nearest_miss(tried, goals)
        settings = [space.current, nearest.values] if nearest.changes else [space.current]
        fresh_seed = int(digest([now.plan.seed, "fresh deals"])[:15], 16)
        fresh = run_experiment(
            space.experiment(settings, seed=fresh_seed, deals=deals * _CONFIRMATION), jobs=jobs
        )
        played.update(len(fresh))
    table = _fresh_figures(fresh, goals, level, space.current)
    met = bool(table["met"][table["rules"] == table["rules"].iloc[-1]].all())
    table["rules"] = table["rules"].replace("changed", "best" if met else "nearest")
    return Tuning(
        space.fixed | nearest.values if met else None,
        {name: value for name, value in nearest.values.items() if value != space.current[name]},
        table,
        _tried_table(tried, goals),
        pilot + race.games + len(fresh),
        size * len(now.plan.cells) * deals,
        goals,
    )


def _deals_for(pilot: Run, goals: list[Target]) -> int:
    """Enough for each interval to take up two fifths of its band."""
    widths = [
        precision.Width(goal.query(pilot.plan), (goal.high - goal.low) * 0.4)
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
    for setting in run.plan.settings:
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
