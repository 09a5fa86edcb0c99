"""The text on a contract's card."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

from gamelab.engine.cards import RANKS, SUIT_WORDS, SUITS
from gamelab.engine.table import Data
from gamelab.games.noble_flood import contracts
from gamelab.games.noble_flood.contracts import (
    ALIKE,
    ANY,
    BLANK,
    DIFFERENT,
    RUN,
    WHOLE_LINE,
    Contract,
    Pool,
)
from gamelab.inputs.errors import in_words

_COUNTS = "no one two three four five six seven eight nine ten eleven twelve thirteen".split()  # noqa: SIM905
_FACES = {1: "ace", 11: "jack", 12: "queen", 13: "king"}
# Of a whole line's cards, by their relation.
_NUMBER_TRAITS = ("", "all of the same number", "with no number twice", "that make a run")
_SUIT_TRAITS = ("", "all of the same suit", "with no suit twice")

Slots = Sequence[str | int]


@dataclass(frozen=True)
class Filled:
    """A contract with its slots filled: the numbers and suits that its cards may have."""

    contract: Contract
    groups: tuple[int, ...]
    numbers: tuple[int, ...]  # empty for any
    suits: tuple[int, ...]
    latest_start: int  # of a run, or 0
    barred: tuple[int, ...]  # the numbers that it may not have, if those are the shorter list
    slots: tuple[str | int, ...]


def filled(contract: Contract, slots: Slots, top_number: int) -> Filled:
    groups, pool = contract.sizes(top_number), contract.from_numbers
    every = range(1, top_number + 1)
    numbers = [slot for slot in slots if not isinstance(slot, str)]
    suits = [SUITS.index(slot) for slot in slots if isinstance(slot, str)]
    if pool.kind == "top" or not contract.groups:
        allowed = tuple(every[-groups[0] :])
    else:
        allowed = _allowed(pool, numbers, every)
    start = numbers[0] if pool.kind == "start" else 0
    barred = tuple(number for number in every if number not in allowed)
    barred = barred if pool.excluded and len(barred) < len(allowed) else ()
    in_suits = _allowed(contract.from_suits, suits, range(4))
    return Filled(contract, groups, allowed, in_suits, start, barred, tuple(slots))


def _allowed(pool: Pool, slots: Sequence[int], every: range) -> tuple[int, ...]:
    if pool.kind not in ("slots", "named"):
        return ()
    return tuple(value for value in every if (value in (*slots, *pool.values)) != pool.excluded)


def text_of(card: Filled) -> str:
    """The designer's own wording if there is one, and otherwise a sentence from the description."""
    contract = card.contract
    if contract.wording:
        return BLANK.sub(partial(_filled_in, card.slots), contract.wording)
    if contract.absent:
        where = "in any corner of" if contract.where == contracts.CORNERS else "anywhere on"
        return f"No {_one_card(card)} {where} the map."
    if contract.where == WHOLE_LINE:
        return f"A row or column {_whole_line(card)}{_sum(card)}."
    what = _cards(card)
    return f"{what[0].upper()}{what[1:]}{_sum(card)}, {_place(card)}."


def titles_of(every: Sequence[Contract]) -> dict[str, str]:
    """By id, the name on each card. Only two of one name need their ids too."""
    titles = [contract.title for contract in every]
    return {c.id: f"{c.title} ({c.id})" if titles.count(c.title) > 1 else c.title for c in every}


def move_text(action: str, titles: Mapping[str, str]) -> str:
    """A move, with a contract by the name on its card."""
    verb, _, name = action.lower().partition(" ")
    taken = [title for key, title in titles.items() if verb == "take" and key.lower() == name]
    return f"take {taken[0]}" if taken else action


def offer_text(offer: Data, titles: Mapping[str, str]) -> str:
    """A contract of a view or a snapshot, as one line of a list."""
    return f"  {titles[offer['id']]} (+{offer['points']}/-{offer['penalty']}): {offer['text']}"


def _filled_in(slots: Slots, blank: re.Match[str]) -> str:
    if blank[1].lower() == "suit":
        words = [SUIT_WORDS[SUITS.index(slot)] for slot in slots if isinstance(slot, str)]
    else:
        words = [RANKS[slot - 1] for slot in slots if not isinstance(slot, str)]
    return words[int(blank[2]) - 1] if blank[2] else in_words(words, "or")


def _numbers(card: Filled, ending: str = "") -> list[str]:
    return [_FACES.get(number, str(number)) + ending for number in card.numbers]


def _suits(card: Filled) -> list[str]:
    return [SUIT_WORDS[suit] for suit in card.suits]


def _a(words: str) -> str:
    return f"{'an' if words.startswith(('ace', '8')) else 'a'} {words}"


def _one_card(card: Filled) -> str:
    """`3 or 7 of hearts`, with no article."""
    suits = _suits(card)
    if not card.numbers:
        return in_words([suit.removesuffix("s") for suit in suits] or ["card"], "or")
    of_suits = f" of {in_words(suits, 'or')}" if suits else ""
    if card.barred:
        return f"card{of_suits} other than {_a(_barred(card))}"
    return in_words(_numbers(card), "or") + of_suits


def _barred(card: Filled) -> str:
    return in_words(_numbers(replace(card, numbers=card.barred)), "or")


def _choice(card: Filled, lead: str, joiner: str) -> str:
    """In brackets, the numbers that may be used, or the few that may not."""
    if card.barred:
        return f" (with no {_barred(card)})"
    return f" ({lead}{in_words(_numbers(card), joiner)})" if card.numbers else ""


def _suit_choice(card: Filled) -> str:
    return f" (from {in_words(_suits(card), 'and')})" if card.suits else ""


def _place(card: Filled) -> str:
    contract, total = card.contract, sum(card.groups)
    if contract.where == contracts.CORNERS:
        some = {1: "a corner", 4: "the corners"}.get(total, f"any {_COUNTS[total]} corners")
        return f"in {some} of the map"
    if contract.where == contracts.BLOCK:
        return "in a {} × {} block".format(*contracts.BLOCKS[total])
    if contract.where == contracts.ANYWHERE or total == 1:
        return "anywhere on the map"
    if contract.where == contracts.LINE:
        return "in one row or column"
    mixed = len(card.groups) > 1 or DIFFERENT in (contract.numbers, contract.suits)
    order = "in order " if contract.numbers == RUN else "in any order " if mixed else ""
    return "sharing an edge" if total == 2 else f"{order}along a path"


def _sum(card: Filled) -> str:
    if not card.contract.total:
        return ""
    several = sum(card.groups) > 1 or card.contract.where == WHOLE_LINE
    least, most = card.contract.total
    amount = contracts.sum_text(least, most)
    if amount[0].isdigit():
        amount = f"between {least} and {most}"
    return f", adding up to {amount}" if several else f" worth {amount}"


def _whole_line(card: Filled) -> str:
    contract, size = card.contract, card.groups[0]
    if len(card.groups) > 1 or not contract.groups:
        return f"with {_cards(card)}, and no other card"
    if size == 1 and contract.numbers == contract.suits == ALIKE:
        return f"with just one {_one_card(card)} in it (copies of that card count as one)"
    traits = [
        trait + limit
        for trait, limit in (
            (_NUMBER_TRAITS[contract.numbers], _choice(card, "from ", "and")),
            (_SUIT_TRAITS[contract.suits], _suit_choice(card)),
        )
        if trait
    ]
    loose = replace(
        card,
        numbers=card.numbers if contract.numbers == ANY else (),
        suits=card.suits if contract.suits == ANY else (),
    )
    if loose.numbers or loose.suits:
        traits.append(f"each {_a(_one_card(loose))}")
    if card.latest_start:
        traits.append(f"none above {card.latest_start + size - 1}")
    count = "any length" if size == 1 else f"{_COUNTS[size]} or more cards"
    return ", ".join([f"of {count}", *traits])


def _cards(card: Filled) -> str:
    contract, suits = card.contract, _suits(card)
    if card.groups == (1,):
        return _a(_one_card(card))
    if contract.numbers != ANY:
        return _by_number(card) + _by_suit(card)
    if len(card.groups) > 1:
        what = _groups(card.groups, "suit") + _suit_choice(card)
    elif len(suits) == 1:
        what = f"{_COUNTS[card.groups[0]]} {suits[0]}"
    else:
        what = f"{_COUNTS[card.groups[0]]} cards{_by_suit(card).removeprefix(',')}"
    if card.barred or not card.numbers:
        return what + _choice(card, "", "or")
    return f"{what}, each {_a(in_words(_numbers(card), 'or'))}"


def _groups(groups: Sequence[int], kind: str) -> str:
    first = f"{_COUNTS[groups[0]]} card{'s' if groups[0] > 1 else ''} of one {kind}"
    return in_words([first, *(f"{_COUNTS[size]} of another" for size in groups[1:])], "and")


def _by_number(card: Filled) -> str:
    relation, size = card.contract.numbers, card.groups[0]
    sets = [f"{_COUNTS[size]} {many}" for many in _numbers(card, "s")]
    if len(card.groups) > 1:
        if len(sets) == len(card.groups) and card.groups[-1] == size > 1:
            return in_words(sets, "and")
        return _groups(card.groups, "number") + _choice(card, "from ", "and")
    if not card.contract.groups:
        return "a card of every number"
    cards = f"{_COUNTS[size]} cards"
    if relation == ALIKE:
        if 0 < len(sets) <= 2:
            return in_words(sets, "or")
        return f"{cards} of the same number{_choice(card, '', 'or')}"
    if len(sets) == size:
        return in_words([_a(number) for number in _numbers(card)], "and")
    if card.latest_start:
        return f"a run of {cards} that starts at {RANKS[card.latest_start - 1]} or lower"
    text = f"{cards} of different numbers" if relation == DIFFERENT else f"a run of {cards}"
    return text + _choice(card, "from ", "and")


def _by_suit(card: Filled) -> str:
    relation, suits, grouped = card.contract.suits, _suits(card), len(card.groups) > 1
    every = "both" if sum(card.groups) == 2 else "all"
    if relation == ANY or len(suits) == 1:
        return f", {every} {in_words(suits, 'or')}" if suits else ""
    if relation == ALIKE:
        choice = f" ({in_words(suits, 'or')})" if suits else ""
        return f", {'each number in one' if grouped else 'of the same'} suit{choice}"
    if suits and set(card.groups) == {len(suits)}:
        if grouped:
            both = "both " if len(suits) == 2 else ""
            return f", each number in {both}{in_words(suits, 'and')}"
        return ": " + in_words([_a(suit.removesuffix("s")) for suit in suits], "and")
    return f", {'each number in' if grouped else 'of'} different suits{_suit_choice(card)}"
