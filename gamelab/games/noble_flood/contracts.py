"""The vocabulary of contracts. A contract's check, text and icon all follow from one of these."""

import math
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from gamelab.engine.cards import RANKS, SUIT_WORDS, SUITS, read_suit
from gamelab.inputs.errors import InputError, brief, find

RELATIONS = ("any", "alike", "different", "run")
ANY, ALIKE, DIFFERENT, RUN = range(4)

PLACES = ("anywhere", "path", "line", "whole line")
ANYWHERE, PATH, LINE, WHOLE_LINE = range(4)

# How the designer's simulation departed from a card.
QUIRKS = ("", "anywhere", "sorted as text", "short lines")
AS_WRITTEN, PLACE_IGNORED, SORTED_AS_TEXT, SHORT_LINES = range(4)

DESCRIPTION = ("cards", "numbers", "from_numbers", "suits", "from_suits", "where", "as_simulated")

MAX_POINTS = 10
MAX_GROUPS = 4
MAX_CARDS = 13
MAX_PATH = 10  # a path is kept in one number, six bits a cell
MAX_LINE = 7


def points_for(chance: float) -> int:
    """10 - 9p, with halves rounded up."""
    exact = round(MAX_POINTS - (MAX_POINTS - 1) * chance, 9)
    return min(MAX_POINTS, max(1, math.floor(exact + 0.5)))


def number_from(text: object) -> int | None:
    word = str(text).strip().upper()
    spellings = {name: n for n, name in enumerate(RANKS, 1)} | {"T": 10}
    return (spellings | {str(n): n for n in range(1, len(RANKS) + 1)}).get(word)


def suit_from(text: object) -> int | None:
    word = str(text).strip().lower().removesuffix("s") + "s"
    return SUIT_WORDS.index(word) if word in SUIT_WORDS else read_suit(str(text))


@dataclass(frozen=True)
class Pool:
    """The numbers, or the suits, that a contract's cards may have."""

    kind: str = "all"  # or slots, named, top, start
    slots: int = 0
    values: tuple[int, ...] = ()  # those named, or those that a start slot is drawn from
    excluded: bool = False

    def text(self, name: Callable[[int], str]) -> str:
        if self.kind == "start":
            return f"start {self.values[0]} to {self.values[-1]}"
        listed = {
            "all": "",
            "top": "top",
            "slots": f"{self.slots} slot{'s' * (self.slots > 1)}",
            "named": " ".join(map(name, self.values)),
        }
        return "not " * self.excluded + listed[self.kind]

    def size(self, of: int) -> int:
        """How many of the deck's `of` values it allows, at most."""
        if self.kind not in ("slots", "named"):
            return of
        listed = self.slots or sum(value <= of for value in self.values)
        return of - listed if self.excluded else listed


@dataclass(frozen=True)
class Contract:
    id: str = field(compare=False)
    points: int = field(compare=False)
    groups: tuple[int, ...]  # largest first; empty for one card of every number
    numbers: int
    from_numbers: Pool
    suits: int
    from_suits: Pool
    where: int
    quirk: int = field(compare=False)

    def sizes(self, top_number: int) -> tuple[int, ...]:
        return self.groups or (top_number,)

    def cells(self) -> dict[str, Any]:
        """Its row in a contract file."""
        return {
            "contract": self.id,
            "points": self.points,
            "cards": "+".join(map(str, self.groups)) or "all",
            "numbers": RELATIONS[self.numbers],
            "from_numbers": self.from_numbers.text(str),
            "suits": RELATIONS[self.suits],
            "from_suits": self.from_suits.text(SUITS.__getitem__),
            "where": PLACES[self.where],
            "as_simulated": QUIRKS[self.quirk],
        }


def read_contract(name: str, points: int, cells: Mapping[str, str]) -> Contract:
    def choice(column: str, options: tuple[str, ...]) -> int:
        word = " ".join(cells.get(column, "").replace("_", " ").split())
        return (
            options.index(find(f"value of {column}", word, [*filter(None, options)])) if word else 0
        )

    contract = Contract(
        name,
        points,
        _read_groups(cells.get("cards", "")),
        choice("numbers", RELATIONS),
        _read_numbers(cells.get("from_numbers", "")),
        choice("suits", RELATIONS[:RUN]),
        _read_pool(cells.get("from_suits", ""), "from_suits", suit_from, len(SUITS), "H D"),
        choice("where", PLACES),
        choice("as_simulated", QUIRKS),
    )
    if cause := _contradiction(contract):
        raise InputError(cause)
    return contract


def _read_groups(text: str) -> tuple[int, ...]:
    if text.strip().lower() == "all":
        return ()
    parts = [re.fullmatch(r"\s*([0-9]{1,2})([.,]0+)?\s*", part) for part in text.split("+")]
    groups = sorted((int(part[1]) if part else 0 for part in parts), reverse=True)
    if not groups[-1] or sum(groups) > MAX_CARDS or len(groups) > MAX_GROUPS:
        raise InputError(
            f"cards must be a count from 1 to {MAX_CARDS}, up to {MAX_GROUPS} groups such as 3+2, "
            f"or all; not {brief(text)}."
        )
    return tuple(groups)


def _read_numbers(text: str) -> Pool:
    words = " ".join(text.lower().split())
    if words == "top":
        return Pool("top")
    if match := re.fullmatch(r"start (\w+) ?(?:to|-|–) ?(\w+)", words):
        low, high = number_from(match[1]), number_from(match[2])
        if low and high and low <= high:
            return Pool("start", 1, tuple(range(low, high + 1)))
    return _read_pool(text, "from_numbers", number_from, len(RANKS), "A 2 3, top, start 4 to 7")


def _read_pool(
    text: str, column: str, read: Callable[[str], int | None], most: int, examples: str
) -> Pool:
    words = text.lower().replace(",", " ").split()
    if words in ([], ["any"], ["all"]):
        return Pool()
    excluded = words[0] == "not"
    words = words[excluded:]
    if match := re.fullmatch(r"([0-9]{1,2}) ?slots?", " ".join(words)):
        if not 1 <= int(match[1]) < most:
            raise InputError(f"{column} takes 1 to {most - 1} slots, not {match[1]}.")
        return Pool("slots", int(match[1]), excluded=excluded)
    values = [value for word in words if (value := read(word)) is not None]
    if not values or len(values) < len(words):
        raise InputError(
            f"cannot read {brief(text)} in {column}. "
            f"Leave it empty, or write it like 2 slots, not 1 slot, {examples}."
        )
    return Pool("named", values=tuple(sorted(set(values))), excluded=excluded)


def _contradiction(contract: Contract) -> str:
    """Why no deck could meet this description, if none could."""
    groups, pool = contract.groups, contract.from_numbers
    by_suit = contract.numbers == ANY and contract.suits == ALIKE
    if not groups and (contract.numbers not in (DIFFERENT, RUN) or pool != Pool()):
        return "all cards means one of every number: it needs numbers different, from any."
    if len(groups) > 1 and contract.numbers != ALIKE and not by_suit:
        return "groups such as 3+2 need numbers alike, or numbers any and suits alike."
    if pool.kind in ("top", "start") and contract.numbers != RUN:
        return f"{pool.kind} in from_numbers needs numbers to be run."
    if contract.quirk == SORTED_AS_TEXT and contract.numbers != RUN:
        return "only a run can be sorted as text."
    if contract.quirk == SHORT_LINES and contract.where != WHOLE_LINE:
        return "short lines needs where to be whole line."
    return shortage(contract, len(RANKS)) if groups else ""


def shortage(contract: Contract, top_number: int) -> str:
    """What the contract asks for that a deck up to `top_number` cannot give, if anything."""
    groups, pool = contract.sizes(top_number), contract.from_numbers
    cards = sum(groups)
    numbers = {ANY: 1, ALIKE: len(groups)}.get(contract.numbers, cards)
    suits = groups[0] if contract.suits == DIFFERENT else 1
    if contract.numbers == ANY and contract.suits == ALIKE:
        suits = len(groups)
    if pool.slots > top_number:
        return f"it has {pool.slots} number slots, but there are {top_number} numbers."
    if pool.kind == "start" and pool.values[0] > top_number:
        return f"its slot is drawn from {pool.values[0]} up, but numbers stop at {top_number}."
    if numbers > pool.size(top_number):
        return f"it needs {numbers} different numbers, but allows {pool.size(top_number)}."
    if suits > (allowed := contract.from_suits.size(len(SUITS))):
        return f"it needs {suits} different suits, but allows {allowed}."
    if contract.numbers == RUN and pool.kind == "named":
        marks = "".join(" x"[(n in pool.values) != pool.excluded] for n in range(1, top_number + 1))
        if "x" * cards not in marks:
            return f"its from_numbers hold no run of {cards}."
    most = {ANYWHERE: MAX_CARDS, PATH: MAX_PATH}.get(contract.where, MAX_LINE)
    if cards > most:
        return f"a {PLACES[contract.where]} has at most {most} cards, not {cards}."
    return ""
