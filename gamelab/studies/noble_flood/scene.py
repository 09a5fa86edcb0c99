"""Noble Flood's table: the map, the contract cards and a hand."""

import base64
import io
import math
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path

from markupsafe import Markup

from gamelab.backends.kernels.table import KernelTable
from gamelab.engine.cards import NAMES, SUIT_SYMBOLS, SUITS
from gamelab.engine.table import Data
from gamelab.games.noble_flood import rules
from gamelab.games.noble_flood.contract_sets import contracts_in
from gamelab.games.noble_flood.maps import bounds, drawn_map, read_map, spans
from gamelab.games.noble_flood.placement import open_cells
from gamelab.games.noble_flood.wording import Filled, filled, move_text, offer_text, titles_of
from gamelab.inputs.errors import IllegalAction, unknown
from gamelab.runs.wording import counted
from gamelab.sittings.events import Event
from gamelab.sittings.parts import Area, Button, Part, box, card, face, pretty, result, titled
from gamelab.sittings.scene import Scene, plain
from gamelab.sittings.sitting import Sitting
from gamelab.sittings.table_config import TableConfig
from gamelab.studies.noble_flood.verdicts import Evidence, Hearing

_ASKS = {
    "call": "You deal: call a wildcard. It helps cards to be placed, and never scores.",
    "pick": "Take a contract, or pass.",
    "place": "Choose a card, then a cell marked +.",
    "discard": "No card of yours can be placed: discard one.",
}


class FloodScene(Scene):
    table: KernelTable
    has_cards = True
    stylesheet = Path(__file__).with_name("table.css")

    def __init__(self, sitting: Sitting) -> None:
        super().__init__(sitting)
        self.chosen: str | None = None
        self._verdicts: dict[tuple[object, ...], Evidence] = {}
        self._contracts = {one.id: one for one in contracts_in(sitting.setting["contracts"])}
        self._titles = titles_of(list(self._contracts.values()))

    # In words

    def worded(self, action: str) -> str:
        return move_text(action, self._titles)

    def said(self, event: Event) -> str:
        verb, _, name = event.action.lower().partition(" ")
        call = f"call {_wild(name.upper())} wild"
        return f"{self.who(event.seat)}: {call if verb == 'call' else self.worded(event.action)}"

    def enter(self, text: str) -> None:
        """A contract's name comes first, as it may be another's id: `Flush` is `flush_any`."""
        verb, _, name = " ".join(text.lower().split()).partition(" ")
        offered = [move[5:] for move in self.moves() if move.startswith("take")]
        if verb == "take":
            ids = {title.lower(): key for key, title in self._titles.items()}
            text = f"take {ids.get(name, name)}"
            if text[5:].lower() not in map(str.lower, offered):
                names = map(self._titles.get, offered)
                raise IllegalAction(str(unknown("contract", name, names, "on offer")))
        self.play(text.removesuffix(" wild") if verb == "call" else text)

    def tell(self, event: Event) -> list[str]:
        lines = [self.said(event)]
        if last := _judged(event):
            lines += [
                f"{self.who(one['seat'])}: {self._titles[one['id']]} {_verdict(one)}. {one['text']}"
                for one in last["contracts"]
            ]
            lines.append(self._scores(event))
        return lines

    def _scores(self, event: Event) -> str:
        scores = self.each(seat["score"] for seat in event.after["seats"])
        return f"After round {event.before['round']}: {scores}"

    def _heading(self) -> str:
        view = self.view
        wild = f", wildcard {_wild(view['wildcard'])}" if view["wildcard"] else ""
        return f"Round {view['round']}{self._left()}. Dealer: {self.who(view['dealer'])}{wild}"

    def _left(self) -> str:
        public, knobs = self.table.observe(self.seat).public, self.table.knobs
        done, pile = int(public.rounds), int(public.pile)
        if self.sitting.over:
            return ", the last"
        if knobs.min_rounds:
            public.rounds += 1
            while not rules.all_have_dealt(public, knobs):
                public.rounds += 1
            return f" of {public.rounds}"
        public.row.count = len(self.view["row"])  # those taken will leave it
        while not rules.runs_short(public, knobs):
            public.pile -= 1
        if not (spare := pile - int(public.pile)):
            return ", the last"
        taken = knobs.contract_count - pile - len(self.view["row"])
        rounds = done + (self.view["phase"] != "call")
        left = f"{counted(spare, 'more contract')} to take"
        if taken and rounds:
            more = counted(math.ceil(spare * rounds / taken), "round")
            return f": {left}, so at this pace {more} left"
        return f": {left} before the game ends"

    def _placeable(self) -> list[str]:
        return [move.split()[1] for move in self.moves() if move.startswith("place")]

    def _unplaceable(self) -> str:
        """Why some cards of the hand fit nowhere, in the words of the rules' refusal."""
        table, placeable = self.table, self._placeable()
        stuck = [name for name in self.view["seats"][self.seat]["hand"] if name not in placeable]
        if self.view["phase"] != "place" or not stuck:
            return ""
        why = "the map is full."
        if open_cells(table.observe(self.seat).map, table.knobs):
            why = table.notation.explain(rules.NO_MATCH, 0, table.state)
        return f"{' and '.join(dict.fromkeys(stuck))} cannot be placed: {why}"

    def text(self) -> str:
        view = self.view
        lines = [self._heading()]
        if view["last_round"] and view["phase"] != "place":
            lines += ["The last finished map:", *drawn_map(view["last_round"]["map"], 0)]
        if view["phase"] == "over":
            return "\n".join(lines)
        lines += ["The map:", *drawn_map(view["map"], 1)]
        if view["phase"] == "pick":
            lines += ["On offer:", *(offer_text(one, self._titles) for one in view["row"])]
        for seat, own in enumerate(view["seats"]):
            hand = plain(own["hand"]) if seat == self.seat else f"{own['hand']} cards"
            lines.append(f"{self.who(seat)}: score {own['score']}, hand {hand}")
            lines += (offer_text(one, self._titles) for one in own["contracts"])
        return "\n".join(lines)

    def prompt(self) -> str:
        form = " (card, row, column)" if self.moves()[0].startswith("place") else ""
        return f"{super().prompt()}{form}\n{self._unplaceable()}".strip()

    # By clicks

    def play(self, action: str) -> None:
        self.sitting.play(action)
        self.chosen = None

    def hint(self) -> None:
        super().hint()
        verb, *rest = self.hinted.split()
        if verb == "place":
            self.chosen = rest[0]
            self.notice = pretty(f"Search would place {rest[0]} at row {rest[1]}, column {rest[2]}")

    def _choose(self, name: str) -> None:
        self.chosen = name

    def layout(self) -> list[Part]:
        view, moves = self.view, self.moves()
        results = [self._result(event) for event in self.sitting.recent if _judged(event)]
        if self.sitting.over:
            return [*results]
        placeable = self._placeable()
        self.chosen = self.chosen if self.chosen in placeable else next(iter(placeable), None)
        hand = [self._held(name, placeable) for name in view["seats"][self.seat]["hand"]]
        news = self._news()
        title = "the map, with the others' latest cards ringed" if news else "the map"
        maps = [titled(title, self._map(view["map"], moves, news))]
        if hand:
            maps.append(titled("your hand", Area("cards", hand)))
        seats = [
            box(
                "zone",
                box("name", f"{self.who(seat)} · score {own['score']}"),
                box("aside", pretty(self._latest(seat))),
                box("cards", *map(self._contract, own["contracts"])),
            )
            for seat, own in enumerate(view["seats"])
        ]
        offers = [
            Area("offer", [self._contract(one), self._take_key(f"take {one['id']}")])
            for one in view["row"]
            if f"take {one['id']}" in moves
        ]
        return [
            *results,
            box("middle", self._heading()),
            Area("own", maps),
            box("seat", *seats),
            *([titled("on offer", Area("cards", offers))] if offers else []),
        ]

    def _held(self, name: str, placeable: list[str]) -> Button:
        style = f"card medium {name[-1]}"
        if name == self.chosen:
            style += " chosen"
        if name in placeable:
            return Button(face(name), partial(self._choose, name), style, name)
        if self.view["phase"] == "place" and self.moves():
            style += " dim"
        return Button(face(name), None, style, name)

    def _take_key(self, move: str) -> Button:
        return replace(self.key(move, "Take"), tip=self.worded(move))

    def _others_moves(self) -> list[Event]:
        """Since the person's last, in this round."""
        return [
            event
            for event in self.sitting.recent
            if event.seat != self.seat and event.before["round"] == self.view["round"]
        ]

    def _latest(self, seat: int) -> str:
        own = (self.said(event) for event in self._others_moves() if event.seat == seat)
        return "; ".join(text.removeprefix(f"{self.who(seat)}: ") for text in own)

    def _news(self) -> set[tuple[int, ...]]:
        moves = (event.action.split() for event in self._others_moves())
        return {tuple(map(int, words[2:])) for words in moves if words[0] == "place"}

    def _result(self, event: Event) -> Markup:
        last = event.after["last_round"]
        hearings = [self._heard(one, tuple(last["map"])) for one in last["contracts"]]
        unclaimed = [_small_map(last["map"], set())]
        return result(self._scores(event), box("hearings", *hearings or unclaimed))

    def _heard(self, one: Data, lines: tuple[str, ...]) -> Markup:
        """A judged contract, beside the finished map with the cards that decided it."""
        contract, key = self._contracts[one["id"]], (one["id"], *one["slots"], lines)
        if key not in self._verdicts:
            cells = read_map(lines)[0]
            hearing = Hearing(contract, one["slots"], cells, self.setting, False)
            self._verdicts[key] = hearing.verdict()
        verdict = self._verdicts[key]
        if verdict.holds:
            why = "The ringed cards meet it." if verdict.cells else ""
        elif contract.absent:
            why = "The ringed card breaks it."
        else:
            needed = counted(verdict.needed, "card")
            why = f"The best on the map is {verdict.found} of its {needed}."
        name = box("name", f"{self.who(one['seat'])}: {_verdict(one)}")
        shown = box("zone", name, _small_map(lines, verdict.cells), box("aside", why))
        return box("hearing", self._contract(one), shown)

    def _map(self, lines: list[str], moves: list[str], news: set[tuple[int, ...]]) -> Area:
        cells = read_map(lines)[0]
        rows, columns = spans(lines, int(bool(moves and self.chosen)))

        def cell(row: int, column: int) -> Part:
            if (move := f"place {self.chosen} {row} {column}") in moves:
                return self.key(move, "+", "card small open")
            if (row, column) not in cells:
                return box("card small gap")
            style = "small marked" if (row, column) in news else "small"
            return card(None if (number := cells[row, column]) is None else NAMES[number], style)

        numbers = box("cards", box("rank"), *(box("file", column) for column in columns))
        grid = [
            Area("cards", [box("rank", row), *(cell(row, column) for column in columns)])
            for row in rows
        ]
        return Area("map", [numbers, *grid])

    def _contract(self, one: Data) -> Markup:
        drawn = filled(self._contracts[one["id"]], one["slots"], self.setting["top_number"])
        stakes = [box("met", f"met +{one['points']}"), box("failed", f"failed −{one['penalty']}")]
        if "met" in one:
            stakes = stakes[:1] if one["met"] else stakes[1:]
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
        return [
            box("ask", f"{ask} {pretty(self._unplaceable())}"),
            Area("keys", [*keys, *self.hint_key()]),
        ]


def _judged(event: Event) -> Data | None:
    """The round that this move ended, if it did."""
    after = event.after
    ended = after["round"] > event.before["round"] or after["phase"] == "over"
    return after["last_round"] if ended else None


def _small_map(lines: Sequence[str], marked: set[tuple[int, int]]) -> Markup:
    cells = read_map(lines)[0]
    rows, columns = bounds(cells)

    def cell(at: tuple[int, int]) -> Markup:
        if (number := cells.get(at)) is None:
            return box("card tiny gap")
        return card(NAMES[number], "tiny marked" if at in marked else "tiny")

    return box("map small-map", *(box("cards", *(cell((r, c)) for c in columns)) for r in rows))


def _wild(name: str) -> str:
    return SUIT_SYMBOLS[SUITS.index(name)] if name in SUITS else name


def _verdict(one: Data) -> str:
    return f"met, +{one['points']}" if one["met"] else f"failed, −{one['penalty']}"


@lru_cache(maxsize=256)
def _icon(drawn: Filled) -> Markup:
    """The picture on the printed card."""
    from gamelab.studies.noble_flood import contract_icons as icons
    from gamelab.studies.noble_flood.playing_cards import blank_sheet

    width, height = icons.WIDTH + 2, icons.HEIGHT + 2
    figure, pen = blank_sheet(width, height)
    icons.icon(pen.at(width / 2, height / 2), drawn)
    figure.savefig(png := io.BytesIO(), format="png", dpi=110, transparent=True)
    data = base64.b64encode(png.getvalue()).decode()
    return Markup(f'<img alt="" src="data:image/png;base64,{data}">')


TABLE_CONFIG = TableConfig(FloodScene, opponent="planner")
