"""The table for liar's dice."""

from typing import Any

from gamelab.games.liars_dice.rules import die_counts
from gamelab.sittings.house import House
from gamelab.sittings.scene import Scene, plain
from gamelab.sittings.sitting import Event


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

    def _wild(self) -> str:
        table: Any = self.sitting.table
        faces = range(1, self.view["faces"] + 1)
        wild = [die for die in faces if all(die_counts(table.knobs, die, face) for face in faces)]
        return (
            f" ({' and '.join(f'{die}s' if die > 1 else 'ones' for die in wild)} are wild)"
            * bool(wild)
        )

    def facts(self) -> list[tuple[str, Any]]:
        view = self.view
        bids = ", ".join(f"{quantity} × {face}s" for quantity, face in view["bids"])
        return [
            ("games won", self.each(view["games_won"])),
            ("dice left", self.each(view["dice_left"])),
            ("your dice", plain(view["dice"]) + self._wild()),
            ("bids", bids or None),
        ]


HOUSE = House(DiceScene, opponent="odds")
