"""The table in Jupyter."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from gamelab.engine.bots import Bots
from gamelab.engine.knobs import KnobValues
from gamelab.engine.table import Data
from gamelab.games import GameLike
from gamelab.sittings import sitting_file
from gamelab.sittings.parts import Area, Button, Part, box
from gamelab.sittings.seating import Waiting, sit_down, waiting_beside
from gamelab.sittings.sitting import Sitting
from gamelab.sittings.table_config import scene_for
from gamelab.sittings.widgets import Panel

_LOG_LINES = 60


class TablePanel(Panel):
    """A sitting in play, from `gl.play`. It shows as a table to click on."""

    def __init__(self, sitting: Sitting, waiting: Waiting | None = None) -> None:
        self._sitting, self._scene, self._waiting = sitting, scene_for(sitting), waiting
        super().__init__(self._scene.stylesheet)

    @property
    def path(self) -> Path:
        """The file that the sitting is saved in."""
        return self._sitting.saved.path

    @property
    def over(self) -> bool:
        """Whether the game has ended."""
        return self._sitting.over

    def view(self) -> Data:
        """What your seat may know, as plain data."""
        return self._sitting.table.view(self._sitting.seat)

    def legal_actions(self) -> list[str]:
        """The moves open to you now."""
        return self._sitting.legal_actions()

    def play(self, action: str) -> None:
        """Make a move from code, as a click would.

        Args:
            action: A move, as `legal_actions` writes it.
        """
        self._scene.notice = self._scene.hinted = self._error = ""
        try:
            self._scene.play(action)
        finally:
            self._draw()

    def __repr__(self) -> str:
        state = "over" if self.over else "to play it, show it in JupyterLab or use gamelab play"
        return f"<{self._scene.title()}: {state}>"

    def _act(self, work: Callable[[], object]) -> None:
        self._scene.notice = self._scene.hinted = ""
        super()._act(work)

    def _footnote(self) -> str:
        return f"Saved as {self._sitting.saved.shown_path}"

    def _moves_made(self) -> int:
        return self._sitting.own_moves

    def _go_back(self, waiting: Waiting) -> None:
        unplayed, self._sitting = self._sitting, waiting.resume()
        self._scene, self._waiting = scene_for(self._sitting), None
        if not sitting_file.read(unplayed.saved.path).has_begun:
            unplayed.saved.path.unlink()

    def _offer(self) -> list[Part]:
        if self._waiting is None or self._sitting.own_moves:
            return []
        key = Button("Go on with it", partial(self._go_back, self._waiting), "main")
        return [Area("offer-to-resume", [box("name", self._waiting), key])]

    def _choose(self, seat: int, faction: str) -> None:
        held = self._sitting.saved.heading.factions
        self._sitting.choose_factions([*held[:seat], faction, *held[seat + 1 :]])
        self._scene = scene_for(self._sitting)

    def _factions(self) -> list[Part]:
        sitting, rows = self._sitting, list[Part]()
        for seat, held in enumerate(sitting.saved.heading.factions):
            keys = [
                Button(name, partial(self._choose, seat, name), "main" if name == held else "")
                for name in map(str, sitting.faction_choices)
            ]
            rows.append(Area("keys", [box("name", self._scene.does(seat, "play")), *keys]))
        note = box("aside", "Until your first move, you can change who plays what.")
        return [Area("factions", [note, *rows])] if rows and sitting.faction_choices else []

    def _picture(self) -> list[Part]:
        scene, sitting = self._scene, self._sitting
        if sitting.over:
            below: list[Part] = [box("outcome", scene.outcome()), box("aside", scene.record())]
        else:
            below = scene.controls() if sitting.table.to_act == sitting.seat else []
        alarm = self._error or sitting.trouble
        notice = box("notice alarm", alarm) if alarm else box("notice", scene.notice)
        lines = (box("line", scene.shown(line)) for line in reversed(scene.log()[-_LOG_LINES:]))
        log = box("log", box("label", "moves, newest first"), *lines)
        play = Area("play", [Area("felt", scene.layout()), Area("controls", [*below, notice])])
        head = box("head", box("title", scene.title()), box("aside", scene.terms()))
        return [head, *self._offer(), *self._factions(), Area("body", [play, log])]


def play(
    game: GameLike,
    *,
    against: Bots | None = None,
    name: str | None = None,
    seat: int | str | None = None,
    faction: str | Sequence[str | None] | None = None,
    knobs: KnobValues | None = None,
    buy_in: float | None = None,
    seed: int | None = None,
    out: str | Path | None = None,
    resume: bool | str | Path = False,
) -> TablePanel:
    """A table to play at in Jupyter. Every move is saved as it is made.

    Args:
        game: A built-in game's name, a variant, a `gl.Game` class, or `"file.py:name"`.
        against: A bot, one of the game's challengers, or a list whose last fills the other seats.
        name: Yours, as runs will show it. The default is `"person"`.
        seat: Yours, by number or name. The default is 0.
        faction: Yours, in a game that has them; or a list of yours and then each other seat's.
            Those that are left out, or are None, are dealt.
        knobs: Values for any knobs that should differ from their defaults.
        buy_in: The stake in gold, in a game that has one.
        seed: Fixes the deal, which is otherwise new each time.
        out: The folder to save in, which `gl.load` opens as a run. The default is `sittings/GAME`.
        resume: True goes on with the latest unfinished sitting; a file's path, with that one.
            Any other arguments must be those that it was begun with.
    """
    sitting = sit_down(**locals())
    return TablePanel(sitting, None if resume else waiting_beside(sitting, against))
