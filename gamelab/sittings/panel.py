"""The table in Jupyter: a scene's parts as plain ipywidgets."""

import time
from collections.abc import Callable
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

import ipywidgets as widgets
from markupsafe import Markup

from gamelab.engine.bots import Bots
from gamelab.engine.knobs import KnobValues
from gamelab.engine.table import Data
from gamelab.games import GameLike
from gamelab.inputs.errors import IllegalAction, InputError, PlayError
from gamelab.sittings.house import scene_for
from gamelab.sittings.parts import Area, Button, Entry, Part, box, classes
from gamelab.sittings.seating import sit_down
from gamelab.sittings.sitting import Sitting

_LOG_LINES = 60
_NUMBERS = "".join(f'.gl-table .gl-nth-{n}::before {{ content: "{n}" }}' for n in range(1, 53))


class TablePanel:
    """A sitting in play, from `gl.play`. It shows as a table to click on."""

    def __init__(self, sitting: Sitting) -> None:
        self._sitting, self._scene = sitting, scene_for(sitting)
        self._error, self._drawn = "", count()
        self._submitted = 0.0
        self._made: dict[tuple[Any, ...], list[Any]] = {}
        self._parts: dict[Any, Part] = {}  # what each widget now stands for
        sheets = filter(None, [Path(__file__).with_name("table.css"), self._scene.stylesheet])
        sheet = "".join(path.read_text("utf-8") for path in sheets)
        self._style = widgets.HTML(f"<style>{sheet}{_NUMBERS}</style>")
        self._widget = widgets.VBox()
        self._draw()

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
        self._scene.notice = self._error = ""
        try:
            self._scene.play(action)
        finally:
            self._draw()

    def __repr__(self) -> str:
        state = "over" if self.over else "to play it, show it in JupyterLab or use gamelab play"
        return f"<{self._scene.title()}: {state}>"

    def _repr_mimebundle_(self, **options: Any) -> dict[str, Any]:
        return self._widget._repr_mimebundle_(**options) | {"text/plain": repr(self)}

    def _act(self, work: Callable[[], object]) -> None:
        # A widget's errors would go to a log that nobody reads, so they are shown on the table.
        self._scene.notice = self._error = ""
        try:
            work()
        except (IllegalAction, InputError, PlayError) as error:
            self._error = str(error)
        except Exception as error:
            self._error = f"{type(error).__name__}: {error}"
        self._draw()

    def _pressed(self, button: Any) -> None:
        key = self._parts.get(button)
        if isinstance(key, Button) and key.press:
            if key.press == self._scene.hint:
                button.description = "Thinking…"  # the first hint may have search to compile
            self._act(key.press)

    def _entered(self, change: Any) -> None:
        """A box sends its text when it loses focus too. Only Enter, heard just before, plays it."""
        entry, by_enter = self._parts.get(change.owner), time.monotonic() - self._submitted < 2
        if change.new:
            change.owner.value, self._submitted = "", 0.0
            if isinstance(entry, Entry) and by_enter:
                self._act(partial(entry.send, change.new))

    def _heard_enter(self, *message: Any) -> None:
        self._submitted = time.monotonic()

    def _draw(self) -> None:
        scene, sitting = self._scene, self._sitting
        if sitting.over:
            below: list[Part] = [box("outcome", scene.outcome()), box("aside", scene.record())]
        else:
            below = scene.controls() if sitting.table.to_act == sitting.seat else []
        alarm = self._error or sitting.trouble
        notice = box("notice" + " alarm" * bool(alarm), alarm or scene.notice)
        lines = (box("line", scene.shown(line)) for line in reversed(scene.log()[-_LOG_LINES:]))
        log = box("log", box("label", "moves, newest first"), *lines)
        play = Area("play", [Area("felt", scene.felt()), Area("controls", [*below, notice])])
        saved = f"Saved as {Path(*self.path.parts[-2:])}"
        head = box("head", box("title", scene.title()), box("aside", scene.terms()))
        self._parts = {}
        # Drawn last, and numbered, so that whatever drives the page can tell that it is current.
        foot = Markup('<div class="gl-foot" data-drawn="{}">{}</div>').format(
            next(self._drawn), saved
        )
        table = self._show(Area("table", [head, Area("body", [play, log]), foot]), ())
        self._widget.children = (self._style, table)

    def _show(self, part: Part, place: tuple[int, ...]) -> Any:
        """The widget for a part. Widgets are used again, so that the table does not flicker."""
        # A button keeps its meaning, so the second click of a double one cannot make another move.
        name = (place[:-1], part.tip or part.label) if isinstance(part, Button) else place
        kin = self._made.setdefault((type(part), name), [])
        if (widget := next((one for one in kin if one not in self._parts), None)) is None:
            kin.append(widget := self._new(part))
        self._parts[widget] = part
        with widget.hold_sync():
            if isinstance(part, Markup):
                widget.value = str(part)
            elif isinstance(part, Entry):
                widget.placeholder = part.example
            else:
                widget.set_trait("_dom_classes", tuple(classes(part.style).split()))
            if isinstance(part, Button):
                widget.description, widget.tooltip = part.label, part.tip
                widget.disabled = part.press is None
            elif isinstance(part, Area):
                widget.children = [self._show(p, (*place, n)) for n, p in enumerate(part.parts)]
        return widget

    def _new(self, part: Part) -> Any:
        if isinstance(part, Button):
            button = widgets.Button()
            button.on_click(self._pressed)
            return button
        if isinstance(part, Entry):
            text = widgets.Text(continuous_update=False)
            text.on_msg(self._heard_enter)
            text.observe(self._entered, "value")
            return text
        return widgets.HTML() if isinstance(part, Markup) else widgets.Box()


def play(
    game: GameLike,
    *,
    against: Bots | None = None,
    name: str | None = None,
    seat: int | str | None = None,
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
        knobs: Values for any knobs that should differ from their defaults.
        buy_in: The stake in gold, in a game that has one.
        seed: Fixes the deal, which is otherwise new each time.
        out: The folder to save in, which `gl.load` opens as a run. The default is `sittings/GAME`.
        resume: True goes on with the latest unfinished sitting; a file's path, with that one.
    """
    return TablePanel(sit_down(**locals()))
