"""Noble Flood's table: the map, the contract cards and a hand."""

import base64
import io
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

from markupsafe import Markup

from gamelab.engine.cards import NAMES, SUIT_SYMBOLS, SUITS
from gamelab.games.noble_flood.contract_sets import contracts_in
from gamelab.games.noble_flood.maps import drawn_map, read_map, spans
from gamelab.games.noble_flood.wording import Filled, filled, offer_text
from gamelab.sittings.house import House
from gamelab.sittings.parts import Area, Button, Part, box, card, face, pretty
from gamelab.sittings.scene import Scene, plain
from gamelab.sittings.sitting import Event, Sitting

_ASKS = {
    "call": "You deal: call a wildcard. It helps cards to be placed, and never scores.",
    "pick": "Take a contract, or pass.",
    "place": "Choose a card, then a cell marked +.",
    "discard": "No card of yours can be placed: discard one.",
}


class FloodScene(Scene):
    has_cards = True
    stylesheet = Path(__file__).with_name("table.css")

    def __init__(self, sitting: Sitting) -> None:
        super().__init__(sitting)
        self.chosen: str | None = None
        self._contracts = {one.id: one for one in contracts_in(sitting.setting["contracts"])}

    # In words

    def tell(self, event: Event) -> list[str]:
        lines, after = [self.said(event)], event.after
        if after["round"] > event.before["round"] or after["phase"] == "over":
            taken = (after["last_round"] or {"contracts": []})["contracts"]
            lines += [f"{self.who(one['seat'])}: {one['id']} {_verdict(one)}" for one in taken]
            scores = self.each(seat["score"] for seat in after["seats"])
            lines.append(f"After round {event.before['round']}: {scores}")
        return lines

    def _heading(self) -> str:
        view = self.view
        wild = f", wildcard {_wild(view['wildcard'])}" if view["wildcard"] else ""
        return f"Round {view['round']}, dealer: {self.who(view['dealer'])}{wild}"

    def text(self) -> str:
        view = self.view
        lines = [self._heading()]
        if view["last_round"] and view["phase"] != "place":
            lines += ["The last finished map:", *drawn_map(view["last_round"]["map"], 0)]
        if view["phase"] == "over":
            return "\n".join(lines)
        lines += ["The map:", *drawn_map(view["map"], 1)]
        if view["phase"] == "pick":
            lines += ["On offer:", *map(offer_text, view["row"])]
        for seat, own in enumerate(view["seats"]):
            hand = plain(own["hand"]) if seat == self.seat else f"{own['hand']} cards"
            lines.append(f"{self.who(seat)}: score {own['score']}, hand {hand}")
            lines += map(offer_text, own["contracts"])
        return "\n".join(lines)

    def prompt(self) -> str:
        return super().prompt() + " (card, row, column)" * self.moves()[0].startswith("place")

    # By clicks

    def play(self, action: str) -> None:
        self.sitting.play(action)
        self.chosen = None

    def hint(self) -> None:
        verb, *rest = (action := self.sitting.hint()).split()
        self.notice = f"Search would choose: {pretty(action)}"
        if verb == "place":
            self.chosen = rest[0]
            self.notice = pretty(f"Search would place {rest[0]} at row {rest[1]}, column {rest[2]}")

    def _choose(self, name: str) -> None:
        self.chosen = name

    def felt(self) -> list[Part]:
        view, moves, last = self.view, self.moves(), self.view["last_round"]
        placeable = [move.split()[1] for move in moves if move.startswith("place")]
        self.chosen = self.chosen if self.chosen in placeable else next(iter(placeable), None)
        hand = [
            Button(
                face(name),
                partial(self._choose, name) if name in placeable else None,
                f"card medium {name[-1]}" + " chosen" * (name == self.chosen),
                name,
            )
            for name in view["seats"][self.seat]["hand"]
        ]
        maps = [] if self.sitting.over else [_titled("the map", self._map(view["map"], moves, 1))]
        if last and view["phase"] != "place":
            maps.append(_titled("the last round's map", self._map(last["map"], [], 0)))
        if hand and not self.sitting.over:
            maps.append(_titled("your hand", Area("cards", hand)))
        seats = []
        for seat, own in enumerate(view["seats"]):
            taken = own["contracts"]
            if self.sitting.over and last:
                taken = [one for one in last["contracts"] if one["seat"] == seat]
            drawn = box("cards", *map(self._contract, taken))
            seats.append(
                box("zone", box("name", f"{self.who(seat)} · score {own['score']}"), drawn)
            )
        offers = [
            Area("offer", [self._contract(one), self.key(f"take {one['id']}", "Take")])
            for one in view["row"]
            if f"take {one['id']}" in moves
        ]
        return [
            box("middle", self._heading()),
            Area("own", maps),
            box("seat", *seats),
            *([_titled("on offer", Area("cards", offers))] if offers else []),
        ]

    def _map(self, lines: list[str], moves: list[str], margin: int) -> Area:
        cells = read_map(lines)[0]
        rows, columns = spans(lines, margin if moves and self.chosen else 0)

        def cell(row: int, column: int) -> Part:
            if (move := f"place {self.chosen} {row} {column}") in moves:
                return self.key(move, "+", "card small open")
            if (row, column) not in cells:
                return box("card small gap")
            return card(None if (number := cells[row, column]) is None else NAMES[number])

        numbers = box("cards", box("rank"), *(box("file", column) for column in columns))
        grid = [
            Area("cards", [box("rank", row), *(cell(row, column) for column in columns)])
            for row in rows
        ]
        return Area("map", [numbers, *grid])

    def _contract(self, one: dict[str, Any]) -> Markup:
        drawn = filled(self._contracts[one["id"]], one["slots"], self.sitting.setting["top_number"])
        stakes = [box("met", f"met +{one['points']}"), box("failed", f"failed −{one['penalty']}")]
        stakes = [stakes[not one["met"]]] if "met" in one else stakes
        text = box("text", one["text"])
        return box(
            "contract", box("id", drawn.contract.title), _icon(drawn), text, box("stakes", *stakes)
        )

    def controls(self) -> list[Part]:
        moves = self.moves()
        verb = moves[0].split()[0] if moves else ""
        keys = [
            self.key(move, f"Call {_wild(move[5:])}" if verb == "call" else pretty(move.title()))
            for move in moves
            if not move.startswith(("place", "take"))
        ]
        ask = _ASKS.get(verb, _ASKS["pick"])
        if verb == "take" and "pass" not in moves:
            ask = "As the dealer, you must take a contract."
        return [box("ask", ask), Area("keys", [*keys, *self.hint_key()])]


def _titled(title: str, part: Part) -> Area:
    return Area("zone", [box("label", title), part])


def _wild(name: str) -> str:
    return SUIT_SYMBOLS[SUITS.index(name)] if name in SUITS else name


def _verdict(one: dict[str, Any]) -> str:
    return f"met, +{one['points']}" if one["met"] else f"failed, -{one['penalty']}"


@lru_cache(maxsize=256)
def _icon(drawn: Filled) -> Markup:
    """The picture on the printed card."""
    from matplotlib.figure import Figure

    from gamelab.studies.noble_flood import contract_icons as icons
    from gamelab.studies.noble_flood.playing_cards import pen_on

    across, down = icons.WIDTH / 2 + 1, icons.HEIGHT / 2 + 1
    figure = Figure(figsize=(across / 12.7, down / 12.7))
    ax = figure.add_axes((0, 0, 1, 1), xlim=(-across, across), ylim=(-down, down))
    ax.set_axis_off()
    icons.icon(pen_on(ax), drawn)
    figure.savefig(png := io.BytesIO(), format="png", dpi=110, transparent=True)
    return Markup(
        f'<img alt="" src="data:image/png;base64,{base64.b64encode(png.getvalue()).decode()}">'
    )


HOUSE = House(FloodScene, opponent="planner")
