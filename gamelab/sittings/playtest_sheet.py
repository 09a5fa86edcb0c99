"""The rows of a playtest sheet, each as one game that people played."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from gamelab.engine.batch import Batch
from gamelab.engine.keyed import Keyed
from gamelab.engine.knobs import Setting, digest
from gamelab.engine.rulebook import Rulebook
from gamelab.engine.state import as_winner
from gamelab.engine.table import Data
from gamelab.inputs.errors import InputError, brief, caution, find, unknown, whole
from gamelab.inputs.named_rows import is_blank
from gamelab.inputs.numbers import is_number, read_number
from gamelab.inputs.row_names import TOTAL
from gamelab.inputs.tables import NoHeader, Row, read_tables
from gamelab.sittings.as_run import Played
from gamelab.sittings.playtest_columns import NUMBERED, PLAYER, WINNER, Columns, columns_of

NOT_NOTED = "not noted"

_UNKNOWN = re.compile(r"\?+|n/?a", re.IGNORECASE)
_NOBODY = re.compile(r"draw|drawn|tied?|none|nobody|no[ -]?one|[-‐-―−]+", re.IGNORECASE)
_ALL = re.compile(r"all|both|every(one|body)", re.IGNORECASE)
_WON, _LOST = ("win", "won", "yes", "victory"), ("lose", "loss", "lost", "no", "defeat")
_AND = re.compile(r"\s*(?:[,;&+/]|\band\b)\s*")
_SWITCH = {"yes": "true", "y": "true", "on": "true", "no": "false", "n": "false", "off": "false"}


def read_games(path: Path, game: Rulebook, knobs: Setting) -> list[tuple[Played, Data]]:
    """Each game, with the rest of its row. In a workbook, every sheet of games is read."""
    found, names = [], dict[str, str]()
    tables = [(rows, _source(rows[0])) for rows in _tables(path) if rows]
    read = [(rows, place, columns_of(rows[0].headers, game, place)) for rows, place in tables]
    if tables and not any(columns.of_seats for *_, columns in read):
        raise InputError(
            f"{tables[0][1]} needs a column for each player, in seat order: Player 1, Player 2 "
            f"and so on. It has {', '.join(tables[0][0][0].headers.values())}."
        )
    for rows, place, columns in read:
        if not columns.of_seats:
            caution(f"{place} has no column for each player, so it is not used.")
            continue
        if columns.unknown:
            caution(_unused(place, [rows[0].headers[one] for one in columns.unknown], game))
        reader = _Reader(game, knobs, path.parent, columns, names, _winner_firsts(rows, columns))
        for row in rows:
            if _is_game(row, columns):
                rest = {row.headers[k]: v for k, v in row.cells.items() if k not in columns.used}
                found.append((reader.played(row), {"row": row.place, **rest}))
    if not found:
        raise InputError(f"{path.name} has no games yet. Give each a row under the header.")
    return found


def _tables(path: Path) -> list[list[Row]]:
    for name in WINNER:
        with suppress(NoHeader):
            return read_tables(path, required=[name])
    return read_tables(path, required=WINNER[:1])  # which says what the header lacks


def _source(row: Row) -> str:
    return row.place.rpartition(", ")[0]


def _unused(place: str, headers: list[str], game: Rulebook) -> str:
    schema = game.schema
    own = [name for name in schema.seat_counts if name not in schema.faction_counts[1:]]
    return (
        f"{place}: nothing is measured from {', '.join(headers)}. A column may hold a knob; or the "
        f"game's {', '.join(schema.game_counts)} or end; or a player's {', '.join(own)}, with the "
        f"player's number, as in Score 1. Length is in {schema.length_unit}."
    )


def _is_game(row: Row, columns: Columns) -> bool:
    if not any(row[column] for column in columns.used):
        caution(f"{row.place} has no players or result, so it is not counted as a game.")
    elif any(map(TOTAL.fullmatch, [*filter(None, row.cells.values())][:1])):
        caution(f"{row.place} is taken for a sum of other rows, and not counted as a game.")
    else:
        return True
    return False


def _winner_firsts(rows: list[Row], columns: Columns) -> dict[str, int]:
    """For each word that numbers a winner, its number for the first seat, in the whole column."""
    numbers = defaultdict(set)
    for row in (row for row in rows if row[columns.of_seats[PLAYER][0]]):
        for part in _AND.split(row[columns.winner].lower()):
            if found := NUMBERED.fullmatch(part):
                numbers[found["word"] or ""].add(int(found["number"]))
    firsts = {word: columns.first_number(word, own) for word, own in numbers.items()}
    for word, first in firsts.items():
        if first != columns.first_number(word, ()):
            caution(f"{_source(rows[0])}: the winners' seats are taken to count from {first}.")
    return firsts


@contextmanager
def _blaming(row: Row, column: str) -> Iterator[str]:
    """Gives the cell, and names it in any error."""
    try:
        yield unicodedata.normalize("NFC", " ".join(row[column].split()))
    except InputError as error:
        raise InputError(f"{row.place}, column {row.headers[column]}: {error}") from None


def _is_noted(cell: str) -> bool:
    return not (is_blank(cell) or _UNKNOWN.fullmatch(cell))


@dataclass
class _Reader:
    game: Rulebook
    knobs: Setting
    folder: Path
    columns: Columns
    names: dict[str, str]  # each person's as it was first written, by its small letters
    firsts: dict[str, int]

    def __post_init__(self) -> None:
        self._settings: dict[tuple[Any, ...], Setting] = {}

    def played(self, row: Row) -> Played:
        game, schema, players = self.game, self.game.schema, self._players(row)
        setting, seats = self._setting(row, len(players)), range(len(players))
        factions = [self._faction(row, seat, setting) for seat in seats]
        winners = self._winners(row, players, factions, setting)
        end, values = self._end(row), dict[str, Any]()
        unrecorded = {"end"} if end == NOT_NOTED else set()
        places = [(name, name, self.columns.of_game.get(name)) for name in schema.game_counts]
        for name in (name for name in schema.seat_counts if name not in schema.faction_counts):
            own = self.columns.of_seats.get(name, {})
            places += [(name, f"{name}_{seat}", own.get(seat)) for seat in seats]
        for name, stored, column in places:
            value = self._count(row, column, name, setting) if column else None
            values[stored] = np.array([np.nan]) if value is None else value
            unrecorded |= {name} if value is None else set()
        if schema.faction:
            values |= self._sides(factions, setting)
            unrecorded |= set() if all(factions) else {*schema.faction_counts}
        batch = Batch(
            {"winner": np.array([as_winner(winners)]), "end": np.array([0])} | values, (end,)
        )
        number = int(digest([row.place, row.cells])[:13], 16)
        about = setting, game.keys(setting), len(game.changed(setting)), tuple(players)
        return Played(*about, number, number, batch, frozenset(unrecorded))

    def _players(self, row: Row) -> list[str]:
        columns = self.columns.of_seats[PLAYER]
        taken = [seat for seat in columns if not is_blank(row[columns[seat]])]
        seats = max(taken, default=0) + 1
        if isinstance(self.game.seat_count, int) and len(columns) >= self.game.seat_count:
            seats = max(seats, self.game.seat_count)
        players = []
        for seat in range(seats):
            with _blaming(row, columns[seat]) as name:
                if is_blank(name):
                    raise InputError("the cell is empty. Name each player, in seat order.")
                players.append(self.names.setdefault(name.casefold(), name))
        for own in self.columns.of_seats.values():
            for column in (own[seat] for seat in own if seat >= seats):
                with _blaming(row, column) as cell:
                    if _is_noted(cell) and cell != "0":
                        raise InputError(f"it holds {brief(cell)}, but no player has that seat.")
        return players

    def _setting(self, row: Row, seats: int) -> Setting:
        game, values = self.game, dict[str, Any]()
        key = seats, *(row[column] for column in self.columns.knobs.values())
        if key in self._settings:
            return self._settings[key]
        for name, column in self.columns.knobs.items():
            with _blaming(row, column) as cell:
                knob = game.knob(name, (), self.knobs)
                if isinstance(knob.default, bool):
                    cell = _SWITCH.get(cell.lower(), {"1": "true", "0": "false"}.get(cell, cell))
                values |= {} if is_blank(cell) else {name: knob.check(cell, self.folder)}
        counted = {game.seat_count: seats} if isinstance(game.seat_count, str) else {}
        try:
            setting = game.setting(self.knobs | counted | values)
        except InputError as error:
            raise row.error(error) from None
        if game.seats(setting) != seats:
            raise row.error(f"it names {seats} players, in a game of {game.seats(setting)}.")
        return self._settings.setdefault(key, setting)

    def _faction(self, row: Row, seat: int, setting: Setting) -> str | None:
        if not (column := self.columns.of_seats.get(self.game.schema.faction, {}).get(seat)):
            return None
        with _blaming(row, column) as cell:
            known = list(map(str, self.game.factions(setting)))
            return find(self.game.schema.faction, cell, known) if _is_noted(cell) else None

    def _sides(self, factions: list[str | None], setting: Setting) -> dict[str, Keyed]:
        own, opponents = self.game.schema.faction_counts
        found, teams = {}, self.game.teams(setting)
        for seat, faction in enumerate(factions):
            against = [one for other, one in enumerate(factions) if other not in teams[seat]]
            for name, sides in ((own, [faction]), (opponents, against)):
                found[f"{name}_{seat}"] = Keyed.of_rows([[[one, 1] for one in sides if one]])
        return found

    def _winners(
        self, row: Row, players: list[str], factions: list[str | None], setting: Setting
    ) -> list[int]:
        with _blaming(row, self.columns.winner) as cell:
            if not cell or _UNKNOWN.fullmatch(cell):
                raise InputError(
                    "name the winner, or write draw. To leave the game out, start its row with #."
                )
            if cell.casefold() in map(str.casefold, players):
                named = [self._seat(cell, players, factions)]
            elif cell.lower() in (*_WON, *_LOST) and not self.game.has_rivals(setting):
                named = [*range(len(players))] if cell.lower() in _WON else []
            elif _ALL.fullmatch(cell):
                named = [*range(len(players))]
            else:
                parts = [] if _NOBODY.fullmatch(cell) else filter(None, _AND.split(cell))
                named = [self._seat(part, players, factions) for part in parts]
        teams = self.game.teams(setting)
        seats = {partner for seat in named for partner in teams[seat]}
        if len(seats) > 1 and not self.game.schema.shares_wins:
            caution(f"{row.place}: {self.game.name} has no shared wins, so nobody won that game.")
            return []
        return sorted(seats)

    def _seat(self, given: str, players: list[str], factions: list[str | None]) -> int:
        names: Any
        for names in (players, self.game.seat_names, factions):
            seats = [
                at for at, one in enumerate(names) if one and one.casefold() == given.casefold()
            ]
            if len(seats) > 1:
                raise InputError(f"{given} is in two seats. Give the winner's seat instead.")
            if seats:
                return seats[0]
        if found := NUMBERED.fullmatch(given.lower()):
            seat = int(found["number"]) - self.firsts.get(found["word"] or "", self.columns.first)
            if 0 <= seat < len(players):
                return seat
        columns = self.columns
        seats_named = (f"{columns.word} {columns.first + seat}" for seat in range(len(players)))
        raise unknown("winner", given, [*players, *seats_named, "draw"])

    def _end(self, row: Row) -> str:
        if not (column := self.columns.of_game.get("end")) or not _is_noted(row[column]):
            return NOT_NOTED
        with _blaming(row, column) as cell:
            if self.game.ends:
                return find("end", cell, self.game.ends)
            metrics = self.game.schema.metrics.values()
            known = {end.lower(): end for metric in metrics for end in metric.texts("end")}
            return known.get(cell.lower(), cell.lower())

    def _count(self, row: Row, column: str, name: str, setting: Setting) -> Any:
        """As a batch of one game holds it; or None, if it was not noted."""
        schema = self.game.schema
        kind = (schema.game_counts | schema.seat_counts)[name]
        with _blaming(row, column) as cell:
            if not _is_noted(cell):
                return None
            if kind in ("tally", "bits"):
                return _tally(cell, kind, self.game.keys(setting))
            if kind == "keyed":
                return _keyed(cell, schema.count_keys[name], row.decimal)
            number = read_number(cell, what=name, decimal=row.decimal)
            if name == "length" and number < 0:
                raise InputError(f"a length cannot be {cell}.")
            return np.array([whole(name, number, -(10**15), 10**15) if kind == "int" else number])


def _listed(cell: str) -> list[str]:
    return [] if cell.lower() in ("0", "none") else [*filter(None, re.split(r"\s*[,;]\s*", cell))]


def _tally(cell: str, kind: str, keys: dict[str, list[str]]) -> np.ndarray:
    """From a list of cards, or of whatever else the game counts by."""
    key, labels = next(iter(keys.items()))
    is_spaced = any(" " in one for one in labels)
    counts = np.zeros(len(labels), np.int64)
    for name in _listed(cell if is_spaced else cell.replace(" ", ",")):
        if is_number(name) and name not in labels:
            raise InputError(f"list each {key}, as in {', '.join(labels[:2])}, or write none.")
        counts[labels.index(find(key, name, labels))] += 1
    if kind == "bits":
        return np.array([sum(1 << place for place in np.flatnonzero(counts).tolist())])
    return counts[None].astype(np.uint16)


def _keyed(cell: str, keys: tuple[str, ...], decimal: str | None) -> Keyed:
    """From its total, or from a list of what was counted."""
    if is_number(cell) or (len(keys) > 1 and _listed(cell)):
        total = read_number(cell, what="the total", decimal=decimal)
        entries = [[*[NOT_NOTED] * len(keys), total]] if total else []
        return Keyed.of_rows([entries])
    return Keyed.of_rows([[[name, 1] for name in _listed(cell)]])
