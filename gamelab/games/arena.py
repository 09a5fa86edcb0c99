"""What the arena's games share: two seats, an ante each, and moves of a word and numbers."""

from typing import Any

from gamelab.engine.knobs import Knob, Setting
from gamelab.engine.metrics import PAYOUT, Metric, mean
from gamelab.engine.records import Record
from gamelab.inputs.errors import IllegalAction, InputError, brief


class ArenaKnobs(Record):
    ante = Knob(1.0, low=0, high=1_000_000, doc="What each seat stakes on the match.")


def check_not_above(setting: Setting, lower: str, upper: str) -> None:
    if setting[lower] > setting[upper]:
        raise InputError(f"{lower} {setting[lower]} is above {upper} {setting[upper]}.")


def payouts(*, forfeit: str = "0") -> dict[str, Metric]:
    """The winner takes both antes and a draw returns them. `forfeit` is when the house has them."""
    return {
        PAYOUT: mean(
            f"ante * (2 * won - (winner >= 0) - ({forfeit}))",
            doc="A seat's net winnings a match.",
        ),
        "house_take": mean(
            f"2 * ante * ({forfeit})", doc="Antes that go to the house a match, by double forfeit."
        ),
    }


def read_amount(word: str, most: int) -> int:
    """A number in a move. One above `most` reads as `most`, which the rules then refuse."""
    if not (word.isascii() and word.isdigit()):
        raise IllegalAction(f"{brief(word)} is not a whole number.")
    return min(int(word.lstrip("0")[:19] or 0), most)


def for_each_seat(value: object, what: str) -> list[Any]:
    """A part of a setup that has one entry a seat."""
    if not isinstance(value, list | tuple) or len(value) != 2:
        raise InputError(f"setup's {what} must list seat 0's and seat 1's, not {brief(value)}.")
    return list(value)
