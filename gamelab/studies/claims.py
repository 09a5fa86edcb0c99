"""A table of published figures, and how each is graded."""

import math
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from gamelab.inputs.errors import InputError
from gamelab.inputs.files import locate
from gamelab.inputs.numbers import read_number
from gamelab.inputs.tables import Row, read_table

COLUMNS = {"figure", "source", "experiment", "metric", "where", "by", "pool", "baseline"}
COLUMNS |= {
    "published",
    "tolerance",
    "rounding",
    "sample",
    "basis",
    "note",
    "notes",
    "game",
    "origin",
}

MATCHES, DIFFERS, INCONCLUSIVE = "matches", "differs", "inconclusive"


@dataclass
class Claim:
    row: Row
    figure: str
    experiment: Path | None
    metric: str  # or the name of one of the game's own measures
    where: dict[str, list[str]]
    by: list[str]
    pool: list[str]
    baseline: dict[str, str]
    others: dict[str, str]  # the remaining columns: filters, if they name a knob, bot or key
    band: tuple[float, float]  # a single figure is a band of no width
    ranking: str  # highest, lowest or nothing
    leaders: dict[str, list[str]]
    tolerance: float
    rounding: float
    sample: float  # the games behind the source's figure; infinite when it is exact

    @property
    def published(self) -> float:
        """The figure, the middle of a range, or the bound of a claim such as `under 50%`."""
        ends = [end for end in self.band if math.isfinite(end)]
        return sum(ends) / len(ends) if ends else math.nan

    @property
    def allowance(self) -> float:
        """How far from `published` is still a match; missing unless that is so on both sides."""
        width = self.band[1] - self.band[0]
        return round(self.tolerance + width / 2, 12) if math.isfinite(width) else math.nan

    def check_as_rate(self) -> None:
        """Refuse a percentage that has lost its sign. As a tolerance, it would pass anything."""
        sizes = {"published": abs(self.published), "tolerance": self.tolerance}
        sizes["rounding"] = self.rounding
        for column, size in sizes.items():
            most = 1 if column == "published" else 0.25
            if size > most and "%" not in self.row[column]:
                raise InputError(
                    f"{self.metric} is a rate, from 0 to 1, but {column} is {self.row[column]}. "
                    "If that is a percentage, write it with %."
                )

    def widened(self, table: pd.DataFrame, games: float) -> tuple[pd.Series, pd.Series]:
        """Intervals from a run of `games` games, with room for the source's luck and rounding."""
        # The source met the same noise as we do, over its own number of games.
        stretch = math.sqrt(1 + games / self.sample)
        low = table["estimate"] - (table["estimate"] - table["low"]) * stretch - self.rounding / 2
        high = table["estimate"] + (table["high"] - table["estimate"]) * stretch + self.rounding / 2
        return low, high

    def verdict(self, table: pd.DataFrame, games: float) -> str:
        """Every row's widened interval must lie in the band."""
        low, high = self.widened(table, games)
        least, most = self.band[0] - self.tolerance - 1e-12, self.band[1] + self.tolerance + 1e-12
        if ((low >= least) & (high <= most)).all():
            return MATCHES
        return DIFFERS if ((high < least) | (low > most)).any() else INCONCLUSIVE

    def ranking_verdict(self, leaders: pd.DataFrame, rest: pd.DataFrame) -> str:
        above, below = (leaders, rest) if self.ranking == "highest" else (rest, leaders)
        if above["low"].min(skipna=False) > below["high"].max(skipna=False):
            return MATCHES
        return DIFFERS if below["low"].max() > above["high"].min() else INCONCLUSIVE


def read_claims(path: Path, experiments: Path, experiment: Path | None = None) -> list[Claim]:
    """`experiments` is the folder that rows name files in; `experiment` serves rows with none."""
    rows = read_table(path, required=("metric", "published"))
    if not rows:
        raise InputError(f"{path.name} has no figures under its header.")
    return [_claim(row, experiments, experiment) for row in rows]


def _claim(row: Row, experiments: Path, experiment: Path | None) -> Claim:
    def number(column: str, default: float) -> float:
        if column == "sample" and re.fullmatch(r"[1-9]\d{0,2}([.,]\d{3})+", row[column]):
            return float(re.sub("[.,]", "", row[column]))  # games come whole
        value = row.number(column) if row[column] else default
        if value < 0 or (column == "sample" and not value):
            raise row.error(f"{column} cannot be {row[column]}.")
        return value

    ranking, _, leaders = row["published"].partition(":")
    ranking = ranking.strip().lower() if leaders else ""
    if ranking not in ("", "highest", "lowest"):
        raise row.error(f"a ranking starts with highest: or lowest:, not {ranking}:.")
    band = (-math.inf, math.inf) if ranking else _band(row)
    if band[0] == band[1] and not row["tolerance"]:
        raise row.error("a figure needs a tolerance: how far off may still count as a match.")
    baseline = _pairs(row, row["baseline"])
    if any(len(values) > 1 for values in baseline.values()):
        raise row.error("a baseline gives each name one value.")
    others = {name: cell for name, cell in row.cells.items() if name not in COLUMNS and cell}
    return Claim(
        row,
        row["figure"],
        locate(row["experiment"], experiments) if row["experiment"] else experiment,
        row["metric"],
        _pairs(row, row["where"]),
        row["by"].replace(",", " ").split(),
        row["pool"].replace(",", " ").split(),
        {name: values[0] for name, values in baseline.items()},
        others,
        band,
        ranking,
        _pairs(row, leaders),
        number("tolerance", 0),
        number("rounding", 0),
        number("sample", math.inf),
    )


def _band(row: Row) -> tuple[float, float]:
    def number(text: str) -> float:
        return read_number(text, what=f"{row.place}, published", decimal=row.decimal)

    text = row["published"].lower()
    if bound := re.fullmatch(r"(under\b|over\b|<=?|>=?|≤|≥)\s*(.+)", text):
        value = number(bound[2])
        return (-math.inf, value) if bound[1][0] in "u<≤" else (value, math.inf)
    first, *rest = re.split(r"\s+to\s+|(?<=[\d%])\s*[-–]\s*", text, maxsplit=1)
    last = rest[0] if rest else first
    # In "53 to 54%", the sign serves both.
    low, high = number(first + "%" * (last.endswith("%") and "%" not in first)), number(last)
    if low > high:
        raise row.error(f"the range {row['published']} runs backwards.")
    return low, high


def _pairs(row: Row, text: str) -> dict[str, Any]:
    """`bot=builder & card=2D|3D`."""
    pairs = {}
    for part in filter(str.strip, re.split("[&;]", text)):
        name, equals, values = part.partition("=")
        if not equals:
            raise row.error(f"cannot read {part.strip()!r}. Write it like bot=builder & chips=50.")
        if name.strip() in pairs:
            raise row.error(f"{name.strip()} is named twice. Write it like bot=builder|turtle.")
        pairs[name.strip()] = [value.strip() for value in values.split("|")]
    return pairs
