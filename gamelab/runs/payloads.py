"""Sending a game and its bots to other processes."""

import sys
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache
from importlib.metadata import version
from typing import Any

from gamelab.engine.bots import Bot
from gamelab.engine.code_summary import summary_of
from gamelab.engine.dependencies import Dependencies, is_built_in
from gamelab.engine.packing import pack, unpack
from gamelab.engine.rulebook import Rulebook
from gamelab.engine.versions import fingerprint
from gamelab.inputs.errors import InputError


@dataclass
class GameAndBots:
    """The game and its bots. Threads share it; it is packed once for any other worker."""

    game: Rulebook
    bots: dict[str, Bot]

    @property
    def _every_bot(self) -> list[Bot]:
        helpers = [one for bot in self.bots.values() for one in bot.with_helpers]
        return [*self.game.bots.values(), *helpers]

    @property
    def can_go_unasked(self) -> bool:
        """To other processes, where what it prints, or keeps in a global, would be lost."""
        functions = [bot for bot in self._every_bot if bot.kind == "python"]
        known = [(bot.code, bot.version) for bot in functions]
        if self.game.users_code:
            known.append((self.game.users_code, self.game.schema.version))
        for code, was in (pair for pair in known if not is_built_in(pair[0])):
            names = {name for one in Dependencies(code).functions for name in summary_of(one).names}
            if names & {"print", "breakpoint", "input", "pdb"} or fingerprint(code) != was:
                return False
        with suppress(InputError):
            return bool(self._packed)
        return False

    @cached_property
    def _packed(self) -> bytes:
        code = [bot.code for bot in self._every_bot]
        return pack((self.game, self.bots), [*self.game.users_parts(), *code])

    def __reduce__(self) -> tuple[Any, ...]:
        try:
            return Payload, (self._packed, _software())
        except InputError as error:  # which joblib would replace with its own
            return Payload, (b"", _software(), str(error))


@dataclass(frozen=True)
class Payload:
    """A packed game and bots. It is opened inside a worker's task, so that errors come home."""

    packed: bytes
    software: str
    refusal: str = ""  # why it could not be packed


@lru_cache(maxsize=1)
def _software() -> str:
    return f"gamelab {version('gamelab')} on Python {sys.version_info[0]}.{sys.version_info[1]}"


def opened(sent: GameAndBots | Payload) -> GameAndBots:
    """What a task was sent. A thread has the original, and any other worker a payload."""
    return _unpacked(sent) if isinstance(sent, Payload) else sent


@lru_cache(maxsize=4)
def _unpacked(payload: Payload) -> GameAndBots:
    if payload.refusal:
        raise InputError(payload.refusal)
    if payload.software != _software():
        raise InputError(
            f"A worker has {_software()}, but the sweep has {payload.software}. They must match."
        )
    try:
        return GameAndBots(*unpack(payload.packed))
    except ImportError as error:
        raise InputError(f"A worker lacks what your code imports: {error}.") from None
