"""Who played, and under what rules: what a reader needs beside any figure of a run."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import msgspec
import pandas as pd

from gamelab.analysis.differences import differences
from gamelab.analysis.display import value_text
from gamelab.analysis.targets import Target
from gamelab.engine.knobs import CANDIDATE, label, order_of
from gamelab.runs.glossary import Glossary
from gamelab.runs.plan import Plan

_MOST_VALUES = 12


@dataclass
class Background:
    game: str
    family: str  # the built-in game, where this is a variant
    title: str
    about: str
    size: str
    seed: int
    has_people: bool
    players: dict[str, str]  # how each plays
    # Each knob's name, its values here, its default and its meaning.
    varied: list[tuple[str, str, str, str]]
    fixed: list[tuple[str, str, str, str]]
    metrics: dict[str, str]  # what those in question mean
    differences: dict[str, list[str]]  # between the first candidate, or file, and each other

    def trying(self, axes: Mapping[str, list[Any]]) -> "Background":
        """With these knobs moved among the varied, over these values."""
        rows = {row[0]: row for row in self.fixed}
        varied = [
            (name, values_text(sorted({*map(label, own)}, key=order_of)), *rows.pop(name)[2:])
            for name, own in axes.items()
            if name in rows
        ]
        return replace(self, varied=varied, fixed=list(rows.values()), size="")

    def keep_with(self, table: pd.DataFrame) -> None:
        """As text, because pandas copies `attrs` at every step."""
        table.attrs["background"] = msgspec.json.encode(self).decode()


def kept_with(table: object) -> Background | None:
    text = table.attrs.get("background") if isinstance(table, pd.DataFrame) else None
    return msgspec.json.decode(text, type=Background) if text else None


def background_of(plan: Plan, targets: Iterable[Target] = ()) -> Background:
    glossary, schema = plan.described, plan.schema
    values = {name: plan.values_of(name) for name in plan.settings[0] if name != CANDIDATE}
    rows = {name: _row(name, own, glossary) for name, own in values.items()}
    return Background(
        game=schema.name,
        family=schema.family,
        title=plan.title,
        about=glossary.game,
        size=plan.size,
        seed=plan.seed,
        has_people=plan.has_people,
        players={name: glossary.bots.get(bot["name"], "") for name, bot in plan.bots.items()},
        varied=[row for name, row in rows.items() if len(values[name]) > 1],
        fixed=[row for name, row in rows.items() if len(values[name]) == 1],
        metrics={target.query.name: target.query.metric.doc for target in targets},
        differences=differences(plan),
    )


def _row(name: str, values: list[Any], glossary: Glossary) -> tuple[str, str, str, str]:
    default = glossary.defaults.get(name, "")
    if isinstance(values[0], bool) and default.lower() in ("true", "false"):
        default = value_text(default.lower() == "true")
    return name, values_text(values), default, glossary.knobs.get(name, "")


def values_text(values: list[Any]) -> str:
    texts = [value_text(value) for value in values]
    if len(texts) > _MOST_VALUES:
        return f"{len(texts):,} values, from {texts[0]} to {texts[-1]}"
    return ", ".join(texts)
