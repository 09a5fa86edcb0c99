"""What a seat remembers of cards that it has lost track of. This code also runs compiled.

Play only notes each mix: the cards that went in, with their marks. Those that come out carry the
mix's number. A redeal reads the notes as one seat saw them, which says how many unseen cards went
from each mix to each later one. `routing.py` then makes up a history that fits those counts.
"""

from typing import Any

from gamelab.engine.state import MAX_SEATS
from gamelab.kit.routing import Mix

FIRST_MIX = 1 << MAX_SEATS
MIX = 4095 * FIRST_MIX  # the bits of a mark for the last mix that its card was in
MOST_MIXES = 3000  # before the notes are begun again, with room to spare in those bits


class Memory:
    """The notes are flat lists, as search copies them often."""

    def __init__(self) -> None:
        self.noted_cards: list[Any] = []
        self.noted_marks: list[int] = []
        self.ends: list[int] = []  # of each mix, in those lists
        self.lacking: dict[int, tuple[Any, ...]] = {}  # by mix, cards that all know are not in it

    def __deepcopy__(self, memo: dict[int, Any]) -> "Memory":
        clone = Memory()
        vars(clone).update({name: part.copy() for name, part in vars(self).items()})
        return clone

    def note(self, cards: list[Any], marks: list[int]) -> int:
        """Gives the new mix."""
        self.noted_cards.extend(cards)
        self.noted_marks.extend(marks)
        self.ends.append(len(self.noted_marks))
        return len(self.ends) * FIRST_MIX

    def places_of(self, mix: int) -> range:
        """In the notes, of the cards that went into it."""
        number = mix // FIRST_MIX
        return range(self.ends[number - 2] if number > 1 else 0, self.ends[number - 1])

    def recalled(self, seats: int, piles: list[Any]) -> dict[int, Mix]:
        """Each mix by its number, with no card in it that none of these seats saw."""
        mixes: dict[int, Mix] = {}
        start = number = 0
        for end in self.ends:
            number += FIRST_MIX
            mixes[number] = mix = Mix(self.lacking.get(number, ()))
            for at in range(start, end):
                card, mark = self.noted_cards[at], self.noted_marks[at]
                if not mark & seats:
                    mix.sources.append(mixes[mark & MIX])
                    continue
                mix.seen_in.append(card)
                if mark & MIX:
                    mixes[mark & MIX].came_out(card)
            start = end
        for pile in piles:
            for at in range(len(pile.marks)):
                if pile.marks[at] & seats and pile.marks[at] & MIX:
                    mixes[pile.marks[at] & MIX].came_out(pile.cards[at])
        return mixes
