"""The vocabulary of contracts. A contract's check, text and icon all follow from one of these."""

import math
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from operator import mul
from typing import Any

from gamelab.engine.cards import RANKS, SUIT_WORDS, SUITS, read_suit
from gamelab.inputs.errors import InputError, brief, find

RELATIONS = ("any", "alike", "different", "run")
ANY, ALIKE, DIFFERENT, RUN = range(4)

PLACES = ("anywhere", "path", "line", "whole line", "block", "corners")
ANYWHERE, PATH, LINE, WHOLE_LINE, BLOCK, CORNERS = range(6)
BLOCKS = {4: (2, 2), 6: (2, 3), 9: (3, 3)}  # by their cards

# How the designer's simulation departed from a card.
QUIRKS = ("", "anywhere", "sorted as text", "short lines")
AS_WRITTEN, PLACE_IGNORED, SORTED_AS_TEXT, SHORT_LINES = range(4)

DESCRIPTION = ("cards", "numbers", "from_numbers", "suits", "from_suits", "where", "as_simulated")
PRINTED = ("display_name", "wording")
# Kept only where they are filled in, so that a set without them has the games that it always had.
OPTIONAL = ("sum", *PRINTED)

# In a designer's own wording: {numbers} or {suits} for all those slots, {number 2} for one.
BLANK = re.compile(r"\{\s*(number|suit)s?[\s_]*([0-9]{0,2})\s*\}", re.IGNORECASE)

MAX_POINTS = 10
MAX_GROUPS = 4
MAX_CARDS = 13
MAX_PATH = 10  # a path is kept in one number, six bits a cell
MAX_LINE = 7
MAX_SUMMED = 5  # anywhere on the map, where every choice of cards may have to be tried
MAX_SUM = 999  # stands for no upper limit
MAX_LETTERS = {"display_name": 40, "wording": 200}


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
            "slots": f"{self.slots} slots" if self.slots > 1 else f"{self.slots} slot",
            "named": " ".join(map(name, self.values)),
        }
        return f"not {listed[self.kind]}" if self.excluded else listed[self.kind]

    def may_allow(self, value: int) -> bool:
        """False only where the values are named, and that rules this one out."""
        return self.kind != "named" or (value in self.values) != self.excluded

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
    total: tuple[int, int] | None = None  # the least and the most that its cards add up to
    absent: bool = False  # it holds while no such card is there
    display_name: str = field(default="", compare=False)
    wording: str = field(default="", compare=False)

    @property
    def title(self) -> str:
        words = self.id.replace("_", " ").strip() or self.id
        return self.display_name or words[0].upper() + words[1:]

    def sizes(self, top_number: int) -> tuple[int, ...]:
        return self.groups or (top_number,)

    def as_judged(self, top_number: int, as_simulated: bool) -> "Contract":
        """With its cards counted, and its quirk either applied or dropped."""
        quirk = self.quirk if as_simulated else AS_WRITTEN
        where = ANYWHERE if quirk == PLACE_IGNORED else self.where
        return replace(self, groups=self.sizes(top_number), quirk=quirk, where=where)

    def cells(self) -> dict[str, Any]:
        """Its row in a contract file."""
        optional = (sum_text(*self.total) if self.total else "", self.display_name, self.wording)
        return {
            "contract": self.id,
            "points": self.points,
            "cards": "none" if self.absent else "+".join(map(str, self.groups)) or "all",
            "numbers": RELATIONS[self.numbers],
            "from_numbers": self.from_numbers.text(str),
            "suits": RELATIONS[self.suits],
            "from_suits": self.from_suits.text(SUITS.__getitem__),
            "where": PLACES[self.where],
            "as_simulated": QUIRKS[self.quirk],
        } | {column: cell for column, cell in zip(OPTIONAL, optional, strict=True) if cell}


def sum_text(least: int, most: int) -> str:
    if least == most:
        return f"exactly {least}"
    if most == MAX_SUM:
        return f"at least {least}"
    return f"{least} to {most}" if least else f"at most {most}"


def read_contract(name: str, points: int, cells: Mapping[str, str]) -> Contract:
    def choice(column: str, options: tuple[str, ...]) -> int:
        word = " ".join(cells.get(column, "").replace("_", " ").split())
        named = [option for option in options if option]
        return options.index(find(f"value of {column}", word, named)) if word else 0

    absent = bool(re.fullmatch(r"none|no|0([.,]0+)?", cells.get("cards", "").strip().lower()))
    contract = Contract(
        name,
        points,
        (1,) if absent else _read_groups(cells.get("cards", "")),
        choice("numbers", RELATIONS),
        _read_numbers(cells.get("from_numbers", "")),
        choice("suits", RELATIONS[:RUN]),
        _read_pool(cells.get("from_suits", ""), "from_suits", suit_from, len(SUITS), "H D"),
        choice("where", PLACES),
        choice("as_simulated", QUIRKS),
        _read_sum(cells.get("sum", "")),
        absent,
    )
    if cause := _contradiction(contract):
        raise InputError(cause)
    return worded(contract, cells)


def worded(contract: Contract, cells: Mapping[str, str]) -> Contract:
    """With the display name and the wording that these cells give, if they do."""
    texts: dict[str, Any] = {
        column: " ".join(cells.get(column, "").split()) or getattr(contract, column)
        for column in PRINTED
    }
    for column, most in MAX_LETTERS.items():
        if len(texts[column]) > most:
            raise InputError(
                f"a card has room for {most} letters of {column}, not {len(texts[column])}."
            )
    if BLANK.search(texts["display_name"]):
        raise InputError("slots are filled in wording, and not in display_name.")
    blanks = BLANK.findall(texts["wording"].lower())
    for kind, pool in (("number", contract.from_numbers), ("suit", contract.from_suits)):
        every = set(range(1, pool.slots + 1))
        shown = [{int(place)} if place else every for word, place in blanks if word == kind]
        if any(not one or one - every for one in shown):
            raise InputError(
                f"its wording asks for a {kind} slot that it lacks: from_{kind}s has {pool.slots}."
            )
        if texts["wording"] and every.difference(*shown):
            raise InputError(
                f"its wording must show every {kind} slot, or players cannot know them. "
                f"Write {{{kind}s}} for them all, or {{{kind} 1}} for the first."
            )
    return replace(contract, **texts)


def _read_sum(text: str) -> tuple[int, int] | None:
    if not (words := " ".join(text.lower().split())):
        return None
    number = r" ?([0-9]{1,3})(?:[.,]0+)? ?"
    forms: dict[str, Callable[..., tuple[int, int]]] = {
        f"(?:exactly|=)?{number}": lambda n: (n, n),
        f"(?:at least|>=|≥){number}|{number}(?:\\+|or more)": lambda n: (n, MAX_SUM),
        f"(?:at most|<=|≤){number}|{number}or (?:less|fewer)": lambda n: (0, n),
        f"(?:over|more than|>){number}": lambda n: (n + 1, MAX_SUM),
        f"(?:under|less than|<){number}": lambda n: (0, n - 1),
        f"{number}(?:to|-|–){number}": lambda least, most: (least, most),
    }
    for form, ends in forms.items():
        if match := re.fullmatch(form, words):
            least, most = ends(*map(int, filter(None, match.groups())))
            if max(least, 1) <= most:
                return least, most
    raise InputError(
        f"cannot read {brief(text)} in sum. Write it like 15, at least 20, at most 6 or 10 to 12."
    )


def _read_groups(text: str) -> tuple[int, ...]:
    if text.strip().lower() == "all":
        return ()
    parts = [re.fullmatch(r"\s*([0-9]{1,2})([.,]0+)?\s*", part) for part in text.split("+")]
    groups = sorted((int(part[1]) if part else 0 for part in parts), reverse=True)
    if not groups[-1] or sum(groups) > MAX_CARDS or len(groups) > MAX_GROUPS:
        hint = " For no 7, write none here and 7 in from_numbers."
        raise InputError(
            f"cards must be a count from 1 to {MAX_CARDS}, up to {MAX_GROUPS} groups such as 3+2, "
            f"all or none; not {brief(text)}.{hint if text.lower().startswith('no') else ''}"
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
    if contract.absent:
        if pool.kind == contract.from_suits.kind == "all":
            return "cards none needs from_numbers or from_suits, to say what must be absent."
        if contract.numbers or contract.suits or contract.total:
            return "cards none takes no sum, and needs numbers and suits to be any."
        if contract.where not in (ANYWHERE, CORNERS):
            return "cards none needs where to be anywhere or corners."
    if contract.quirk and (contract.absent or contract.total or contract.where >= BLOCK):
        return "the designer's simulation had no sums, absences or shapes: empty as_simulated."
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
        marks = "".join("x" if pool.may_allow(n) else " " for n in range(1, top_number + 1))
        if "x" * cards not in marks:
            return f"its from_numbers hold no run of {cards}."
    return _misfit(contract, cards) or _sum_out_of_reach(contract, groups, top_number)


def _misfit(contract: Contract, cards: int) -> str:
    """Why its place cannot hold this many cards, if it cannot."""
    if contract.where == BLOCK:
        return "" if cards in BLOCKS else f"a block has 4, 6 or 9 cards, not {cards}."
    if contract.where == CORNERS and cards > 4:
        return f"the corners hold at most 4 cards, not {cards}."
    if contract.where == ANYWHERE and contract.total and cards > MAX_SUMMED:
        return f"a sum anywhere on the map has at most {MAX_SUMMED} cards, not {cards}."
    most = {ANYWHERE: MAX_CARDS, PATH: MAX_PATH}.get(contract.where, MAX_LINE)
    if cards > most:
        return f"a {PLACES[contract.where]} has at most {most} cards, not {cards}."
    return ""


def _sum_out_of_reach(contract: Contract, groups: tuple[int, ...], top_number: int) -> str:
    if not contract.total:
        return ""
    pool, cards = contract.from_numbers, sum(groups)
    numbers = [number for number in range(1, top_number + 1) if pool.may_allow(number)]
    # How many cards each of the lowest numbers, or the highest, can give.
    takes = {ANY: (cards,), ALIKE: groups}.get(contract.numbers, (1,) * cards)
    least, most = (sum(map(mul, takes, order)) for order in (numbers, numbers[::-1]))
    if contract.where == WHOLE_LINE:
        most = MAX_LINE * numbers[-1]
    if contract.total[0] > most or contract.total[1] < least:
        return f"its cards add up to {least} to {most}, never {sum_text(*contract.total)}."
    return ""
