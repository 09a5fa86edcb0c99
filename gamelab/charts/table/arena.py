"""The arena's tables: what their views say, in the order that a player looks for it."""

from typing import Any

from gamelab.charts.table.scene import Scene, plain
from gamelab.runs.sittings import Event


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


class DiceScene(Scene):
    name = "Liar's dice"

    def moves(self) -> list[str]:
        return sorted(super().moves(), key=lambda move: move != "liar")

    def tell(self, event: Event) -> list[str]:
        if event.after["rounds"] == event.before["rounds"]:
            return [self.said(event)]
        call = event.after["last_call"]
        return [
            self.said(event),
            f"{self.each(call['dice'])}: {call['showing']} showing. "
            f"A die lost by {self.who(call['loser'])}.",
        ]

    def facts(self) -> list[tuple[str, Any]]:
        view = self.view
        bids = ", ".join(f"{quantity} × {face}s" for quantity, face in view["bids"])
        return [
            ("games won", self.each(view["games_won"])),
            ("dice left", self.each(view["dice_left"])),
            ("your dice", plain(view["dice"]) + " (ones are wild)" * view["wild_ones"]),
            ("bids", bids or None),
        ]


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
