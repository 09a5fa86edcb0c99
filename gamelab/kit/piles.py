"""Piles of cards, which know who has seen what.

Beside each card is a mark: a bit for each seat that knows it, the last mix that it was in, and the
number of its pool. A pool is cards that were mixed together. Everyone knows what a pool holds, and
`memory.py` works out what a seat knows of which card is where. This code also runs compiled.
"""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from copy import deepcopy
from typing import Any, TypeVar
from zlib import crc32

from gamelab.engine.state import MAX_SEATS
from gamelab.inputs.errors import brief
from gamelab.jit.compiler import pure
from gamelab.kit.memory import FIRST_MIX, MIX, MOST_MIXES, Memory
from gamelab.kit.routing import Mix, are_several, deal, simplified

C = TypeVar("C")  # a card
KNOWN = (1 << MAX_SEATS) - 1  # the seats' bits of a mark
POOL = ~(KNOWN | MIX)
CHOSEN = 0  # the pool of secrets that were picked, and not dealt
VIEWER: Any = "viewer"  # in deepcopy's memo: the seat whose view the copy is for


class Box:
    """All the piles of one game in play."""

    def __init__(self, rng: Any, seats: int, kit: Any) -> None:
        self.rng, self.everyone, self.kit = rng, (1 << seats) - 1, kit
        self.piles: list[Cards[Any]] = []
        self.secrets: list[Any] = []
        self.kinds: dict[Any, int] = {}  # every card, in the order that it first came
        self.pools = CHOSEN
        self.unshuffled: list[str] = []
        self.memory: Memory | None = Memory()  # none is kept in a world that a seat imagines
        self.questions: Any = None
        self.observer: Any = None  # in a card report's games
        self.mover: int | None = None  # the seat whose move is being made
        self.unsealed = False  # whether sealed answers have been played in this move
        self.moved: list[Any] | None = None  # at a person's table, the cards that this move picks

    def __repr__(self) -> str:
        return "<piles>"

    def actor(self) -> int | None:
        """The seat that is doing something. What follows sealed answers is no one seat's doing."""
        return None if self.unsealed else self.mover

    def mix(self, pile: "Cards[Any]") -> int:
        """Note that its cards are about to lose their places. Gives their pool and their mix."""
        self.make_room()
        mix = 0 if self.memory is None else self.memory.note(pile.cards, pile.marks)
        return self.mixed(pile.marks) | mix

    def make_room(self) -> None:
        if self.memory is not None and len(self.memory.ends) > MOST_MIXES:
            self.restart_memory()

    def restart_memory(self) -> None:
        """From now, as if each pool had just been shuffled."""
        pools: dict[int, list[Any]] = {}
        for pile in self.piles:
            for place, mark in enumerate(pile.marks):
                if mark & KNOWN != self.everyone and mark & POOL != CHOSEN:
                    pools.setdefault(mark & POOL, []).append(pile.cards[place])
        self.memory = memory = Memory()
        mixes = {pool: memory.note(own, [self.everyone] * len(own)) for pool, own in pools.items()}
        for pile in self.piles:
            pile.marks = [
                mark & ~MIX | (0 if mark & KNOWN == self.everyone else mixes.get(mark & POOL, 0))
                for mark in pile.marks
            ]

    def mixed(self, marks: list[int]) -> int:
        """One pool for these cards, and for all that any of them could be mistaken for."""
        pools: list[int] = []
        last = -1
        for mark in marks:
            if mark != last and mark & KNOWN != self.everyone and mark & POOL not in pools:
                pools.append(mark & POOL)
            last = mark
        if len(pools) == 1:
            return pools[0]
        self.pools += MIX + FIRST_MIX
        if pools:
            for pile in self.piles:
                own = pile.marks
                if pile.seers == self.everyone or not own:
                    continue
                if own[0] & POOL in pools or own.count(own[0]) < len(own):
                    pile.marks = [
                        self.pools | mark & ~POOL if mark & POOL in pools else mark for mark in own
                    ]
        return self.pools

    def check_shuffled(self) -> None:
        if self.unshuffled:
            raise ValueError(
                f"cards were added to {self.unshuffled[0]}, which is hidden, and left as "
                "they lay. Shuffle it next or, if everyone sees them go in, add with shown=True"
            )

    def unseen(self, seats: int) -> dict[int, list[Any]]:
        """By pool, the cards that none of these seats knows, in an order that tells nothing."""
        pools = unknown_in(self.piles, seats)
        for cards in pools.values():
            cards.sort(key=lambda card: self.kinds[card])
        return pools

    def _shuffled(self, seats: int) -> dict[int, list[Any]]:
        """`unseen`, in an order to deal from the end that fits all that those seats remember."""
        pools = self.unseen(seats)
        for cards in pools.values():
            self.rng.shuffle(cards)
        if self.memory is None:
            return pools
        places = self._mixes(seats)
        if all(numbers.count(numbers[0]) == len(numbers) for numbers in places.values()):
            return pools
        recalled = self.memory.recalled(seats, self.piles)
        mixes, uneven = simplified(list(recalled.values())), {}
        for pool, numbers in places.items():
            mix = Mix(())
            mix.sources = [recalled[number].merged() for number in numbers[::-1] if number]
            if are_several(mix.sources):
                uneven[pool], mix.seen_out = mix, pools[pool]
        if uneven:
            for mix in mixes:
                mix.seen_out.sort(key=lambda card: self.kinds[card])
            deal(mixes, list(uneven.values()), self.rng)
        for pool, mix in uneven.items():
            pools[pool] = mix.seen_out
        return pools

    def _mixes(self, seats: int) -> dict[int, list[int]]:
        """By pool, that of each card which none of these seats knows."""
        pools: dict[int, list[int]] = {}
        mixes: list[int] = []
        last = -1
        for pile in self.piles:
            for mark in () if pile.seers & seats else pile.marks:
                if not mark & seats:
                    if mark != last:
                        mixes, last = pools.setdefault(mark & POOL, []), mark
                    mixes.append(mark & MIX)
        return pools

    def reshuffle(self) -> None:
        """Deal again the cards that nobody knows."""
        pools = self._shuffled(self.everyone)
        for pile in self.piles:
            for place, mark in enumerate(pile.marks):
                if not mark & KNOWN and mark & POOL in pools:
                    pile.cards[place] = pools[mark & POOL].pop()
        self.restart_memory()

    def redeal(self, seat: int) -> None:
        """Who else has had a look is forgotten too, as it may depend on a secret."""
        pools, self.memory = self._shuffled(1 << seat), None
        for pile in self.piles:
            if pile.seers == self.everyone:
                continue
            for place in range(len(pile.marks)):
                pool, known = pile.marks[place] & POOL, pile.marks[place] & KNOWN
                if not known >> seat & 1:
                    among = pile.among
                    pile.cards[place] = (
                        among[self.rng.integers(len(among))]
                        if pool == CHOSEN
                        else pools[pool].pop()
                    )
                if known != self.everyone:
                    pile.marks[place] = pool | pile.seers | known & 1 << seat
        for secrets in self.secrets:
            secrets.introduce_allies()


class Cards(Sequence[C]):
    """A `gl.Pile` in play. It reads like a list, whose last card is the top one."""

    def __init__(self, box: Box, name: str, seers: int) -> None:
        self.box, self.name, self.seers = box, name, seers
        self.cards: list[Any] = []
        self.marks: list[int] = []
        self.among: tuple[Any, ...] = ()  # what a secret was chosen from
        self.added = 0  # a checksum of the cards that came in unseen, for the check of leaks
        box.piles.append(self)

    def __len__(self) -> int:
        return len(self.cards)

    def __getitem__(self, place: Any) -> Any:
        return self.cards[place]

    def __iter__(self) -> Iterator[Any]:
        return iter(self.cards.copy())  # so that a loop may move them

    def __contains__(self, card: object) -> bool:
        return card in self.cards

    def __eq__(self, other: object) -> bool:
        return self.cards == (other.cards if type(other) is Cards else other)

    def __repr__(self) -> str:
        return repr(self.cards)

    def __deepcopy__(self, memo: dict[int, Any]) -> Any:
        if VIEWER in memo:
            return self.seen(memo[VIEWER])
        clone = memo[id(self)] = object.__new__(Cards)
        vars(clone).update(vars(self), cards=self.cards.copy(), marks=self.marks.copy())
        clone.box = deepcopy(self.box, memo)
        return clone

    def count(self, value: object) -> int:
        """How many of one card it holds.

        Args:
            value: The card, or its name.
        """
        return self.cards.count(value)

    def index(self, value: object) -> int:  # type: ignore[override]
        if value not in self.cards:
            raise ValueError(f"{self.name} has no {value}")
        return self.cards.index(value)

    def kinds(self) -> list[C]:
        """One of each card in it, from the bottom up."""
        return list(dict.fromkeys(self.cards))

    def add(self, cards: Iterable[C], shown: bool = False) -> None:
        """Bring cards into the game, on top. Everyone is told which they are.

        Args:
            cards: From a sheet, or text, numbers, tuples or enums.
            shown: Let them stay known in a hidden pile. Without this, it must be shuffled next.
        """
        box, before = self.box, len(self.cards)
        last: object = box  # no card
        code = total = 0
        for card in [cards] if isinstance(cards, str) else cards:
            if card is not last:
                code = _checksum(card)
                if card not in box.kinds:
                    box.kinds[card] = len(box.kinds)
            self.cards.append(last := card)
            self.marks.append(box.everyone)
            total += code
        if len(self.cards) > before and self.seers != box.everyone and not shown:
            self.added += total
            if self.name not in box.unshuffled:
                box.unshuffled.append(self.name)

    def shuffle(self) -> None:
        """Mix it. Only the seats that see the pile still know where any of its cards is."""
        box = self.box
        if box.unshuffled and self.name in box.unshuffled:
            box.unshuffled.remove(self.name)
        self.marks = [box.mix(self) | self.seers] * len(self.cards)
        box.rng.shuffle(self.cards)

    def draw(self, to: "Cards[C]", count: int = 1, refill: "Cards[C] | None" = None) -> list[C]:
        """Move cards from the top to another pile, one by one. Gives those that there were.

        Args:
            to: The pile that gets them.
            count: How many.
            refill: A pile to shuffle in, should this one run out.
        """
        drawn: list[Any] = []
        if self.box.unshuffled and self.name in self.box.unshuffled:
            self.box.check_shuffled()
        while len(drawn) < count:
            if not self.cards and refill is not None:
                refill.move_all(self)
                self.shuffle()
            if not self.cards:
                break
            if self.box.observer is not None:
                self.box.observer.draw(self, to)
            drawn.append(card := self.cards.pop())
            to.cards.append(card)
            to.marks.append(self.marks.pop() | to.seers)
        return drawn

    def deal(self, to: "Sequence[Cards[C]]", count: int = 1) -> None:
        """Draw to each of some piles in turn, as far as the cards go.

        Args:
            to: The piles, such as `self.hand`.
            count: Cards for each.
        """
        if type(to) is Cards:
            raise TypeError("deal takes several piles, such as self.hand. For one, use draw")
        for _ in range(count):
            for pile in to:
                self.draw(pile)

    def move(
        self, card: object, to: "Cards[C]", under: bool = False, depth: int | None = None
    ) -> None:
        """Move one card, by name, to the top of another pile.

        Args:
            card: The card, or its name.
            to: The pile that gets it.
            under: Put it at the bottom instead.
            depth: Or put it under so many cards. Only the seat that moves it knows where it is.
        """
        place = self._picked(card, to.seers)
        card, mark = self.cards.pop(place), self.marks.pop(place) | to.seers
        self._note_move(card, mark, to)
        if under and depth is None:
            to.cards, to.marks = [card, *to.cards], [mark, *to.marks]
            return
        to.cards.append(card)
        to.marks.append(mark)
        if depth is not None:
            if under or not 0 <= depth < len(to.cards):
                raise ValueError(f"depth is 0 to {len(to.cards) - 1} in {to.name}, without under")
            to.bury(depth, self._movers(mark))

    def _note_move(self, card: object, mark: int, to: "Cards[C]") -> None:
        if self.box.moved is not None:
            self.box.moved.append((self.box.actor(), mark, card, self.name, to.name))

    def _movers(self, mark: int) -> int:
        """The seat whose move it is, if it knows the card; or else this pile's own."""
        if self.box.mover is not None and mark >> self.box.mover & 1:
            return 1 << self.box.mover
        return 0 if self.seers == self.box.everyone else self.seers

    def bury(self, depth: int, watchers: int) -> None:
        """The top card. Those who do not see how deep it goes lose track of the whole pile."""
        mixed, place = self.box.mix(self), len(self.cards) - 1 - depth
        self.marks = [mixed | mark & (watchers | self.seers) for mark in self.marks]
        self.cards.insert(place, self.cards.pop())
        self.marks.insert(place, self.marks.pop())

    def move_at(self, place: int, to: "Cards[C]") -> C:
        """Move the card at a place that everyone sees, to the top of another pile, and give it.

        Args:
            place: From 0 at the bottom, as in a list.
            to: The pile that gets it.
        """
        card, mark = self.cards.pop(place), self.marks.pop(place) | to.seers
        self._note_move(card, mark, to)
        to.cards.append(card)
        to.marks.append(mark)
        return card

    def move_all(self, to: "Cards[C]") -> None:
        """Put the whole pile on top of another.

        Args:
            to: The pile that gets it.
        """
        if to is not self:
            to.cards.extend(self.cards)
            for mark in self.marks:
                to.marks.append(mark | to.seers)
            self.cards.clear()
            self.marks.clear()

    def peek(self, seat: int, count: int | None = None) -> list[C]:
        """Show cards to one seat, which remembers them. Gives them, top first.

        Args:
            seat: Its number, from 0.
            count: How many, from the top. The default is all.
        """
        if not self.box.everyone >> seat & 1:
            raise ValueError(f"peek was given the seat {seat}, and there is none")
        return self._show(1 << seat, count)

    def reveal(self, card: object = None, count: int | None = None) -> list[C]:
        """Show cards to everyone, and leave them where they are. Gives them, top first.

        Args:
            card: One to show, by name.
            count: Or how many, from the top. With neither, all are shown.
        """
        if card is None:
            return self._show(self.box.everyone, count)
        place = self._picked(card, self.box.everyone)
        self.marks[place] |= self.box.everyone
        return [self.cards[place]]

    def lacks(self, cards: Iterable[object], places: Iterable[int] | None = None) -> None:
        """Tell everyone that it now holds none of some cards, as when a player cannot follow suit.

        Args:
            cards: The cards, or their names.
            places: Say so only of the cards at these places, as a hint does.
        """
        box, absent = self.box, (cards,) if isinstance(cards, str) else tuple(cards)
        box.make_room()
        by_mix: dict[int, list[int]] = {}
        for place in range(len(self.cards)) if places is None else dict.fromkeys(places):
            if self.cards[place] in absent:
                raise ValueError(f"{self.name} was said to lack {self.cards[place]}, but has it")
            if self.marks[place] & KNOWN != box.everyone:
                by_mix.setdefault(self.marks[place] & MIX, []).append(place)
        if box.memory is None:
            return
        for own in by_mix.values():
            mix = box.memory.note([self.cards[at] for at in own], [self.marks[at] for at in own])
            box.memory.lacking[mix] = absent
            for place in own:
                self.marks[place] = self.marks[place] & ~MIX | mix

    def seen(self, seat: int) -> list[Any]:
        """With None for each card that the seat does not know."""
        if self.seers >> seat & 1:
            return self.cards.copy()
        cards, marks = self.cards, self.marks
        return [cards[at] if marks[at] >> seat & 1 else None for at in range(len(cards))]

    def _show(self, seats: int, count: int | None) -> list[Any]:
        size = len(self.cards)
        places = range(size - 1, -1 if count is None else max(size - count, 0) - 1, -1)
        for place in places:
            self.marks[place] |= seats
        return [self.cards[place] for place in places]

    def _picked(self, card: object, watchers: int) -> int:
        """The place of a card that is named. Which copy it is must give nothing away."""
        cards, box = self.cards, self.box
        best = self.index(card)
        if self.seers == box.everyone or len(cards) == 1:
            return best
        first = self.marks[0]
        if self.marks.count(first) == len(cards):  # the usual case, by a shorter way
            if first & KNOWN & ~(self.seers | watchers):
                self.marks = [box.mix(self) | first & (self.seers | watchers)] * len(cards)
            return best
        copies = [place for place in range(best, len(cards)) if cards[place] == card]
        for place in copies:
            if (self.marks[place] & KNOWN).bit_count() > (self.marks[best] & KNOWN).bit_count():
                best = place
        blind, pool = box.everyone & ~self.seers, box.mix(self)
        # Those who see it neither go nor come lose track of the whole pile.
        self.marks = [pool | mark & KNOWN & ~(blind & ~watchers) for mark in self.marks]
        for place in copies:
            self.marks[place] &= ~(blind & ~self.marks[best])
        return best


class Piles(tuple[Cards[C], ...]):
    """A `gl.Pile(each_seat=True)` in play. It is a tuple, with a pile for each seat."""

    __slots__ = ()

    def rotate(self, steps: int = 1) -> None:
        """Pass each seat's cards on. A seat remembers those that it passed.

        Args:
            steps: 1 passes them to the next seat, and -1 to the one before.
        """
        held = [(pile.cards, pile.marks) for pile in self]
        for seat, pile in enumerate(self):
            pile.cards, marks = held[(seat - steps) % len(held)]
            pile.marks = [mark | pile.seers for mark in marks]


def unknown_in(piles: list[Cards[Any]], seats: int) -> dict[int, list[Any]]:
    """By pool, the cards that none of these seats knows, as they lie."""
    pools: dict[int, list[Any]] = {}
    for pile in piles:
        marks, start = pile.marks, 0
        while start < len(marks) and not pile.seers & seats:
            mark = marks[start]
            stop = len(marks) if not start and marks.count(mark) == len(marks) else start + 1
            while stop < len(marks) and marks[stop] == mark:
                stop += 1
            if not mark & seats and mark & POOL != CHOSEN:
                pools.setdefault(mark & POOL, []).extend(pile.cards[start:stop])
            start = stop
    return pools


def reseated(old: Any, new: Any) -> Any:
    """What to keep when a hidden pile's attribute is set. Hands that pass round get new owners."""
    if type(old) is Cards and type(new) is Cards and new.seers == old.seers:
        return new
    is_by_seat = isinstance(old, tuple) and type(old[0]) is Cards
    if is_by_seat and isinstance(new, (list, tuple)) and len(new) == len(old):
        owners = [(pile.name, pile.seers) for pile in old]
        if all(any(pile is one for one in new) for pile in old):
            for pile, (name, seers) in zip(new, owners):  # noqa: B905
                pile.name, pile.seers = name, seers
                pile.marks = [mark | seers for mark in pile.marks]
        if [pile.seers for pile in new if type(pile) is Cards] == [one[1] for one in owners]:
            return Piles(new)
    raise TypeError(
        "a hidden gl.Pile or gl.Secret cannot be replaced, as it says who sees what. Fill a pile "
        "with add, draw, move or move_all, and a secret with deal or choose"
    )


@pure
def _checksum(card: object) -> int:
    if type(card) is not int and not isinstance(card, str):
        _check_card(card)
    return crc32(str(card).encode(errors="replace")) >> 8


def _check_card(card: object) -> None:
    if card is None or not isinstance(card, Hashable) or deepcopy(card) != card:
        raise TypeError(
            "a card is a row of a sheet, text, a number, a tuple, an enum or a frozen dataclass, "
            f"not {brief(card)}. Keep what changes in a dict on self"
        )
