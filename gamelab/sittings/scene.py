"""How a sitting is shown. This one serves any game, from the person's view alone."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import fields, is_dataclass
from enum import Enum
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from gamelab.engine.knobs import label
from gamelab.engine.table import who_wins
from gamelab.inputs.errors import InputError
from gamelab.inputs.tables import aligned
from gamelab.sittings import sitting_file
from gamelab.sittings.parts import Area, Button, Entry, Part, box, pretty
from gamelab.sittings.sitting import Event, Sitting

_MOST_KEYS = 120


class Scene:
    name = ""  # the game's own, unless set
    has_cards = False  # in another game, 2D may mean something else
    stylesheet: Path | None = None  # beyond table.css
    unsaid: tuple[str, ...] = ()  # knobs that are changed at every table, and so not worth saying
    commands: dict[str, str] = {}  # at the terminal, beyond moves and the usual ones

    def __init__(self, sitting: Sitting) -> None:
        self.sitting, self.seat = sitting, sitting.seat
        self.table, self.setting = sitting.table, sitting.setting
        self.notice = ""
        self._log = list(sitting.opening)
        self._told = 0

    @property
    def view(self) -> Any:
        return self.sitting.view

    # In words

    def who(self, seat: int) -> str:
        names = self.sitting.names
        if seat == self.seat:
            return self.sitting.you
        return names[seat] + (f" (seat {seat})" if names.count(names[seat]) > 1 else "")

    def does(self, seat: int, verb: str) -> str:
        """`You win`, or `planner wins`."""
        return f"{self.who(seat)} {verb}{'s' * (self.who(seat) != 'You')}"

    def whose(self, seat: int) -> str:
        return "your" if self.who(seat) == "You" else f"{self.who(seat)}'s"

    def title(self) -> str:
        game, others = self.sitting.game, dict.fromkeys(self.sitting.saved.opponents)
        against = f" against {', '.join(others)}" if others else ""
        return f"{self.name or words(game.name).title()}{against}"

    def terms(self) -> str:
        game = self.sitting.game
        changed = game.changed(self.setting)
        knobs = "".join(f", {k} {label(v)}" for k, v in changed.items() if k not in self.unsaid)
        return f"{self.sitting.saved.person} as {game.seat_name(self.seat)}{knobs}"

    def tell(self, event: Event) -> list[str]:
        """Nothing says which moves of an unknown game are public, so only the person's are told."""
        return [self.said(event) if event.seat == self.seat else f"{self.who(event.seat)} moved."]

    def shown(self, text: str) -> str:
        return pretty(text) if self.has_cards else text

    def said(self, event: Event) -> str:
        return f"{self.who(event.seat)}: {event.action}"

    def log(self) -> list[str]:
        for event in self.sitting.events[self._told :]:
            self._log += [*self.tell(event), *event.logged]
        self._told = len(self.sitting.events)
        return self._log

    def facts(self) -> list[tuple[str, object]]:
        if not isinstance(self.view, Mapping):
            return [("view", self.view)]
        obvious = ("seat", "to_act", "winner")
        return [(words(key), value) for key, value in self.view.items() if key not in obvious]

    def each(self, values: Iterable[object]) -> str:
        return ", ".join(f"{self.who(seat)} {plain(value)}" for seat, value in enumerate(values))

    def text(self) -> str:
        return "\n".join(aligned([(name, plain(value)) for name, value in self.facts()]))

    def moves(self) -> list[str]:
        try:
            return self.sitting.legal_actions()
        except InputError:  # too many to list, but any can be typed
            return []

    def prompt(self) -> str:
        moves = self.moves()
        more = f" and {len(moves) - 8:,} more" if len(moves) > 8 else ""
        return f"Your move: {', '.join(moves[:8])}{more}" if moves else "Your move."

    def answer(self, line: str) -> str | None:
        """Act on a line at the terminal that means something only in this game."""
        return None

    def outcome(self) -> str:
        row = self.table.row()
        winners = sorted(self.table.winners, key=lambda seat: seat != self.seat)
        verdict = who_wins(list(map(self.who, winners)) or ["Nobody"])
        scores = self.each(row[f"score_{seat}"] for seat in range(len(self.sitting.names)))
        how = "" if row["end"] == "win" else f" ({row['end']})"
        return f"{'You win' if winners == [self.seat] else verdict}{how}. Scores: {scores}."

    def record(self) -> str:
        """Who has sat at this table, and whom this person has beaten there."""
        saved = self.sitting.saved
        everyone = sitting_file.read_all(saved.path.parent)[0]
        sat = dict.fromkeys(name for one in everyone for name in one.heading.names)
        beaten = Counter(
            name
            for one in everyone
            if one.ending and one.person == saved.person not in one.ending["beaten"]
            for name in dict.fromkeys(map(str, one.ending["beaten"]))
        )
        wins = ", ".join(f"{name} ×{count}" for name, count in beaten.items()) or "nobody yet"
        return f"Have sat here: {', '.join(sat)}. You have beaten: {wins}."

    # By clicks

    def play(self, action: str) -> None:
        self.sitting.play(action)

    def hint(self) -> None:
        self.notice = f"Search would choose: {self.shown(self.sitting.hint())}"

    def key(self, action: str, text: str = "", style: str = "") -> Button:
        return Button(text or self.shown(action), partial(self.play, action), style, action)

    def layout(self) -> list[Part]:
        rows = (box("fact", box("label", k), box("value", plain(v))) for k, v in self.facts())
        return [box("facts", *rows)]

    def controls(self) -> list[Part]:
        moves = self.moves()
        entry = Entry("or type a move, and press Enter", self.play)
        more = [box("aside", f"{len(moves) - _MOST_KEYS:,} more can be typed.")]
        return [
            Area("keys", [self.key(move) for move in moves[:_MOST_KEYS]]),
            Area("keys", [entry, *self.hint_key(), *more[: len(moves) > _MOST_KEYS]]),
        ]

    def hint_key(self) -> list[Button]:
        offered = "search" in self.sitting.game.bots
        # The first hint may have search to compile.
        return [Button("Hint", self.hint, "quiet", "Ask the search bot", slow=True)] * offered


def words(name: object) -> str:
    return str(name.name if isinstance(name, Enum) else name).replace("_", " ")


def plain(value: Any, *, inner: bool = False) -> str:
    """Any part of a view, on one line."""
    if isinstance(value, Enum):
        return words(value.name)
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    elif is_dataclass(value) and type(value).__str__ is object.__str__:
        value = {field.name: getattr(value, field.name) for field in fields(value)}
    if isinstance(value, Mapping):
        text = ", ".join(f"{words(key)} {plain(part, inner=True)}" for key, part in value.items())
    elif isinstance(value, list | tuple):
        flat = all(" " not in str(part) for part in value)
        text = (" " if flat else ", ").join(plain(part, inner=True) for part in value)
    elif isinstance(value, float):
        return f"{value:.8g}"
    else:
        return "-" if value is None else str(value)
    return f"({text})" if inner else text or "-"
