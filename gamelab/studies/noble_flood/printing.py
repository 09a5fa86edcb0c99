"""Noble Flood's cards as PDF sheets to print and cut."""

import io
from collections.abc import Callable, Sequence
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

import matplotlib
import pandas as pd
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.text import Text

from gamelab.analysis.run import Run
from gamelab.engine.cards import card_of
from gamelab.engine.knobs import KnobValues, digest
from gamelab.engine.records import blank
from gamelab.engine.rng import MAX_SEED, Stream
from gamelab.games.noble_flood.contract_sets import contracts_in, read_set
from gamelab.games.noble_flood.contracts import Contract
from gamelab.games.noble_flood.knobs import check_dealable
from gamelab.games.noble_flood.rules import penalty_for
from gamelab.games.noble_flood.slots import fresh_order, slots_of
from gamelab.games.noble_flood.wording import Filled, filled
from gamelab.inputs.errors import InputError, brief, find, whole
from gamelab.inputs.files import write_file
from gamelab.jit.machine import signed
from gamelab.studies.noble_flood.contract_cards import contract_card, key_card
from gamelab.studies.noble_flood.playing_cards import (
    HEIGHT,
    INK,
    WIDTH,
    Pen,
    blank_sheet,
    playing_card,
)
from gamelab.studies.noble_flood.score_tables import exported, knobs_behind, loose_setting
from gamelab.studies.noble_flood.scores import score_contracts

PAPERS = {"A4": (210.0, 297.0), "Letter": (215.9, 279.4)}  # millimetres
ACROSS = DOWN = 3

Drawing = Callable[[Pen], None]


def print_contracts(
    scores: pd.DataFrame | Run | str | Path | Sequence[str | Path],
    path: str | Path,
    *,
    paper: str = "A4",
    seed: int = 0,
    playing_cards: bool = True,
    knobs: KnobValues | None = None,
) -> Path:
    """Write a PDF of poker-size cards: the contracts, a key to their icons, and the deck.

    Args:
        scores: A table from `score_contracts`, a run to score, or any value of the knob
            `contracts`.
        path: The file to write.
        paper: A4 or Letter. Print at actual size.
        seed: Fills the contracts' slots.
        playing_cards: Print the deck too.
        knobs: `penalty`, `top_number` and `decks`, where they are not those of the scored run.
    """
    size = PAPERS[find("paper", paper, PAPERS)]
    if not isinstance(path, str | Path) or Path(path).suffix.lower() != ".pdf":
        raise InputError(f"The cards are saved as a PDF, so name a .pdf file, not {brief(path)}.")
    cards = _cards(scores, whole("seed", seed, 0, MAX_SEED), playing_cards, knobs)
    document = io.BytesIO()
    about = {"Title": "Noble Flood", "Creator": "gamelab", "Producer": None, "CreationDate": None}
    starts = range(0, len(cards), ACROSS * DOWN)
    sheets = [_sheet(cards[first : first + ACROSS * DOWN], *size) for first in starts]
    # Only TrueType can be embedded as type 42, and a font for another script may not be that.
    is_own = all(len(text.get_fontfamily()) == 1 for one in sheets for text in one.findobj(Text))
    fonts = matplotlib.rc_context({"pdf.fonttype": 42 if is_own else 3})
    with fonts, PdfPages(document, metadata=about) as pages:
        for sheet in sheets:
            pages.savefig(sheet, bbox_inches=sheet.bbox_inches)  # whatever the user's settings
    write_file(target := Path(path).expanduser(), document.getvalue(), ".pdf")
    return target


def _cards(scores: Any, seed: int, playing_cards: bool, knobs: KnobValues | None) -> list[Drawing]:
    scores = score_contracts(scores) if isinstance(scores, Run) else scores
    contracts, scores = contracts_in(read_set(scores)), exported(scores)
    is_table = isinstance(scores, pd.DataFrame)
    setting = loose_setting(knobs, knobs_behind(scores)[0] if is_table else {})
    listed = is_table and "penalty" in scores and "penalty" not in (knobs or {})
    top = setting["top_number"]
    cards: list[Drawing] = []
    for place, contract in enumerate(contracts):
        check_dealable(contract, top)
        card = as_printed(contract, seed, top)
        penalty = penalty_for(contract.points, setting["penalty"])
        if listed and pd.notna(given := scores["penalty"].iloc[place]):
            penalty = whole(f"The penalty of {contract.id}", given, 0, 999)
        cards.append(partial(contract_card, card=card, penalty=penalty))
    deck = [card_of(number, suit) for suit in range(4) for number in range(1, top + 1)]
    copies = setting["decks"] if playing_cards else 0
    key = partial(key_card, places={contract.where for contract in contracts})
    return [*cards, key, *(partial(playing_card, card=card) for card in deck * copies)]


def as_printed(contract: Contract, seed: int, top_number: int) -> Filled:
    """Each contract's slots have their own seed, so that adding one reprints no other."""
    rng = blank(Stream)
    rng.state = signed(int(digest([seed, contract.id])[:16], 16))
    return filled(contract, slots_of(contract, fresh_order(rng, top_number)), top_number)


def _sheet(cards: list[Drawing], width: float, height: float) -> Figure:
    figure, pen = blank_sheet(width, height)
    xs = [width / 2 + (column - ACROSS / 2) * WIDTH for column in range(ACROSS + 1)]
    ys = [height / 2 - (row - DOWN / 2) * HEIGHT for row in range(DOWN + 1)]
    for place, draw in enumerate(cards):
        row, column = divmod(place, ACROSS)
        draw(pen.at(xs[column] + WIDTH / 2, ys[row] - HEIGHT / 2))
    # A cross at every corner, drawn out into the margins: Letter's are too thin to rely on.
    marks = []
    for x, y in product(xs, ys):
        left, right = 0 if x == xs[0] else x - 1.5, width if x == xs[-1] else x + 1.5
        bottom, top = 0 if y == ys[-1] else y - 1.5, height if y == ys[0] else y + 1.5
        marks.append([(left, y), (right, y)])
        marks.append([(x, bottom), (x, top)])
    pen.ax.add_collection(LineCollection(marks, colors=INK, linewidths=0.3), autolim=False)
    return figure
