"""Seating a bot that is a function in plain Python: (view, actions, rng)."""

from collections.abc import Callable
from copy import deepcopy
from inspect import isroutine
from typing import Any, NamedTuple

from gamelab.engine.batch import BotFailed
from gamelab.engine.bots import Bot, wants_memory
from gamelab.engine.escape_analysis import reads
from gamelab.engine.rng import BOTS, generator
from gamelab.engine.rulebook import Player
from gamelab.engine.table import Table
from gamelab.inputs.errors import FAILURES, IllegalAction


def random(view: Any, actions: Any, rng: Any) -> Any:
    """Any listed action, each as likely as the next."""
    return actions[rng.integers(len(actions))]


class Seated(NamedTuple):
    """For one game."""

    code: Callable[..., str]
    rng: Any
    arguments: dict[str, Any]


def seated(bot: Bot, table: Table, seat: int) -> Seated:
    # A generator takes longer to make than a small game takes to play.
    rng = generator(table.seed, BOTS + seat) if bot.without or reads(bot.code, 2) else None
    arguments = bot.arguments(table.setting)
    if wants_memory(bot.code):
        arguments["memory"] = {}
    # An object could carry what it learnt into the next game, or into another seat.
    return Seated(bot.code if isroutine(bot.code) else deepcopy(bot.code), rng, arguments)


def function_player(bot: Bot, table: Table, seat: int) -> Player:
    (code, rng, arguments), denied = seated(bot, table, seat), bot.without

    def choose() -> str:
        legal = table.legal_actions()
        actions, view = table.allowed(legal, denied), table.own_view(seat)
        try:
            action = code(view, list(actions) if denied else actions, rng, **arguments)
        except FAILURES as error:
            raise BotFailed(seat) from error
        if denied and _is_denied(table, action, bot) and len(actions) < len(legal):
            return actions[rng.integers(len(actions))]
        return action

    return choose


def _is_denied(table: Table, action: str, bot: Bot) -> bool:
    """An illegal move is not denied: it goes on to be refused, and the bot is blamed."""
    try:
        table.copy().play(action)
    except IllegalAction:
        return False
    return table.uses(" ".join(action.split()), bot.without)


def refusal(table: Table, seat: int, action: object, error: Exception, is_users: bool) -> Exception:
    """The bot is blamed, unless a user's game had listed the move."""
    listed = table.legal_actions() if is_users else []  # which refuses any that are not text
    if isinstance(action, str) and action in listed:
        return RuntimeError(f"a listed move was refused: {error}")
    return BotFailed(seat)
