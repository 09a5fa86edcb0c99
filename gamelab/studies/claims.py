"""A table of published figures, and how each is graded."""

import math
import re
from pathlib import Path

import pandas as pd

from gamelab.inputs.errors import InputError
from gamelab.inputs.files import locate
from gamelab.inputs.numbers import read_number
from gamelab.inputs.tables import Row, read_table

# Any other column is a filter, if it names a knob, bot or key.
COLUMNS = {
    *("game", "figure", "source", "origin", "basis", "note", "notes"),
    *("experiment", "metric", "where", "by", "pool", "baseline"),
    *("published", "tolerance", "rounding", "sample"),
}

MATCHES, DIFFERS, INCONCLUSIVE = "matches", "differs", "inconclusive"


class Claim:
    """One row of a table of figures. `experiment` is the file that measures it, if any."""

    def __init__(self, row: Row, experiment: Path | None) -> None:
        self.row, self.experiment = row, experiment
        self.figure = row["figure"]
        self.metric = row["metric"]  # or the name of one of the game's own measures
        ranking, _, leaders = row["published"].partition(":")
        self.ranking = ranking.strip().lower() if leaders else ""
        if self.ranking not in ("", "highest", "lowest"):
            raise row.error(f"a ranking starts with highest: or lowest:, not {self.ranking}:.")
        # A single figure is a band of no width.
        self.band = (-math.inf, math.inf) if self.ranking else _band(row)
        if self.band[0] == self.band[1] and not row["tolerance"]:
            raise row.error("a figure needs a tolerance: how far off may still count as a match.")
        baseline = _pairs(row, row["baseline"])
        if any(len(values) > 1 for values in baseline.values()):
            raise row.error("a baseline gives each name one value.")
        self.baseline = {name: values[0] for name, values in baseline.items()}
        self.where = _pairs(row, row["where"])
        self.leaders = _pairs(row, leaders)
        self.by = row["by"].replace(",", " ").split()
        self.pool = row["pool"].replace(",", " ").split()
        self.tolerance = _amount(row, "tolerance", 0)
        self.rounding = _amount(row, "rounding", 0)
        # The games behind the source's figure; infinite when it is exact.
        self.sample = _amount(row, "sample", math.inf)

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
        """Intervals from a run of `games` games, with room for the source's noise and rounding."""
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
    return [
        Claim(row, locate(row["experiment"], experiments) if row["experiment"] else experiment)
        for row in rows
    ]


def _amount(row: Row, column: str, default: float) -> float:
    if column == "sample" and re.fullmatch(r"[1-9]\d{0,2}([.,]\d{3})+", row[column]):
        return float(re.sub("[.,]", "", row[column]))  # games come whole
    value = row.number(column) if row[column] else default
    if value < 0 or (column == "sample" and not value):
        raise row.error(f"{column} cannot be {row[column]}.")
    return value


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
    if last.endswith("%") and "%" not in first:
        first += "%"
    low, high = number(first), number(last)
    if low > high:
        raise row.error(f"the range {row['published']} runs backwards.")
    return low, high


def _pairs(row: Row, text: str) -> dict[str, list[str]]:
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
