"""What a table of contract scores remembers of its run, so that it can be replayed and printed."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from gamelab.engine.knobs import Setting, label
from gamelab.games.noble_flood import GAME
from gamelab.inputs.errors import InputError, brief


def remember(table: pd.DataFrame, settings: Sequence[Setting]) -> None:
    """As text, because pandas copies `attrs` at every step."""
    sets = {setting["contracts"].label: setting["contracts"].data for setting in settings}
    knobs = [{name: label(setting[name]) for name in GAME.knobs} for setting in settings]
    table.attrs = {"contract_sets": json.dumps(sets), "settings": json.dumps(knobs)}


def matching(settings: Sequence[Setting], row: Mapping[Any, Any]) -> list[Setting]:
    """The settings that a row of a table covers."""
    knobs = [name for name in GAME.knobs if name in row and name != "penalty"]
    return [
        setting
        for setting in settings
        if all(label(setting[name]) == row[name] for name in knobs)
        and setting["penalty"] == row.get("penalty_knob", setting["penalty"])
    ]


def knobs_behind(scores: pd.DataFrame) -> list[dict[str, Any]]:
    """The settings, less their contracts, of a table's first row. Defaults, if it has forgotten."""
    settings = json.loads(scores.attrs.get("settings", "[]"))
    found = matching(settings, scores.iloc[0].to_dict()) if len(scores) else []
    unique = {json.dumps(setting | {"contracts": None}): setting for setting in found}
    return [{k: v for k, v in one.items() if k != "contracts"} for one in unique.values()] or [{}]


def checked_table(scores: Any) -> pd.DataFrame:
    if not isinstance(scores, pd.DataFrame) or "contract" not in scores.columns:
        raise InputError(f"scores must be a table from score_contracts, not {brief(scores)}.")
    return scores


def loose_setting(knobs: Any, usual: Mapping[str, Any] | None = None) -> Setting:
    """Checked knobs that need not make a whole game: one contract can be judged or printed."""
    if not isinstance(knobs, Mapping | None):
        return GAME.setting(knobs)
    given = {GAME.knob(name).name: GAME.knob(name).check(v) for name, v in (knobs or {}).items()}
    return {name: knob.default_in({}) for name, knob in GAME.knobs.items()} | {
        **(usual or {}),
        **given,
    }
