"""The table for liar's dice."""

import re
from itertools import groupby, islice
from pathlib import Path

from markupsafe import Markup

from gamelab.backends.kernels.table import KernelTable
from gamelab.games.liars_dice.rules import die_counts
from gamelab.runs.wording import counted
from gamelab.sittings.events import Event
from gamelab.sittings.parts import Area, Entry, Part, box, result, zone
from gamelab.sittings.scene import Scene, plain
from gamelab.sittings.table_config import TableConfig

_NUMBERS = "no one two three four five six seven eight nine ten eleven twelve".split()  # noqa: SIM905
_PIPS = ("", "4", "26", "246", "0268", "02468", "023568")  # places in a 3 x 3 grid
_IDLE = ("bid", "call", "x")  # words that a typed move can do without
_QUANTITIES = 5  # that get buttons; any other bid can be typed


class DiceScene(Scene):
    table: KernelTable
    name = "Liar's dice"
    stylesheet = Path(__file__).with_name("table.css")

    def moves(self) -> list[str]:
        return sorted(super().moves(), key=lambda move: move != "liar")

    def _counts(self, die: int, face: int) -> bool:
        return bool(die_counts(self.table.knobs, die, face))

    # In words

    def worded(self, action: str) -> str:
        return action if action == "liar" else _in_words(*map(int, action.split()[1:]))

    def enter(self, text: str) -> None:
        """A bid that is too low is read too, so that the rules can say why it is refused."""
        words = [word for word in re.findall(r"[^\s×!.]+", text.lower()) if word not in _IDLE]
        numbers = [_number(word) for word in words]
        is_bid = len(words) == 2 and all(numbers)
        self.play("liar" if words == ["liar"] else f"bid {' '.join(numbers)}" if is_bid else text)

    def tell(self, event: Event) -> list[str]:
        if event.after["rounds"] == event.before["rounds"]:
            return [self._bid(event.seat, event.after["bids"][-1])]
        dice = self.each(event.after["last_call"]["dice"])
        return [f"{self._call(event)} The dice: {dice}. {self._verdict(event)}"]

    def _bid(self, seat: int, bid: list[int]) -> str:
        return f"{self.does(seat, 'bid')} {_in_words(*bid)}."

    def _call(self, event: Event) -> str:
        call = event.after["last_call"]
        bid = f"{self.whose(1 - call['caller'])} {_in_words(*call['bid'])}"
        return f"{self.does(call['caller'], 'call')} liar on {bid}."

    def _verdict(self, event: Event) -> str:
        call, after = event.after["last_call"], event.after
        (quantity, face), showing, loser = call["bid"], call["showing"], call["loser"]
        wild = sum(die != face and self._counts(die, face) for cup in call["dice"] for die in cup)
        text = f"There {'is' if showing == 1 else 'are'} {_in_words(showing, face)}"
        if wild:
            text += f", counting {counted(wild, 'wild die', 'wild dice')}"
        text += f", so the bid was {str(showing >= quantity).lower()}. "
        text += f"{self.does(loser, 'lose')} a die."
        if after["games_won"] != event.before["games_won"]:
            text += f" It was the last: {self.does(1 - loser, 'win')} game {event.before['game']}."
        return text

    def _bids(self) -> list[str]:
        opener = self.view["opener"]
        return [self._bid((opener + n) % 2, bid) for n, bid in enumerate(self.view["bids"])]

    def _wild(self) -> str:
        faces = range(1, self.view["faces"] + 1)
        wild = [f"{die}s" for die in faces if all(self._counts(die, face) for face in faces)]
        return f" {' and '.join(wild)} are wild." if wild else ""

    def _score(self) -> str:
        won, needed = self.each(self.view["games_won"]), self.setting["games_to_win"]
        return f"Games won: {won}. The first to {needed} wins.{self._wild()}"

    def facts(self) -> list[tuple[str, object]]:
        view = self.view
        return [
            ("match", self._score()),
            ("dice left", self.each(view["dice_left"])),
            ("your dice", plain(view["dice"])),
            ("bids", " ".join(self._bids()) or None),
        ]

    def outcome(self) -> str:
        wins, won = self.does(self.view["winner"], "win"), self.view["games_won"]
        return f"{wins}, by {counted(max(won), 'game')} to {min(won)}."

    # By clicks

    def layout(self) -> list[Part]:
        view, rival = self.view, 1 - self.seat
        calls = (one for one in self.sitting.recent if one.after["rounds"] > one.before["rounds"])
        parts: list[Part] = [*map(self._reveal, calls), box("middle", self._score())]
        if self.sitting.over:
            return parts
        hidden = [box("card die back")] * view["dice_left"][rival]
        bids = [box("bid", text) for text in self._bids() or ["No bid yet."]]
        return [
            *parts,
            box("seat", zone(f"{self.whose(rival)} dice", *hidden)),
            box("bids", *bids),
            box("seat", zone(f"{self.whose(self.seat)} dice", *map(_die, view["dice"]))),
        ]

    def _reveal(self, event: Event) -> Markup:
        call = event.after["last_call"]
        looks = {True: "marked", False: "dim"}
        cups = (
            zone(
                f"{self.whose(seat)} dice",
                *(_die(die, looks[self._counts(die, call["bid"][1])]) for die in cup),
            )
            for seat, cup in enumerate(call["dice"])
        )
        return result(f"{self._call(event)} {self._verdict(event)}", box("seat", *cups))

    def controls(self) -> list[Part]:
        moves = self.moves()
        bids = {move: [*map(int, move.split()[1:])] for move in moves if move != "liar"}
        rows: list[Part] = [
            Area("keys", [self.key(move) for move in row])
            for _, row in islice(groupby(bids, lambda move: bids[move][0]), _QUANTITIES)
        ]
        liar = [self.key("liar", "Liar!", "main")] if "liar" in moves else []
        entry = Entry("or type seven 5s, and Enter", self.enter)
        return [Area("keys", [*liar, entry, *self.hint_key()]), *rows]


def _in_words(quantity: int, face: int) -> str:
    number = _NUMBERS[quantity] if quantity < len(_NUMBERS) else f"{quantity} ×"
    return f"{number} {face}" if quantity == 1 else f"{number} {face}s"


def _number(word: str) -> str:
    """`5`, `5s`, `five` or `fives`, as digits; or else nothing."""
    word = "six" if word == "sixes" else word.removesuffix("s").removesuffix("'")
    if word in _NUMBERS:
        return str(_NUMBERS.index(word))
    return word if word.isdecimal() else ""


def _die(face: int, style: str = "") -> Markup:
    return box(f"card die {style}", _pips(face) if face < len(_PIPS) else face)


def _pips(face: int) -> Markup:
    spots = (divmod(int(place), 3) for place in _PIPS[face])
    pips = "".join(f'<circle cx="{x + 1}" cy="{y + 1}" r=".36"/>' for y, x in spots)
    return Markup(f'<svg viewBox="0 0 4 4" aria-label="{face}">{pips}</svg>')


TABLE_CONFIG = TableConfig(DiceScene, opponent="odds")
