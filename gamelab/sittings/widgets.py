"""A scene's parts as plain ipywidgets."""

import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

import ipywidgets as widgets
from markupsafe import Markup

from gamelab.inputs.errors import IllegalAction, InputError, PlayError
from gamelab.sittings.parts import Area, Button, Entry, Part, Slider, classes

_NUMBERS = "".join(f'.gl-table .gl-nth-{n}::before {{ content: "{n}" }}' for n in range(1, 53))


class Panel(ABC):
    """It is drawn afresh after each thing that is done to it."""

    def __init__(self, stylesheet: Path | None) -> None:
        self._error, self._drawn = "", count()
        self._submitted, self._moves = 0.0, 0
        self._made: dict[tuple[type, object], list[widgets.Widget]] = {}
        self._parts: dict[widgets.Widget, Part] = {}  # what each widget now stands for
        sheets = filter(None, [Path(__file__).with_name("table.css"), stylesheet])
        sheet = "".join(path.read_text("utf-8") for path in sheets)
        self._style = widgets.HTML(f"<style>{sheet}{_NUMBERS}</style>")
        self._widget = widgets.VBox()
        self._draw()

    @abstractmethod
    def _picture(self) -> list[Part]: ...

    @abstractmethod
    def _footnote(self) -> str: ...

    def _moves_made(self) -> int:
        return 0

    def _repr_mimebundle_(self, **options: Any) -> dict[str, Any]:
        return self._widget._repr_mimebundle_(**options) | {"text/plain": repr(self)}

    def _act(self, work: Callable[[], object]) -> None:
        # A widget's errors would go to a log that nobody reads, so they are shown on the table.
        self._error = ""
        try:
            work()
        except (IllegalAction, InputError, PlayError) as error:
            self._error = str(error)
        except Exception as error:
            self._error = f"{type(error).__name__}: {error}"
        self._draw()

    def _pressed(self, button: widgets.Button) -> None:
        key = self._parts.get(button)
        if isinstance(key, Button) and key.press:
            if key.slow:
                button.description = "Thinking…"
            self._act(key.press)

    def _slid(self, change: Any) -> None:
        slider = self._parts.get(change.owner)
        if isinstance(slider, Slider) and change.new != slider.value:
            self._act(partial(slider.send, change.new))

    def _entered(self, change: Any) -> None:
        """A box sends its text when it loses focus too. Only Enter, heard just before, plays it."""
        entry, by_enter = self._parts.get(change.owner), time.monotonic() - self._submitted < 2
        if change.new:
            change.owner.value, self._submitted = "", 0.0
            if isinstance(entry, Entry) and by_enter:
                self._act(partial(entry.send, change.new))

    def _heard_enter(self, *message: object) -> None:
        self._submitted = time.monotonic()

    def _draw(self) -> None:
        parts, self._parts = self._picture(), {}
        # Drawn last, and numbered, so that whatever drives the page can tell that it is current.
        foot = Markup('<div class="gl-foot" data-drawn="{}">{}</div>').format(
            next(self._drawn), self._footnote()
        )
        # The second click of a double one must make no move. One that is already on its way finds
        # its button gone, and one yet to come finds the new buttons deaf for a moment: see the CSS.
        has_moved, self._moves = self._moves != self._moves_made(), self._moves_made()
        table = Area("table moved" if has_moved else "table", [*parts, foot])
        self._widget.children = (self._style, self._show(table, ()))

    def _show(self, part: Part, place: tuple[int, ...]) -> widgets.Widget:
        """The widget for a part. Widgets are used again, so that the table does not flicker."""
        name: object = place
        if isinstance(part, Button):  # it keeps its meaning, and sits out every other move
            name = place[:-1], part.tip or part.label, self._moves % 2
        kin = self._made.setdefault((type(part), name), [])
        if (widget := next((one for one in kin if one not in self._parts), None)) is None:
            kin.append(widget := self._new(part))
        self._parts[widget] = part
        with widget.hold_sync():
            if isinstance(part, Markup):
                widget.value = str(part)
            elif isinstance(part, Entry):
                widget.placeholder = part.example
            elif isinstance(part, Slider):
                widget.max, widget.value = part.most, part.value
            else:
                widget.set_trait("_dom_classes", tuple(classes(part.style).split()))
            if isinstance(part, Button):
                widget.description, widget.tooltip = part.label, part.tip
                widget.disabled = part.press is None
            elif isinstance(part, Area):
                widget.children = [self._show(p, (*place, n)) for n, p in enumerate(part.parts)]
        return widget

    def _new(self, part: Part) -> widgets.Widget:
        if isinstance(part, Button):
            button = widgets.Button()
            button.on_click(self._pressed)
            return button
        if isinstance(part, Entry):
            text = widgets.Text(continuous_update=False)
            text.on_msg(self._heard_enter)
            text.observe(self._entered, "value")
            return text
        if isinstance(part, Slider):
            slider = widgets.IntSlider(readout=False, continuous_update=False)
            slider.observe(self._slid, "value")
            return slider
        return widgets.HTML() if isinstance(part, Markup) else widgets.Box()
