"""The dilemma's table."""

from typing import Any

from gamelab.sittings.house import House
from gamelab.sittings.scene import Scene, plain
from gamelab.sittings.sitting import Event


class DilemmaScene(Scene):
    def tell(self, event: Event) -> list[str]:
        """Only the moves that arrive: what the other seat sent is never known."""
        after = event.after
        lines = [self.said(event)] if event.seat == self.seat else []
        if after["rounds"] > event.before["rounds"]:
            arrived = self.each(moves[-1] for moves in after["arrived"])
            lines.append(f"Round {after['rounds']} arrives as: {arrived}")
        return lines

    def facts(self) -> list[tuple[str, Any]]:
        view = self.view
        recent = ("".join(move[0].upper() for move in moves[-60:]) for moves in view["arrived"])
        return [
            ("rounds", f"{view['rounds']} played, of {view['min_rounds']} to {view['max_rounds']}"),
            ("points", self.each(view["points"])),
            ("payoffs", plain(view["payoffs"]) + f"; noise {view['noise']:g}"),
            ("bar", f"{view['bar']:g} a round, so {view['bar'] * view['rounds']:g} by now"),
            *((self.who(seat), moves or None) for seat, moves in enumerate(recent)),
        ]


HOUSE = House(DilemmaScene, opponent="tit_for_tat")
