"""The cost at which a flagged card becomes a real choice."""

import bisect
import math
from dataclasses import replace

from gamelab.analysis.card_flags import ALWAYS, MOSTLY, SELDOM, TELLING, TRAP
from gamelab.kit.sheets import Card
from gamelab.runs.progress import say
from gamelab.tools.card_trial import CardTrial

_TOO_GOOD, _SOUND, _TOO_POOR = 1, 0, -1


class Pricing:
    """It mends one card at a time, and each stays mended while the next is priced."""

    def __init__(
        self, trial: CardTrial, sheets: dict[Card, str], columns: dict[Card, str], notes: list[str]
    ) -> None:
        """For each card, the knob that is its sheet, and the column of its cost."""
        self.trial = self._first = trial
        self._sheets, self._columns, self._notes = sheets, columns, notes
        self.costs: dict[str, float] = {card: getattr(card, columns[card]) for card in columns}

    def _ladder(self, card: Card, dearer: bool) -> list[float]:
        """From its cost outwards, in the steps that its column uses."""
        now = self.costs[card]
        others = [self.costs[c] for c in self._columns if self._sheets[c] == self._sheets[card]]
        step = math.gcd(*(round(100 * cost) for cost in others)) / 100 or 1
        end = max(1.5 * max(others), now + 2 * step) if dearer else min(0, *others)
        steps = range(1, int(abs(end - now) / step + 1e-9) + 1)
        return [now, *(round(now + n * step * (1 if dearer else -1), 2) for n in steps)]

    def mend(self, card: Card, flag: str) -> float:
        """The nearest cost at which the card is sound, or NaN with a note that says why not."""
        fault = _TOO_GOOD if flag == ALWAYS else _TOO_POOR
        ladder = self._ladder(card, fault == _TOO_GOOD)
        knob = f"{self._sheets[card]}.{card}.{self._columns[card]}"
        tried: dict[float, tuple[int, CardTrial]] = {}

        def has_turned(cost: float) -> bool:
            trial = self.trial
            if cost != ladder[0]:
                trial = replace(trial, knobs=trial.knobs | {knob: cost}, folder=None)
            if trial.shown:
                say(f"Trying {card} at {cost:g}.")
            tried[cost] = _lean(trial, card, flag == TRAP), trial
            return tried[cost][0] != fault

        # Mending another card may have mended this one.
        place = bisect.bisect_left(ladder, True, int(self.trial is self._first), key=has_turned)
        last = ladder[min(place, len(ladder) - 1)]
        if last in tried and (note := tried[last][1].unsettled()):
            self._notes.append(f"{card} could not be judged at {last:g}. {note}")
            return math.nan
        if place < len(ladder) and tried[ladder[place]][0] == _SOUND:
            self.trial = tried[ladder[place]][1]
            return ladder[place]
        why = (
            f"is no real choice even at {ladder[-1]:g}"
            if place == len(ladder)
            else f"goes straight to the other extreme at {ladder[place]:g}"
        )
        self._notes.append(f"{card} {why}. Change what it does, and not its cost.")
        return math.nan


def _lean(trial: CardTrial, card: str, was_trap: bool) -> int:
    """By the estimates, as a wide interval would let a card off at the first step."""
    chosen = trial.observed["chosen"]["estimate"][card]
    if not chosen >= SELDOM:
        return _TOO_POOR
    if chosen <= MOSTLY and not was_trap:
        return _SOUND
    losses, usual = trial.losses([card])
    loss = losses["estimate"].item()
    if was_trap and loss < 0:
        return _TOO_POOR
    return _TOO_GOOD if chosen > MOSTLY and loss > TELLING * abs(usual) else _SOUND
