"""Which of a game's sheets each card is a row of, and where its cost is."""

from collections.abc import Mapping

import pandas as pd

from gamelab.engine.knob_parts import with_parts
from gamelab.engine.knobs import Setting
from gamelab.engine.rulebook import Rulebook
from gamelab.inputs.errors import InputError
from gamelab.inputs.tables import find_column
from gamelab.kit.sheets import Card, CsvKnob
from gamelab.tools.card_trial import CardTrial

COSTS = ("cost", "price")


def rows_of_sheets(game: Rulebook, setting: Setting) -> list[tuple[str, Card]]:
    """Each with the knob that is its sheet."""
    played = with_parts(game.knobs, setting)
    knobs = {name: knob for name, knob in game.knobs.items() if isinstance(knob, CsvKnob)}
    sheets = {name: knob.in_game(played[name]) for name, knob in knobs.items()}
    return [(name, card) for name, sheet in sheets.items() if sheet for card in sheet.named]


class CardSheets:
    """A name in two sheets, as in a deck list, is the card of the one that gives it a cost."""

    def __init__(self, game: Rulebook, setting: Setting, cost: str | None) -> None:
        if not (rows := rows_of_sheets(game, setting)):
            raise InputError(
                f"{game.name} has no sheet of cards here. Give it one, as in "
                'cards = gl.CsvKnob("cards.csv", key="name").'
            )
        columns = sorted({name for _, card in rows for name in vars(card)})
        names = COSTS if cost is None else [find_column(str(cost), columns, "the sheet")]
        self._cells = {
            str(card): (knob, name)
            for name in reversed(names)
            for knob, card in reversed(rows)
            if type(vars(card).get(name)) in (int, float)
        }
        if cost is not None and not self._cells:
            raise InputError(f"The column {names[0]} holds no numbers, so it cannot be the cost.")
        self._rows = rows
        self.homes: Mapping[str, str] = {str(card): knob for knob, card in reversed(rows)} | {
            card: knob for card, (knob, _) in self._cells.items()
        }

    def costs(self, trial: CardTrial) -> pd.Series:
        """By card, for those that have one, as they are in a trial."""
        found = {
            str(card): vars(card)[self._cells[card][1]]
            for knob, card in rows_of_sheets(trial.game, trial.setting)
            if self._cells.get(card, [""])[0] == knob
        }
        return pd.Series(found, dtype=float)

    def cell_to_change(self, card: str) -> tuple[str, str, pd.Series] | None:
        """Its sheet, and a column's name and numbers: the cost, or else wherever it is oddest."""
        sheet = self.homes[card]
        rows = {str(one): vars(one) for knob, one in self._rows if knob == sheet}
        numbers = pd.DataFrame.from_dict(rows, orient="index").select_dtypes("number")
        if card in self._cells:
            column = self._cells[card][1]
            own = {name: row[column] for name, row in rows.items() if name in self._cells}
            return sheet, column, pd.Series(own, dtype=float)
        numbers = numbers.drop(columns="copies", errors="ignore").astype(float)
        others = numbers.drop(index=card)
        oddness = ((numbers.loc[card] - others.median()).abs() / (others.std() + 1e-9)).dropna()
        return (
            (sheet, str(oddness.idxmax()), numbers[oddness.idxmax()].dropna())
            if oddness.any()
            else None
        )
