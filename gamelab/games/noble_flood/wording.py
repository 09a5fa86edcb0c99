"""The text on a contract's card."""

from collections.abc import Sequence
from dataclasses import dataclass

from gamelab.engine.cards import RANKS, SUIT_WORDS, SUITS
from gamelab.engine.table import Data
from gamelab.games.noble_flood import contracts
from gamelab.games.noble_flood.contracts import ANY, RUN, WHOLE_LINE, Contract, Pool

_COUNTS = "no one two three four five six seven eight nine ten eleven twelve thirteen".split()  # noqa: SIM905

Slots = Sequence[str | int]


@dataclass(frozen=True)
class Filled:
    """A contract with its slots filled: the numbers and suits that its cards may have."""

    contract: Contract
    groups: tuple[int, ...]
    numbers: tuple[int, ...]  # empty for any
    suits: tuple[int, ...]
    latest_start: int  # of a run, or 0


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
    return Filled(contract, groups, allowed, _allowed(contract.from_suits, suits, range(4)), start)


def _allowed(pool: Pool, slots: Sequence[int], every: range) -> tuple[int, ...]:
    if pool.kind not in ("slots", "named"):
        return ()
    return tuple(value for value in every if (value in (*slots, *pool.values)) != pool.excluded)


def text_of(card: Filled) -> str:
    contract, total = card.contract, sum(card.groups)
    numbers = [RANKS[number - 1] for number in card.numbers]
    suits = [SUIT_WORDS[suit] for suit in card.suits]
    if total == 1 and contract.where != WHOLE_LINE:
        number = f" numbered {_listed(numbers, 'or')}" if numbers else ""
        suit = f" in {_listed(suits, 'or')}" if suits else ""
        return f"A card{number}{suit}, anywhere."
    if len(card.groups) > 1 and contract.numbers == ANY:
        what = _groups(card.groups, "suit", suits)
        what += f", each numbered {_listed(numbers, 'or')}" if numbers else ""
    else:
        what = _by_number(card, numbers)
        if phrase := _by_suit(card, suits):
            what += f"{',' if contract.numbers != ANY or numbers else ''} {phrase}"
    if contract.where == WHOLE_LINE:
        return f"A row or column that holds only this: {what}." + " One card will do." * (
            total == 1
        )
    where = "anywhere"
    if contract.where == contracts.LINE:
        where = "in one row or column"
    elif contract.where == contracts.PATH:
        mixed = len(card.groups) > 1 or contracts.DIFFERENT in (contract.numbers, contract.suits)
        order = "in order " if contract.numbers == RUN else "in any order " * mixed
        where = "sharing an edge" if total == 2 else f"{order}along a path"
    return f"{what[0].upper()}{what[1:]}, {where}."


def offer_text(offer: Data) -> str:
    """A contract of a view or a snapshot, as one line of a list."""
    return f"  {offer['id']} (+{offer['points']}/-{offer['penalty']}): {offer['text']}"


def _listed(words: Sequence[str], joiner: str) -> str:
    return f"{', '.join(words[:-1])} {joiner} {words[-1]}" if len(words) > 1 else words[0]


def _groups(groups: Sequence[int], kind: str, allowed: Sequence[str]) -> str:
    first = f"{_COUNTS[groups[0]]} card{'s' * (groups[0] > 1)} of one {kind}"
    text = _listed([first, *(f"{_COUNTS[size]} of another" for size in groups[1:])], "and")
    if len(allowed) == len(groups):
        return f"{text} ({_listed(allowed, 'and')})"
    return f"{text} (from {_listed(allowed, 'and')})" if allowed else text


def _by_number(card: Filled, numbers: Sequence[str]) -> str:
    relation, size = card.contract.numbers, card.groups[0]
    if len(card.groups) > 1:
        return _groups(card.groups, "number", numbers)
    if not card.contract.groups:
        return "a card of every number"
    cards = f"{_COUNTS[size]}{' or more' * (card.contract.where == WHOLE_LINE)} cards"
    if len(numbers) == 1:
        return f"{cards} numbered {numbers[0]}"
    if relation == ANY:
        return f"{cards} numbered {_listed(numbers, 'or')}" if numbers else cards
    if relation == contracts.ALIKE:
        return f"{cards} of one number" + (f" ({_listed(numbers, 'or')})" if numbers else "")
    if len(numbers) == size:
        return f"{cards} numbered {_listed(numbers, 'and')}"
    text = (
        f"{cards} of different numbers" if relation == contracts.DIFFERENT else f"a run of {cards}"
    )
    if card.latest_start:
        return f"{text} that starts at {RANKS[card.latest_start - 1]} or lower"
    return f"{text} (from {_listed(numbers, 'and')})" if numbers else text


def _by_suit(card: Filled, suits: Sequence[str]) -> str:
    relation, grouped = card.contract.suits, len(card.groups) > 1
    if relation == ANY or len(suits) == 1:
        return f"in {_listed(suits, 'or')}" if suits else ""
    each = "each group " if grouped else ""
    if relation == contracts.ALIKE:
        return f"{each}of one suit" + (f" ({_listed(suits, 'or')})" if suits else "")
    if suits and set(card.groups) == {len(suits)}:
        return f"{each}in {_listed(suits, 'and')}"
    return f"{each}of different suits" + (f" (from {_listed(suits, 'and')})" if suits else "")
