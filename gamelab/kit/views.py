"""What a seat sees of a game made of piles, and what the learner notices. It also runs compiled."""

from copy import deepcopy
from typing import Any

import numpy as np

from gamelab.jit.compiler import pure
from gamelab.kit.memory import MIX
from gamelab.kit.piles import VIEWER, Cards, Piles, unknown_in
from gamelab.kit.secrets import Secrets
from gamelab.players.tokens import LARGEST_PILE, Seen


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
    """The view, and what a player would work out: which cards are yet to be seen and, where seats
    have decks of their own, what is left in its deck and all that each seat owns."""
    box, found, by_seat, has_decks = game.box_, {}, [], False
    for name, value in vars(game).items():
        if is_public(name, box.kit.unnoticed):
            found[name] = _noticed(value, seat)
            if _is_piles(value) and len(value) == len(game.scores):
                by_seat.append(value)
                has_decks = has_decks or not value[0].seers
    if question := open_question(game, seat):
        found["_question"] = question
    pools = unknown_in(box.piles, 1 << seat)
    if has_decks:
        found["_owned"] = owned = []
        for owner in range(len(game.scores)):
            piles, cards = [each[owner] for each in by_seat], []
            for pool, own in unknown_in(piles, 1 << seat).items():
                if len(own) == len(pools[pool]):  # or it could not tell which of the pool they are
                    cards += own
                    pools[pool] = [*own, None]
            if owner == seat:
                found["_undrawn"] = Seen(0, cards.copy(), False)
            for pile in piles:
                cards += _known(pile, seat)
            owned.append(Seen(len(cards), cards, False))
    found["_unseen"] = unseen = Seen(0, [], False)
    for cards in pools.values():
        if len(cards) <= LARGEST_PILE and cards[-1] is not None:
            unseen.cards += cards
    return found


def _noticed(value: Any, seat: int) -> Any:
    kind = type(value)
    if kind is int:
        return value
    if kind is Cards:
        marks, cards = value.marks, _known(value, seat)
        sees_top = len(marks) > 0 and marks[-1] >> seat & 1 == 1
        return Seen(len(marks), cards or _before_a_pick(value, seat), sees_top)
    if kind is list or _is_piles(value) or (kind is tuple and value and type(value[0]) is dict):
        return [_noticed(item, seat) for item in value]
    if kind is dict:
        return {key: _noticed(item, seat) for key, item in value.items()}
    return shown(value, seat)


def _is_piles(value: Any) -> bool:
    return (
        (type(value) is tuple or type(value) is Piles)
        and len(value) > 0
        and type(value[0]) is Cards
    )


def _known(pile: Cards[Any], seat: int) -> list[Any]:
    if pile.seers >> seat & 1:
        return pile.cards
    marks = pile.marks
    if not marks or (not marks[0] >> seat & 1 and marks.count(marks[0]) == len(marks)):
        return []  # as most hidden piles are, which is quick to tell
    return [pile.cards[at] for at in range(len(marks)) if marks[at] >> seat & 1]


def _before_a_pick(hand: Cards[Any], seat: int) -> list[Any]:
    """The cards that the seat knew in another's hand, while a pick from it lies face down.

    Without them, in a draft whose seats pick in turn, the first would know more than the rest.
    """
    box, memory = hand.box, hand.box.memory
    if memory is None or not hand.seers or not hand.marks or not (mix := hand.marks[0] & MIX):
        return []
    places = memory.places_of(mix)
    if not len(hand.marks) < len(places) <= 2 * len(hand.marks):
        return []
    hidden = 0  # from the seat, but not from the holder, as the rest of a deck would be
    for pile in box.piles:
        for mark in pile.marks:
            if mark & MIX == mix and mark & hand.seers and not mark >> seat & 1:
                hidden += 1
    if hidden < len(places):
        return []
    return [memory.noted_cards[at] for at in places if memory.noted_marks[at] >> seat & 1]
