"""The dilemma's table."""

from pathlib import Path

from gamelab.backends.kernels.table import KernelTable
from gamelab.games.dilemma.rules import bar
from gamelab.runs.wording import counted
from gamelab.sittings.events import Event
from gamelab.sittings.parts import Area, Part, box, result
from gamelab.sittings.scene import Scene
from gamelab.sittings.table_config import TableConfig

_RECENT = 60  # rounds that are drawn


class DilemmaScene(Scene):
    table: KernelTable
    stylesheet = Path(__file__).with_name("table.css")

    def _flips(self, seat: int) -> set[int]:
        """The rounds in which noise flipped a seat's move. The other's are secret until the end."""
        if seat != self.seat and not self.sitting.over:
            return set()
        arrived = self.view["arrived"][seat]
        return {
            number + 1
            for event in self.sitting.events
            if event.seat == seat and (number := event.before["rounds"]) < len(arrived)
            if event.action.lower() != arrived[number]
        }

    def _bar(self, rounds: int) -> float:
        return round(float(bar(self.table.knobs, rounds)), 9)

    # In words

    def tell(self, event: Event) -> list[str]:
        before, after, rival = event.before, event.after, 1 - self.seat
        if (number := after["rounds"]) == before["rounds"]:
            return []
        mine, theirs = (after["arrived"][seat][-1] for seat in (self.seat, rival))
        own = f"{self.whose(self.seat)} move"
        own = f"noise flipped {own} to" if number in self._flips(self.seat) else f"{own} arrived as"
        gains = (
            f"{new - old:+g}" for old, new in zip(before["points"], after["points"], strict=True)
        )
        return [
            f"Round {number}: {own} {mine}, and {self.whose(rival)} arrived as {theirs}. "
            f"Points: {self.each(gains)}."
        ]

    def facts(self) -> list[tuple[str, object]]:
        recent = ("".join(m[0].upper() for m in moves[-_RECENT:]) for moves in self.view["arrived"])
        return [
            *self._standing(),
            *((self.who(n), moves or None) for n, moves in enumerate(recent)),
        ]

    def _standing(self) -> list[tuple[str, str]]:
        view = self.view
        rounds, pay = view["rounds"], {name: f"{v:g}" for name, v in view["payoffs"].items()}
        return [
            ("points", self.each(view["points"])),
            ("rounds", f"{rounds} played, of {view['min_rounds']} to {view['max_rounds']}"),
            (
                "the bar",
                f"{view['bar']:g} a round, so {self._bar(rounds):g} by now. "
                "If the higher total ends below it, nobody wins.",
            ),
            (
                "payoffs",
                "{reward} each if both cooperate, {punishment} each if both defect, and otherwise "
                "{temptation} for the defector and {sucker} for the other.".format(**pay),
            ),
            (
                "noise",
                f"{100 * view['noise']:g}% of moves flip on the way. "
                "You learn of the other's flips only at the end.",
            ),
        ]

    def outcome(self) -> str:
        view, end = self.view, self.table.row()["end"]
        high, low = sorted(view["points"], reverse=True)
        needed = f"the bar of {self._bar(view['rounds']):g} for {counted(view['rounds'], 'round')}"
        verdict = {
            "forfeit": f"Both forfeit, at {high:g} to {low:g}: the higher total is below {needed}.",
            "draw": f"A draw, at {high:g} each, which reaches {needed}.",
        }.get(end) or f"{self.does(view['winner'], 'win')}, {high:g} to {low:g}, reaching {needed}."
        flips = (f"{len(self._flips(seat))} of {self.whose(seat)} moves" for seat in range(2))
        return f"{verdict} Noise flipped {' and '.join(flips)}."

    # By clicks

    def layout(self) -> list[Part]:
        view, seats = self.view, (self.seat, 1 - self.seat)
        told = [line for event in self.sitting.recent for line in self.tell(event)]
        flips = [self._flips(seat) for seat in range(2)]

        def sent(seat: int, number: int) -> Part:
            move = view["arrived"][seat][number - 1]
            mark = " marked" if number in flips[seat] else ""
            return box(f"card sent {move}{mark}", move[0].upper())

        rounds = [
            box("round", number, *(sent(seat, number) for seat in seats))
            for number in range(1, view["rounds"] + 1)[-_RECENT:]
        ]
        key = f"As they arrived, with {self.whose(self.seat)} moves on top. A ring marks a flip."
        facts = (box("fact", box("label", name), box("text", v)) for name, v in self._standing())
        history = [box("zone", box("aside", key), box("rounds", *rounds))] if rounds else []
        return [*map(result, told), box("facts", *facts), *history]

    def controls(self) -> list[Part]:
        return [Area("keys", [*(self.key(m, m.title()) for m in self.moves()), *self.hint_key()])]


TABLE_CONFIG = TableConfig(DilemmaScene, opponent="tit_for_tat")
