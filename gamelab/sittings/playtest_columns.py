"""What each column of a playtest sheet holds, going by its header."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, field

from gamelab.engine.knob_parts import whole_of
from gamelab.engine.rulebook import Rulebook
from gamelab.inputs.errors import InputError
from gamelab.inputs.tables import spelt_column

WINNER = ("winner", "winners", "winner(s)", "winner?", "won_by", "who_won", "who_won?", "result")
PLAYER = "player"

# A seat, as a header or the winner's cell numbers it.
NUMBERED = re.compile(r"(?:\b(?P<word>player|p|seat) ?)?(?P<mark># ?)?(?<!\d)(?P<number>\d\d?)\b")
_FIRST_NUMBER = {"player": 1, "p": 1, "seat": 0}
_OTHER_WORDS = {
    PLAYER: ("", "name"),
    "score": ("scores", "points", "pts", "vp", "final score"),
    "length": ("game length",),
    "end": ("ending", "how it ended"),
}
_CLOCK = re.compile(r"\b(min(ute)?s?|h(ou)?rs?|h|sec(ond)?s?|time)\b")
_REMARKS = re.compile(
    r"(game ?)?(|#|no|nr|number|id|date|day|night|time|notes?|comments?|remarks?)"
)


@dataclass
class Columns:
    """Each is known by its name among a row's cells."""

    winner: str
    of_seats: dict[str, dict[int, str]] = field(default_factory=dict)  # by what they hold, and seat
    of_game: dict[str, str] = field(default_factory=dict)  # by count, or `end`
    knobs: dict[str, str] = field(default_factory=dict)
    unknown: list[str] = field(default_factory=list)  # but for dates, notes and the like
    word: str = PLAYER  # that numbers the players' columns,
    first: int = 1  # and its number for the first seat

    @property
    def used(self) -> list[str]:
        by_seat = (column for own in self.of_seats.values() for column in own.values())
        return [self.winner, *by_seat, *self.of_game.values(), *self.knobs.values()]

    def first_number(self, word: str, numbers: Collection[int]) -> int:
        """Whether these count the seats from 0 or from 1. The other way must be the only fit."""
        usual = self.first if word in ("", self.word) else _FIRST_NUMBER[word]
        seats = len(self.of_seats[PLAYER])
        fits = (one for one in (usual, 1 - usual) if all(0 <= n - one < seats for n in numbers))
        return next(fits, usual)


def columns_of(headers: Mapping[str, str], game: Rulebook, place: str) -> Columns:
    """It has no players in `of_seats`, if the table is no list of games."""
    schema, found = game.schema, Columns(next(name for name in WINNER if name in headers))
    of_game = _names([*schema.game_counts, "end"])
    for unit in (schema.length_unit, schema.length_unit.partition(" ")[0]):
        of_game.setdefault(_plain(unit), "length")
    of_seats = _names(
        [PLAYER, *(n for n in schema.seat_counts if n not in schema.faction_counts[1:])]
    )
    of_seats |= {"faction": schema.faction} if schema.faction else {}
    numbered: dict[tuple[str, str], list[tuple[int, str]]] = defaultdict(list)
    for column, header in headers.items():
        words = _plain(header)
        what, word, number = _of_a_seat(words, game)
        if column == found.winner:
            continue
        if knob := _knob(header, game):
            _add(found.knobs, knob, column, headers, place)
        elif words in of_game and not _CLOCK.search(header.lower()):
            _add(found.of_game, of_game[words], column, headers, place)
        elif what in of_seats and number is not None and (what or word):
            numbered[of_seats[what], word].append((number, column))
        elif not _REMARKS.fullmatch(words):
            found.unknown.append(column)
    for (what, word), own in sorted(numbered.items(), key=lambda item: item[0][0] != PLAYER):
        numbers = [number for number, _ in own]
        if what == PLAYER:
            found.first = first = min(*numbers, 1)
            found.word = word if word in _FIRST_NUMBER else PLAYER
        elif PLAYER in found.of_seats:
            first = 1 if word == "#" else found.first_number(word, numbers)
        else:
            break
        for number, column in own:
            _add(found.of_seats.setdefault(what, {}), number - first, column, headers, place)
    seats = range(len(found.of_seats.get(PLAYER, ())))
    for held in found.of_seats.values():
        for seat in held.keys() - seats:
            raise InputError(f"{place}: the column {headers[held[seat]]} fits no player's seat.")
    return found


def _plain(header: str) -> str:
    """Its words, less anything in brackets: `Player_1's score (final)` is `player 1 score`."""
    text = re.sub(r"\(.*?\)|\[.*?\]|['’]s\b", " ", header.lower())
    return " ".join(re.findall(r"#|\d+|[^\W\d_]+", text))


def _names(counts: list[str]) -> dict[str, str]:
    """By each way to write it."""
    others = {word: name for name in counts for word in _OTHER_WORDS.get(name, ())}
    return others | {_plain(name): name for name in counts}


def _of_a_seat(words: str, game: Rulebook) -> tuple[str, str, int | None]:
    """What it holds, the word or mark that goes with its number, and the number."""
    for number, name in enumerate(game.seat_names, 1):
        if name in words.split():
            return " ".join(one for one in words.split() if one != name), "#", number
    if not (found := [*NUMBERED.finditer(words)]):
        return words, "", None
    seat = found[-1]
    what = " ".join(f"{words[: seat.start()]} {words[seat.end() :]}".split())
    return what, "#" if seat["mark"] else seat["word"] or "", int(seat["number"])


def _knob(header: str, game: Rulebook) -> str | None:
    if whole_of(game.knobs, header)[0]:
        with suppress(InputError):  # it is then among the unknown columns, which are pointed out
            return game.knob(header).name
    names = {name.lower(): name for name in game.knobs}
    return names.get(spelt_column(header, names) or "")


def _add(columns: dict, key: object, column: str, headers: Mapping[str, str], place: str) -> None:
    if (other := columns.setdefault(key, column)) != column:
        raise InputError(
            f"{place}: the columns {headers[other]} and {headers[column]} hold the same thing. "
            "Rename one."
        )
