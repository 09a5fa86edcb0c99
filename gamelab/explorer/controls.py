"""A control for each knob, made from its declaration."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import ipywidgets as widgets

from gamelab.engine.knobs import Knob, label
from gamelab.inputs.errors import InputError, brief

_SLIDERS_LOOK = ("step", "readout", "description", "tooltip", "style", "layout", "disabled")


class Control:
    """Sliders for numbers, a box to tick for a switch, a list for choices, and else a text box."""

    def __init__(
        self,
        knob: Knob[Any],
        value: Any,
        span: object,
        moved: Callable[[str], None],
        refused: Callable[[str], None],
    ) -> None:
        self.knob, self.value, self._start = knob, value, value
        self._moved, self._refused, self._showing = moved, refused, False
        # A list of numbers gets a slider for each place. Any other list is typed, as `mill/well`.
        self._by_place = isinstance(value, tuple) and knob.dtype is not None and bool(value)
        self._slides = span is not None or type(value) in (int, float)
        self._each = knob.item() if self._by_place else knob
        self.parts = [_widget(self._each, part, span) for part in self._parts(value)]
        self.rows: dict[str, widgets.HBox] = {}  # by the name of the knob, or of its place
        self.boxes: dict[int, widgets.Text] = {}  # to type in, beside a slider or an open list
        for place, part in enumerate(self.parts):
            name = f"{knob.name}.{place}" if self._by_place else knob.name
            is_named = self._by_place and len(knob.words) == len(self.parts)
            part.description = knob.words[place] if is_named else name
            part.tooltip, part.style.description_width = f"{name}: {knob.doc}", "135px"
            part.layout.width, part.layout.flex = "auto", "1 1 auto"
            part.observe(self._changed, "value")
            self.rows[name] = widgets.HBox([part, *self._box(place, part)], layout={"flex": "none"})
        self.fill_boxes()

    def _box(self, place: int, part: widgets.Widget) -> list[widgets.Text]:
        """A slider's own readout would round and clip what is typed, without a word."""
        if not hasattr(part, "max") and not self.knob.words:
            return []
        box = widgets.Text(continuous_update=False, layout={"flex": "none", "width": "72px"})
        box.placeholder = "" if hasattr(part, "max") else "or a file"
        box.observe(partial(self._typed, place), "value")
        self.boxes[place] = box
        return [box]

    def _parts(self, value: Any) -> tuple[Any, ...]:
        if value is None and self._slides:  # a blank cell
            return (0,)
        return value if self._by_place else (label(value),)

    def _changed(self, change: Any) -> None:
        if self._showing:
            return
        # A browser snaps a slider to its steps unasked, which must not turn 1/3 into 0.33. And a
        # knob that was read from a table has only a label, which could not be read again.
        place, part = self.parts.index(change.owner), change.owner
        known = [one for one in (self.value, self._start) if _shows(part, self._parts(one)[place])]
        if known and not self._by_place:
            self._move_to(known[0])
        else:
            self._move_to(self._with(place, known[0][place] if known else part.value))

    def _typed(self, place: int, change: Any) -> None:
        if self._showing:
            return
        try:
            if change.new.strip():  # an emptied box goes back to the value that stands
                self.show(self._with(place, self._each.check(change.new)))
        except InputError as error:
            self._refused(str(error))
            return
        self._moved(self.knob.name)

    def _with(self, place: int, own: Any) -> Any:
        return (*self.value[:place], own, *self.value[place + 1 :]) if self._by_place else own

    def _move_to(self, value: Any) -> None:
        if value != self.value:
            self.value = value
            self._moved(self.knob.name)

    def show(self, value: Any) -> None:
        """Set it from code, which does not count as moving it."""
        if value != self.value:
            self.value, self._showing = value, True
            for place, own in enumerate(self._parts(value)):
                part = self.parts[place]
                if hasattr(part, "max") and not part.min <= own <= part.max:
                    self._widen(place, own)
                    continue
                with part.hold_sync():
                    if hasattr(part, "options") and own not in part.options:
                        part.options = (*part.options, own)
                    part.value = own
        self.fill_boxes()

    def _widen(self, place: int, value: float) -> None:
        """With a new slider. A browser may clip the value to the old range, and send that back."""
        old, row = self.parts[place], [*self.rows.values()][place]
        look = {name: getattr(old, name) for name in _SLIDERS_LOOK}
        new = type(old)(value, min=min(old.min, value), max=max(old.max, value), **look)
        old.unobserve(self._changed, "value")
        new.observe(self._changed, "value")
        self.parts[place], row.children = new, (new, *row.children[1:])

    def fill_boxes(self) -> None:
        self._showing = True
        for place, box in self.boxes.items():
            is_number = hasattr(self.parts[place], "max") and self.value is not None
            box.value = f"{self._parts(self.value)[place]:.12g}" if is_number else ""
        self._showing = False


def _shows(widget: widgets.Widget, value: Any) -> bool:
    if hasattr(widget, "step") and type(value) is float:
        return abs(widget.value - value) <= 0.501 * widget.step
    return widget.value == value


def _widget(knob: Knob[Any], value: Any, span: object) -> widgets.Widget:
    if type(value) in (int, float) and not knob.choices:
        low, high = _usual_span(knob, value) if span is None else _checked(knob, span)
        low, high = min(low, value), max(high, value)
        if knob.is_whole and all(end == int(end) for end in (low, value, high)):
            return widgets.IntSlider(value, int(low), int(high), readout=False)
        places = math.ceil(math.log10(50 / (high - low or 1)))
        return widgets.FloatSlider(value, min=low, max=high, step=10**-places, readout=False)
    if span is not None:
        what = "has choices" if type(value) in (int, float) else "is not a number"
        raise InputError(f"{knob.name} {what}, so it has no range.")
    if (knob.choices or knob.words) and not isinstance(knob.default, tuple):
        options = dict.fromkeys([*(knob.choices or knob.words), value])
        return widgets.Dropdown(options=list(options), value=value)
    if isinstance(value, bool):
        return widgets.Checkbox(value)
    return widgets.Text(str(value), continuous_update=False)


def _usual_span(knob: Knob[Any], value: Any) -> tuple[Any, Any]:
    """A knob's limits say what can be played, which is often far more than is worth trying."""
    radius = max(2 * abs(value), 10 if isinstance(value, int) else 0) or 5
    if knob.high - knob.low <= (20 if isinstance(value, int) else 1):
        return knob.low, knob.high
    return max(knob.low, 0 if value > 0 else value - radius), min(knob.high, value + radius)


def _checked(knob: Knob[Any], span: object) -> tuple[Any, Any]:
    if isinstance(span, list | tuple) and len(span) == 2:
        low, high = map(knob.check, span)
        if {type(low), type(high)} <= {int, float} and low < high:
            return low, high
    raise InputError(f"The range for {knob.name} must be (lowest, highest), not {brief(span)}.")
