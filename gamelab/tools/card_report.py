"""A verdict on every card of a sheet, and the cost that would mend a wrong one."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from gamelab.analysis import card_metrics, strength, summary
from gamelab.analysis.card_flags import UNOFFERED, ranked
from gamelab.analysis.groups import Query
from gamelab.analysis.run import Names, Run, Where, check_run
from gamelab.backends.python.observers import KEY, Design
from gamelab.engine.bots import BotLike
from gamelab.inputs.errors import InputError, brief, find, listed, whole
from gamelab.runs import progress as progress_bars
from gamelab.runs.experiment import MAX_DEALS
from gamelab.runs.plan import Cell
from gamelab.runs.replay import Using
from gamelab.runs.workers import checked_jobs
from gamelab.tools import card_verdicts
from gamelab.tools.card_pricing import Pricing
from gamelab.tools.card_sheets import CardSheets
from gamelab.tools.card_trial import CardTrial, Faction
from gamelab.tools.sweeps import run_experiment

_DEALS, _DEALS_IN_PYTHON = 1000, 200  # by default
_WATCHED_AGAIN = 50  # games of the run for each of those, to be sure that a card was never offered
_FIRST = ["cost", "flag", "fair_cost", "worth", "loss", *card_metrics.METRICS, "partner", "synergy"]


def card_report(
    run: Run,
    *,
    bot: BotLike | None = None,
    where: Where = None,
    by: str | None = None,
    reprice: Names | bool = True,
    cost: str | None = None,
    deals: int | None = None,
    level: float = 0.95,
    using: Using = (),
    jobs: int | None = None,
    progress: bool = True,
) -> pd.DataFrame:
    """A row for each card of a game's sheet, from the most overpowering to the most useless.

    One bot plays itself while chance decides who gets which card, which shows what a copy is worth.

    Args:
        run: Of a game with a sheet, from `gl.sweep` or `gl.load`.
        bot: The one to judge by. The default is the run's learner, or else its best bot.
        where: Knob values that pick one setting, and perhaps a faction. The default is the setting
            that is nearest to the default rules.
        by: The name of the game's `gl.Faction`, for a verdict on each faction's cards.
        reprice: Cards to find a `fair_cost` for, if they are flagged. True means the worst two at
            each end, and False none.
        cost: The sheet's column of costs. The default is `cost` or `price`.
        deals: For each card, from each seat. The default is 1,000, or the run's up to 200 if the
            game cannot be compiled.
        level: How sure each interval is. Those of `worth` all hold together, as do those of `loss`.
        using: Your own bots or game, which a loaded run does not hold.
        jobs: Workers, or -1 for all cores. The default is all, unless the work is short.
        progress: Show progress bars.
    """
    check_run(run, "card_report")
    level, plan = summary.checked_level(level), run.plan
    cells, notes = _at_one_setting(run, where)
    bot = judge_of(run, cells) if bot is None else bot
    own = (bot,) if isinstance(bot, str) and bot in plan.bots else ()
    game: Any
    game, setting, bots = run.code_of(replace(cells[0], lineup=own), using)
    judge = (bots[0] if own else game.bot(bot)).with_weights(None)
    sheets = CardSheets(game, setting, cost)
    factions = _factions(plan.schema.faction, game.factions(setting), by, where)
    asked = (
        [] if isinstance(reprice, bool) else [find(KEY, c, sheets.homes) for c in listed(reprice)]
    )
    if deals is None:
        with progress_bars.compiling(progress):
            game.speed_up([judge])
        tries = _DEALS if game.is_quick([judge]) else min(max(plan.deals, 2), _DEALS_IN_PYTHON)
        deals = min(max(plan.deals, 2), tries)
    else:
        tries = deals = whole("deals", deals, 2, MAX_DEALS)
    design = {"deals": deals, "seed": plan.seed, "duplicate": plan.duplicate}
    options = run.folder, level, checked_jobs(jobs), progress
    trial = CardTrial(game, judge, game.changed(setting), design, tries, *options)
    trial.notes += notes
    unsettled = trial.unsettled(plan.strength.get((cells[0].setting, judge.label)))
    tables = card_verdicts.figures_of(trial, sheets, factions)
    _judge(trial, sheets, tables, unsettled)
    unmet = [] if unsettled else _never_offered(run, cells, trial, using)
    pairs, first = card_verdicts.pairs_of(trial, factions), tables[factions[0]]
    changes: list[dict[str, Any]] = []
    for faction, table in tables.items():
        table["cost"], table["fair_cost"] = sheets.costs(trial), math.nan
        table.loc[unmet, "flag"] = UNOFFERED
        _add_partners(table, pairs[faction])
        tables[faction] = table = ranked(_in_play(trial, sheets, table, faction))
        if not unsettled:
            pricing = Pricing(trial, sheets, faction)
            pricing.fill_in(table, None if reprice is True else asked)
            changes += pricing.changes
    table = _joined(plan.schema.faction, tables)
    summary.warn(notes := list(dict.fromkeys(trial.notes)), 1)
    table.attrs = {
        "level": level,
        "bot": judge.label,
        "measure": trial.measure,
        "setting": plan.labels(cells[0].setting),
        "faction": plan.schema.faction * (factions != [None]),
        "deals": deals,
        "tried": len(trial.luck.result) // trial.seats,
        "unit": card_verdicts.unit_of(trial),
        "changes": changes,
        "judged_by": "draw" if trial.is_drawn else "take" if trial.cards.is_market else "play",
        "taking": [*trial.cards.taking],
        "playing": [*trial.cards.playing],
        "riddance": [*trial.cards.riddance],
        "staples": card_verdicts.starters(trial) + card_verdicts.needed(trial, sheets, first),
        "pairs": [trial.where(faction) | one for faction in factions for one in pairs[faction]],
        "cautions": notes,
    }
    return strength.mark(table, True, unsettled)


def _at_one_setting(run: Run, where: Where) -> tuple[list[Cell], list[str]]:
    plan, query = run.plan, Query(run.plan, "win_rate", None, where)
    for name in query.where.keys() - {*plan.settings[0], plan.schema.faction}:
        raise InputError(f"where picks a setting by its knobs, and {name} is not one.")
    kept = query.cells()
    first, *others = plan.nearest_first({cell.setting for cell in kept})
    knobs = ", ".join(f"{name}={value}" for name, value in plan.labels(first).items())
    notes = [f"The cards are judged at {knobs}. Pick another setting with where."] * bool(others)
    return [cell for cell in plan.cells if cell.setting == first], notes


def _factions(name: str, every: Sequence[str], by: object, where: Where) -> list[Faction]:
    if by is not None and (not name or [str(one).lower() for one in listed(by)] != [name.lower()]):
        usage = f"Give by={name!r}" if name else "This game has no gl.Faction"
        raise InputError(f"Cards can be judged by faction, and not by {brief(by)}. {usage}.")
    asked = [value for key, value in (where or {}).items() if str(key).lower() == name.lower()]
    picked = [find(name, one, every) for value in asked for one in listed(value)]
    return [*map(str, picked or (every if by else ()))] or [None]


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


def _judge(
    trial: CardTrial, sheets: CardSheets, tables: card_verdicts.Tables, unsettled: str
) -> None:
    judge, notes = trial.bot, trial.notes
    if not trial.counted("offers_").any():
        notes.append("No move offers a choice of a card by its name, so none can be flagged.")
    elif given := ", ".join(card_verdicts.unchosen(trial, sheets)):
        notes.append(f"Cards that come to a player unasked are never flagged: {given}.")
    if unsettled:
        notes += [unsettled, "So no card is flagged, and no fair cost is sought."]
        for table in tables.values():
            table["flag"] = ""
    else:
        card_verdicts.flag(trial, sheets, tables)
    if not judge.learner and judge.kind != "search":
        notes.append(
            f"These figures are for the habits of {judge.label}. For strong play, give "
            "bot='learner'."
        )


def _never_offered(run: Run, cells: list[Cell], trial: CardTrial, using: Using) -> list[str]:
    """The whole run is watched, if any card is still unmet and that takes no great time."""
    met = trial.counted("offers_ + starts_ + draws_ + takes_ + plays_") > 0
    met |= abs(trial.luck.luck).sum(0)[:-1] > 0
    if met.all() or not trial.counted("offers_").any():
        return []
    unmet, plan = [*met.index[~met]], run.plan
    if plan.deals <= trial.design["deals"] and all({*c.lineup} == {trial.bot.label} for c in cells):
        return unmet
    try:
        lineups = [[bot.with_weights(None) for bot in run.code_of(c, using)[2]] for c in cells]
    except InputError:  # a loaded run may lack its other bots
        lineups = []
    searches = any(bot.kind == "search" for lineup in lineups for bot in lineup)
    if not lineups or searches or len(cells) * plan.deals > _WATCHED_AGAIN * trial.tries:
        trial.notes.append(
            f"Nobody was offered {', '.join(unmet)} in these games. The rest of the run was not "
            "looked through."
        )
        return []
    experiment = trial.experiment(lineups, Design(trial.cards), deals=plan.deals)
    experiment.learned.update(trial.trained(trial.experiment(lineups)).learned)
    again = run_experiment(experiment, jobs=trial.jobs, progress=trial.shown)
    counts = card_metrics.mean_of(again, "offers_ + draws_ + takes_ + plays_", trial.cards, {})
    return [card for card in unmet if not counts[card]]


def _add_partners(table: pd.DataFrame, pairs: list[dict[str, Any]]) -> None:
    table["partner"], table[["synergy", "synergy_low", "synergy_high"]] = "", math.nan
    for pair in reversed(pairs):  # so that each card's best is left
        for card, partner in (pair["cards"], pair["cards"][::-1]):
            figures = [partner, pair["synergy"], pair["low"], pair["high"]]
            table.loc[card, ["partner", "synergy", "synergy_low", "synergy_high"]] = figures


def _in_play(
    trial: CardTrial, sheets: CardSheets, table: pd.DataFrame, faction: Faction
) -> pd.DataFrame:
    """Without other factions' cards, or a sheet of something else, whose rows nobody ever has."""
    is_met = trial.counted("offers_ + starts_ + draws_ + takes_", faction) > 0
    homes = table.index.map(sheets.homes)
    is_kept = homes.isin(homes[is_met]) | (not is_met.any())
    return table[is_kept if faction is None else is_met]


def _joined(name: str, tables: card_verdicts.Tables) -> pd.DataFrame:
    parts = []
    for faction, table in tables.items():
        table = ranked(table)[[*_FIRST, *(one for one in table if one not in _FIRST)]]
        parts.append(table.rename_axis(KEY).reset_index())
        if faction is not None:
            parts[-1].insert(0, name, faction)
    return pd.concat(parts, ignore_index=True)
