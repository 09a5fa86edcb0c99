"""What a seat sees of a game made of piles, and what the learner notices. It also runs compiled."""

from copy import deepcopy
from typing import Any

import numpy as np

from gamelab.jit.compiler import pure
from gamelab.kit.piles import VIEWER, Cards, Piles
from gamelab.kit.secrets import Secrets


def shown(value: Any, seat: int) -> Any:
    """A copy, with None for each card or secret that the seat does not know."""
    kind = type(value)
    if kind is int or value is None or kind is bool or kind is float:
        return value
    if kind is Cards or kind is Secrets:
        return value.seen(seat)
    if kind is list or kind is tuple or kind is Piles:
        items = [shown(item, seat) for item in value]
        return items if kind is list or (value and type(value[0]) is Cards) else tuple(items)
    if kind is dict:
        return {key: shown(item, seat) for key, item in value.items()}
    return copied(value, seat)


def copied(value: object, seat: int) -> Any:
    """Any pile that is kept inside it is as the seat sees it."""
    if isinstance(value, str):
        return value
    return value.item() if isinstance(value, np.generic) else deepcopy(value, {VIEWER: seat})


def open_question(game: Any, seat: int) -> dict[str, Any] | None:
    """As plain data, with no answers but the seat's own."""
    questions = game.box_.questions
    return None if questions is None else questions.shown_to(seat)


def view_of(game: Any, seat: int) -> dict[str, Any]:
    view: dict[str, Any] = {"seat": seat}
    unshown = game.box_.kit.unshown
    if game.box_.questions is not None and (question := open_question(game, seat)):
        view["question"] = question
    for name, value in vars(game).items():
        if is_public(name, unshown):
            view[name] = shown(value, seat)
    return view


@pure
def is_public(name: str, unshown: tuple[str, ...]) -> bool:
    return name[0] != "_" and name not in unshown


def noticed(game: Any, seat: int) -> dict[str, Any]:
    """The view, but with how many of each card to expect in each pile, and in all of a seat's."""
    box, shares = game.box_, {}
    for pool, cards in box.unseen(1 << seat).items():
        share: dict[Any, float] = {}
        for card in cards:
            share[card] = share.get(card, 0) + 1 / len(cards)
        shares[pool] = share
    owned: list[dict[Any, float]] = [{} for _ in game.scores]
    found: dict[str, Any] = {"": owned}
    if question := open_question(game, seat):
        found["question"] = question
    for name, value in vars(game).items():
        if not is_public(name, box.kit.unnoticed):
            continue
        if type(value) is Cards:
            found[name] = [value.likely(seat, shares), len(value), value.seen(seat)[-1:]]
        elif type(value) is Secrets:
            found[name] = [place.likely(seat, shares) for place in value.places]
        elif isinstance(value, tuple) and value and type(value[0]) is Cards:
            found[name] = [pile.likely(seat, shares) for pile in value]
            for owner in range(len(owned)):
                for card, count in found[name][owner].items():
                    owned[owner][card] = owned[owner].get(card, 0) + count
        else:
            found[name] = shown(value, seat)
    return found
