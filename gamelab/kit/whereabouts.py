"""Where the cards of a game's sheets are, found with no help from its rules."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence, Set
from typing import Any

from gamelab.engine.knob_parts import with_parts
from gamelab.engine.knobs import Setting
from gamelab.engine.rulebook import Rulebook
from gamelab.engine.table import Table
from gamelab.inputs.errors import InputError
from gamelab.kit.plain_table import PlainTable
from gamelab.kit.sheets import CsvKnob, Sheet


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


def cards_in(value: Any, names: Collection[str], found: Counter[str]) -> Counter[str]:
    """Add to `found` the cards named anywhere in a value. A dict may give how many of each."""
    if isinstance(value, str):
        if value in names:
            found[value] += 1
    elif isinstance(value, Mapping):
        for key, item in value.items():
            if key not in names or type(item) not in (int, bool):
                cards_in(item, names, found)
            elif item > 0:
                found[key] += item
    elif type(value) is not int and isinstance(value, Sequence | Set):
        for item in value:
            cards_in(item, names, found)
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
    return [cards_in([each[seat] for each in own], names, Counter()) for seat in range(table.seats)]
