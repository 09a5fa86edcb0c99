"""What a tuning found."""

from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from gamelab.analysis.background import Background
from gamelab.analysis.display import interval_text
from gamelab.analysis.targets import Target, may_be_met, verdict_of
from gamelab.engine.knobs import label
from gamelab.inputs.tables import aligned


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
    notes: list[str] = field(default_factory=list)  # the changes, as "Cleric: cost 5 to 6"
    is_whole: bool = True  # whether it went through the grid, and not only the promising settings

    def verdict(self, changes: str) -> str:
        """`changes` are its own, in words, with the mark or the line break that ends them."""
        if self.best is None and self.withheld:
            verdict = "There is no answer, as it would rest on an unsettled learner."
        elif self.best is None:
            verdict = f"Nothing met the targets. The nearest:{changes or ' the current rules.'}"
        elif changes:
            verdict = f"The smallest change{'' if self.is_whole else ' that was found'}:{changes}"
        else:
            verdict = "The current rules meet the targets."
        if may_be_met(self.table[self.table["rules"] == "current"], self.targets):
            verdict += " The current rules may meet the targets, but lie too near an edge to tell."
        return f"{verdict} {self.advice}" if self.advice else verdict

    def before_and_after(self) -> pd.DataFrame:
        """In words: each row of each target, under the current rules and then the changed ones."""
        records: dict[tuple[str, str], dict[str, str]] = {}
        for target in self.targets:
            own, query = self.table[self.table["metric"] == target.metric], target.query
            for place, row in enumerate(own.to_dict("records")):
                said = interval_text(row, query.is_rate) if row["deals"] else "no games"
                key = f"{target.metric}, {target}", target.who(row)
                record = records.setdefault(key, dict(zip(("target", "for"), key, strict=True)))
                record["before" if row["rules"] == "current" else "after"] = said
                record["verdict"] = verdict_of(target, own.iloc[[place]])[0]
        columns = ["target", "for", "before", "after", "verdict"]
        table = pd.DataFrame([dict.fromkeys(columns, "") | one for one in records.values()])
        table["target"] = table["target"].mask(table["target"].duplicated(), "")
        table = table.loc[:, (table != "").any()]
        return table if self.changes else table.rename(columns={"before": "figure"})

    def __repr__(self) -> str:
        changes = ", ".join(f"{name} = {label(value)}" for name, value in self.changes.items())
        notes = "".join(f"\n  {note}" for note in self.notes)
        if notes:
            verdict = self.verdict(f"{notes}\n").strip()
        else:
            verdict = self.verdict(f" {changes}." if changes else "")
        table = self.before_and_after()
        cost = f"{len(self.tried):,} settings tried in {self.games:,} games"
        cost += f"; the whole grid would take {self.grid_games:,}." if self.is_whole else "."
        lines = aligned([list(table), *table.to_numpy().tolist()])
        return "\n".join([verdict, "On fresh deals:", *lines, cost])
