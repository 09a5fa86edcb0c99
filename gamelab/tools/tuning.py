"""The smallest change to the rules that meets some targets."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Unpack

import numpy as np
import pandas as pd

from gamelab import games
from gamelab.analysis import precision, strength, summary
from gamelab.analysis.background import background_of
from gamelab.analysis.display import spaced, value_text
from gamelab.analysis.groups import Players, Query
from gamelab.analysis.run import Names, Run
from gamelab.analysis.targets import (
    HELD_BACK,
    Target,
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
from gamelab.kit.sheet_cells import CellKnob
from gamelab.runs import grid
from gamelab.runs.blocks import Block
from gamelab.runs.experiment import MAX_DEALS, Experiment, players_of, prepare
from gamelab.runs.grid import Grid
from gamelab.runs.observing import Observer
from gamelab.runs.plan import Plan
from gamelab.runs.progress import Stage, say
from gamelab.runs.workers import checked_jobs
from gamelab.tools.beam_search import BeamSearch, Line, lines_from
from gamelab.tools.experiment_file import file_arguments
from gamelab.tools.race import Candidate, Race, narrowed, stages, tiers
from gamelab.tools.sweeps import Playing, run_experiment

MAX_GRID = 200_000  # settings. Of more, only the promising are played.
_USUAL_DEALS = 2000, 100_000
# A winner that only just passed would fail a second trial of the same size half the time.
_CONFIRMATION = 4
_SECOND_LOOKS = 2  # at the current rules, each that much larger again
_MOST_OBSERVED = 2  # times the usual sample for a measure of drama
_PROMISING, _PROMISING_TO_TRAIN = 24, 6  # settings that are played for each number of changes


class Targeting(Playing, total=False):
    targets: Mapping[str, object]
    max_changes: int | None
    level: float


def tune(
    game: GameLike,
    *,
    vary: Grid | Names,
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
        vary: The values that each knob may move to; or only the knobs' names, to move them in
            small steps. A sheet's column, as `"cards.cost"`, stands for each of its cells.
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
        jobs: Workers, or -1 for all cores. The default is all, unless the work is short.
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
        game: GameLike,
        vary: object,
        targets: object,
        knobs: object = None,
        bots: object = None,
        lineups: object = None,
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
        self.given = given = grid.fixed_knobs(rules, knobs, self.bots, folder)
        setting = rules.setting(given, bots=self.bots)
        varied = grid.one_by_one(rules, vary, self.bots, folder, setting)
        self.knobs = {knob.name: knob for knob, _ in varied}
        self.current = {name: setting.get(name, knob.default) for name, knob in self.knobs.items()}
        self.lines: list[Line] = []
        self.axes: dict[str, list[Any]] = {}
        for knob, values in varied:
            now = self.current[knob.name]
            if values is None:
                lines = lines_from(knob, now)
            else:
                lines = [Line(knob.name, [value]) for value in values if value != now]
            self.lines += lines
            self.axes[knob.name] = values or [value for line in lines for value in line.values]
        if not any(self.axes.values()):
            raise InputError(f"vary must name knobs that can be moved, not {brief(vary)}.")
        # Whether it gives each knob by name, with its values, and not as one of a column's cells.
        listed = grid.flattened(vary, rules, self.bots)
        self.is_listed = all(values for _, values in varied) and len(listed) == len(varied)
        self.fixed = {name: value for name, value in given.items() if name not in self.axes}
        self.seats = 0 if rules.seat_count in self.axes else rules.seats(setting)  # 0 if it varies

    def size(self, max_changes: int) -> int:
        counts = [1]  # of the settings with each number of changes
        for name, values in self.axes.items():
            others = sum(value != self.current[name] for value in values)
            counts = [a + b * others for a, b in zip([*counts, 0], [0, *counts], strict=True)]
        return sum(counts[: max_changes + 1])

    def patch_notes(self, changes: Mapping[str, Any]) -> list[str]:
        notes = []
        for name, value in changes.items():
            knob, both = self.knobs[name], (self.current[name], value)
            what = (
                f"{knob.row}: {spaced(knob.column)}" if isinstance(knob, CellKnob) else f"{name}:"
            )
            notes.append(f"{what} {' to '.join(value_text(label(one)) for one in both)}")
        return notes

    def playable(self, candidate: Candidate) -> bool:
        return grid.playable(self.rules, self.fixed | candidate.values, self.bots)

    def experiment(self, settings: list[dict[str, Any]], **changes: Any) -> Experiment:
        player_sets, design = dict.fromkeys([self.usual, *self.player_sets]), self.design | changes
        is_listed = self.usual.listed if len(player_sets) == 1 else self.seats
        if is_listed:
            lineups = (one for own in player_sets for one in own.lineups(self.seats))
            design["lineups"] = [[self.players[name] for name in one] for one in lineups]
        else:  # every line-up is wanted, or no one list suits every number of seats
            design["bots"] = self.bots
        experiment = prepare(self.rules, vary=settings, knobs=self.fixed, **design)
        cells = experiment.plan.cells
        played = {cell for own in {*self.player_sets} for cell in filter(own.play, cells)}
        return narrowed(experiment, played)


def _tune(
    *,
    targets: object,
    deals: int | None = None,
    max_changes: object = None,
    level: object = 0.95,
    jobs: int | None = None,
    progress: bool = True,
    **rules: Any,
) -> Tuning:
    space = _Space(targets=targets, **rules)
    now = space.experiment([space.current])
    goals, level = read_targets(now.plan, space.goals, space.usual), summary.checked_level(level)
    most = len(space.axes) if max_changes is None else whole("max_changes", max_changes, 0, 1000)
    size = space.size(most)
    is_whole = space.is_listed and size <= MAX_GRID
    pilot, observer = 0, Observer(jobs=checked_jobs(jobs))
    unsized = [goal for goal in goals if goal.is_observed and not goal.sample]
    if deals is None or unsized:
        run = run_experiment(
            now.with_deals(precision.PILOT_DEALS).unchecked(), jobs=jobs, trainings_shown=progress
        )
        for goal in unsized:
            goal.sample = _sample_for(run, goal, observer)
        pilot, deals = len(run), _deals_for(run, goals) if deals is None else deals
    deals = whole("deals", deals, 2, MAX_DEALS // _CONFIRMATION)
    if progress:
        what = f"over {size:,} settings" if is_whole else f"{len(space.axes):,} knobs"
        say(f"{space.rules.name}: tuning {what}, on up to {deals:,} deals a setting")
    with Stage("Settings tried", progress, size if is_whole else 0) as stage:
        staged = stages(goals, now.plan)
        race = Race(space.experiment, staged, level, jobs, stage, observer, progress)
        if not is_whole:  # it needs a fair figure for every target, even from settings that miss
            race.stages, race.rounds = [goals], 2
        fresh_seed = int(digest([now.plan.seed, "fresh deals"])[:15], 16)
        search = _Search(space, race, goals, deals, fresh_seed)
        answer = search.best(most, is_whole, any(cell.trainings for cell in now.plan.cells))
    summary.warn(dict.fromkeys(search.cautions), 2)
    before, figures = search.confirmed[search.tried[0]], search.confirmed[answer]
    met = bool(figures["met"].all())
    after = [figures.assign(rules="best" if met else "nearest")] if answer.changes else []
    axes = {name: [one.values[name] for one in search.tried] for name in space.axes}
    changes = {name: value for name, value in answer.values.items() if value != space.current[name]}
    best = space.fixed | answer.values if is_whole else space.given | changes
    untouched = [name for name in space.axes if name not in changes and not is_whole]
    has_cells = any(isinstance(space.knobs[name], CellKnob) for name in changes)
    return Tuning(
        best=best if met else None,
        changes=changes,
        table=strength.stacked([before, *after]).drop(columns=[HELD_BACK, *untouched]),
        tried=_tried_table([one for one in search.tried if one.deals], goals),
        games=pilot + race.games,
        grid_games=size * len(now.plan.cells) * deals,
        targets=goals,
        background=background_of(now.plan, goals).trying(axes),
        level=level,
        advice=search.advice(answer, now.plan),
        withheld=bool(search.undecided),
        notes=space.patch_notes(changes) if has_cells or not is_whole else [],
        is_whole=is_whole,
    )


@dataclass
class _Search:
    """The race over the grid. Its winners are confirmed on deals that played no part in it.

    Only then is a learner's strength checked, as only those figures carry a verdict.
    """

    space: _Space
    race: Race
    targets: list[Target]
    deals: int  # in the race's last round
    fresh_seed: int
    tried: list[Candidate] = field(default_factory=list)  # the current rules come first
    confirmed: dict[Candidate, pd.DataFrame] = field(default_factory=dict)  # on fresh deals
    cautions: list[str] = field(default_factory=list)  # held until the progress bar is gone

    def best(self, max_changes: int, is_whole: bool, trains: bool) -> Candidate:
        """The first contender that holds on fresh deals, or else the nearest miss."""
        space, current = self.space, Candidate(self.space.current)
        self.tried.append(current)
        list(self.race.contenders([current], self.deals))  # for its place among those tried
        # No change can be called for, while the current rules cannot be judged.
        if self._confirm(current) or self.undecided:
            return current
        by_changes = tiers(space.axes, current, max_changes)
        if max_changes and not is_whole:
            played = _PROMISING_TO_TRAIN if trains else _PROMISING
            beam = BeamSearch(
                space.lines, current, self.targets, space.playable, max_changes, played
            )
            by_changes = beam.tiers()
        for tier in by_changes:
            playable = list(filter(space.playable, tier))
            self.tried += playable
            for contender in self.race.contenders(playable, self.deals):
                if self._confirm(contender):
                    return contender
        nearest = min(
            [one for one in self.tried if one.doubt < math.inf] or self.tried,
            key=lambda one: (-one.stage, -one.deals, one.doubt, one.changes, one.distance),
        )
        if nearest not in self.confirmed:
            self._confirm(nearest)
        return nearest

    @property
    def undecided(self) -> list[Candidate]:
        """Those with a target that rests on an unsettled learner, and none surely missed."""
        unsettled = (one for one in self.confirmed if strength.UNSETTLED in self._verdicts(one))
        return [one for one in unsettled if "missed" not in self._verdicts(one)]

    def advice(self, answer: Candidate, plan: Plan) -> str:
        """What it would take to tell, where the learner is what stops it."""
        if undecided := self.undecided:
            note = strength.note_of(self.confirmed[undecided[0]])
            is_met = self.confirmed[answer]["met"].all()
            return f"A nearer setting could not be judged. {note}" if is_met else note
        for one in (answer, self.tried[0]):
            figures = self.confirmed[one]
            held_back = list(figures["metric"][figures[HELD_BACK]].unique())
            if held_back and "missed" not in self._verdicts(one):
                return (
                    f"For the {'nearest' if one.changes else 'current'} rules the learner's "
                    f"trainings differ too much to judge {' and '.join(held_back)}: "
                    f"that {needs_more(plan.cells)}."
                )
        return ""

    def _verdicts(self, candidate: Candidate) -> set[str]:
        table = self.confirmed[candidate]
        return {verdict_of(one, table[table["metric"] == one.metric])[0] for one in self.targets}

    def _confirm(self, candidate: Candidate) -> bool:
        """Measure it on fresh deals, and say whether it meets every target.

        Current rules that seem to meet them get more deals to show it, before any is changed.
        """
        blocks: list[Block] = []
        for look in range(1 if candidate.changes else _SECOND_LOOKS + 1):
            # Observing is costly, so current rules that plainly miss keep the race's sample.
            share = _CONFIRMATION if look or candidate.changes else 1
            deals = min(self.deals * _CONFIRMATION ** (look + 1), MAX_DEALS)
            table = self.confirmed[candidate] = self._figures(candidate, deals, blocks, share)
            if not may_be_met(table, self.targets) or (table["met"] | table[HELD_BACK]).all():
                break
        return bool(table["met"].all())

    def _figures(
        self, candidate: Candidate, deals: int, blocks: list[Block], share: int
    ) -> pd.DataFrame:
        experiment = self.space.experiment([candidate.values], seed=self.fresh_seed, deals=deals)
        run, parts = self.race.run(experiment, blocks), []
        for goal in self.targets:
            found = goal.estimates(run, self.race.observer, share)
            self.cautions += summary.cautions(run, found, self.race.level)
            if not candidate.changes:
                goal.expect(found)
            rows = goal.table(found, self.race.level).assign(**run.plan.labels(0))
            rows.insert(0, "rules", "current")
            met = goal.holds(rows["low"], rows["high"]) & ~strength.marked(rows)
            parts.append(rows.assign(target=str(goal), met=met))
        table = strength.stacked(parts)
        last = [
            name for name in (*summary.FIGURES, "target", "met", strength.MARK) if name in table
        ]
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
