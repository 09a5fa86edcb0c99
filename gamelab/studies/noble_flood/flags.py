"""What is wrong with a contract's score, and how badly."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from gamelab.analysis import strength
from gamelab.games.noble_flood.contracts import MAX_POINTS, points_for
from gamelab.studies.noble_flood.chances import BAND

Chance = Mapping[Any, Any]  # a row with chance, low and high
RESCORE, UNSURE, KEEP = "rescore", "unsure", "keep"


def verdict_on(points: Any, row: Chance) -> str:
    """Whether the whole interval of a contract's chance earns these points, or none of it."""
    if pd.isna(points) or pd.isna(row["low"]):
        return UNSURE
    least, most = points_for(row["high"]), points_for(row["low"])
    return KEEP if least == points == most else UNSURE if least <= points <= most else RESCORE


def verdicts(table: pd.DataFrame) -> pd.Series:
    """On the present points of a table of scores."""
    each = [verdict_on(row["present_points"], row) for row in table.to_dict("records")]
    return pd.Series(each, table.index).mask(strength.marked(table), strength.UNSETTLED)


def worst_first(table: pd.DataFrame) -> pd.DataFrame:
    """By verdict, and then by how many points each is out."""
    earned = MAX_POINTS - (MAX_POINTS - 1) * table["chance"]  # before rounding, to part ties
    verdict = table["verdict"].map({RESCORE: 0, UNSURE: 1, KEEP: 2})
    order = pd.DataFrame({"verdict": verdict, "gap": -(earned - table["present_points"]).abs()})
    return table.iloc[order.reset_index(drop=True).sort_values(["verdict", "gap"]).index]


def to_rescore(table: pd.DataFrame) -> pd.DataFrame:
    return worst_first(table[table["verdict"] == RESCORE])


def flags_of(row: Chance, counts: Sequence[Chance]) -> list[str]:
    """`counts` has the same contract's row for each player count."""
    if pd.isna(row["chance"]):
        return ["never taken"]
    flags = []
    if row["chance"] < BAND[0]:
        flags.append(f"under {BAND[0]:.0%}")
    if row["chance"] > BAND[1]:
        flags.append(f"over {BAND[1]:.0%}")
    if pd.isna(row["low"]):
        flags.append("too few deals for an interval")
    elif (least := points_for(row["high"])) != (most := points_for(row["low"])):
        flags.append(f"straddles {least} {'and' if most == least + 1 else 'to'} {most} points")
    by_players = dict(sorted((one["players"], points_for(one["chance"])) for one in counts))
    if len(set(by_players.values())) > 1:
        points = "/".join(map(str, by_players.values()))
        flags.append(f"{points} points at {'/'.join(map(str, by_players))} players")
    return flags


def severity_of(row: Chance, counts: Sequence[Chance]) -> float:
    """From 0 to 1: the worse of two faults. Each is measured from the near end of an interval, so
    that noise earns a contract no rank.

    One is how far the chance has gone from the band towards never, or always. The other is how far
    it moves between the player counts that the row pools, which is 1 from never to always.
    """
    if pd.isna(row["low"]):
        return float("nan")
    outside = max(1 - row["high"] / BAND[0], 1 - (1 - row["low"]) / (1 - BAND[1]))
    known = [one for one in counts if pd.notna(one["low"])]
    if "players" in row or len({points_for(one["chance"]) for one in known}) < 2:
        return max(outside, 0.0)
    swing = max(one["low"] for one in known) - min(one["high"] for one in known)
    return max(outside, swing, 0.0)


def ranks(table: pd.DataFrame, apart: Sequence[str]) -> pd.Series:
    """1 for the most severe of each setting and line-up. With no sure fault there is no rank."""
    faulty = table["severity"].where(table["severity"] > 0)
    each: Any = faulty.groupby([table[name] for name in apart], dropna=False) if apart else faulty
    return each.rank(method="min", ascending=False).astype("Int64")
