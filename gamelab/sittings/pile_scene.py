"""The table for a user's game that is made of piles, drawn from what it declares."""

from collections import Counter
from collections.abc import Iterator
from inspect import getdoc
from typing import Any

from markupsafe import Markup

from gamelab.engine.cards import NAMES
from gamelab.engine.rulebook import Rulebook
from gamelab.kit.components import Pile, Secret
from gamelab.kit.declared import may_ask
from gamelab.kit.sheets import Card
from gamelab.kit.views import open_question
from gamelab.sittings.parts import Button, Part, box, card, labelled, result
from gamelab.sittings.scene import Scene, plain, words
from gamelab.sittings.sitting import Event

_MOST_SPREAD = 8  # cards of a pile; of more, those that are alike are stacked
_MOST_BACKS = 3
_MOST_TOLD = 8  # of the others' moves, in the layout


def piles_of(game: Rulebook) -> dict[str, Pile]:
    return game.kit.piles if hasattr(game, "kit") else {}


def asks(game: Rulebook) -> bool:
    return hasattr(game, "kit") and may_ask(game.users_code)  # type: ignore[arg-type]


class PileScene(Scene):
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
                    is_empty = value is None and is_own
                    yield seat, name, [] if is_empty else [value]
            elif all(isinstance(own, list | tuple) for own in held):
                yield from ((seat, name, list(own)) for seat, own in enumerate(held))

    def tell(self, event: Event) -> list[str]:
        """Another seat's move may be a secret, so it is told by where cards were seen to go."""
        if event.seat == self.seat:
            return [self.said(event)]
        old = {(owner, name): cards for owner, name, cards in self._piles(event.before)}
        seen = []
        for owner, name, cards in self._piles(event.after):
            new = _known(cards) - _known(old.get((owner, name), []))
            place = (
                "the" if owner is None else "their" if owner == event.seat else self.whose(owner)
            )
            seen += [f"{', '.join(new.elements())} to {place} {words(name)}"] * bool(new)
        return [f"{self.who(event.seat)} moved" + f": {'; '.join(seen)}" * bool(seen) + "."]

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

    def facts(self) -> list[tuple[str, object]]:
        question = self._question()
        return [fact for fact in super().facts() if not question or fact != ("question", question)]

    def prompt(self) -> str:
        return "\n".join([*self._asked(), super().prompt()])

    def controls(self) -> list[Part]:
        asked = self._asked()
        heading = [box("question", box("verdict", asked[0]), asked[1])] if asked else []
        return [*heading, *super().controls()]

    def key(self, action: str, text: str = "", style: str = "") -> Button:
        verb, space, rest = action.partition(" ")
        return super().key(action, text or words(verb) + space + rest, style)

    def layout(self) -> list[Part]:
        piles = list(self._piles(self.view))
        knobs = self.setting  # which the heading gives, where they are not the usual ones
        names = {name.partition(" ")[0] for _, name, _ in piles}  # less any key
        drawn = {words(name) for name in (*knobs, "length", *names)}
        facts = (
            labelled(name, box("value", plain(value)))
            for name, value in self.facts()
            if name not in drawn
        )

        def row(owner: int | None) -> list[Markup]:
            zones = [
                labelled(words(name), box("cards pile", *_spread(cards)))
                for whose, name, cards in piles
                if whose == owner
            ]
            name = [] if owner is None else [box("name", self.who(owner))]
            return [box("seat", *name, *zones)] * bool(zones)

        others = (seat for seat in range(len(self.sitting.names)) if seat != self.seat)
        rows = [
            box("own", *(part for seat in others for part in row(seat))),
            *row(None),
            *row(self.seat),
        ]
        told = [
            box("text", line)
            for event in self.sitting.recent
            for line in [*self.tell(event) * (event.seat != self.seat), *event.logged]
        ]
        news = [result("Since your move", *told[-_MOST_TOLD:])] * bool(told)
        return [*news, box("own", *facts), *rows]


def _known(cards: list[object]) -> Counter[str]:
    return Counter(plain(one) for one in cards if one is not None)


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
    return box("card named", name + f" ×{copies}" * (copies > 1), box("aside", "\n".join(cells)))
