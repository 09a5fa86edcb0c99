"""What is observed of each card, from a run whose games had a `Tally`."""

import math
import re
from collections.abc import Mapping
from dataclasses import replace

import pandas as pd

from gamelab.analysis import summary
from gamelab.analysis.run import Run
from gamelab.backends.python.card_moves import CardMoves
from gamelab.backends.python.observers import KEY
from gamelab.engine.metrics import Metric, mean, rate

_HAD = "draws_ + takes_ + plays_"
METRICS = {
    "chosen": rate(
        "picks_ > 0", per="offers_ > 0", doc="Of players who could choose it, those who ever did."
    ),
    "offered": rate("offers_ > 0", doc="Players who could choose it at some time."),
    "seen": rate("sights_ > 0", doc="Players who saw it."),
    "taken": mean("takes_", doc="Copies that a player gained after the start."),
    "drawn": rate("draws_ > 0", doc="Players who had it in hand at some time."),
    "played": mean("plays_", doc="Times that a player played it."),
    "dead": rate(
        "draws_ > 0 and plays_ == 0",
        per="draws_ > 0",
        doc="Of players who had it in hand, those who never played it.",
    ),
    "win_with": rate(
        f"won and {_HAD} > 0", per=f"{_HAD} > 0", doc="Wins of players who drew or took it."
    ),
    "win_without": rate(f"won and {_HAD} == 0", per=f"{_HAD} == 0", doc="Wins of the others."),
    "win_drawn": rate("won and draws_ > 0", per="draws_ > 0", doc="Wins of those who drew it."),
    "win_played": rate("won and plays_ > 0", per="plays_ > 0", doc="Wins of those who played it."),
    "win_in_hand": rate(
        "won and keeps_ > 0", per="keeps_ > 0", doc="Wins of those who ended with it in hand."
    ),
}
# A game's own count by card, of one of these names, is used in place of ours.
_OWN_COUNTS = {"sights_": "seen", "takes_": "taken", "plays_": "played"}


def _as_counted(run: Run, metric: Metric) -> Metric:
    schema = run.plan.schema

    def counted(name: re.Match[str]) -> str:
        own = _OWN_COUNTS.get(name[0], "")
        return (
            own if own in schema.seat_counts and KEY in schema.count_keys.get(own, ()) else name[0]
        )

    counts, per = (re.sub(r"\w+", counted, formula) for formula in (metric.counts, metric.per))
    return replace(metric, counts=counts, per=per)


def mean_of(run: Run, formula: str, cards: CardMoves, where: Mapping[str, object]) -> pd.Series:
    """By card, for an average player."""
    metric = _as_counted(run, mean(formula))
    found = summary.estimates(run, *summary.queries(run.plan, metric, KEY, where))
    by_card = {key[0]: v for one in found for key, v in zip(one.keys, one.found.value, strict=True)}
    return pd.Series(by_card, dtype=float).reindex(cards.names, fill_value=0.0)


def measured(
    run: Run, cards: CardMoves, where: Mapping[str, object], level: float
) -> tuple[dict[str, pd.DataFrame], list[str]]:
    """A table by card for each of METRICS, and any cautions."""
    asked = {name: _as_counted(run, metric) for name, metric in METRICS.items()}
    found = summary.estimates(run, *summary.queries(run.plan, asked, KEY, where))
    table = summary.table(found, level, False)
    figures = {}
    for name, metric in METRICS.items():
        own = table[table["metric"] == name].set_index(KEY)[["estimate", "low", "high", "n"]]
        figures[name] = own.reindex(cards.names, fill_value=0.0 if metric.per == "1" else math.nan)
    # Where cards are only collected, none is dead.
    if not figures["played"]["estimate"].any():
        figures["played"] *= math.nan
        figures["dead"] *= math.nan
    return figures, summary.cautions(run, found[:1], level)
