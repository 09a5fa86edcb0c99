"""The table for a user's game that is made of piles, drawn from what it declares."""

import re
from collections import Counter
from collections.abc import Iterator
from inspect import getdoc
from itertools import pairwise
from typing import Any

from markupsafe import Markup

from gamelab.engine.cards import NAMES
from gamelab.engine.rulebook import Rulebook
from gamelab.engine.table import kind_of
from gamelab.inputs.tables import aligned
from gamelab.kit.components import Pile, Secret
from gamelab.kit.declared import may_ask
from gamelab.kit.sheets import Card
from gamelab.kit.verbs import Move
from gamelab.kit.views import open_question
from gamelab.sittings.events import Event
from gamelab.sittings.parts import Part, box, card, labelled, result
from gamelab.sittings.scene import YOU, Scene, plain, singular, words

_MOST_SPREAD = 8  # cards of a pile; of more, those that are alike are stacked
_MOST_BACKS = 3


def piles_of(game: Rulebook) -> dict[str, Pile]:
    return game.kit.piles if hasattr(game, "kit") else {}


def asks(game: Rulebook) -> bool:
    return hasattr(game, "kit") and may_ask(game.users_code)  # type: ignore[arg-type]


class PileScene(Scene):
    @property
    def view(self) -> Any:
        """At the end, roles and hands are turned face up."""
        if not self.sitting.over:
            return self.sitting.view
        table: Any = self.table.copy()
        for secrets in table.game.box_.secrets:
            secrets.reveal()
        for pile in table.game.box_.piles:
            if pile.seers:
                pile.reveal()
        return table.view(self.seat)

    def _piles(self, view: object) -> Iterator[tuple[int | None, str, list[object]]]:
        """Each pile's owner, name and cards, where the view has it as it was declared."""
        for name, pile in piles_of(self.sitting.game).items():
            held = view.get(name) if isinstance(view, dict) else None
            if pile.keys is not None:
                owned = enumerate(held) if isinstance(held, list | tuple) else [(None, held)]
                for seat, own in owned:
                    for key, cards in own.items() if isinstance(own, dict) else ():
                        if isinstance(cards, list | tuple):
                            yield seat, f"{name} {words(key)}", list(cards)
            elif not isinstance(held, list | tuple):
                continue
            elif not pile.each_seat:
                yield None, name, list(held)
            elif isinstance(pile, Secret):
                for seat, value in enumerate(held):  # one's own is None only while there is none
                    is_own = seat == self.seat and pile.seen_by not in ("nobody", "others")
                    is_empty = value is None and (is_own or self.sitting.over)
                    yield seat, name, [] if is_empty else [value]
            elif all(isinstance(own, list | tuple) for own in held):
                yield from ((seat, name, list(own)) for seat, own in enumerate(held))

    def _place(self, owner: int | None, name: str, actor: int | None) -> str:
        if owner is None:
            return f"the {words(name)}"
        return f"{self.their(owner, actor)} {words(name)}"

    def _pile_called(self, name: str, actor: int | None) -> str:
        """From its name in the kit, such as `hand[1]` or `heap[red]`."""
        name, *keys = re.findall(r"[^\[\]]+", name)
        owner = int(keys.pop(0)) if piles_of(self.sitting.game)[name].each_seat else None
        return self._place(owner, " ".join([name, *keys]), actor)

    def deeds(self, event: Event) -> dict[int | None, list[str]]:
        """The cards that it was seen to pick; or else those that came into sight."""
        found: dict[int | None, list[str]] = {}
        for seat, one, *piles in event.moved:
            if not any(name.startswith("_") for name in piles):
                source, target = (self._pile_called(name, seat) for name in piles)
                found.setdefault(seat, []).append(f"{plain(one)} from {source} to {target}")
        actor = event.actor
        found = found or {actor: self._arrivals(event, actor)}
        changes = self.changes(event, only_by_seat=any(found.values()))
        return found | {actor: found.get(actor, []) + changes}

    def _arrivals(self, event: Event, actor: int | None) -> list[str]:
        """In the seats' piles or, if there are none, in the middle."""
        old = {(owner, name): cards for owner, name, cards in self._piles(event.before)}
        own, common = list[str](), list[str]()
        for owner, name, cards in self._piles(event.after):
            if new := _known(cards) - _known(old.get((owner, name), [])):
                told = f"{', '.join(_stacked(new))} to {self._place(owner, name, actor)}"
                (common if owner is None else own).append(told)
        return own or common

    def _question(self) -> dict[str, Any] | None:
        """The kit's, and not an attribute of that name."""
        game = getattr(self.table, "game", None)
        return open_question(game, self.seat) if game and game.box_ else None

    def _asked(self) -> list[str]:
        """The open question in words: its verb's own first line, and how many to choose."""
        if not (question := self._question()) or self.table.to_act != self.seat:
            return []
        verb, least, most = question["verb"], question["least"], question["most"]
        doc = getdoc(getattr(self.sitting.game.users_code, verb)) or f"{words(verb).capitalize()}."
        amount = most if least == most else f"{least} to {most}" if least else f"up to {most}"
        parts = [f"Choose {amount}."]
        if question["answers"]:
            parts.append(f"So far: {', '.join(map(plain, question['answers']))}.")
        if question["sealed"]:
            parts.append("It stays sealed until all have chosen.")
        return [doc.splitlines()[0], " ".join(parts)]

    def unlisted(self) -> set[str]:
        """The heading gives the knobs, where they are not the usual ones."""
        drawn = {name.partition(" ")[0] for _, name, _ in self._piles(self.sitting.view)}
        question = ["question"] if asks(self.sitting.game) else []
        return {*super().unlisted(), *self.setting, "length", *drawn, *question}

    def text(self) -> str:
        rows = [(name, plain(value)) for name, value in self.facts()]
        for owner, name, cards in sorted(self._piles(self.view), key=self._nearness):
            hidden = [f"{cards.count(None)} face down"] if None in cards else []
            held = ", ".join([*_stacked(_known(cards)), *hidden])
            rows.append((self._place(owner, name, None), held or "-"))
        return "\n".join(aligned(rows))

    def _nearness(self, pile: tuple[int | None, str, object]) -> tuple[bool, bool, int]:
        return pile[0] == self.seat, pile[0] is None, pile[0] or 0

    def prompt(self) -> str:
        return "\n".join([*self._asked(), super().prompt()])

    def controls(self) -> list[Part]:
        asked = self._asked()
        heading = [box("question", box("verdict", asked[0]), asked[1])] if asked else []
        return [*heading, *super().controls()]

    def named(self, action: str) -> str:
        verb, space, rest = action.partition(" ")
        return words(verb) + space + rest

    def prices(self) -> dict[str, str]:
        """A verb that names only the person's own cards buys nothing."""
        prices, piles = super().prices(), self._piles(self.sitting.view)
        own = {plain(one) for owner, _, cards in piles if owner == self.seat for one in cards}
        buying = {
            kind_of(move)
            for move in prices
            if not isinstance(move, Move) or own.isdisjoint(map(plain, move.arguments))
        }
        return {move: price for move, price in prices.items() if kind_of(move) in buying}

    def _news(self) -> list[Markup]:
        """What the others did stays on show all through the person's turn."""
        events = self.sitting.events
        own = [event.seat == self.seat for event in events]
        passed = [at for at, (mine, next_mine) in enumerate(pairwise(own)) if mine > next_mine]
        told = [
            box("text name" if YOU in line else "text", line)
            for event in events[passed[-1] if passed else 0 :]
            for line in self.tell(event)
            if line != self._bare(event)
        ]
        return [result("Since your last turn", box("news", *told))] if told else []

    def _bare(self, event: Event) -> str:
        """Its line, if there is no more to tell than the log does."""
        return self.said(event) if event.seat == self.seat else f"{self.who(event.seat)} moved."

    def layout(self) -> list[Part]:
        piles, figures = list(self._piles(self.view)), self.figures(self.view)
        by_seat = {name: one for name, one in figures.items() if self.is_by_seat(name, one)}
        facts = [_figure(words(name), one) for name, one in figures.items() if name not in by_seat]
        if not any(by_seat.get("scores", ())):  # some games never score
            by_seat.pop("scores", None)

        def row(owner: int | None) -> list[Markup]:
            zones = [
                labelled(words(name), box("cards pile", *_spread(cards)))
                for whose, name, cards in piles
                if whose == owner
            ]
            if owner is None:
                return [box("seat", *zones)] if zones else []
            zones[:0] = (_figure(singular(name), one[owner]) for name, one in by_seat.items())
            faction = f" · {self.factions[owner]}" if self.factions else ""
            return [box("zone", box("name", self.who(owner), faction), box("seat", *zones))]

        others = (seat for seat in range(len(self.sitting.names)) if seat != self.seat)
        rows = [
            box("own", *(part for seat in others for part in row(seat))),
            *row(None),
            *row(self.seat),
        ]
        return [*self._news(), box("own", *facts), *rows]


def _figure(name: str, value: object) -> Markup:
    return labelled(name, box("value", plain(value)))


def _known(cards: list[object]) -> Counter[str]:
    return Counter(plain(one) for one in cards if one is not None)


def _copies(name: str, copies: int) -> str:
    return f"{name} ×{copies}" if copies > 1 else name


def _stacked(cards: Counter[str]) -> list[str]:
    return [_copies(name, copies) for name, copies in cards.items()]


def _spread(cards: list[object]) -> list[Markup]:
    known = [one for one in cards if one is not None]
    hidden = len(cards) - len(known)
    backs = (
        [card(None)] * hidden if hidden <= _MOST_BACKS else [box("card back small counted", hidden)]
    )
    if len(known) <= _MOST_SPREAD:
        return [*backs, *map(_face, known)]
    kinds = {plain(one): one for one in known}
    return [*backs, *(_face(kinds[name], copies) for name, copies in _known(known).items())]


def _face(one: object, copies: int = 1) -> Markup:
    name = plain(one)
    if name in NAMES and copies == 1 and not isinstance(one, Card):
        return card(name)
    columns = vars(one) | {"copies": None} if isinstance(one, Card) else {}
    cells = (f"{words(k)} {plain(v)}" for k, v in columns.items() if v not in (None, "", one))
    return box("card named", _copies(name, copies), box("aside", "\n".join(cells)))
