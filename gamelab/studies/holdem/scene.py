"""The table for hold'em."""

from typing import Any

from gamelab.sittings.house import House
from gamelab.sittings.scene import Scene, plain
from gamelab.sittings.sitting import Event


class HoldemScene(Scene):
    name = "Hold'em"
    has_cards = True

    def tell(self, event: Event) -> list[str]:
        before, after = event.before, event.after
        lines = [self.said(event)]
        if (last := after["last_hand"]) != before["last_hand"]:
            winner = last["winner"]
            paid = "split" if winner is None else f"{last['won']} to {self.who(winner)}"
            shown = f" Board {plain(last['board'])}; {self.each(last['hole'])}"
            lines.append(f"Hand {last['hand']}: {paid}.{shown * last['showdown']}")
        elif new := after["board"][len(before["board"]) :]:
            lines.append(f"The {after['street']}: {plain(new)}")
        return lines

    def facts(self) -> list[tuple[str, Any]]:
        view = self.view
        stacks = [
            ("hand", f"{view['hand']} of {view['hands']}"),
            ("stacks", self.each(view["stacks"])),
        ]
        if self.sitting.over:
            return stacks
        return [
            *stacks,
            (
                "button",
                f"{self.who(view['button'])}; blinds {view['blinds'][0]}/{view['blinds'][1]}",
            ),
            ("board", view["board"]),
            ("your cards", view["hole"]),
            ("pot", view["pot"]),
            (f"{view['street']} bets", self.each(view["bets"])),
            ("to call", view["to_call"]),
        ]

    def prompt(self) -> str:
        raises = sum(move.startswith("raise") for move in self.moves())
        return super().prompt() + ", or any raise between" * (raises > 1)


HOUSE = House(HoldemScene, opponent="equity")
