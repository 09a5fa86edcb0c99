"""One hidden value for each seat: a role that is dealt, or a vote that is chosen."""

from collections.abc import Iterable, Iterator, Sequence
from copy import deepcopy
from typing import Any

from gamelab.kit.piles import CHOSEN, VIEWER, Box, C, Cards


class Secrets(Sequence[C]):
    """A `gl.Secret` in play. It reads like a list by seat, with None where there is none yet."""

    def __init__(self, box: Box, places: list[Cards[C]], allies: tuple[Any, ...]) -> None:
        self.box, self.places, self.allies = box, places, allies
        box.secrets.append(self)

    def __len__(self) -> int:
        return len(self.places)

    def __getitem__(self, seat: Any) -> Any:
        cards = self.places[seat].cards
        return cards[0] if cards else None

    def __iter__(self) -> Iterator[Any]:
        return iter([self[seat] for seat in range(len(self.places))])

    def __eq__(self, other: object) -> bool:
        return list(self) == (list(other) if type(other) is Secrets else other)

    def __repr__(self) -> str:
        return repr(list(self))

    def __deepcopy__(self, memo: dict[int, Any]) -> Any:
        if VIEWER in memo:
            return self.seen(memo[VIEWER])
        clone = memo[id(self)] = object.__new__(Secrets)
        vars(clone).update(vars(self), box=deepcopy(self.box, memo))
        clone.places = deepcopy(self.places, memo)
        return clone

    def count(self, value: object) -> int:
        """How many seats have it.

        Args:
            value: A role or a choice.
        """
        return len(self.holders(value))

    def holders(self, value: object) -> list[int]:
        """The seats that have it.

        Args:
            value: A role or a choice.
        """
        return [seat for seat in range(len(self.places)) if self[seat] == value]

    def deal(self, values: Iterable[C]) -> None:
        """Shuffle some roles, and give each seat one. Everyone knows what they were dealt from.

        Args:
            values: One for each seat.
        """
        self.clear()
        first = self.places[0]
        first.add(values)
        if len(first.cards) != len(self.places):
            raise ValueError(
                f"{first.name} was dealt {len(first.cards)} values for {len(self.places)} seats. "
                "To leave some over, deal from a gl.Pile"
            )
        seers, first.seers = first.seers, 0
        first.shuffle()
        first.deal(self.places[1:])
        first.seers = seers
        first.marks[0] |= seers
        self.introduce_allies()

    def choose(self, seat: int, value: C, among: Iterable[C]) -> None:
        """Note what a seat has picked, unseen.

        Args:
            seat: Its number, from 0.
            value: Its choice.
            among: All that it might have been, for all that the other seats know.
        """
        place = self.places[seat]
        place.among = tuple(among)
        if value not in place.among:
            raise ValueError(f"{place.name} was set to {value}, which it is not among")
        place.cards, place.marks = [value], [CHOSEN | place.seers]

    def clear(self) -> None:
        """Take every seat's away."""
        for place in self.places:
            place.cards, place.marks = [], []

    def peek(self, seat: int, of: int) -> C | None:
        """Show one seat another's, which it remembers, and give it.

        Args:
            seat: The one that looks.
            of: The one whose secret it is.
        """
        self.places[of].peek(seat)
        return self[of]

    def reveal(self, of: int | None = None) -> None:
        """Show everyone.

        Args:
            of: The seat whose secret it is. The default is all of them.
        """
        for place in self.places if of is None else [self.places[of]]:
            place.reveal()

    def seen(self, seat: int) -> list[Any]:
        return [place.seen(seat)[0] if place.cards else None for place in self.places]

    def introduce_allies(self) -> None:
        allies = [seat for seat in range(len(self.places)) if self[seat] in self.allies]
        for seat in allies:
            for other in allies:
                self.places[other].peek(seat)
