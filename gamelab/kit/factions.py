"""`gl.Faction`: the sides that a game's seats play, which the deal hands out."""

import os
import sys
from collections.abc import Iterable, Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any

from gamelab.engine.matchups import deal_factions
from gamelab.inputs.errors import InputError, brief, find, listed, whole
from gamelab.inputs.named_rows import MAX_COPIES
from gamelab.inputs.tables import column_name, find_column
from gamelab.kit.components import teammates_of
from gamelab.kit.decks import Decks, DecksKnob
from gamelab.kit.game import Game
from gamelab.kit.sheets import Card, CsvKnob, Sheet

_count = Game.count  # which a game may have replaced with a method of its own


class Faction:
    """Declares the sides that seats play. In play, `self.hero[seat]` is the name of that seat's.

    The deals go evenly through every match-up of different factions, from every seat.

    Args:
        names: The factions. With a sheet of deck lists, the default is all its columns of numbers.
        decks: A sheet with a row for each card and a column of copies for each deck; or a file for
            each deck, as a list, a dict by name or a folder. `self.hero[seat].deck` is its cards.
        cards: The name of the `gl.CsvKnob` that holds the cards. With no `decks`, that sheet has
            the columns of copies too, one for each of the `names`.
    """

    def __init__(
        self, names: Iterable[str] = (), *, decks: Decks | None = None, cards: str | None = None
    ) -> None:
        if isinstance(names, str | os.PathLike | set | frozenset):
            raise InputError(
                f"A gl.Faction takes a list of names, or a file as decks=, not {brief(names)}."
            )
        self.names, self.cards = _checked(listed(names)), cards
        if not self.names and decks is None:
            raise InputError("A gl.Faction needs a list of names, or deck lists as decks=.")
        written_in = sys._getframe(1).f_globals.get("__file__")  # noqa: SLF001
        home = Path(written_in).absolute().parent if written_in else None
        self._knob = None if decks is None else DecksKnob(decks, self.names, home)

    def __set_name__(self, owner: type, name: str) -> None:
        """Deck lists are a knob, so that a run stores them and a sweep may vary them."""
        self.name, self.decks = name, f"{name}_decks" if self._knob else self.cards
        if self._knob:
            setattr(owner, f"{name}_decks", self._knob.named(f"{name}_decks"))

    def among(self, game: Game) -> tuple[str, ...]:
        """All of them, with their decks as this game's knobs have them."""
        if not self.decks:
            return self.names
        decks, cards = getattr(game, self.decks), getattr(game, self.cards or self.decks)
        if cards is None:
            raise InputError(f"{self.name} has no cards until {self.cards} is set to a file.")
        return _with_decks(self.names, decks, cards)

    def lay_out(self, game: Game, setup: object) -> None:
        """A seat whose faction is yet to be dealt holds a tuple of those that it may get."""
        every, seats = self.among(game), len(game.scores)
        wanted = setup.get(self.name) if isinstance(setup, Mapping) else None
        wanted = [None] * seats if wanted is None else wanted
        if not isinstance(wanted, list | tuple) or len(wanted) != seats:
            raise InputError(
                f"setup's {self.name} must be a list with a name, or None, for each of "
                f"{seats} seats, not {brief(wanted)}."
            )
        chosen = [
            None
            if one in (None, "")
            else every[every.index(find(self.name, one, every, "in setup"))]
            for one in wanted
        ]
        left = tuple(one for one in every if one not in chosen) or every
        vars(game)[self.name] = [left if one is None else one for one in chosen]

    def to_deal(self, game: Game) -> tuple[int, int]:
        """How many factions there are to hand out, and to how many seats."""
        waiting = [one for one in vars(game)[self.name] if type(one) is tuple]
        return len(waiting[0]) if waiting else 0, len(waiting)

    def deal(self, game: Game, seed: int) -> None:
        factions, seats = self.to_deal(game)
        if places := [0] * seats:
            deal_factions(seed, factions, seats, places)
        for place in places:
            give(vars(game)[self.name], place)


def give(held: list[Any], place: int) -> None:
    """To the first seat that has none yet. This and `record` run both plain and compiled."""
    for seat in range(len(held)):
        if type(held[seat]) is tuple:
            held[seat] = held[seat][place]
            return


def record(game: Game, held: list[str], own: str, opponents: str) -> None:
    """Under the names of two counts: each seat's faction, and those of the seats against it."""
    for seat in range(len(game.scores)):
        _count(game, own, seat, faction=held[seat])
        team = teammates_of(game, seat)
        for other in range(len(game.scores)):
            if other not in team:
                _count(game, opponents, seat, faction=held[other])


def faction_of(game: type[Game]) -> Faction | None:
    found = [name for name in dir(game) if isinstance(getattr(game, name, None), Faction)]
    if len(found) > 1:
        raise InputError(
            f"{game.__name__} has a gl.Faction in both {found[0]} and {found[1]}. Keep one, with "
            "a name for each mixture of the two."
        )
    faction = getattr(game, found[0]) if found else None
    if faction and faction.cards and not isinstance(getattr(game, faction.cards, 0), CsvKnob):
        raise InputError(
            f"{game.__name__}.{faction.name}: cards= is the name of a knob, such as 'cards' for "
            f"cards = gl.CsvKnob(...). There is none called {brief(faction.cards)}."
        )
    return faction


def _checked(names: list[Any]) -> tuple[str, ...]:
    seen = set()
    for name in names:
        if not isinstance(name, str) or not name.strip():
            raise InputError(f"A faction's name must be text, not {brief(name)}.")
        if name.lower() in seen:
            raise InputError(f"Two factions are called {name}.")
        seen.add(name.lower())
    return tuple(map(str, names))


@lru_cache(maxsize=64)
def _with_decks(names: tuple[str, ...], decks: Sheet, cards: Sheet) -> tuple[str, ...]:
    """Each is text that has a `deck`, in the way that a card is text that has its columns."""
    file, columns, found = decks.content.label, vars(next(iter(decks))), []
    for name in names or decks.content.data["decks"]:
        if not names and cards is not decks and column_name(name) in vars(next(iter(cards))):
            raise InputError(
                f"{name} is a column of both {file} and {cards.content.label}, so it may be no "
                "deck. Say which columns are, as in gl.Faction(['Red', 'Blue'], decks=...)."
            )
        column, deck = find_column(name, columns, file), list[Card]()
        for row in decks:
            where = f"{file} ({row}), {name}"
            if copies := whole(where, vars(row)[column] or 0, 0, MAX_COPIES):
                try:
                    deck += [cards[row]] * copies
                except InputError as error:
                    raise InputError(f"{where}: {error}") from None
        if not deck:
            raise InputError(f"{file}: the deck of {name} has no cards.")
        found.append(Card(name, {"deck": tuple(deck)}))  # type: ignore[dict-item]
    return tuple(found)
