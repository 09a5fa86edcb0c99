"""What a seat remembers of cards that it has lost track of. This code also runs compiled.

Play only notes each mix: the cards that went in, with their marks. Those that come out carry the
mix's number. A redeal goes through the notes as one seat saw them, to find which cards may have
come out of which mix, and deals by a random matching of cards to places. It does not count how many
cards went from one mix to the next, so it may allow a deal that counting would rule out.
"""

from typing import Any

from gamelab.engine.state import MAX_SEATS

FIRST_MIX = 1 << MAX_SEATS
MIX = 4095 * FIRST_MIX  # the bits of a mark for the last mix that its card was in
MOST_MIXES = 3000  # before the notes are begun again, with room to spare in those bits


class Group:
    """Unseen cards, each of which may have come out of any of the same mixes."""

    def __init__(self, members: list[Any], mixes: dict[int, bool]) -> None:
        self.members, self.mixes = members, mixes

    def is_within(self, other: "Group") -> bool:
        return all(mix in other.mixes for mix in self.mixes)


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

    def groups(self, seats: int, piles: list[Any]) -> list[Group]:
        """All the cards that none of these seats knows now."""
        groups: list[Group] = []
        start = mix = 0
        for end in self.ends:
            mix += FIRST_MIX
            known, sources = [], []
            for at in range(start, end):
                mark = self.noted_marks[at]
                if mark & seats:
                    known.append(self.noted_cards[at])
                    _account_for(groups, self.noted_cards[at], mark & MIX)
                elif mark & MIX not in sources:
                    sources.append(mark & MIX)
            groups, start = [group for group in groups if group.members], end
            for group in groups.copy():
                if any(source in group.mixes for source in sources):
                    if mix in self.lacking:
                        groups.append(_split_off(group, self.lacking[mix]))
                    group.mixes[mix] = True
            groups.append(Group(known, {mix: True}))
        for pile in piles:
            for at in range(len(pile.marks)):
                if pile.marks[at] & seats:
                    _account_for(groups, pile.cards[at], pile.marks[at] & MIX)
        return [group for group in groups if group.members]


def _split_off(group: Group, cards: tuple[Any, ...]) -> Group:
    apart = Group([card for card in group.members if card in cards], group.mixes.copy())
    group.members = [card for card in group.members if card not in cards]
    return apart


def _account_for(groups: list[Group], card: Any, mix: int) -> None:
    """A card has been seen to come out of a mix. Which copy it really was must not be used."""
    narrowest, holders = None, 0
    for group in groups:
        if mix in group.mixes and card in group.members:
            holders += 1
            if narrowest is None or group.is_within(narrowest):
                narrowest = group
    if narrowest is None:
        return
    narrowest.members.remove(card)
    for group in groups.copy() if holders > 1 else ():
        if group is narrowest or mix not in group.mixes or card not in group.members:
            continue
        # Had it been this group's copy, the other one would still be where it was.
        if not narrowest.is_within(group):
            group.members.remove(card)
            groups.append(Group([card], {**group.mixes, **narrowest.mixes}))


def matched(groups: list[Group], mixes: list[int], rng: Any) -> list[Any]:
    """A card for each place, by the mix that it came out of; or none, if any order would do."""
    allowed = [[at for at in range(len(mixes)) if mixes[at] in one.mixes] for one in groups]
    order = [number for number in range(len(groups)) if allowed[number]]
    if all(len(allowed[number]) == len(mixes) for number in order):
        return []
    order.sort(key=lambda number: len(allowed[number]))  # which keeps nested groups' odds even
    owners = [-1] * len(mixes)
    for number in order:
        rng.shuffle(allowed[number])
        rng.shuffle(groups[number].members)
        free = [at for at in allowed[number] if owners[at] < 0]
        for _ in groups[number].members:
            if free:
                owners[free.pop()] = number
            elif not _make_room(number, allowed, owners, []):
                raise ValueError("some hidden cards were changed, but not by a pile's own methods")
    return [groups[number].members.pop() for number in owners]


def _make_room(number: int, allowed: list[list[int]], owners: list[int], tried: list[int]) -> bool:
    """Find a group one more place, by an augmenting path."""
    tried.append(number)
    for at in allowed[number]:
        if owners[at] < 0:
            owners[at] = number
            return True
    for at in allowed[number]:
        if owners[at] not in tried and _make_room(owners[at], allowed, owners, tried):
            owners[at] = number
            return True
    return False
