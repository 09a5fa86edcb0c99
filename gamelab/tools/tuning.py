"""The smallest change to the rules that meets some targets."""

import itertools
import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Unpack

import numpy as np
import pandas as pd

from gamelab import games
from gamelab.analysis import precision, summary
from gamelab.analysis.background import background_of
from gamelab.analysis.groups import Players, Query
from gamelab.analysis.run import Run
from gamelab.analysis.targets import (
    Target,
    for_want_of_trainings,
    goals_in,
    may_be_met,
    read_targets,
    verdict_of,
)
from gamelab.analysis.trainings import needs_more
from gamelab.analysis.tuning import Tuning
from gamelab.engine.bots import Bots, Lineups
from gamelab.engine.knobs import KnobValues, digest, label
from gamelab.games import GameLike
from gamelab.inputs.errors import InputError, brief, whole
from gamelab.runs import grid
from gamelab.runs.blocks import Block
from gamelab.runs.experiment import MAX_DEALS, Experiment, players_of, prepare
from gamelab.runs.grid import Grid
from gamelab.runs.observing import Observer
from gamelab.runs.plan import Plan
from gamelab.runs.progress import bar, say
from gamelab.runs.workers import checked_jobs
from gamelab.tools.experiment_file import file_arguments
from gamelab.tools.race import Candidate, Race, narrowed, stages, tiers
from gamelab.tools.sweeps import Playing, run_experiment

MAX_GRID = 200_000
_USUAL_DEALS = 2000, 100_000
# A winner that only just passed would fail a second trial of the same size half the time.
_CONFIRMATION = 4
_SECOND_LOOKS = 2  # at the current rules, each that much larger again
_MOST_OBSERVED = 2  # times the usual sample for a measure of drama
_HELD_BACK = "held back"  # a working column: whether a row is unsure for want of trainings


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
        game: A built-in game's name, a variant, a `gl.Game` class, or `"file.py:name"`.
        vary: The values that each knob may move to.
        targets: A band for each metric: `{"guest_win_rate": (0.49, 0.51)}`, or `{"win_rate": {"by":
            "bot", "band": (None, 0.6)}}`. A metric may have a list of goals, and a goal its own
            players: `{"band": (10, 15), "bots": ["learner"]}`. The measures of `gl.drama` are
            metrics here.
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
    del arguments["files"]
    if missing := [name for name in ("vary", "targets") if name not in arguments]:
        raise InputError(f"{path} needs a table [{missing[0]}].")
    return _tune(**arguments)


class _Space:
    """The current rules, and the values that each knob may move to, and who plays for each goal."""

    def __init__(
        self,
        game: Any,
        vary: Any,
        targets: Any,
        knobs: Any = None,
        bots: Any = None,
        lineups: Any = None,
        folder: Path | None = None,
        **design: Any,
    ) -> None:
        rules = self.rules = games.rulebook(game, folder)
        players, listed = players_of(rules, bots, lineups, folder)
        self.usual, self.goals = Players(tuple(players), tuple(listed)), goals_in(targets)
        self.player_sets: list[Players] = []  # for each goal
        everyone = list(players.values())
        for place, goal in enumerate(self.goals):
            # A label may stand for one of the user's functions that plays already.
            named = [players.get(one, one) if isinstance(one, str) else one for one in goal.bots]
            own = players_of(rules, named, None, folder)[0] if named else {}
            self.goals[place] = replace(goal, bots=list(own.values()))
            self.player_sets.append(Players(tuple(own)) if own else self.usual)
            everyone += own.values()
        self.players = players_of(rules, everyone, None, folder)[0]
        self.bots, self.design = list(self.players.values()), design
        vary = grid.flattened(vary, rules, self.bots)
        if not isinstance(vary, Mapping) or not vary:
            raise InputError(f"vary must map knobs to their values, not {brief(vary)}.")
        given = grid.fixed_knobs(rules, knobs, self.bots, folder)
        self.axes = grid.axes(rules, vary, self.bots, folder, given)
        setting = rules.setting(given, bots=self.bots)
        self.current = {
            name: setting.get(name, rules.knob(name, self.bots, setting).default)
            for name in self.axes
        }
        self.fixed = {name: value for name, value in given.items() if name not in self.axes}
        self.seats = None if rules.seat_count in self.axes else rules.seats(setting)

    def size(self, max_changes: int) -> int:
        counts = [1]  # of the settings with each number of changes
        for name, values in self.axes.items():
            others = sum(value != self.current[name] for value in values)
            counts = [a + b * others for a, b in zip([*counts, 0], [0, *counts], strict=True)]
        return sum(counts[: max_changes + 1])

    def playable(self, candidate: Candidate) -> bool:
        return grid.playable(self.rules, self.fixed | candidate.values, self.bots)

    def experiment(self, settings: list[dict[str, Any]], **changes: Any) -> Experiment:
        player_sets, design = dict.fromkeys([self.usual, *self.player_sets]), self.design | changes
        if len(player_sets) == 1 and self.usual.listed:
            design["lineups"] = self._seated(self.usual.listed)
        elif len(player_sets) > 1 and self.seats:
            design["lineups"] = self._seated(
                one for own in player_sets for one in own.lineups(self.seats)
            )
        else:  # no one list suits every number of seats
            design["bots"] = self.bots
        experiment = prepare(self.rules, vary=settings, knobs=self.fixed, **design)
        cells = experiment.plan.cells
        return narrowed(
            experiment, {cell for own in {*self.player_sets} for cell in filter(own.play, cells)}
        )

    def _seated(self, lineups: Iterable[tuple[str, ...]]) -> Lineups:
        return [[self.players[name] for name in lineup] for lineup in lineups]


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
    space = _Space(targets=targets, **rules)
    now = space.experiment([space.current])
    goals, level = read_targets(now.plan, space.goals, space.usual), summary.checked_level(level)
    most = len(space.axes) if max_changes is None else whole("max_changes", max_changes, 0, 1000)
    if (size := space.size(most)) > MAX_GRID:
        raise InputError(
            f"That is {size:,} settings; the limit is {MAX_GRID:,}. "
            "Use fewer values, or max_changes."
        )
    pilot, observer = 0, Observer(jobs=checked_jobs(jobs))
    unsized = [goal for goal in goals if goal.is_observed and not goal.sample]
    if deals is None or unsized:
        run = run_experiment(
            now.with_deals(precision.PILOT_DEALS), jobs=jobs, trainings_shown=progress
        )
        for goal in unsized:
            goal.sample = _sample_for(run, goal, observer)
        pilot, deals = len(run), _deals_for(run, goals) if deals is None else deals
    deals = whole("deals", deals, 2, MAX_DEALS // _CONFIRMATION)
    if progress:
        say(f"{space.rules.name}: tuning over {size:,} settings, on up to {deals:,} deals each")
    with bar(None, pilot, shown=progress) as played:
        staged = stages(goals, now.plan)
        race = Race(space.experiment, staged, level, jobs, played.update, observer, progress)
        fresh = _Confirmation(
            space, race, goals, int(digest([now.plan.seed, "fresh deals"])[:15], 16)
        )
        fields = (list(filter(space.playable, tier)) for tier in tiers(space.axes, space.current))
        answer = current = next(fields)[0]
        list(race.contenders([current], deals))  # for its place among those tried
        tried, before = [current], fresh.of_current(current, deals * _CONFIRMATION)
        after = before[:0]
        if not before["met"].all():
            fields_allowed = itertools.islice(fields, most)
            answer, after = _search(race, fresh, fields_allowed, tried, deals, after)
    figures = after if answer.changes else before
    met, advice = bool(figures["met"].all()), ""
    if held_back := _held_back(figures, goals) or _held_back(before, goals):
        whose = "nearest" if answer.changes and _held_back(figures, goals) else "current"
        advice = (
            f"For the {whose} rules the learner's trainings differ too much to judge "
            f"{' and '.join(held_back)}: that {needs_more(now.plan.cells)}."
        )
    table = pd.concat([before, after.assign(rules="best" if met else "nearest")], ignore_index=True)
    return Tuning(
        space.fixed | answer.values if met else None,
        {name: value for name, value in answer.values.items() if value != space.current[name]},
        table.drop(columns=_HELD_BACK),
        _tried_table([one for one in tried if one.deals], goals),
        pilot + race.games,
        size * len(now.plan.cells) * deals,
        goals,
        background_of(now.plan, goals).trying(
            {k: [space.current[k], *v] for k, v in space.axes.items()}
        ),
        level,
        advice,
    )


def _held_back(figures: pd.DataFrame, goals: list[Target]) -> list[str]:
    """The targets that are unsure for want of trainings, unless another is surely missed."""
    if any(
        verdict_of(one, figures[figures["metric"] == one.metric])[0] == "missed" for one in goals
    ):
        return []
    return list(dict.fromkeys(figures["metric"][figures[_HELD_BACK]]))


def _search(
    race: Race,
    fresh: "_Confirmation",
    fields: Iterable[list[Candidate]],
    tried: list[Candidate],
    deals: int,
    none: pd.DataFrame,
) -> tuple[Candidate, pd.DataFrame]:
    """The first contender that holds on fresh deals, or else the nearest miss, and its figures."""
    checked = {tried[0]: none}
    for field in fields:
        tried += field
        for contender in race.contenders(field, deals):
            checked[contender] = fresh.figures(contender, deals * _CONFIRMATION, [])
            if checked[contender]["met"].all():
                return contender, checked[contender]
    nearest = min(
        tried, key=lambda one: (-one.stage, -one.deals, one.doubt, one.changes, one.distance)
    )
    if nearest not in checked:
        checked[nearest] = fresh.figures(nearest, deals * _CONFIRMATION, [])
    return nearest, checked[nearest]


@dataclass
class _Confirmation:
    """Figures from deals that played no part in the race."""

    space: _Space
    race: Race
    targets: list[Target]
    seed: int

    def of_current(self, current: Candidate, deals: int) -> pd.DataFrame:
        """Rules that seem to meet the targets get more deals to show it, before any is changed."""
        blocks: list[Block] = []
        for look in range(_SECOND_LOOKS + 1):
            # Watching is costly, so rules that plainly miss get no larger sample than the race's.
            share = _CONFIRMATION if look else 1
            table = self.figures(
                current, min(deals * _CONFIRMATION**look, MAX_DEALS), blocks, share
            )
            if not may_be_met(table, self.targets) or (table["met"] | table[_HELD_BACK]).all():
                break
        return table

    def figures(
        self, candidate: Candidate, deals: int, blocks: list[Block], share: int = _CONFIRMATION
    ) -> pd.DataFrame:
        experiment = self.space.experiment([candidate.values], seed=self.seed, deals=deals)
        run, parts = self.race.run(experiment, blocks), []
        for goal in self.targets:
            found = goal.estimates(run, self.race.observer, share)
            rows = summary.cautioned_table(run, found, self.race.level, True)
            rows["metric"], rows[_HELD_BACK] = goal.metric, for_want_of_trainings(goal, found, rows)
            rows.insert(0, "rules", "current")
            parts.append(rows.assign(target=str(goal), met=goal.holds(rows["low"], rows["high"])))
        table, last = pd.concat(parts, ignore_index=True), [*summary.FIGURES, "target", "met"]
        return table[[*(name for name in table if name not in last), *last]]


def _deals_for(pilot: Run, goals: list[Target]) -> int:
    """Enough for each interval to take up two fifths of its band. A rate's ends at 0 and 1.

    What a learner's trainings add to an interval is left out, as no deals would narrow it.
    """
    widths = _widths(pilot.plan, [goal for goal in goals if not goal.is_observed])
    deals = int(np.clip(precision.needs(pilot, widths, by_deal=True).deals, *_USUAL_DEALS))
    return max(deals, *(goal.sample or 0 for goal in goals))


def _sample_for(pilot: Run, goal: Target, observer: Observer) -> int:
    """The same for a measure of drama, whose games cost thousands of times as much."""
    cells = goal.cells(pilot.plan)
    usual = observer.usual_deals(pilot, cells)
    if not (widths := _widths(pilot.plan, [goal])):
        return usual
    observed = observer.observed(pilot, cells, usual)
    growth = precision.needs(observed, widths, by_deal=True).deals / pilot.plan.deals
    return int(np.clip(growth * min(usual, pilot.plan.deals), usual, _MOST_OBSERVED * usual))


def _widths(plan: Plan, goals: list[Target]) -> dict[Query, float]:
    widths = {}
    for goal in goals:
        query = goal.query_for(plan)
        band = min(goal.high, 1) - max(goal.low, 0) if query.is_rate else goal.high - goal.low
        if 0 < band < math.inf and query.metric.kind != "quantile":
            widths[query] = band * 0.4
    return widths


def _tried_table(tried: list[Candidate], goals: list[Target]) -> pd.DataFrame:
    return pd.DataFrame(
        {name: label(value) for name, value in candidate.values.items()}
        | {"knobs_changed": candidate.changes, "deals_played": candidate.deals}
        | {goal.metric: candidate.worst.get(goal.metric, math.nan) for goal in goals}
        for candidate in tried
    )
