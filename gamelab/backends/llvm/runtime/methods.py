"""The parts of `gl.Game` that differ when it is compiled."""

from typing import Any

from gamelab.backends.llvm import values as v
from gamelab.backends.llvm.host_calls import linked
from gamelab.backends.llvm.runtime import library, output
from gamelab.backends.llvm.runtime.containers import as_tuple, distinct, items_of
from gamelab.backends.llvm.runtime.heap import (
    is_instance,
    is_listed,
    is_mapping,
    is_odd,
    item,
    kind,
    register,
    set_slot,
    size,
    slot,
    unmark,
    visit,
)
from gamelab.backends.llvm.runtime.host import cached_call, call_host_unary, constant, moves_of
from gamelab.backends.llvm.runtime.operators import has_letters
from gamelab.backends.llvm.runtime.state import GAME
from gamelab.jit.compiler import pure
from gamelab.kit import plain_data, questions, views
from gamelab.kit.game import Game
from gamelab.kit.piles import Cards, Piles
from gamelab.kit.secrets import Secrets
from gamelab.players import tokens


def count(game: Any, name: str, seat: Any = None, amount: Any = 1, **keys: Any) -> None:
    if game is register(v.COUNTED):
        call = cached_call(linked, name, seat is None)
        for at in range(len(keys)):
            key, value = item(keys, 2 * at), item(keys, 2 * at + 1)
            call = cached_call(linked, cached_call(linked, call, key), constant(value))
        if seat is not None and not 0 <= seat < len(game.scores):
            raise ValueError("a count is for no seat")
        output.write_event(
            call_host_unary(GAME.entry, call), -1 if seat is None else int(seat), amount
        )


def log(game: Any, text: Any) -> None:
    pass


def play(game: Any, action: str) -> None:
    GAME.make(game, action)


def call(method: Any, given: tuple[Any, ...]) -> None:
    if len(given) == 0:
        method()
    elif len(given) == 1:
        method(given[0])
    elif len(given) == 2:
        method(given[0], given[1])
    elif len(given) == 3:
        method(given[0], given[1], given[2])
    elif len(given) == 4:
        method(given[0], given[1], given[2], given[3])
    else:
        raise TypeError("later is given over four arguments. Put some in a tuple")


def verbs_moves(offers: Any) -> list[str]:
    return moves_of(items_of(offers), GAME.move)


def text_moves(offers: Any) -> list[str]:
    moves = offers  # which may be the game's own list, so nothing changes it
    if kind(offers) != v.LIST:
        moves = sorted(offers) if kind(offers) == v.SET else list(offers)
    for move in moves:
        if not has_letters(move) and not isinstance(move, str):
            raise TypeError("actions must be text")
    return moves


def snapshot(game: Any) -> dict[str, Any]:
    return {
        name: as_data(value)
        for name, value in vars(game).items()
        if views.is_public(name, GAME.unlisted)
    }


def as_data(value: Any) -> Any:
    if is_listed(value) or type(value) is Cards or type(value) is Secrets:
        return [as_data(one) for one in value]
    if is_mapping(value):
        return {_as_key(key): as_data(value[key]) for key in value}
    if v.VIEW <= kind(value) < v.NO_KIND:
        if not is_instance(value) or not _has_no_repr(type(value)):
            raise TypeError("the usual view cannot show this object. Write view, or use a gl.Pile")
        return as_data(vars(value))
    return (
        call_host_unary(plain_data.as_data, value) if v.INTERNED <= kind(value) <= v.SET else value
    )


@pure
def _as_key(key: Any) -> Any:
    return next(iter(plain_data.as_data({key: 0})))


@pure
def _has_no_repr(owner: type) -> bool:
    return owner.__repr__ is object.__repr__


def index(pile: Any, value: Any) -> int:
    return pile.cards.index(value)


def kinds(pile: Any) -> list[Any]:
    return distinct(pile.cards)


def loop_over(pile: Any) -> list[Any]:
    return pile.cards.copy()


def copied(value: Any, seat: int) -> Any:
    if is_odd(value):
        return call_host_unary(_copied_alone, value)
    if not visit(clone := library.deep_copy(value)):
        return clone
    holders, done = [clone], 0
    while done < len(holders):
        holder, done = holders[done], done + 1
        for at in range(size(holder)):
            part = slot(holder, at)
            if is_instance(part) and (type(part) is Cards or type(part) is Secrets):
                set_slot(holder, at, part.seen(seat))
            elif visit(part):
                holders.append(part)
    for holder in holders:
        unmark(holder)
    return clone


@pure
def _copied_alone(value: Any) -> Any:
    """It holds no pile, so any seat will do."""
    return views.copied(value, 0)


def simpler(value: Any) -> Any:
    return dict(value) if is_mapping(value) else call_host_unary(tokens.simpler, value)


KIT_BUILTINS = {
    Cards.__iter__: loop_over,
    Cards.index: index,
    Cards.kinds: kinds,
    Game.count: count,
    Game.log: log,
    Game.play: play,
    Game.snapshot: snapshot,
    Piles: as_tuple,
    tokens.simpler: simpler,
    questions.call: call,
    views.copied: copied,
}
