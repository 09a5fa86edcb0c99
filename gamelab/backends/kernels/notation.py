"""How a compiled game turns its records and move numbers into text and plain data."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any

from gamelab.engine.knobs import Setting
from gamelab.engine.state import NOBODY
from gamelab.engine.table import Data
from gamelab.inputs.errors import InputError, brief


class Notation(ABC):
    """One is made for each setting. Kernels called from here run as plain Python."""

    words: Mapping[str, Sequence[str]] = {}  # for those fields of a move's detail that are text

    def __init__(self, setting: Setting, knobs: Any) -> None:
        self.setting = setting
        self.knobs, self._as_set = knobs, knobs.tobytes()

    def check_knobs(self, knobs: Any) -> None:
        """After play, for a change that could not be seen in a rule's source."""
        if knobs.tobytes() != self._as_set:
            raise InputError("A rule of this variant has changed the knobs, which it may not do.")

    @abstractmethod
    def read_move(self, text: str) -> int:
        """A move's number. Unreadable text raises IllegalAction with the cause."""

    @abstractmethod
    def write_move(self, move: int) -> str: ...

    @abstractmethod
    def explain(self, refusal: int, move: int, state: Any) -> str:
        """The rule behind a refusal. A person reads it, so it must tell nothing hidden."""

    @abstractmethod
    def view(self, view: Any) -> dict[str, Any]: ...

    @abstractmethod
    def snapshot(self, state: Any) -> dict[str, Any]: ...

    @abstractmethod
    def set_up(self, state: Any, setup: Any) -> None:
        """Turn a game that has just started into the position `setup`."""

    @staticmethod
    def full_setup(setup: Data) -> Data:
        """A sweep's `setup`, with whatever is taken as meant."""
        return setup

    def kernels_set_up(self, setup: Data) -> bool:
        """Whether `start` lays out this setting's setup by itself, which is far quicker."""
        return False


def seat_or_none(seat: int) -> int | None:
    return None if seat == NOBODY else int(seat)


def turn_and_winner(to_act: int, winner: int) -> dict[str, Any]:
    return {"to_act": seat_or_none(to_act), "winner": seat_or_none(winner)}


def checked_list(items: object, name: str, most: int) -> list[Any]:
    if not isinstance(items, list | tuple) or len(items) > most:
        raise InputError(f"setup's {name} must be a list of at most {most}, not {brief(items)}.")
    return list(items)
