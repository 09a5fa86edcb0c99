"""Moves as verbs with arguments, which the rules never parse from text."""

import enum
import inspect
from collections.abc import Callable, Iterable
from operator import is_
from typing import Any, TypeVar

from gamelab.inputs.errors import InputError, brief, unknown
from gamelab.inputs.ownership import defined_at

F = TypeVar("F", bound=Callable[..., Any])
_MARK = "_gamelab_verb"
_KEPT = 1 << 14


def verb(method: F) -> F:
    """Make a game's method a kind of move. `legal_actions` offers it as `yield "buy", card`.

    Args:
        method: It makes the move, and is given whatever followed its name.
    """
    if not inspect.isfunction(method):
        raise InputError(f"gl.verb goes above a method of a gl.Game, not {brief(method)}.")
    setattr(method, _MARK, True)
    return method


class Move(str):
    """A move's text, such as `buy Forge`, with its `verb` (`"buy"`) and its `arguments`."""

    verb: str
    arguments: tuple[Any, ...]

    def __deepcopy__(self, memo: dict[int, object]) -> "Move":
        return self


class Verbs:
    """Those of one game. A child class may rewrite one without marking it again."""

    def __init__(self, game: type) -> None:
        self._game = game
        self.methods = {
            name: getattr(game, name)
            for parent in reversed(game.__mro__)
            for name, one in vars(parent).items()
            if inspect.isfunction(one) and getattr(one, _MARK, False)
        }
        self._made: dict[Any, Move] = {}

    def move(self, offer: object) -> Move:
        """From what `legal_actions` gave: a verb's name, or a tuple of that and its arguments."""
        try:
            move = self._made[offer]
        except (KeyError, TypeError):
            return self._new(offer)
        # Cards of one name are equal, though their costs differ from setting to setting.
        same = type(offer) is not tuple or all(map(is_, move.arguments, offer[1:]))
        return move if same else self._new(offer)

    def moves(self, offers: Any) -> list[Move]:
        return [self.move(offer) for offer in offers]

    def make(self, game: Any, move: Move) -> None:
        self.methods[move.verb](game, *move.arguments)

    def _new(self, offer: object) -> Move:
        if isinstance(offer, Move):
            return offer
        name, *arguments = offer if isinstance(offer, tuple) and offer else (offer,)
        if not isinstance(name, str):
            raise TypeError(f'a move starts with a verb, as in "buy", card, not {brief(name)}')
        if (name := name.replace(" ", "_")) not in self.methods:
            wrong = unknown("verb", name, self.methods, f"of {self._game.__name__}")
            is_one_text = " " in str(offer) and not arguments
            how = ' Give its arguments in a tuple, as in "buy", card.' if is_one_text else ""
            raise ValueError(unmarked(self._game, [name]) or f"{wrong}{how}")
        try:
            inspect.signature(self.methods[name]).bind(None, *arguments)
        except TypeError as error:
            raise TypeError(f"the move {brief(offer)} does not fit its verb: {error}") from None
        words = " ".join([name.replace("_", " "), *map(_word, arguments)])
        move = Move(" ".join(words.split()))
        move.verb, move.arguments = name, tuple(arguments)
        if len(self._made) > _KEPT:
            self._made.clear()
        try:
            self._made[offer] = move
        except TypeError:
            raise TypeError(
                f"a move's arguments must never change, so use a tuple in {brief(offer)}"
            ) from None
        return move


def unmarked(game: type, names: Iterable[str]) -> str:
    """What to write, if some of the moves that a game lists are the names of its own methods."""
    spelt = (name.replace(" ", "_") for name in sorted(names))
    methods = [name + at for name in spelt if (at := defined_at(getattr(game, name, None)))]
    if not methods:
        return ""
    return f"put @gl.verb above each method that is a move: {', '.join(methods)}"


def _word(argument: object) -> str:
    if isinstance(argument, enum.Enum):
        return argument.name
    if type(argument) is tuple:
        return ",".join(map(_word, argument)) or "none"
    return str(argument)
