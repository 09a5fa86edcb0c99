"""Bots on trial: what a mechanic is worth, what effort is worth, and how far one can be beaten."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from gamelab import games
from gamelab.analysis import strength, summary
from gamelab.analysis.even import even_formula, shared_by
from gamelab.analysis.groups import Group, Query
from gamelab.analysis.run import Names, Run, Where
from gamelab.analysis.totals import Totals, estimate
from gamelab.engine.bots import Bot, BotLike, Bots
from gamelab.engine.knobs import KnobValues
from gamelab.engine.rulebook import Rulebook
from gamelab.games import GameLike
from gamelab.inputs.errors import InputError, find, listed
from gamelab.runs import grid
from gamelab.runs.experiment import prepare
from gamelab.tools.sweeps import run_experiment

# By kind of bot: the parameter that makes it stronger, and what that counts.
_EFFORTS = {
    "search": ("budget", "playouts for each decision"),
    "learner": ("practice", "decisions practised"),
}


def _opponents(rules: Rulebook, against: object) -> list[Bot]:
    return [rules.bot(bot) for bot in (rules.default_bots if against is None else listed(against))]


def in_every_seat(
    bot: Bot, opponents: list[Bot], seats: int, teams: list[list[int]] | None = None
) -> list[tuple[int, list[Bot]]]:
    """The bot in each seat in turn, and in the rest of any team given for that seat, with one
    opponent filling the others."""
    teams = teams or [[seat] for seat in range(seats)]
    return [
        (seat, [bot if place in teams[seat] else opponent for place in range(seats)])
        for opponent in opponents
        for seat in range(seats)
    ]


def wins_of(run: Run, seatings: list[tuple[int, list[Bot]]], where: Where = None) -> Totals:
    """Only the seats on trial count, even where an opponent is the same bot."""
    cells = {cell.lineup: cell for cell in run.plan.cells}
    group = Group({})
    for seat, lineup in seatings:
        seats = group.members.setdefault(cells[tuple(bot.label for bot in lineup)], [])
        seats += [seat] if seat not in seats else []
    return Totals(run, Query(run.plan, "win_rate", None, where), group)


def _trials(
    rules: Rulebook,
    bots: list[Bot],
    against: object,
    knobs: KnobValues | None,
    *,
    deals: int,
    seed: int,
    checks_strength: bool = False,
    **options: Any,
) -> list[Totals]:
    """Each bot's wins against the same opponents. Variants of one bot get the same seeds."""
    opponents = _opponents(rules, against)
    seats = rules.seats(rules.setting(knobs, bots=[*bots, *opponents]))
    seatings = [in_every_seat(bot, opponents, seats) for bot in bots]
    lineups = [one for own in seatings for _, one in own]
    experiment = prepare(rules, knobs=knobs, lineups=lineups, deals=deals, seed=seed)
    run = run_experiment(replace(experiment, checks_strength=checks_strength), **options)
    return [wins_of(run, own) for own in seatings]


def rows_of(column: str, labels: Sequence[object], arms: list[list[Totals]]) -> list[summary.Rows]:
    """A row for each label: the estimate of its one arm, or the difference of its two."""
    query = arms[0][0].query
    query.columns = [column]
    return [
        summary.Rows(
            query, {column: name}, [()], estimate(*own), [c for arm in own for c in arm.cells]
        )
        for name, own in zip(labels, arms, strict=True)
    ]


def _table(rows: list[summary.Rows], level: float, together: bool) -> pd.DataFrame:
    table = summary.table(rows, level, together).drop(columns="metric")
    notes = {one.found.caution(level) for one in rows} - {""}
    summary.warn(filter(None, [strength.note_of(table)]), 2)
    summary.warn((f"Do not rely on these intervals: each {note}." for note in notes), 2)
    table.attrs |= {"level": level}
    return table


def mechanic_worth(
    game: GameLike,
    bot: BotLike,
    *,
    mechanics: Names = None,
    against: Bots | None = None,
    knobs: KnobValues | None = None,
    deals: int = 1000,
    seed: int = 0,
    level: float = 0.95,
    jobs: int | None = None,
    progress: bool = True,
) -> pd.DataFrame:
    """The win rate that a bot loses when it is denied each mechanic, from every seat.

    It plays the same deals with and without. All the intervals hold together.

    Args:
        game: A built-in game's name, a variant, a `gl.Game` class, or `"file.py:name"`.
        bot: The bot to deny them to.
        mechanics: One name or several, or cards. The default is all that `gl.describe` lists.
        against: The opponents. The default is the game's usual bots.
        knobs: Values for any knobs that should differ from their defaults.
        deals: Games for each line-up at each setting.
        seed: Fixes all the luck.
        level: How sure each interval is.
        jobs: Workers, or -1 for all cores. The default is all, unless the work is short.
        progress: Show the size of the job, and a progress bar.
    """
    rules, level = games.rulebook(game), summary.checked_level(level)
    known = rules.deniable(map(str, listed(mechanics)))
    names = [find("mechanic", name, known) for name in listed(mechanics) or rules.mechanics]
    if not names:
        raise InputError(f"{rules.name} declares no mechanics.")
    whole = rules.bot(bot)
    variants = [whole.varied({"without": name}, known) for name in names]
    options: Any = {"deals": deals, "seed": seed, "jobs": jobs, "progress": progress}
    bots = [whole, *variants]
    wins, *denied = _trials(rules, bots, against, knobs, checks_strength=True, **options)
    table = _table(rows_of("mechanic", names, [[wins, one] for one in denied]), level, True)
    table.insert(0, "bot", whole.label)
    return table


def ladder_table(
    game: GameLike,
    bot: BotLike,
    budgets: Sequence[int] | None,
    against: object,
    knobs: KnobValues | None,
    level: float,
    **options: Any,
) -> pd.DataFrame:
    rules, level = games.rulebook(game), summary.checked_level(level)
    climber = rules.bot(bot)
    if climber.kind not in _EFFORTS:
        raise InputError(f"A ladder is climbed by search or the learner, not {climber.label}.")
    effort, meaning = _EFFORTS[climber.kind]
    if budgets is None:
        usual = climber.arguments({})[effort]
        if climber.kind == "learner" and effort not in climber.values:
            usual //= 4  # as it seldom needs its cap
        budgets = sorted({1, *(max(round(usual / 3**step), 1) for step in range(4))})
    budgets = grid.values_of(climber.param(effort), budgets, None)
    rungs = [climber.varied({effort: str(budget)}, {}) for budget in budgets]
    wins = _trials(rules, rungs, against, knobs, **options)
    table = _table(rows_of("budget", budgets, [[one] for one in wins]), level, False)
    table.attrs |= {"even": _even(wins), "bot": climber.label, "effort": meaning}
    table.attrs["against"] = [bot.label for bot in _opponents(rules, against)]
    return table


def _even(wins: list[Totals]) -> float | None:
    if not (formula := even_formula(wins[0].query)):
        return None
    rows = rows_of("trial", range(len(wins)), [[one.of(formula, kind="mean")] for one in wins])
    return shared_by(summary.table(rows, 0.95, True))


@dataclass(repr=False)
class Exploit:
    """What `exploit` found."""

    bot: BotLike  # the best response, for `bots=` or `lineups=`. Its trainings go by the seed.
    table: pd.DataFrame  # its win rate and mean score on fresh deals, from every seat

    def __repr__(self) -> str:
        wins, even = self.table.iloc[0], self.table.attrs["even"]
        found = (
            f"A bot trained to beat {wins['against']} wins {wins['estimate']:.1%} against it "
            f"({wins['low']:.1%} to {wins['high']:.1%})"
        )
        if even is None:
            return f"{found}."
        proof = "" if wins["low"] > even else " That shows no weakness, but cannot rule one out."
        return f"{found}, where {even:.0%} would be even.{proof}"


def exploit(
    game: GameLike,
    *,
    against: BotLike,
    knobs: KnobValues | None = None,
    practice: int | None = None,
    trainings: int | None = None,
    deals: int = 2000,
    seed: int = 0,
    level: float = 0.95,
    jobs: int | None = None,
    progress: bool = True,
) -> Exploit:
    """Train the learner to beat one bot, and see on fresh deals how badly it does beat it.

    The bot can be beaten at least this badly. More practice may find more.

    Args:
        game: A built-in game's name, a variant, a `gl.Game` class, or `"file.py:name"`.
        against: The bot to beat. It fills every other seat.
        knobs: Values for any knobs that should differ from their defaults.
        practice: Decisions that one training learns from. By default, until it stops improving.
        trainings: Separate trainings, which share the deals. The default is the learner's.
        deals: Games from each seat.
        seed: Fixes all the luck.
        level: How sure each interval is.
        jobs: Workers, or -1 for all cores. The default is all, unless the work is short.
        progress: Show the size of the job, and a progress bar.
    """
    rules, level = games.rulebook(game), summary.checked_level(level)
    target, learner = rules.bot(against), rules.bot("learner")
    if rules.seats(rules.setting(knobs, bots=[target, learner])) < 2:
        raise InputError(f"{rules.name} has one seat, so there is nobody to beat.")
    given = {"practice": practice, "trainings": trainings}
    values = {name: learner.param(name).check(v) for name, v in given.items() if v is not None}
    response = replace(learner, values=values).helped_by(target)
    options: Any = {"deals": deals, "seed": seed, "jobs": jobs, "progress": progress}
    (wins,) = _trials(rules, [response], [target], knobs, **options)
    scores = wins.of("score", kind="mean")
    table = _table(rows_of("figure", ["win_rate", "mean_score"], [[wins], [scores]]), level, False)
    table = table.rename(columns={"figure": "metric"})
    table.insert(0, "against", target.label)
    table.attrs["even"] = _even([wins])
    return Exploit(response, table)
