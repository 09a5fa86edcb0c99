"""What a drawn table is made of: HTML, buttons, and groups of them. Text is escaped here."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from markupsafe import Markup, escape

from gamelab.engine.cards import SUIT_SYMBOLS, SUITS

_CARD = re.compile(rf"\b(10|[2-9AJQK])([{SUITS}])\b")


@dataclass
class Button:
    """A button. With nothing to press, it is disabled."""

    label: str
    press: Callable[[], object] | None
    style: str = ""
    tip: str = ""
    slow: bool = False  # it says that it is thinking, once pressed


@dataclass
class Entry:
    """A box to type in."""

    example: str
    send: Callable[[str], object]


@dataclass
class Slider:
    """A whole number from 0 up."""

    value: int
    most: int
    send: Callable[[int], object]


@dataclass
class Area:
    style: str
    parts: Sequence["Part"]


Part = Markup | Button | Entry | Slider | Area


def box(style: str, *contents: object) -> Markup:
    return Markup('<div class="{}">{}</div>').format(
        classes(style), Markup().join(map(escape, contents))
    )


def classes(style: str) -> str:
    return " ".join(f"gl-{name}" for name in style.split())


def pretty(text: str) -> str:
    """`chain 9S 9H` as `chain 9♠ 9♥`."""
    return _CARD.sub(lambda card: card[1] + SUIT_SYMBOLS[SUITS.index(card[2])], text)


def card(name: str | None, style: str = "small") -> Markup:
    """None is face down."""
    if name is None:
        return box(f"card back {style}")
    return box(f"card {name[-1]} {style}", face(name))


def cards(names: Iterable[str | None], style: str = "small") -> Markup:
    return box("cards", *(card(name, style) for name in names))


def face(name: str) -> str:
    return f"{name[:-1]}\n{pretty(name)[-1]}"


def labelled(title: str, part: Markup) -> Markup:
    return box("zone", box("label", title), part)


def zone(title: str, *contents: object) -> Markup:
    return labelled(title, box("cards", *contents))


def titled(title: str, part: Part) -> Area:
    """`labelled`, for a part that has buttons."""
    return Area("zone", [box("label", title), part])


def result(verdict: str, *contents: object) -> Markup:
    """Something that has just been settled. It stays until the person's next move."""
    return box("result", box("verdict", verdict), *contents)
