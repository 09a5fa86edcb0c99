"""What a drawn table is made of: HTML, buttons, and groups of them. Text is escaped here."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from html import escape

from gamelab.engine.cards import SUIT_SYMBOLS, SUITS

_CARD = re.compile(rf"\b(10|[2-9AJQK])([{SUITS}])\b")


class Html(str):
    """Text that is already HTML."""


@dataclass
class Key:
    """A button. With nothing to press, it is disabled."""

    label: str
    press: Callable[[], object] | None
    style: str = ""
    tip: str = ""


@dataclass
class Entry:
    """A box to type in."""

    example: str
    send: Callable[[str], object]


@dataclass
class Group:
    style: str
    parts: Sequence["Part"]


Part = Html | Key | Entry | Group


def box(style: str, *contents: object) -> Html:
    inner = "".join(part if isinstance(part, Html) else escape(str(part)) for part in contents)
    return Html(f'<div class="{classes(style)}">{inner}</div>')


def classes(style: str) -> str:
    return " ".join(f"gl-{name}" for name in style.split())


def pretty(text: str) -> str:
    """`chain 9S 9H` as `chain 9♠ 9♥`."""
    return _CARD.sub(lambda card: card[1] + SUIT_SYMBOLS[SUITS.index(card[2])], text)


def card(name: str | None, style: str = "small") -> Html:
    """None is face down."""
    if name is None:
        return box(f"card back {style}")
    return box(f"card {name[-1]} {style}", face(name))


def cards(names: Iterable[str | None], style: str = "small") -> Html:
    return box("cards", *(card(name, style) for name in names))


def face(name: str) -> str:
    return f"{name[:-1]}\n{pretty(name)[-1]}"


def zone(title: str, *contents: object) -> Html:
    return box("zone", box("label", title), box("cards", *contents))
