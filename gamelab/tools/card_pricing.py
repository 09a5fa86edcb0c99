"""The cost, or failing that another number, at which a flagged card is worth what others are."""

import bisect
import math
from typing import Any

import pandas as pd

from gamelab.analysis.card_flags import ALWAYS, CROWDED, NEVER, TOO_POOR, TRAP, is_cleared
from gamelab.runs.progress import say
from gamelab.tools.card_sheets import CardSheets
from gamelab.tools.card_trial import CardTrial, Faction
from gamelab.tools.card_verdicts import worth_of

_REPRICED = 2  # cards at each end of the ranking, by default
_MORE_PRACTICE = 3, 6  # times the usual, for a learner that a fair cost leaves unsettled


class Pricing:
    """It mends one card at a time, and each stays mended while the next is priced."""

    def __init__(self, trial: CardTrial, sheets: CardSheets, faction: Faction) -> None:
        self._trial = self._first = trial
        self._sheets, self._faction, self._notes = sheets, faction, trial.notes
        self.changes: list[dict[str, Any]] = []

    def fill_in(self, table: pd.DataFrame, asked: list[str] | None) -> None:
        """The bargains first, as a card may look poor only because it is sold beside one."""

        def mend(flagged: pd.Index) -> None:
            priced = [card for card in flagged if self._sheets.cell_to_change(card)]
            for card in priced[:_REPRICED] if asked is None else (c for c in priced if c in asked):
                has_cost = pd.notna(table["cost"][card])
                fair = self._mend(card, table["worth"][card], has_cost)
                table.loc[card, "fair_cost"] = fair if has_cost else math.nan
            if asked is None and (left := ", ".join(priced[_REPRICED:])):
                self._notes.append(f"No fair cost was sought for {left}. Name any in reprice.")

        mend(table.index[table["flag"] == ALWAYS])
        if self._trial is not self._first:
            now: Any = self._worth(self._trial)
            for card in table.index[table["flag"].isin([TRAP, NEVER])]:
                if is_cleared(now.loc[card], table["worth"][card]):
                    table.loc[card, "flag"] = CROWDED
        mend(table.index[table["flag"].isin(TOO_POOR) & (table["seen"] > 0)][::-1])
        is_priced = table["flag"].isin([ALWAYS, *TOO_POOR])
        if idle := ", ".join(card for card in asked or () if not is_priced.get(card)):
            self._notes.append(f"With no fault to mend, {idle} was not repriced.")

    def _worth(self, trial: CardTrial) -> pd.DataFrame:
        return worth_of(trial, self._sheets, self._faction)

    def _mend(self, card: str, worth: float, is_cost: bool) -> float:
        """The value at which its worth is nearest to 0; or NaN, with a note that says why."""
        sheet, column, values = self._sheets.cell_to_change(card)  # type: ignore[misc]
        knob, now = f"{sheet}.{card}.{column}", float(values[card])
        is_good = worth > 0  # which one that was never offered is not
        ladder = _ladder(now, values, is_good if is_cost else now < values.median())
        tried: dict[float, tuple[Any, CardTrial]] = {}

        def has_turned(cost: float) -> bool:
            if self._trial.shown:
                say(f"Trying {card} at {column} {cost:g}.")
            latest = [self._trial, *(trial for _, trial in tried.values())][-1]
            trial = latest.at({knob: cost}, self._first.tries // 2 + 1)
            tried[cost] = self._worth(trial).loc[card], trial
            return (tried[cost][0]["worth"] > 0) != is_good  # one that nobody can afford has none

        place = bisect.bisect_left(ladder, True, key=has_turned)
        near = [cost for cost in ladder[max(place - 1, 0) : place + 1] if cost in tried]
        sound = [cost for cost in near if _is_sound(tried[cost][0], worth)]
        if not sound:
            end = ladder[min(place, len(ladder) - 1)] if ladder else now
            why = "goes straight to the other extreme" if place < len(ladder) else "is no better"
            self._notes.append(f"{card} {why} at {column} {end:g}. Change something else about it.")
            return math.nan
        fair = min(sound, key=lambda cost: abs(tried[cost][0]["worth"]))
        trial = tried[fair][1]
        for practice in _MORE_PRACTICE:
            trial = trial.at({}, trial.tries, practice) if trial.unsettled() else trial
        if note := trial.unsettled():
            self._notes.append(f"{card} could not be judged at {fair:g}. {note}")
            return math.nan
        fresh = worth_of(trial, self._sheets, self._faction, trial.fresh_luck())
        if not _is_sound(fresh.loc[card], worth):
            self._notes.append(f"{card} seemed sound at {fair:g}, but was not on fresh deals.")
            return math.nan
        self._trial = trial
        change = {"card": card, "knob": knob, "column": column, "from": now, "to": fair}
        self.changes.append(self._trial.where(self._faction) | change)
        return fair


def _ladder(now: float, column: pd.Series, rises: bool) -> list[float]:
    """From a value outwards, in the steps that its column uses."""
    step = math.gcd(*(round(100 * value) for value in column)) / 100 or 1
    end = max(1.5 * column.max(), now + 2 * step) if rises else min(0, column.min())
    steps = range(1, int(abs(end - now) / step + 1e-9) + 1)
    return [round(now + n * step * (1 if rises else -1), 2) for n in steps]


def _is_sound(row: Any, before: float) -> bool:
    """Within its limits; or, where games are few, possibly at 0 and far nearer than `before`."""
    may_be_typical = row["worth_low"] <= 0 <= row["worth_high"]
    is_nearer = may_be_typical and abs(row["worth"]) < abs(before) / 4
    return bool(is_nearer or row["least"] <= row["worth"] <= row["most"])
