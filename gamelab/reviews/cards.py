"""A card report, as findings."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from gamelab.analysis.card_flags import ALWAYS, UNOFFERED
from gamelab.charts.card_report import is_in_wins
from gamelab.reports.cards import change_for, doubts_in, fault_text, faults_in, pair_text, size_text
from gamelab.reviews.findings import FLAW, SOUND, UNSURE, Finding, verdict_of
from gamelab.reviews.playing import Games

_LIMIT = "One copy's worth lies well outside the spread of the others'."
_COMBO = 0.15  # in win rate, past which a pair is a flaw


def cards(games: Games, table: pd.DataFrame, unmended: str) -> Iterator[Finding]:
    """`unmended` is what to say of a flawed card that has no repair."""
    faults, doubts, moves = faults_in(table), doubts_in(table), games.moves
    is_absent = (faults["flag"] == UNOFFERED) & (faults["seen"] == 0)
    for card in faults["card"][is_absent]:
        said = f"{card} could not be judged, as nobody ever saw it. It may belong to other knobs."
        yield Finding("card", card, UNSURE, said)
    for row in faults[~is_absent].to_dict("records"):
        said = fault_text(row, table)
        size = 0 if row["flag"] == UNOFFERED else abs(row["worth"])
        found = Finding("card", row["card"], FLAW, said, _figure(row), _LIMIT, size)
        is_named = moves["move"].str.contains(row["card"], regex=False)
        shown = moves["game_id"][is_named & (moves["won"] == (row["flag"] == ALWAYS))]
        found.game = games.example(shown if len(shown) else moves["game_id"])
        knob, change = change_for(row, table)
        found.repair = games.knobs | knob if knob else None
        found.remedy = f"{change} That held on fresh deals." if knob else unmended
        yield found
    for row in doubts.to_dict("records"):
        may_be = {"good": row["worth_high"] > row["most"], "poor": row["worth_low"] < row["least"]}
        sides = [f"too {side}" for side in may_be if may_be[side]]
        scale, unit = (100, " points of win rate") if is_in_wins(table) else (1, "")
        worth, low, high = (f"{scale * end:+.1f}" for end in _figure(row))
        figure = f"{worth}{unit} ({low} to {high})"
        said = f"{row['card']} may be {' or '.join(sides)}. "
        said += f"Beside a typical card, one copy is worth {figure}."
        yield Finding("card", row["card"], UNSURE, said, _figure(row), _LIMIT)
    if sound := table["least"].notna().sum() - faults["least"].notna().sum() - len(doubts):
        said = f"{sound} card{'s are' if sound > 1 else ' is'} neither too good nor too poor."
        yield Finding(
            "card", "the other cards" if len(faults) else "cards", SOUND, said, limit=_LIMIT
        )
    yield from (_pair(games, table, pair) for pair in table.attrs["pairs"])


def _pair(games: Games, table: pd.DataFrame, pair: dict[str, Any]) -> Finding:
    limit, moves = _COMBO * table.attrs["unit"], games.moves[games.moves["won"]]
    figure = pair["synergy"], pair["low"], pair["high"]
    verdict = verdict_of(pair["low"], pair["high"], limit)
    claim = {FLAW: "A pair of cards is too strong. ", UNSURE: "A pair of cards may be too strong. "}
    said = claim.get(verdict, "") + pair_text(pair, table)
    words = f"Together they add over {size_text(limit, table)} to what they do apart."
    found = Finding("card", " and ".join(pair["cards"]), verdict, said, figure, words)
    used = (moves["game_id"][moves["move"].str.contains(c, regex=False)] for c in pair["cards"])
    found.game = games.example(sorted(set.intersection(*map(set, used))))
    found.size = pair["synergy"] - limit
    return found


def _figure(row: Any) -> tuple[float, float, float]:
    return row["worth"], row["worth_low"], row["worth_high"]
