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
        self.parts = [_widget(knob, part, span) for part in _parts(value)]
        for place, part in enumerate(self.parts, 1):
            part.description = knob.name + f" {place}" * isinstance(value, tuple)
            part.tooltip = knob.doc
            part.style.description_width = "150px"
            part.layout.width = "auto"
            part.observe(self._changed, "value")

    def _changed(self, change: Any) -> None:
        if self._showing:
            return
        value = tuple(part.value for part in self.parts)
        if not isinstance(self._start, tuple):
            # A browser snaps a slider to its steps unasked, which must not turn 1/3 into 0.33. And
            # a knob that was read from a table has only a label, which could not be read again.
            known = (self._start, self.value)
            value = next((one for one in known if _shows(self.parts[0], one)), value[0])
        if value != self.value:
            self.value = value
            self._moved(self.knob.name)

    def show(self, value: Any) -> None:
        """Set it from code, which does not count as moving it."""
        if value == self.value:
            return
        self.value, self._showing = value, True
        try:
            for part, own in zip(self.parts, _parts(value), strict=True):
                if hasattr(part, "max"):
                    part.min, part.max = min(part.min, own), max(part.max, own)
                part.value = own
        finally:
            self._showing = False


def _shows(widget: Any, value: Any) -> bool:
    if isinstance(widget, widgets.FloatSlider):
        return abs(widget.value - value) <= 0.501 * widget.step
    return widget.value == label(value)


def _parts(value: Any) -> tuple[Any, ...]:
    return value if isinstance(value, tuple) else (label(value),)


def _widget(knob: Knob[Any], value: Any, span: Any) -> Any:
    if isinstance(value, int | float) and not isinstance(value, bool):
        low, high = _usual_span(knob, value) if span is None else _checked(knob, span)
        low, high = min(low, value), max(high, value)
        if isinstance(value, int):
            return widgets.IntSlider(value, int(low), int(high))
        places = math.ceil(math.log10(50 / (high - low or 1)))
        shown = f".{min(max(places, 0), 12)}f"
        return widgets.FloatSlider(value, min=low, max=high, step=10**-places, readout_format=shown)
    if span is not None:
        raise InputError(f"{knob.name} is not a number, so it has no range.")
    if knob.choices:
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
        listed = isinstance(knob.default, tuple)
        low, high = (
            knob.check([end] * len(knob.default))[0] if listed else knob.check(end) for end in span
        )
        if low < high:
            return low, high
    raise InputError(f"The range for {knob.name} must be (lowest, highest), not {brief(span)}.")
