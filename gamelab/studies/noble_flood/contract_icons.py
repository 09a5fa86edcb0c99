"""A contract's icon: the cards that it asks for, laid as it asks for them."""

import math
from dataclasses import dataclass

from matplotlib.patches import Polygon

from gamelab.engine.cards import RANKS, SUIT_SYMBOLS
from gamelab.games.noble_flood.contracts import (
    ALIKE,
    ANY,
    ANYWHERE,
    BLOCK,
    BLOCKS,
    CORNERS,
    LINE,
    PATH,
    RUN,
    WHOLE_LINE,
    sum_text,
)
from gamelab.games.noble_flood.wording import Filled
from gamelab.studies.noble_flood.playing_cards import FAINT, INK, SUIT_COLOURS, Pen

WIDTH, HEIGHT = 53, 31  # the room for an icon

# A letter stands for any one number, and a shape for any one suit.
LETTERS = "nmkpqrstuvwxy"
SHAPES = "★●▲■"

BAND, TRAIL, BAN = "#dfe6f1", "#f0b849", "#a3262b"

_CARD_WIDTH, _CARD_HEIGHT = 10, 14
_LARGEST = 1.55

Spot = tuple[float, float, float]  # a card's x, y and tilt


@dataclass(frozen=True)
class Mark:
    """One card of an icon."""

    number: str = ""
    suit: str = ""
    group: int = 0
    banned: bool = False


def marks_of(card: Filled) -> list[Mark]:
    contract, marks = card.contract, []
    by_suit = contract.numbers == ANY
    for group, size in enumerate(card.groups):
        for place in range(size):
            suit_group = group if by_suit else 0
            number = _number(card, group if contract.numbers == ALIKE else place)
            suit = _suit(card, suit_group if contract.suits == ALIKE else place)
            marks.append(Mark(number, suit, group, contract.absent))
    return marks


def _number(card: Filled, place: int) -> str:
    relation = card.contract.numbers
    needed = len(card.groups) if relation in (ANY, ALIKE) else card.groups[0]
    if len(card.numbers) == 1:
        return RANKS[card.numbers[0] - 1]
    if relation == ANY:
        if not card.numbers:
            return ""
        return "n" if card.groups == (1,) else "?"
    if len(card.numbers) == needed:
        return RANKS[card.numbers[place] - 1]
    return f"n+{place}".removesuffix("+0") if relation == RUN else LETTERS[place]


def _suit(card: Filled, place: int) -> str:
    relation = card.contract.suits
    if len(card.suits) == 1:
        return SUIT_SYMBOLS[card.suits[0]]
    if relation == ANY:
        return "".join(SUIT_SYMBOLS[suit] for suit in card.suits)
    if relation != ALIKE and len(card.suits or range(4)) == card.groups[0] == card.groups[-1]:
        return SUIT_SYMBOLS[(card.suits or range(4))[place]]
    return SHAPES[place]


def caption_of(card: Filled, marks: list[Mark]) -> str:
    """What the letters and shapes may stand for, where that is limited."""
    parts = []
    if card.latest_start:
        parts.append(f"n ≤ {RANKS[card.latest_start - 1]}")
    letters = dict.fromkeys(m.number[0] for m in marks if m.number and m.number not in RANKS)
    if letters and card.numbers:
        listed = " / ".join(RANKS[n - 1] for n in card.barred or card.numbers)
        parts.append(f"{', '.join(letters)}: {'not ' if card.barred else ''}{listed}")
    shapes = dict.fromkeys(mark.suit for mark in marks if mark.suit and mark.suit in SHAPES)
    if shapes and card.suits:
        parts.append(f"{''.join(shapes)}: {' / '.join(SUIT_SYMBOLS[s] for s in card.suits)}")
    if card.contract.total:
        parts.append(f"sum: {sum_text(*card.contract.total)}")
    return "    ".join(parts)


def icon(pen: Pen, card: Filled) -> None:
    marks = marks_of(card)
    caption = caption_of(card, marks)
    if caption:
        pen.at(0, -HEIGHT / 2 + 1.5).glyphs(caption, 4, INK, most=WIDTH)
    below = 6 if caption else 0
    arranged(pen.at(0, below / 2), marks, card.contract.where, WIDTH, HEIGHT - below)


def arranged(pen: Pen, marks: list[Mark], where: int, width: float, height: float) -> None:
    """Loose and tilted for anywhere, edge to edge on a trail for a path, on a band for the rest."""
    if where == ANYWHERE:
        spots = _scattered(marks)
    elif where == PATH:
        spots = _winding(len(marks))
    elif where == BLOCK:
        spots = [_on_grid(*divmod(place, BLOCKS[len(marks)][1])) for place in range(len(marks))]
    elif where == CORNERS:
        spots = [(x, y, 0) for x, y in ((0, 0), (30, -17), (30, 0), (0, -17))]
        marks = marks * 4 if marks[0].banned else marks
    else:
        spots = [(place * (13.5 if where == LINE else 11), 0, 0) for place in range(len(marks))]
    xs, ys, _ = zip(*spots, strict=True)
    margin = 14 if where in (LINE, WHOLE_LINE) else 3.5 if where >= BLOCK else 3
    across = max(xs) - min(xs) + _CARD_WIDTH + margin
    down = max(ys) - min(ys) + _CARD_HEIGHT + 3.5
    scale = min(_LARGEST, width / across, height / down)
    pen = pen.at(0, 0, scale)
    mid_x, mid_y = (min(xs) + max(xs)) / 2, (min(ys) + max(ys)) / 2
    spots = [(x - mid_x, y - mid_y, tilt) for x, y, tilt in spots]
    if where == PATH:
        for x, y, _ in spots:
            pen.at(x, y).box(_CARD_WIDTH + 2.6, _CARD_HEIGHT + 2.6, 1.8, facecolor=TRAIL, lw=0)
    elif where >= BLOCK:
        pen.box(across, down, 1.2, facecolor=BAND, lw=0)
        for x, y, _ in spots[len(marks) :]:
            pen.at(x, y).box(
                _CARD_WIDTH, _CARD_HEIGHT, 1.1, fill=False, color=FAINT, ls=":", lw=0.7
            )
    elif where != ANYWHERE:
        _band(pen, across, closed=where != LINE)
    for mark, (x, y, tilt) in zip(marks, spots, strict=False):
        _mini_card(pen.at(x, y, tilt=tilt), mark)


def _scattered(marks: list[Mark]) -> list[Spot]:
    each_row = len(marks) if len(marks) <= 5 else math.ceil(len(marks) / 2)
    spots: list[Spot] = []
    for place, mark in enumerate(marks):
        row, column = divmod(place, each_row)
        sway = (-1) ** place if len(marks) > 1 else 0
        gaps = mark.group - marks[row * each_row].group
        spots.append((12.6 * column + 3.5 * gaps, 0.9 * sway - 17.5 * row, 6 * sway))
    return spots


def _winding(count: int) -> list[Spot]:
    """Along, one step down, and along again."""
    turn = max(2, (count + 1) // 2)
    return [_on_grid(0, n) if n < turn else _on_grid(1, n - 1) for n in range(count)]


def _on_grid(row: int, column: int) -> Spot:
    """Edge to edge with the cards beside it."""
    return column * (_CARD_WIDTH + 0.3), -row * (_CARD_HEIGHT + 0.3), 0


def _band(pen: Pen, length: float, *, closed: bool) -> None:
    pen.box(length, _CARD_HEIGHT + 3.5, 1.2, facecolor=BAND, lw=0)
    for tilt in (0, 180):
        end = pen.at(0, 0, tilt=tilt).at(length / 2 - 3.4, 0)
        if closed:
            end.at(2.6, 0).box(1.6, _CARD_HEIGHT + 3.5, 0.3, facecolor=INK, lw=0)
            end.at(-0.8, 0).glyphs("×", 5, INK)
        else:
            end.add(Polygon([(-1.3, 2.4), (1.7, 0), (-1.3, -2.4)], facecolor=INK, lw=0))


def _mini_card(pen: Pen, mark: Mark) -> None:
    pen.box(_CARD_WIDTH, _CARD_HEIGHT, 1.1, facecolor="white", edgecolor=INK, lw=0.7)
    apart = 3 if mark.number and mark.suit else 0
    if mark.number:
        colour = INK if mark.number in RANKS else FAINT
        size = 3.5 if "+" in mark.number else 5.6
        pen.at(0, apart).glyphs(mark.number, size, colour, most=_CARD_WIDTH - 1.6)
    for place, symbol in enumerate(mark.suit):
        colour = FAINT if symbol in SHAPES else SUIT_COLOURS[SUIT_SYMBOLS.index(symbol)]
        share = (_CARD_WIDTH - 1.5) / len(mark.suit)
        spot = pen.at((place - (len(mark.suit) - 1) / 2) * share, -apart)
        spot.glyphs(symbol, 6.4 if apart else 8, colour, most=min(share, 6.5))
    if mark.banned:
        pen.box(_CARD_WIDTH, _CARD_HEIGHT, 1.1, fill=False, edgecolor=BAN, lw=1.6)
        pen.at(0, 0, tilt=-54).box(19, 0.7, 0.3, facecolor=BAN, lw=0)
