"""Which knob moves which metric."""

import itertools
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import pandas as pd

from gamelab import games
from gamelab.analysis import strength, summary
from gamelab.analysis.run import Names
from gamelab.analysis.written import Metrics, as_if_declared
from gamelab.engine.bots import Bot, Bots, Lineups
from gamelab.engine.knobs import KnobValues, Setting, label
from gamelab.engine.metrics import Metric, is_of_first_seat
from gamelab.engine.rulebook import Rulebook
from gamelab.games import GameLike
from gamelab.inputs.errors import InputError, listed
from gamelab.runs import grid
from gamelab.runs.experiment import players_of, prepare
from gamelab.runs.grid import Grid
from gamelab.tools.sweeps import run_experiment


def sensitivity(
    game: GameLike,
    *,
    vary: Grid | Names = None,
    metrics: Metrics = None,
    knobs: KnobValues | None = None,
    bots: Bots | None = None,
    lineups: Lineups | None = None,
    deals: int = 1000,
    seed: int = 0,
    level: float = 0.95,
    jobs: int | None = None,
    progress: bool = True,
) -> pd.DataFrame:
    """Move one knob at a time from the current rules, and see how far each metric moves.

    Each estimate is a paired difference from `current`. All the intervals hold together.

    Args:
        game: A built-in game's name, a variant, a `gl.Game` class, or `"file.py:name"`.
        vary: The knobs to move, or each with the values to try. Without values, a number moves a
            fifth each way, and a switch is flipped. A sheet's column, as `"cards.cost"`, moves
            each of its cells in turn. The default is every knob that the game declares.
        metrics: One or several, as `summary` takes them. The default is the game's main ones.
        knobs: The current rules, where they are not the defaults.
        bots: Play every ordered line-up of these. The default is the game's usual bots.
        lineups: Or play only these. The last bot of a short one fills the remaining seats.
        deals: Games for each line-up at each setting.
        seed: Fixes all the luck.
        level: How sure each interval is.
        jobs: Workers, or -1 for all cores. The default is all, unless the work is short.
        progress: Show the size of the job, and a progress bar.
    """
    rules, level = games.rulebook(game), summary.checked_level(level)
    players = list(players_of(rules, bots, lineups, None)[0].values())
    given = grid.fixed_knobs(rules, knobs, players, None)
    moves = _moves(rules, list(rules.knobs) if vary is None else vary, given, players)
    if not moves:
        raise InputError("No knob has a value to move to.")
    settings = [given, *(given | {name: value} for name, value in moves)]
    experiment = prepare(rules, vary=settings, bots=bots, lineups=lineups, deals=deals, seed=seed)
    usual = _headlines(rules.schema.metrics)
    plan, names = as_if_declared(experiment.plan, metrics if listed(metrics) else usual)
    run = run_experiment(replace(experiment, plan=plan), jobs=jobs, progress=progress)
    baseline = plan.labels(0)
    table = run.compare(names, baseline=baseline, level=level, simultaneous=True)
    now = run.summary(names, where={name: [value] for name, value in baseline.items()})
    table = table.assign(
        knob=[None, *(name for name, _ in moves)] * len(names),
        value=pd.Series([None, *(label(value) for _, value in moves)] * len(names), dtype=object),
        current=table["metric"].map(dict(zip(now["metric"], now["estimate"], strict=True))),
    )
    columns = ["metric", "knob", "value", "current", *summary.FIGURES, strength.MARK]
    table = table.dropna(subset="knob").filter(columns)
    table.attrs |= {
        "level": level,
        "rates": [n for n in names if plan.schema.metrics[n].kind == "rate"],
    }
    return table.reset_index(drop=True)


def _moves(rules: Rulebook, vary: object, given: Setting, bots: list[Bot]) -> list[tuple[str, Any]]:
    """Each knob with a value to move it to."""
    current = rules.setting(given, bots=bots)
    moves = []
    for knob, values in grid.one_by_one(rules, vary, bots, None, current):
        now = current.get(knob.name, knob.default)
        if values is None:
            near = grid.nudged(knob, now)
            values = [one for one in near if grid.playable(rules, given | {knob.name: one}, bots)]
        moves += [(knob.name, value) for value in values if value != now]
    return moves


def _headlines(metrics: Mapping[str, Metric]) -> list[str]:
    """The game's first five, which come before those that all games share, and the basics."""
    own = itertools.takewhile(lambda name: name != "win_rate", metrics)
    names = [name for name in own if name != "median_length"][:5]
    if not any(is_of_first_seat(metrics[name]) for name in names):
        names.append("first_seat_win_rate")
    return [*names, "mean_length"]
