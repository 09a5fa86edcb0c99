"""From a trial's games to the worth of each card, its flag, and the pairs that help each other."""

import math
from collections.abc import Sequence
from typing import Any

import pandas as pd

from gamelab.analysis import card_flags, card_metrics, card_worth
from gamelab.analysis.card_flags import ALWAYS, NEVER, TRAP
from gamelab.tools.card_sheets import CardSheets
from gamelab.tools.card_trial import CardTrial, Faction

_PAIRS = 5  # the most that are put to the test
_PROMISING = 0.6  # of its margin
_BULK = 0.25  # of a fixed deck
_GOAL, _RESOURCE = 2 / 3, 1 / 3  # of a player's wins, lost without a dearest card, or the bulk
_WORTH = ["worth", "worth_low", "worth_high", "least", "most"]

Tables = dict[Faction, pd.DataFrame]


def unit_of(trial: CardTrial) -> float:
    """Twice the standard deviation of a result, which is 1 for a win in a game for two."""
    return 2 * float(trial.luck.result.std())


def worth_of(
    trial: CardTrial, sheets: CardSheets, faction: Faction, luck: card_worth.Luck | None = None
) -> pd.DataFrame:
    """By card, beside a typical one; and the `least` and `most` for one that can be at fault."""
    names = trial.cards.names
    found = card_worth.effects((luck or trial.luck).of(faction), trial.level)
    found = found[found.index < len(names)].rename(index=dict(enumerate(names)))
    found["sheet"] = found.index.map(sheets.homes)
    # The cost of a card that is drawn is paid as it is played, and so is in its effect already.
    costs = sheets.costs(trial).reindex(found.index) * (math.nan if trial.is_drawn else 1)
    exempt = {*starters(trial), *unchosen(trial, sheets)}
    table = pd.DataFrame(math.nan, [*names], _WORTH)
    for _, own in found.groupby(["group", "sheet"]):
        peers = [card for card in own.index if card not in exempt]
        worth = card_worth.over_typical(own["effect"], costs[own.index], peers or [*own.index])
        for name, side in (("worth", 0), ("worth_low", -1), ("worth_high", 1)):
            table.loc[own.index, name] = worth + side * own["margin"]
        if len(peers) > 1:
            measured = worth[peers].to_numpy(), own["error"][peers].to_numpy()
            for name, limit in card_flags.limits(*measured, unit_of(trial)).items():
                table.loc[peers, name] = limit
    return table


def starters(trial: CardTrial) -> list[str]:
    """Cards that every player of a market starts with. They are staples, and meant to be weak."""
    is_everyones = trial.counted("starts_ > 0") > 0.99
    return [*is_everyones.index[is_everyones & trial.cards.is_market]]


def needed(trial: CardTrial, sheets: CardSheets, table: pd.DataFrame) -> list[str]:
    """The other staples: a market's dearest cards, or the bulk of every fixed deck, if players
    cannot do without them."""
    if trial.cards.is_market:
        costs = sheets.costs(trial)
        cards, share = costs.index[costs == costs.max()], _GOAL
    else:
        copies = trial.counted("starts_")
        is_bulk = copies >= max(_BULK * copies.sum(), 2 * copies[copies > 0].median())
        cards, share = copies.index[is_bulk & (trial.counted("starts_ > 0") > 0.99)], _RESOURCE
    return [card for card in cards if table["loss"][card] > share * abs(trial.luck.usual)]


def unchosen(trial: CardTrial, sheets: CardSheets) -> list[str]:
    """Cards that befall a seat, such as curses and events, and are not meant to be on a par."""
    if trial.cards.is_market:
        return []
    is_given = (trial.counted("takes_") > 0) & (trial.counted("starts_") == 0)
    is_free = ~(sheets.costs(trial).reindex(is_given.index) > 0)
    return [*is_given.index[is_given | (is_free & (trial.counted("offers_") == 0))]]


def _observed(trial: CardTrial, faction: Faction) -> dict[str, pd.DataFrame]:
    where = trial.where(faction)
    figures, notes = card_metrics.measured(trial.watched, trial.cards, where, trial.level)
    trial.notes += notes
    return figures


def figures_of(trial: CardTrial, sheets: CardSheets, factions: Sequence[Faction]) -> Tables:
    """All but the flags."""
    observed = {faction: _observed(trial, faction) for faction in factions}
    tables = {faction: worth_of(trial, sheets, faction) for faction in factions}
    offers = trial.counted("offers_")
    losses = trial.losses([*offers.index[offers > 0]], factions) if offers.any() else {}
    for faction, table in tables.items():
        figures = {"loss": losses.get(faction, observed[faction]["chosen"])} | observed[faction]
        for end, column in (("", "estimate"), ("_low", "low"), ("_high", "high")):
            for name, own in figures.items():
                table[name + end] = own[column]
    return tables


def flag(trial: CardTrial, sheets: CardSheets, tables: Tables) -> None:
    """Fill in `flag`. A learner has the last word on any card that the bot may have misplayed."""
    unit, leans = unit_of(trial), {}
    for faction, table in tables.items():
        lean = card_flags.leans(table)
        is_missed = trial.cards.is_market & card_flags.is_missed(table["loss_low"], unit)
        is_staple = table.index.isin(needed(trial, sheets, table))
        leans[faction] = lean[((lean > 0) | ((lean < 0) & ~is_missed)) & ~is_staple]
    poor = sorted({card for lean in leans.values() for card in lean.index[lean < 0]})
    is_weak = not trial.bot.learner and trial.bot.kind != "search"
    if poor or (is_weak and any(map(len, leans.values()))):
        learner = trial.by_a_learner(poor if trial.cards.is_market else ())
        losses = learner.losses(poor, [*tables]) if poor and trial.cards.is_market else {}
        for faction, table in tables.items():
            second = worth_of(learner, sheets, faction)
            if losses:
                second["loss_low"] = losses[faction]["low"]
                second["chosen_high"] = _observed(learner, faction)["chosen"]["high"]
            doubted = leans[faction] if is_weak else leans[faction][leans[faction] < 0]
            for card, lean in doubted.items():
                leans[faction][card] = _reviewed(trial, table, second, str(card), lean)
    for faction, table in tables.items():
        lean = leans[faction].reindex(table.index)
        rules = [
            (lean > 0, ALWAYS),
            ((lean < 0) & (table["loss_high"] < 0), TRAP),
            (lean < 0, NEVER),
        ]
        table["flag"] = pd.Series("", table.index).case_when(rules)


def _reviewed(
    trial: CardTrial, table: pd.DataFrame, second: pd.DataFrame, card: str, lean: int
) -> int:
    """The card's lean in the light of a learner's `second` opinion, whose worth it may take."""
    row: Any = second.loc[card]
    is_missed = lean < 0 and card_flags.is_missed(row.get("loss_low", 0), unit_of(trial))
    if not (is_missed or card_flags.is_cleared(row, table["worth"][card])):
        return lean
    how = "a learner that was made to use it" if lean < 0 else "a learner"
    said = f"{card} looks too {'poor' if lean < 0 else 'good'} as {trial.bot.label} plays, but not"
    if card_flags.leans(second)[card] <= 0:
        trial.notes.append(f"{said} to {how}.")
        return 0
    trial.notes.append(f"{said} to {how}, which finds it too good. Its worth is that learner's.")
    table.loc[card, _WORTH] = row[_WORTH]
    return 1


def pairs_of(trial: CardTrial, factions: Sequence[Faction]) -> dict[Faction, list[dict[str, Any]]]:
    """Those that look better together, and are so in two experiments. The figures are the second's,
    which has fewer pairs to share its games, and did not pick them. The best come first."""
    names, count = trial.cards.names, max(_PAIRS // len(factions), 3)
    pairs = {one: card_worth.likely_pairs(trial.luck.of(one), count) for one in factions}
    least, found = card_flags.SYNERGY * unit_of(trial), {one: list[Any]() for one in factions}
    for name, sureness in (("pairs", _PROMISING), ("pairs again", 1)):
        if not (named := {(a, b): (names[a], names[b]) for own in pairs.values() for a, b in own}):
            break
        fresh = trial.luck_with([*named.values()], name)
        for faction, own in pairs.items():
            given = fresh.of(faction), own, trial.level, trial.measure == "win_rate"
            gains = zip(card_worth.synergies(*given) if own else [], own, strict=True)
            kept = sorted(one for one in gains if one[0][0] > max(sureness * one[0][1], least))
            pairs[faction] = [pair for _, pair in kept]
            found[faction] = [
                {"cards": named[pair], "synergy": gain, "low": gain - margin, "high": gain + margin}
                for (gain, margin), pair in reversed(kept)
            ]
    return found
