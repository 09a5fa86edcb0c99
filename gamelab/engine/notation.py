"""How a compiled game turns its records and move numbers into text and plain data."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping
from typing import Any

from gamelab.engine.errors import InputError, brief, unknown
from gamelab.engine.knobs import Setting


class Notation(ABC):
    """One is made for each setting. Kernels called from here run as plain Python."""

    def __init__(self, setting: Setting, knobs: Any) -> None:
        self.setting = setting
        self.knobs = knobs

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

    def set_up(self, state: Any, setup: Any) -> None:
        """Turn a game that has just started into the position `setup`."""
        raise InputError("This game takes no setup.")

    @staticmethod
    def opening(snapshot: dict[str, Any]) -> str:
        """How a game began, for the top of a transcript."""
        return ""

    @staticmethod
    def narrate(before: dict[str, Any], action: str, after: dict[str, Any]) -> str:
        """What a move did, for a transcript, from the snapshots on each side of it."""
        return ""


def checked_keys(part: Any, known: Collection[str], where: str) -> Mapping[str, Any]:
    """A part of a setup, which must be a mapping with only these keys."""
    if not isinstance(part, Mapping):
        raise InputError(f"{where} must be a dict, not {brief(part)}.")
    for key in part:
        if key not in known:
            raise unknown("key", key, known, f"in {where}")
    return part
