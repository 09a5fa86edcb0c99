"""A control for each knob, made from its declaration."""

import math
from collections.abc import Callable
from typing import Any

import ipywidgets as widgets

from gamelab.engine.knobs import Knob, label
from gamelab.inputs.errors import InputError, brief


class Control:
    """Sliders for numbers, a box to tick for a switch, a list for choices, and else a text box."""

    def __init__(self, knob: Knob[Any], value: Any, span: Any, moved: Callable[[str], None]):
        self.knob, self.value, self._start, self._moved = knob, value, value, moved
        self._showing = False
        # A list of numbers gets a slider for each place. Any other list is typed, as `mill/well`.
        self._by_place = isinstance(value, tuple) and knob.dtype is not None and bool(value)
        self._slides = span is not None or type(value) in (int, float)
        each = knob.item() if self._by_place else knob
        self.parts = [_widget(each, part, span) for part in self._parts(value)]
        for place, part in enumerate(self.parts):
            part.description = knob.name + f".{place}" * self._by_place
            part.tooltip = knob.doc
            part.style.description_width = "150px"
            part.layout.width = "auto"
            part.observe(self._changed, "value")

    def _parts(self, value: Any) -> tuple[Any, ...]:
        if value is None and self._slides:  # a blank cell
            return (0,)
        return value if self._by_place else (label(value),)

    def _changed(self, change: Any) -> None:
        if self._showing:
            return
        value = tuple(part.value for part in self.parts)
        if not self._by_place:
            # A browser snaps a slider to its steps unasked, which must not turn 1/3 into 0.33. And
            # a knob that was read from a table has only a label, which could not be read again.
            known = (self._start, self.value)
            value = next((one for one in known if self._shows(one)), value[0])
        if value != self.value:
            self.value = value
            self._moved(self.knob.name)

    def show(self, value: Any) -> None:
        """Set it from code, which does not count as moving it."""
        if value == self.value:
            return
        self.value, self._showing = value, True
        try:
            for part, own in zip(self.parts, self._parts(value), strict=True):
                if hasattr(part, "max"):
                    part.min, part.max = min(part.min, own), max(part.max, own)
                part.value = own
        finally:
            self._showing = False

    def _shows(self, value: Any) -> bool:
        widget, (shown,) = self.parts[0], self._parts(value)
        if isinstance(widget, widgets.FloatSlider):
            return abs(widget.value - shown) <= 0.501 * widget.step
        return widget.value == shown


def _widget(knob: Knob[Any], value: Any, span: Any) -> Any:
    if type(value) in (int, float) and not knob.choices:
        low, high = _usual_span(knob, value) if span is None else _checked(knob, span)
        low, high = min(low, value), max(high, value)
        if knob.is_whole and all(end == int(end) for end in (low, value, high)):
            return widgets.IntSlider(value, int(low), int(high))
        places = math.ceil(math.log10(50 / (high - low or 1)))
        shown = f".{min(max(places, 0), 12)}f"
        return widgets.FloatSlider(value, min=low, max=high, step=10**-places, readout_format=shown)
    if span is not None:
        what = "has choices" if type(value) in (int, float) else "is not a number"
        raise InputError(f"{knob.name} {what}, so it has no range.")
    if knob.choices and not isinstance(knob.default, tuple):
        return widgets.Dropdown(options=knob.choices, value=value)
    if isinstance(value, bool):
        return widgets.Checkbox(value)
    return widgets.Text(str(value), continuous_update=False)


def _usual_span(knob: Knob[Any], value: Any) -> tuple[Any, Any]:
    """A knob's limits say what can be played, which is often far more than is worth trying."""
    reach = max(2 * abs(value), 10 if isinstance(value, int) else 0) or 5
    if knob.high - knob.low <= (20 if isinstance(value, int) else 1):
        return knob.low, knob.high
    return max(knob.low, 0 if value > 0 else value - reach), min(knob.high, value + reach)


def _checked(knob: Knob[Any], span: Any) -> tuple[Any, Any]:
    if isinstance(span, list | tuple) and len(span) == 2:
        low, high = map(knob.check, span)
        if {type(low), type(high)} <= {int, float} and low < high:
            return low, high
    raise InputError(f"The range for {knob.name} must be (lowest, highest), not {brief(span)}.")
