"""A verdict on every card of a sheet, and the cost that would mend a wrong one."""

import math
from collections.abc import Collection
from dataclasses import replace
from typing import Any

import pandas as pd

from gamelab.analysis import strength, summary
from gamelab.analysis.card_flags import (
    ALWAYS,
    CROWDED,
    NEVER,
    SELDOM,
    TRAP,
    UNOFFERED,
    flags,
    ranked,
)
from gamelab.analysis.groups import Query
from gamelab.analysis.run import Names, Run, Where, check_run
from gamelab.backends.python.whereabouts import sheets_of
from gamelab.engine.bots import Bot, BotLike
from gamelab.engine.knob_parts import whole_of
from gamelab.engine.knobs import Setting
from gamelab.engine.rulebook import Rulebook
from gamelab.inputs.errors import InputError, find, listed, whole
from gamelab.inputs.tables import find_column
from gamelab.kit.sheets import Card
from gamelab.runs.card_counts import KEY
from gamelab.runs.experiment import MAX_DEALS
from gamelab.runs.plan import Cell
from gamelab.runs.progress import compiling
from gamelab.runs.replay import Using
from gamelab.runs.workers import checked_jobs
from gamelab.tools.card_pricing import Pricing
from gamelab.tools.card_trial import CardTrial

_DEALS, _DEALS_IN_PYTHON = 1000, 200  # at most, by default
_COSTS = ("cost", "price")
_REPRICED = 2  # cards at each end of the ranking, by default


def card_report(
    run: Run,
    *,
    bot: BotLike | None = None,
    where: Where = None,
    reprice: Names | bool = True,
    cost: str | None = None,
    deals: int | None = None,
    level: float = 0.95,
    using: Using = (),
    jobs: int | None = None,
    progress: bool = True,
) -> pd.DataFrame:
    """A row for each card of a game's sheet, from the most overpowering to the most useless.

    One bot plays itself on the run's deals, and again while one seat is denied each card.

    Args:
        run: Of a game with a sheet, from `gl.sweep` or `gl.load`.
        bot: The one to judge by. The default is the run's learner, or else its best bot.
        where: Knob values that pick one setting. The default is the nearest to the default rules.
        reprice: Cards to find a `fair_cost` for, if they are flagged. True means the worst two at
            each end, and False none. A learner is trained again at each cost that is tried.
        cost: The sheet's column of costs. The default is `cost` or `price`.
        deals: For each card, from each seat. The default is the run's, up to 1,000, or 200 in
            plain Python.
        level: How sure each interval is. Those of `loss` all hold together.
        using: Your own bots or game, which a loaded run does not hold.
        jobs: Workers, or -1 for all cores. The default is all, unless the work is short.
        progress: Show the size of the job, and progress bars.
    """
    check_run(run, "card_report")
    level, plan = summary.checked_level(level), run.plan
    cells, notes = _at_one_setting(run, where)
    bot = judge_of(run, cells) if bot is None else bot
    own = (bot,) if isinstance(bot, str) and bot in plan.bots else ()
    game, setting, bots = run.code_of(replace(cells[0], lineup=own), using)
    judge = bots[0] if own else game.bot(bot)
    cards = {card: knob for knob, sheet in sheets_of(game, setting).items() for card in sheet}
    costs = _costs(cards, cost)
    asked = [] if isinstance(reprice, bool) else [find(KEY, c, cards) for c in listed(reprice)]
    with compiling(progress):
        most = _DEALS if game.runs_compiled([judge]) else _DEALS_IN_PYTHON
    deals = min(plan.deals, most) if deals is None else whole("deals", deals, 2, MAX_DEALS)
    design = {"deals": deals, "seed": plan.seed, "duplicate": plan.duplicate}
    options = run.folder, level, checked_jobs(jobs), progress
    trial = CardTrial(
        game, judge, _knobs(game, setting, judge), [*map(str, cards)], design, *options
    )
    unsettled = trial.unsettled(plan.strength.get((cells[0].setting, judge.label)))
    table, pricing = _verdicts(trial, bool(unsettled)), Pricing(trial, cards, costs, notes)
    table.insert(0, "cost", pd.Series(pricing.costs, dtype=float))
    table.insert(2, "fair_cost", math.nan)
    if unsettled:
        notes += [unsettled, "So no card is flagged, and no fair cost is sought."]
    else:
        table = _repriced(table, pricing, None if reprice is True else asked, notes)
    if not judge.learner and judge.kind != "search":
        notes.append(
            f"These verdicts are the habits of {judge.label}. For strong play, give bot='learner'."
        )
    notes = list(dict.fromkeys([*notes, *trial.notes]))
    summary.warn(notes, 1)
    table = table.rename_axis(KEY).reset_index()
    table.attrs = {
        "level": level,
        "bot": judge.label,
        "measure": trial.measure,
        "setting": plan.labels(cells[0].setting),
        "deals": deals,
        "watched": trial.observed_deals,
        "taking": trial.counts.taking,
        "playing": trial.counts.playing,
        "cautions": notes,
    }
    return strength.mark(table, True, unsettled)


def _at_one_setting(run: Run, where: Where) -> tuple[list[Cell], list[str]]:
    plan, query = run.plan, Query(run.plan, "mean_length", None, where)
    for name in query.where.keys() - plan.settings[0].keys():
        raise InputError(f"where picks a setting by its knobs, and {name} is not one.")
    kept = query.cells()
    first, *others = plan.nearest_first({cell.setting for cell in kept})
    knobs = ", ".join(f"{name}={value}" for name, value in plan.labels(first).items())
    notes = [f"The cards are judged at {knobs}. Pick another setting with where."] * bool(others)
    return [cell for cell in plan.cells if cell.setting == first and cell in kept], notes


def judge_of(run: Run, cells: list[Cell]) -> str:
    """Search comes last, however strong: it would take hours to play so many games."""
    plan, bots = run.plan, list(dict.fromkeys(bot for cell in cells for bot in cell.lineup))
    for unwanted in (("search", "python", "compiled", "kernel"), ("search",), ()):
        if kept := [bot for bot in bots if plan.bots[bot]["kind"] not in unwanted]:
            break
    if len(kept) == 1:
        return kept[0]
    query = Query(plan, "win_rate", "bot", {"bot": kept, "mirror": [False, True]}, plan.varied)
    return max(summary.estimates(run, query), key=lambda rows: rows.found.value[0]).labels["bot"]


def _knobs(game: Rulebook, setting: Setting, judge: Bot) -> Setting:
    """Without the parameters of bots that will not play."""
    playing = {bot.name for bot in judge.with_helpers}
    return {
        name: value
        for name, value in game.changed(setting).items()
        if "." not in name or whole_of(game.knobs, name)[0] or name.split(".")[0] in playing
    }


def _costs(cards: Collection[Card], given: str | None) -> dict[Card, str]:
    """For each card that has a cost, the name of that column."""
    columns = {name for card in cards for name in vars(card)}
    names = _COSTS if given is None else [find_column(str(given), sorted(columns), "the sheet")]
    found = {
        card: name
        for name in reversed(names)
        for card in cards
        if type(vars(card).get(name)) in (int, float)
    }
    if given is not None and not found:
        raise InputError(f"The column {names[0]} holds no numbers, so it cannot be the cost.")
    return found


def _verdicts(trial: CardTrial, is_unsettled: bool) -> pd.DataFrame:
    figures, usual = {"loss": trial.observed["chosen"]} | trial.observed, 0.0
    if choices := [card for card in trial.names if figures["chosen"]["n"][card]]:
        figures["loss"], usual = trial.losses(choices)
    else:
        trial.notes.append(
            "No move offers a choice of a card by its name, so none can be denied or flagged."
        )
    table = pd.DataFrame({name: own["estimate"] for name, own in figures.items()}, [*trial.names])
    for name, own in figures.items():
        table[f"{name}_low"], table[f"{name}_high"] = own["low"], own["high"]
    table.insert(0, "flag", "" if is_unsettled else flags(table, usual))
    return ranked(table, figures["chosen"])


def _repriced(
    table: pd.DataFrame, pricing: Pricing, asked: list[str] | None, notes: list[str]
) -> pd.DataFrame:
    """The bargains first, as a card may look poor only because it is sold beside one."""
    cards: dict[Any, Any] = {card: card for card in pricing.costs}  # a table's index has only text
    first = pricing.trial

    def mend(flagged: list[str]) -> None:
        priced = [cards[name] for name in flagged if name in cards]
        for card in priced[:_REPRICED] if asked is None else (c for c in priced if c in asked):
            table.loc[card, "fair_cost"] = pricing.mend(card, str(table.loc[card, "flag"]))
        if asked is None and (left := ", ".join(priced[_REPRICED:])):
            notes.append(f"No fair cost was sought for {left}. Name any of them in reprice.")

    mend([*table.index[table["flag"] == ALWAYS]])
    if pricing.trial is not first:
        choices = pricing.trial.observed["chosen"]
        is_chosen = choices["estimate"].reindex(table.index) >= SELDOM
        table.loc[table["flag"].isin([NEVER, UNOFFERED]) & is_chosen, "flag"] = CROWDED
        table = ranked(table, choices)
    elif ALWAYS in (raised := {*table["flag"]}) and raised & {NEVER, UNOFFERED}:
        notes.append("Mend the cards that are always right first: they may crowd out the rest.")
    mend([*table.index[table["flag"].isin([TRAP, NEVER, UNOFFERED])][::-1]])
    if idle := [c for c in asked or () if c not in cards or table["flag"][c] in ("", CROWDED)]:
        notes.append(f"With no cost or no fault to mend, {', '.join(idle)} was not repriced.")
    return table
