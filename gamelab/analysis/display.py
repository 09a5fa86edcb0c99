"""Figures as people read them."""

import re
import weakref
from collections.abc import Collection, Mapping
from typing import Any

import numpy as np
import pandas as pd

from gamelab.engine.knobs import CANDIDATE

ENDS = ["estimate", "low", "high"]


def figure_text(value: float, is_rate: bool, finer: int = 0) -> str:
    """`finer` asks for that many more digits."""
    if value != value:
        return "n/a"
    if is_rate:
        return f"{value:z.{1 + finer}%}"
    if 0 < abs(value) < 1e-4:  # which `g` would write with an exponent
        return f"{value:z.6f}".rstrip("0").rstrip(".")
    return f"{value:,.{finer}f}" if abs(value) >= 999.5 else f"{value:z.{3 + finer}g}"


def interval_text(row: Mapping[Any, Any], is_rate: bool) -> str:
    """`48.2% (47.0% to 49.4%)`."""
    return "{} ({} to {})".format(*(figure_text(row[end], is_rate) for end in ENDS))


def value_text(value: object) -> str:
    if isinstance(value, float):
        return f"{value:zg}"
    if isinstance(value, bool | np.bool_):
        return "on" if value else "off"
    return str(value)


def spaced(name: str) -> str:
    return name.replace("_", " ")


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def valued(name: str, value: str) -> str:
    """`hold size 3`, but `40 chips`. `value` may list several."""
    is_plural = re.fullmatch(r"[a-z]{2,}[^aiosu_]s", name)
    if is_plural and re.fullmatch(r"\d+(?:(?:, | and | to )\d+)*", value):
        return f"{value} {name[:-1] if value == '1' else name}"
    return f"{spaced(name)} {value}"


def labels_text(labels: Mapping[Any, Any]) -> str:
    """`builder, chips 40`: a bot or a key speaks for itself, and a knob needs its name."""

    def one(name: str, value: str) -> str:
        if name in (CANDIDATE, "bot", "card", "contract", "mechanic"):
            return value
        if name == "mirror" and value in ("on", "off"):
            return "one bot in every seat" if value == "on" else "different bots"
        if name.startswith("bot_") and name[4:].isdecimal():
            return f"{value} in seat {name[4:]}"
        return valued(name, value)

    return ", ".join(one(name, value_text(value)) for name, value in labels.items())


def labels_prose(labels: Mapping[Any, Any]) -> str:
    """The same for a sentence, where a candidate's name could be taken for its words."""
    return labels_text({k: quoted(v) if k == CANDIDATE else v for k, v in labels.items()})


def for_whom(text: str, who: str) -> str:
    """`win rate for tight`, or just `win rate` if it is for nobody in particular."""
    return f"{text} for {who}" if who else text


def quoted(name: object) -> str:
    return f"“{name}”"


def with_percentages(table: pd.DataFrame, rates: Collection[str]) -> pd.DataFrame:
    """Have Jupyter show these metrics' figures as percentages. The values stay fractions.

    It is set on this one table, since a table that is derived from it may hold anything.
    """
    own = weakref.ref(table)

    def as_html() -> str | None:
        shown = own().copy()  # type: ignore[union-attr]
        if {"metric", *ENDS} <= set(shown):
            chosen = shown["metric"].isin(rates)
            figures = shown.loc[chosen, ENDS]
            if figures.dtypes.eq(float).all() and not (figures.abs() > 1).any(axis=None):
                shown = shown.astype(dict.fromkeys(ENDS, object))
                shown.loc[chosen, ENDS] = figures.map(figure_text, is_rate=True)
        return shown._repr_html_()  # type: ignore[operator]

    if rates:
        object.__setattr__(table, "_repr_html_", as_html)
    return table
