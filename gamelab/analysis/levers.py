"""What moves a game: each knob, each mechanic, each card, and thinking longer."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from gamelab import games
from gamelab.analysis import summary
from gamelab.analysis.groups import Group, Query, listed
from gamelab.analysis.ratios import estimate
from gamelab.analysis.run import Names, Run
from gamelab.analysis.sweeps import play, sweep
from gamelab.analysis.totals import Totals
from gamelab.engine.bots import Bot
from gamelab.engine.errors import InputError, brief, find
from gamelab.engine.knobs import Knob, label
from gamelab.engine.rulebook import Rulebook
from gamelab.runs import grid
from gamelab.runs.experiment import cast, prepare
from gamelab.runs.workers import checked_jobs


def sensitivity(
    game: Any,
    *,
    vary: Mapping[str, Any] | None = None,
    metrics: Names = None,
    knobs: Mapping[str, Any] | None = None,
    bots: Sequence[Any] | None = None,
    lineups: Sequence[Sequence[Any]] | None = None,
    deals: int = 1000,
    seed: int = 0,
    level: float = 0.95,
    jobs: int | None = None,
    progress: bool = True,
) -> pd.DataFrame:
    """Move one knob at a time from the current rules, and see how far each metric moves.

    Unless `vary` gives the values, a number moves a fifth each way, and a switch is flipped.
    Each estimate is a paired difference from `current`. All the intervals hold together.
    """
    rules, level = games.rulebook(game), summary.checked_level(level)
    players = list(cast(rules, bots, lineups, None)[0].values())
    given = grid.fixed_knobs(rules, knobs, (), players, None)
    current = rules.setting(given, bots=players)
    if vary is None:
        axes = {name: _nudged(knob, current[name]) for name, knob in rules.knobs.items()}
    elif isinstance(vary, Mapping):
        axes = grid.axes(rules, vary, players, None)
    else:
        raise InputError(f"vary must map knobs to their values, not {brief(vary)}.")
    moves = [
        (name, value)
        for name, values in axes.items()
        for value in values
        if value != current.get(name, rules.knob(name, players).default)
        and (vary is not None or grid.playable(rules, given | {name: value}, players))
    ]
    if not moves:
        raise InputError("No knob has a value to move to.")
    settings = [given, *(given | {name: value} for name, value in moves)]
    experiment = prepare(rules, vary=settings, bots=bots, lineups=lineups, deals=deals, seed=seed)
    plan = experiment.plan
    names = [Query(plan, name).name for name in listed(metrics) or _headlines(plan.outline.metrics)]
    run = play(experiment, [], jobs=checked_jobs(jobs), shown=progress)
    baseline = {name: label(plan.settings[0][name]) for name in plan.varied}
    table = run.compare(names, baseline=baseline, level=level, simultaneous=True)
    now = run.summary(names, where={name: [value] for name, value in baseline.items()})
    table = table.assign(
        knob=[None, *(name for name, _ in moves)] * len(names),
        value=pd.Series([None, *(label(value) for _, value in moves)] * len(names), dtype=object),
        current=table["metric"].map(dict(zip(now["metric"], now["estimate"], strict=True))),
    )
    table = table.dropna(subset="knob")[["metric", "knob", "value", "current", *summary.FIGURES]]
    table.attrs = {
        "level": level,
        "rates": [n for n in names if plan.outline.metrics[n].kind == "rate"],
    }
    return table.reset_index(drop=True)


def _nudged(knob: Knob[Any], value: Any) -> list[Any]:
    if knob.choices:
        return list(knob.choices)
    if isinstance(value, bool):
        return [not value]
    if isinstance(value, tuple):
        return [tuple(item + step for item in value) for step in (-1, 1)]
    if isinstance(value, int):
        return [value + sign * max(round(abs(value) / 5), 1) for sign in (-1, 1)]
    if isinstance(value, float):
        step = abs(value) / 5 or min(knob.high - knob.low, 1) / 20
        return [float(f"{value + sign * step:.6g}") for sign in (-1, 1)]
    return []


def _headlines(metrics: Mapping[str, Any]) -> list[str]:
    own = [
        name for name in list(metrics)[: list(metrics).index("win_rate")] if name != "median_length"
    ]
    seat = (
        []
        if any(metrics[name].counts == "winner == 0" for name in own[:5])
        else ["first_seat_win_rate"]
    )
    return [*own[:5], *seat, "mean_length"]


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
    cells = {cell.lineup: cell for cell in run._plan.cells}
    group = Group({})
    for seat, lineup in seatings:
        seats = group.members.setdefault(cells[tuple(bot.label for bot in lineup)], [])
        seats += [seat] if seat not in seats else []
    return Totals(run, Query(run._plan, "win_rate"), group)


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
    table.attrs = {"level": level}
    return table


def mechanic_worth(
    game: Any,
    bot: Any,
    *,
    mechanics: Names = None,
    against: Any = None,
    knobs: Mapping[str, Any] | None = None,
    deals: int = 1000,
    seed: int = 0,
    level: float = 0.95,
    jobs: int | None = None,
    progress: bool = True,
) -> pd.DataFrame:
    """The win rate that `bot` loses when it is denied each mechanic, from every seat.

    It plays `against` (the game's usual bots) on the same deals with and without. All the
    intervals hold together.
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


def card_worth(
    run: Run,
    *,
    by: Names = "card",
    where: Mapping[str, Any] | None = None,
    pool: Names = None,
    level: float = 0.95,
) -> pd.DataFrame:
    """A player's win rate with each card in their starting hand, less their win rate without it.

    The deal is random, so the card is the cause. All the intervals hold together.
    """
    if not isinstance(run, Run) or "dealt_win_rate" not in run._plan.outline.metrics:
        raise InputError(
            "card_worth needs a run of a game that counts starting hands, such as lien."
        )
    query, level = Query(run._plan, "dealt_win_rate", by, where, pool), summary.checked_level(level)
    rows = []
    for group in query.groups():
        dealt = Totals(run, query, group)
        found = estimate(dealt, dealt.of("won and not dealt", "not dealt"))
        rows.append(summary.Rows(query, group.labels, dealt.keys, found))
    table = summary.table(rows, level, True).drop(columns="metric")
    table.attrs = {"level": level}
    return table
