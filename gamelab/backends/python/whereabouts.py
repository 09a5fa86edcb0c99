"""Where the cards of a game's sheets are, found with no help from its rules."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence, Set
from typing import Any

from gamelab.backends.python.table import PlainTable
from gamelab.engine.knob_parts import with_parts
from gamelab.engine.knobs import Setting
from gamelab.engine.rulebook import Rulebook
from gamelab.engine.table import Table
from gamelab.inputs.errors import InputError
from gamelab.kit.sheets import CsvKnob, Sheet

_MOST = 100  # copies in one place: a dict by card may hold prices, and not counts


def sheets_of(game: Rulebook, setting: Setting) -> dict[str, Sheet]:
    """By knob, those that have cards."""
    played = with_parts(game.knobs, setting)
    knobs = {name: knob for name, knob in game.knobs.items() if isinstance(knob, CsvKnob)}
    sheets = {name: knob.in_game(played[name]) for name, knob in knobs.items()}
    if not (found := {name: sheet for name, sheet in sheets.items() if sheet and sheet.named}):
        raise InputError(
            f"{game.name} has no sheet of cards here. Give it one, as in "
            'cards = gl.CsvKnob("cards.csv", key="name").'
        )
    return found


def cards_in(values: Iterable[Any], names: Collection[str]) -> list[str]:
    """The cards that are named anywhere in some values. A dict may give how many of each."""
    found = []
    for value in values:
        if value is None or type(value) is int:  # the commonest, and the quickest to tell
            continue
        if isinstance(value, str):
            if value in names:
                found.append(value)
        elif isinstance(value, list | Sequence | Set):
            found += cards_in(value, names)
        elif isinstance(value, Mapping):
            found += cards_in(value.values(), names)
            for key in filter(names.__contains__, value):
                found += [key] * min(value[key], _MOST) if isinstance(value[key], int) else ()
    return found


def holdings(table: Table, names: Collection[str]) -> list[Counter[str]]:
    """Each seat's cards: those in its piles, or else in whatever has a part for each seat."""
    if isinstance(table, PlainTable) and table.game.box_ and table.game.box_.kit.piles:
        piles = table.game.box_.kit.piles
        own = [getattr(table.game, name) for name, pile in piles.items() if pile.each_seat]
    else:
        values = table.snapshot().values()
        parts = (list(one.values()) if isinstance(one, dict) else one for one in values)
        own = [
            each
            for each in parts
            if isinstance(each, list)
            and len(each) == table.seats
            and all(isinstance(part, list | dict) for part in each)
        ]
    return [Counter(cards_in([each[seat] for each in own], names)) for seat in range(table.seats)]
