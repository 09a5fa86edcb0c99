"""Seating a user's compiled bot, which is written like a plain one: (view, actions, rng)."""

import dis
import inspect
from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache
from typing import Any

from gamelab.engine.bots import Bot
from gamelab.engine.errors import IllegalAction, InputError
from gamelab.engine.loop import Kernel
from gamelab.engine.notation import Notation
from gamelab.engine.user_code import as_kernel, texts_in


def moves_named(bot: Bot, notation: Notation) -> dict[str, int]:
    """The numbers of the moves that a bot's code spells out."""
    moves = {}
    for text in sorted(_texts(bot.version, bot.code)):
        with suppress(IllegalAction):
            moves[text] = notation.read_move(text)
    return moves


@lru_cache(maxsize=64)
def _texts(version: str, code: Any) -> set[str]:
    return {text for text in texts_in(code) if text.strip() and len(text) < 100}


def seated(bot: Bot, moves: Mapping[str, int], list_allowed: Kernel) -> Kernel:
    """`actions` is the game's short list of move numbers, built only if the bot reads it."""
    code = bot.code
    names = list(inspect.signature(code).parameters)
    if names[3:] != list(bot.params) or any(
        isinstance(k.default, str) for k in bot.params.values()
    ):
        raise InputError(
            f"The compiled bot {bot.name} may take only numbers, with defaults, after "
            "(view, actions, rng)."
        )
    # Numba cannot spread a list into a call, so the call is written out.
    params = "".join(
        f", {type(knob.default).__name__}(chair.params[{place}])"
        for place, knob in enumerate(bot.params.values())
    )
    count = "list_allowed(chair, desk.moves)" if _reads(code, names[1]) else "0"
    scope: dict[str, Any] = {"bot": as_kernel(code, moves), "list_allowed": list_allowed}
    call = f"bot(chair.sees, desk.moves[:{count}], chair.mind.rng{params})"
    exec(f"def choose(chair, desk): return {call}", scope)
    return scope["choose"]


def _reads(code: Any, argument: str) -> bool:
    for step in dis.get_instructions(code):
        if argument in (step.argval if isinstance(step.argval, tuple) else (step.argval,)):
            return True
    return False
