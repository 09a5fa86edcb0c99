"""Seating a user's compiled bot, which is written like a plain one: (view, actions, rng)."""

import dis
import inspect
from typing import Any

from gamelab.engine.bots import Bot
from gamelab.engine.errors import InputError
from gamelab.engine.loop import Kernel
from gamelab.engine.user_code import as_kernel


def seated(bot: Bot, list_allowed: Kernel) -> Kernel:
    """`actions` is the game's short list of move numbers, built only if the bot reads it."""
    code = getattr(bot.code, "func", bot.code)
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
    scope: dict[str, Any] = {"bot": as_kernel(code), "list_allowed": list_allowed}
    call = f"bot(chair.sees, desk.moves[:{count}], chair.mind.rng{params})"
    exec(f"def choose(chair, desk): return {call}", scope)
    return scope["choose"]


def _reads(code: Any, argument: str) -> bool:
    for step in dis.get_instructions(code):
        if argument in (step.argval if isinstance(step.argval, tuple) else (step.argval,)):
            return True
    return False
