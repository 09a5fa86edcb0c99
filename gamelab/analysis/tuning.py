"""What a tuning found."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from gamelab.analysis.background import Background
from gamelab.analysis.targets import Target, may_be_met
from gamelab.engine.knobs import label


@dataclass(repr=False)
class Tuning:
    """What `tune` found."""

    best: dict[str, Any] | None  # knobs to pass to a sweep; None if nothing met the targets
    changes: dict[str, Any]  # how the best, or else the nearest miss, differs from today's rules
    table: pd.DataFrame  # both of those and the current rules, measured once on fresh deals
    tried: pd.DataFrame  # every setting tried, with rough figures that flatter the survivors
    games: int  # played in all
    grid_games: int  # what the whole grid would take at the search's precision
    targets: list[Target]
    background: Background  # of the current rules, and the values tried
    level: float
    advice: str = ""  # what it would take to tell, where the learner is what stops it
    withheld: bool = False  # whether an unsettled learner kept some setting from being judged

    def verdict(self, changes: str) -> str:
        """`changes` are its own, in words."""
        if self.best is None and self.withheld:
            verdict = "There is no answer, as it would rest on an unsettled learner."
        elif self.best is None:
            verdict = f"Nothing met the targets. The nearest: {changes or 'the current rules'}."
        elif changes:
            verdict = f"The smallest change: {changes}."
        else:
            verdict = "The current rules meet the targets."
        if may_be_met(self.table[self.table["rules"] == "current"], self.targets):
            verdict += " The current rules may meet the targets, but lie too near an edge to tell."
        return verdict + f" {self.advice}" * bool(self.advice)

    def __repr__(self) -> str:
        verdict = self.verdict(", ".join(f"{k} = {label(v)}" for k, v in self.changes.items()))
        knobs = [name for name in self.tried if name in self.table]
        table = self.table.drop(columns=[*knobs, "n"], errors="ignore").astype(object)
        shown = table.map(lambda v: "" if pd.isna(v) else f"{v:.4g}" if isinstance(v, float) else v)
        cost = (
            f"{len(self.tried):,} settings tried in {self.games:,} games; "
            f"the whole grid would take {self.grid_games:,}."
        )
        return "\n".join([verdict, "On fresh deals:", shown.to_string(index=False), cost])
