"""How a sitting is shown. This one serves any game, from the person's view alone."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import fields, is_dataclass
from enum import Enum
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from gamelab.analysis.display import capital
from gamelab.backends.python.card_moves import CardMoves, cards_named
from gamelab.backends.python.rulebook import PlainRulebook
from gamelab.engine.knobs import label
from gamelab.engine.table import who_wins
from gamelab.inputs.errors import InputError
from gamelab.inputs.tables import aligned
from gamelab.kit.verbs import Move
from gamelab.sittings import sitting_file
from gamelab.sittings.by_seat import lists_by_seat
from gamelab.sittings.events import Event
from gamelab.sittings.parts import Area, Button, Entry, Part, box, pretty
from gamelab.sittings.sitting import Sitting, factions_at

_MOST_KEYS = 120
_LONGEST_CHANGE = 60  # letters, for a change in the view to be told
_PRICE = re.compile("cost|price", re.IGNORECASE)
YOU = " (you)"  # after the person's seat, in a line that the game logs


class Scene:
    name = ""  # the game's own, unless set
    has_cards = False  # in another game, 2D may mean something else
    stylesheet: Path | None = None  # beyond table.css
    unsaid: tuple[str, ...] = ()  # knobs that are changed at every table, and so not worth saying
    commands: dict[str, str] = {}  # at the terminal, beyond moves and the usual ones

    def __init__(self, sitting: Sitting) -> None:
        self.sitting, self.seat = sitting, sitting.seat
        self.table, self.setting = sitting.table, sitting.setting
        self.notice = self.hinted = ""  # until the next click
        self.factions = factions_at(sitting.game, sitting.table)
        self._by_seat = lists_by_seat(sitting.game)
        self._log = list(map(self._personal, sitting.opening))
        self._told, self._priced_at, self._prices = 0, -1, dict[str, str]()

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
        return f"You {verb}" if self.who(seat) == "You" else f"{self.who(seat)} {verb}s"

    def whose(self, seat: int) -> str:
        return "your" if self.who(seat) == "You" else f"{self.who(seat)}'s"

    def their(self, seat: int, actor: int | None) -> str:
        """`whose`, in a line about what `actor` did."""
        return "their" if seat == actor != self.seat else self.whose(seat)

    def title(self) -> str:
        game, others = self.sitting.game, dict.fromkeys(self.sitting.saved.opponents)
        against = f" against {', '.join(others)}" if others else ""
        return f"{self.name or words(game.name).title()}{against}"

    def terms(self) -> str:
        game = self.sitting.game
        changed = game.changed(self.setting)
        knobs = "".join(f", {k} {label(v)}" for k, v in changed.items() if k not in self.unsaid)
        sides = (f"{self.does(seat, 'play')} {one}" for seat, one in enumerate(self.factions))
        seated = f"{self.sitting.saved.person} as {game.seat_name(self.seat)}"
        return " · ".join([seated + knobs, *sides])

    def tell(self, event: Event) -> list[str]:
        """A line for each seat that did something. Another's move may be a secret, so in a game
        that hides anything it is told only by what was seen of it."""
        deeds = self.deeds(event)
        if event.seat == self.seat or event.is_open:
            deeds[event.seat] = [self.named(event.action)]
        lines = []
        for seat in dict.fromkeys([event.seat, *deeds, *(seat for seat, _ in event.logged)]):
            logged = [self._personal(line) for whose, line in event.logged if whose == seat]
            seen, said = "; ".join(deeds.get(seat, ())), "; ".join(logged)
            if seat is not None:
                text = " — ".join(filter(None, (seen, said)))
                lines.append(self.who(seat) + (f": {text}" if text else " moved."))
            elif text := said or seen:
                lines.append(capital(text))
        return lines

    def deeds(self, event: Event) -> dict[int | None, list[str]]:
        """By seat, what it was seen to do. Here that is how the view changed."""
        return {event.actor: self.changes(event)}

    def changes(self, event: Event, *, only_by_seat: bool = False) -> list[str]:
        old, found = self.figures(event.before), []
        for name, value in self.figures(event.after).items():
            if self.is_by_seat(name, value) and self.is_by_seat(name, old.get(name)):
                for seat, pair in enumerate(zip(old[name], value, strict=True)):
                    found.append(
                        (f"{self.their(seat, event.actor)} {singular(name)}", *map(plain, pair))
                    )
            elif not only_by_seat:
                found.append((words(name), plain(old.get(name)), plain(value)))
        told = (f"{name} {was} → {now}" for name, was, now in found if was != now)
        return [text for text in told if len(text) <= _LONGEST_CHANGE]

    def _personal(self, line: str) -> str:
        you = YOU if self.who(self.seat) == "You" else ""
        return re.sub(rf"(?i)\bseat {self.seat}\b", rf"\g<0>{you}", line)

    def named(self, action: str) -> str:
        """A move that has been made."""
        return action

    def worded(self, action: str) -> str:
        """A move that is open now, as buttons, hints and lists have it. It can be typed so."""
        if self._priced_at != len(self.sitting.events):
            self._prices, self._priced_at = self.prices(), len(self.sitting.events)
        return self.named(action) + self._prices.get(action, "")

    def prices(self) -> dict[str, str]:
        """By move, those of the cards that it names."""
        if not isinstance(game := self.sitting.game, PlainRulebook):
            return {}
        sheets = game.sheets_in(self.table.game).values()  # type: ignore[attr-defined]
        cards = {str(card): card for sheet in sheets for card in sheet}
        names = CardMoves(tuple(cards))
        return {
            move: _price(
                move.arguments
                if isinstance(move, Move)
                else map(cards.get, cards_named(names, move))
            )
            for move in self.moves()
        }

    def shown(self, text: str) -> str:
        return pretty(text) if self.has_cards else text

    def said(self, event: Event) -> str:
        return f"{self.who(event.seat)}: {self.named(event.action)}"

    def log(self) -> list[str]:
        for event in self.sitting.events[self._told :]:
            self._log += self.tell(event)
        self._told = len(self.sitting.events)
        return self._log

    def unlisted(self) -> set[str]:
        """The parts of a view that go without saying, or are shown in another way."""
        return {"seat", "to_act", "winner", self.sitting.game.schema.faction}

    def figures(self, view: object) -> dict[Any, Any]:
        if not isinstance(view, Mapping):
            return {"view": view}
        unlisted = self.unlisted()
        return {name: value for name, value in view.items() if name not in unlisted}

    def is_by_seat(self, name: object, value: Any) -> bool:
        is_listed = name in self._by_seat and isinstance(value, list | tuple)
        return is_listed and len(value) == self.table.seats

    def facts(self) -> list[tuple[str, object]]:
        return [
            (words(name), self.each(value) if self.is_by_seat(name, value) else value)
            for name, value in self.figures(self.view).items()
        ]

    def each(self, values: Iterable[object]) -> str:
        return ", ".join(f"{self.who(seat)} {plain(value)}" for seat, value in enumerate(values))

    def text(self) -> str:
        return "\n".join(aligned([(name, plain(value)) for name, value in self.facts()]))

    def moves(self) -> list[str]:
        try:
            return self.sitting.legal_actions()
        except InputError:  # too many to list, but any can be typed
            return []

    def listed(self, most: int) -> str:
        moves = self.moves()
        worded = list(map(self.worded, moves[:most]))
        more = f" and {len(moves) - most:,} more" if len(moves) > most else ""
        return ("; " if any("," in one for one in worded) else ", ").join(worded) + more

    def prompt(self) -> str:
        return f"Your move: {moves}" if (moves := self.listed(8)) else "Your move."

    def enter(self, text: str) -> None:
        """Make a move that was typed, as the game writes it or as the table does."""
        moves, typed = self.moves(), text.lower().split()
        meant = (
            [] if text in moves else [m for m in moves if self.worded(m).lower().split() == typed]
        )
        self.play(meant[0] if len(meant) == 1 else text)

    def answer(self, line: str) -> str | None:
        """Act on a line at the terminal that means something only in this game."""
        return None

    def outcome(self) -> str:
        row = self.table.row()
        winners = sorted(self.table.winners, key=lambda seat: seat != self.seat)
        verdict = who_wins(list(map(self.who, winners)) or ["Nobody"])
        if winners and self.seat not in winners:
            verdict = f"You lose: {verdict}"
        scores = [row[f"score_{seat}"] for seat in range(len(self.sitting.names))]
        how = "" if row["end"] == "win" else f" ({row['end']})"
        verdict = f"{'You win' if winners == [self.seat] else verdict}{how}."
        return f"{verdict} Scores: {self.each(scores)}." if any(scores) else verdict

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
        hinted = self.sitting.hint()
        self.notice, self.hinted = f"Search would choose: {self.shown(self.worded(hinted))}", hinted

    def key(self, action: str, text: str = "", style: str = "") -> Button:
        if self.hinted:  # its button stands out, and no other
            look = "marked" if "card" in style else "main"
            style = style.replace("main", "")
            if action == self.hinted:
                style = f"{look} {style}"
        text = text or self.shown(self.worded(action))
        return Button(text, partial(self.play, action), style, action)

    def layout(self) -> list[Part]:
        rows = (box("fact", box("label", k), box("value", plain(v))) for k, v in self.facts())
        return [box("facts", *rows)]

    def controls(self) -> list[Part]:
        moves = self.moves()
        entry = Entry("or type a move, and press Enter", self.enter)
        left = len(moves) - _MOST_KEYS
        more = [box("aside", f"{left:,} more can be typed.")] if left > 0 else []
        return [
            Area("keys", [self.key(move) for move in moves[:_MOST_KEYS]]),
            Area("keys", [entry, *self.hint_key(), *more]),
        ]

    def hint_key(self) -> list[Button]:
        if "search" not in self.sitting.game.bots:
            return []
        # The first hint may have search to compile.
        return [Button("Hint", self.hint, "quiet", "Ask the search bot", slow=True)]


def _price(cards: Iterable[object]) -> str:
    """From any column with cost or price in its name."""
    prices = [
        f"{words(column)} {plain(value)}"
        for card in cards
        for column, value in getattr(card, "__dict__", {}).items()
        if _PRICE.search(column) and value is not None
    ]
    return f" ({', '.join(prices)})" if prices else ""


def singular(name: str) -> str:
    """Of a list by seat, what one seat's part is called."""
    return "score" if name == "scores" else words(name)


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
