"""What a run is meant to hold, as plain data: all that analysis needs besides the rows."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from functools import cache, cached_property
from typing import Any

from gamelab.engine.batch import column_kinds
from gamelab.engine.knobs import CANDIDATE, Content, Setting, digest, label
from gamelab.engine.metrics import Schema
from gamelab.engine.versions import code_version
from gamelab.inputs import json_file
from gamelab.players.trainings import Strength
from gamelab.runs.glossary import Glossary, built_in_glossary, numbers_in
from gamelab.runs.wording import counted

# Work is cut, and read back, in windows of this many deals. No block crosses one.
WINDOW = 16_384

Seated = tuple[int, str]  # a bot at a setting: the setting's place, and the bot's label


@dataclass(frozen=True)
class Cell:
    """One line-up at one setting. Its game on deal n has the id `first_id + n`."""

    setting: int
    lineup: tuple[str, ...]
    first_id: int
    trainings: int = 0  # of its learners, if it has any; deal n is played by number n % trainings


@dataclass(frozen=True)
class Plan:
    schema: Schema
    title: str
    seed: int
    deals: int
    duplicate: bool
    varied: tuple[str, ...]
    settings: list[Setting]
    keys: list[dict[str, list[str]]]  # for each setting
    changes: list[int]  # for each setting: how many knobs are off their defaults
    cells: list[Cell]
    bots: dict[str, dict[str, str]]  # by label: its plain name, version and kind
    files: dict[str, str] = field(default_factory=dict)  # what the user wrote, by what it is
    unstored: tuple[str, ...] = ()  # knobs newer than the stored run, which have no column
    glossary: Glossary | None = None
    # Filled as each learner is checked. A plan that is derived from this one shares it.
    strength: dict[Seated, Strength] = field(default_factory=dict)

    @cached_property
    def described(self) -> Glossary:
        return self.glossary or built_in_glossary(self.schema.family, self.settings[0])

    def nearest_first(self, settings: Iterable[int]) -> list[int]:
        """By how many knobs are off their defaults, and then by how far."""
        far = [0.0] * len(self.settings)
        for name, origin in self.described.origins.items():
            values = (numbers_in(setting.get(name)) for setting in self.settings)
            gaps = [sum(abs(a - b) for a, b in zip(own, origin, strict=False)) for own in values]
            if widest := max(gaps):
                far = [total + gap / widest for total, gap in zip(far, gaps, strict=True)]
        return sorted(settings, key=lambda index: (self.changes[index], far[index], index))

    @cached_property
    def bytes_a_game(self) -> int:
        """In memory, roughly."""
        width = max((len(labels) for keys in self.keys for labels in keys.values()), default=0)
        kinds = column_kinds(self.schema, max(len(cell.lineup) for cell in self.cells))
        return sum(width if kind == "tally" else 8 for kind in kinds.values())

    @property
    def games(self) -> int:
        return len(self.cells) * self.deals

    @property
    def has_people(self) -> bool:
        return any(bot["kind"] == "saved" for bot in self.bots.values())

    @property
    def size(self) -> str:
        """`3 settings x 16 line-ups x 2,000 deals = 96,000 games`."""
        each, uneven = divmod(len(self.cells), len(self.settings))
        settings, deals = counted(len(self.settings), "setting"), counted(self.deals, "deal")
        if uneven or sum(cell.setting == 0 for cell in self.cells) != each:
            played = counted(len({cell.setting for cell in self.cells}), "setting")
            grid = f"{counted(len(self.cells), 'line-up')} over {played}"
        else:
            grid = f"{settings} x {counted(each, 'line-up')}"
        return f"{grid} x {deals} = {counted(self.games, 'game')}"

    @cached_property
    def listing(self) -> tuple[tuple[str, ...], list[tuple[Any, ...]]]:
        """For settings that are named or listed, and not a grid: the columns that tell them
        apart, and each one's values in those. Nothing for a grid."""
        columns = (CANDIDATE,) if self.varied[:1] == (CANDIDATE,) else self.varied
        rows = list(
            dict.fromkeys(tuple(label(one[name]) for name in columns) for one in self.settings)
        )
        is_grid = len(rows) == math.prod(len(set(values)) for values in zip(*rows, strict=True))
        return ((), []) if is_grid and columns != (CANDIDATE,) else (columns, rows)

    def knob_groups(self, knobs: Sequence[str]) -> list[list[str]]:
        """Each on its own, but for those of listed settings, which can only move together."""
        listed = [name for name in self.listing[0] if name in knobs]
        alone = [[name] for name in knobs if name not in listed]
        return [listed, *alone] if listed else alone

    def series(self, labels: Mapping[Any, Any], otherwise: int) -> int:
        """A listed setting's place in the list, which gives it one colour in every chart."""
        columns, rows = self.listing
        known = columns and all(name in labels for name in columns)
        return rows.index(tuple(labels[name] for name in columns)) if known else otherwise

    def labels(self, setting: int) -> dict[str, Any]:
        """A setting's varied knobs, as tables show them."""
        return {name: label(self.settings[setting][name]) for name in self.varied}

    def values_of(self, knob: str) -> list[Any]:
        """Each value that a knob takes, as tables show it."""
        return list(dict.fromkeys(label(setting[knob]) for setting in self.settings))

    def describe(self, cell: Cell) -> str:
        knobs = "".join(f", {name}={value}" for name, value in self.labels(cell.setting).items())
        return " v ".join(cell.lineup) + knobs

    @property
    def usual_report(self) -> dict[str, Any]:
        """What its report is asked, where nothing else says."""
        return {}

    def records(self, counts: Iterable[str | None], cell: Cell | None = None) -> bool:
        """Whether a cell's games, or any cell's, have all these counts. People's may lack some."""
        return True

    def seed_names(self, cell: Cell) -> tuple[str, ...]:
        """What a cell's seed comes from. Variants of a bot share its plain name."""
        return () if self.duplicate else tuple(self.bots[label]["name"] for label in cell.lineup)

    def version_hash(self, cell: Cell) -> str:
        """Marks a cell's stored games with what their ids leave out: the code that played them."""
        bots = [code_version(self.bots[label]["version"]) for label in cell.lineup]
        return digest([code_version(self.schema.version), bots])[:12]

    def to_data(self) -> dict[str, Any]:
        contents = {
            value.digest: value.data
            for setting in self.settings
            for value in setting.values()
            if isinstance(value, Content)
        }
        keys = {digest(own): own for own in self.keys}
        places = {name: place for place, name in enumerate(keys)}
        return {
            "game": asdict(self.schema),
            "title": self.title,
            "seed": self.seed,
            "deals": self.deals,
            "duplicate": self.duplicate,
            "varied": self.varied,
            "bots": self.bots,
            "settings": [
                {
                    "knobs": {name: _stored(value) for name, value in knobs.items()},
                    "changes": changes,
                    "keys": places[digest(own)],
                }
                for knobs, changes, own in zip(self.settings, self.changes, self.keys, strict=True)
            ],
            "cells": [vars(cell) for cell in self.cells],
            "keys": list(keys.values()),
            "contents": contents,
            "files": self.files,
            "unstored": self.unstored,
            "glossary": self.glossary and asdict(self.glossary),
            "strength": [
                {"setting": index, "bot": bot, **vars(self.strength[index, bot])}
                for index, bot in sorted(self.strength)
            ],
        }

    @classmethod
    def from_data(cls, data: dict[str, Any], place: object) -> "Plan":
        @cache
        def content(label: str, name: str) -> Content:
            return Content(label, data["contents"][name])

        def value(stored: Any) -> Any:
            if isinstance(stored, dict):
                return content(stored["label"], stored["content"])
            return tuple(stored) if isinstance(stored, list) else stored

        settings = data["settings"]
        unpacked = {
            "schema": data["game"],
            "settings": [{name: value(v) for name, v in one["knobs"].items()} for one in settings],
            "keys": [data["keys"][one["keys"]] for one in settings],
            "changes": [one["changes"] for one in settings],
            "strength": {(one["setting"], one["bot"]): one for one in data.get("strength", ())},
        }
        return json_file.checked(data | unpacked, cls, place)


def _stored(value: Any) -> Any:
    return {"label": value.label, "content": value.digest} if isinstance(value, Content) else value
