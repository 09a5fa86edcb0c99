"""The parts of `gl.Game` that differ when it is compiled."""

from typing import Any

from gamelab.backends.llvm import values as v
from gamelab.backends.llvm.host_calls import linked
from gamelab.backends.llvm.runtime import output
from gamelab.backends.llvm.runtime.containers import distinct
from gamelab.backends.llvm.runtime.heap import (
    deep_copy,
    is_instance,
    is_listed,
    item,
    kind,
    register,
    set_slot,
    size,
    slot,
    unmark,
    visit,
)
from gamelab.backends.llvm.runtime.host import cached_call, call_host_unary, constant
from gamelab.backends.llvm.runtime.state import GAME
from gamelab.jit.compiler import pure
from gamelab.kit import plain_data, views
from gamelab.kit.game import Game
from gamelab.kit.piles import Cards
from gamelab.kit.secrets import Secrets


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


def verbs_moves(offers: Any) -> list[str]:
    """Most offers are a verb and at most one argument, which one host call settles."""
    return [
        cached_call(GAME.pair_move, constant(offer[0]), constant(offer[1]))
        if kind(offer) == v.TUPLE and len(offer) == 2
        else call_host_unary(GAME.move, offer)
        for offer in offers
    ]


def text_moves(offers: Any) -> list[str]:
    moves = sorted(offers) if kind(offers) == v.SET else list(offers)
    for move in moves:
        if not isinstance(move, str):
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
    if kind(value) == v.DICT:
        return {_as_key(key): as_data(value[key]) for key in value}
    if is_instance(value):
        if not _has_no_repr(type(value)):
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


def copied(value: Any, seat: int) -> Any:
    if not visit(clone := deep_copy(value)):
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


KIT_BUILTINS = {
    Cards.index: index,
    Cards.kinds: kinds,
    Game.count: count,
    Game.log: log,
    Game.play: play,
    Game.snapshot: snapshot,
    views.copied: copied,
}
