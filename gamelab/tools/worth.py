"""What a mechanic is worth to a bot, and what thinking longer is worth to search."""

import warnings
from typing import Any

import pandas as pd

from gamelab import games
from gamelab.analysis import summary
from gamelab.analysis.groups import Group, Query
from gamelab.analysis.run import Names, Run
from gamelab.analysis.totals import Totals, estimate
from gamelab.engine.bots import Bot, BotLike, Bots
from gamelab.engine.knobs import KnobValues
from gamelab.engine.rulebook import Rulebook
from gamelab.games import GameLike
from gamelab.inputs.errors import Caution, InputError, find, listed
from gamelab.runs import grid
from gamelab.tools.sweeps import sweep


def _opponents(rules: Rulebook, against: Any) -> list[Bot]:
    return [rules.bot(bot) for bot in (rules.default_bots if against is None else listed(against))]


def _in_every_seat(bot: Bot, opponents: list[Bot], seats: int) -> list[tuple[int, list[Bot]]]:
    """The bot in each seat in turn, with one opponent filling the others."""
    return [
        (seat, [bot if place == seat else opponent for place in range(seats)])
        for opponent in opponents
        for seat in range(seats)
    ]


def _wins(run: Run, seatings: list[tuple[int, list[Bot]]]) -> Totals:
    """Only the seats on trial count, even where an opponent is the same bot."""
    cells = {cell.lineup: cell for cell in run.plan.cells}
    group = Group({})
    for seat, lineup in seatings:
        seats = group.members.setdefault(cells[tuple(bot.label for bot in lineup)], [])
        seats += [seat] if seat not in seats else []
    return Totals(run, Query(run.plan, "win_rate"), group)


def _trials(
    rules: Rulebook, bots: list[Bot], against: Any, knobs: Any, **options: Any
) -> list[Totals]:
    """Each bot's wins against the same opponents. Variants of one bot meet the same luck."""
    opponents = _opponents(rules, against)
    seats = rules.seats(rules.setting(knobs, bots=[*bots, *opponents]))
    seatings = [_in_every_seat(bot, opponents, seats) for bot in bots]
    run = sweep(rules, knobs=knobs, lineups=[one for own in seatings for _, one in own], **options)
    return [_wins(run, own) for own in seatings]


def _table(
    column: str, labels: list[Any], found: list[Any], level: float, together: bool
) -> pd.DataFrame:
    query = found[0][0].query
    query.columns = [column]
    rows = [
        summary.Rows(query, {column: name}, [()], estimate(*arms))
        for name, arms in zip(labels, found, strict=True)
    ]
    table = summary.table(rows, level, together).drop(columns="metric")
    for note in {one.found.caution(level) for one in rows} - {""}:
        warnings.warn(f"Do not rely on these intervals: each {note}.", Caution, stacklevel=3)
    table.attrs = {"level": level}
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
        mechanics: One name or several. The default is all that `gl.describe` lists.
        against: The opponents. The default is the game's usual bots.
        knobs: Values for any knobs that should differ from their defaults.
        deals: Games for each line-up at each setting.
        seed: Fixes all the luck.
        level: How sure each interval is.
        jobs: Workers, or -1 for all cores. The default is all for compiled play, one for Python.
        progress: Show the size of the job, and a progress bar.
    """
    rules, level = games.rulebook(game), summary.checked_level(level)
    names = [
        find("mechanic", name, rules.mechanics) for name in listed(mechanics) or rules.mechanics
    ]
    if not names:
        raise InputError(f"{rules.name} declares no mechanics.")
    whole = rules.bot(bot)
    variants = [whole.varied({"without": name}, rules.mechanics) for name in names]
    options = {"deals": deals, "seed": seed, "jobs": jobs, "progress": progress}
    wins, *denied = _trials(rules, [whole, *variants], against, knobs, **options)
    table = _table("mechanic", names, [(wins, one) for one in denied], level, True)
    table.insert(0, "bot", whole.label)
    return table


def ladder_table(
    game: Any, budgets: Any, against: Any, knobs: Any, level: float, **options: Any
) -> pd.DataFrame:
    rules, level = games.rulebook(game), summary.checked_level(level)
    search = rules.bot("search")
    if budgets is None:
        usual = search.params["budget"].default
        budgets = sorted({1, *(max(round(usual / 3**step), 1) for step in range(4))})
    budgets = grid.values_of(search.param("budget"), budgets, None)
    rungs = [search.varied({"budget": str(budget)}, {}) for budget in budgets]
    wins = _trials(rules, rungs, against, knobs, **options)
    table = _table("budget", budgets, [(one,) for one in wins], level, False)
    plan = wins[0].query.plan
    table.attrs["even"] = 1 / len(plan.cells[0].lineup) if plan.outline.zero_sum else None
    table.attrs["against"] = [bot.label for bot in _opponents(rules, against)]
    return table
