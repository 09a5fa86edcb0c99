"""What a table of contract scores remembers of its run, so that it can be replayed and printed."""

import json
import warnings
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import pandas as pd

from gamelab.engine.knobs import KnobValues, Setting, label
from gamelab.games.noble_flood import GAME
from gamelab.inputs import json_file
from gamelab.inputs.errors import Caution, InputError, brief
from gamelab.inputs.files import locate
from gamelab.inputs.tables import read_table

MEASURED_UNDER = "measured_under"  # an exported row's knobs, where they are not the defaults


def remember(table: pd.DataFrame, settings: Sequence[Setting]) -> None:
    """As text, because pandas copies `attrs` at every step."""
    sets = {setting["contracts"].label: setting["contracts"].data for setting in settings}
    knobs = [{name: label(setting[name]) for name in GAME.knobs} for setting in settings]
    table.attrs = {"contract_sets": json.dumps(sets), "settings": json.dumps(knobs)}


def matcher(
    settings: Sequence[Setting], columns: Collection[str]
) -> Callable[[Mapping[Any, Any]], list[Setting]]:
    """Gives the settings that a row covers, of a table with these columns."""
    knobs = {name: name for name in columns if name in GAME.knobs and name != "penalty"}
    knobs |= {"penalty_knob": "penalty"} if "penalty_knob" in columns else {}
    covered = defaultdict(list)
    for setting in settings:
        covered[tuple(label(setting[knob]) for knob in knobs.values())].append(setting)
    return lambda row: covered[tuple(row[column] for column in knobs)]


def knobs_behind(scores: pd.DataFrame) -> list[Setting]:
    """The settings, less their contracts, of a table's first row. Defaults, if it has forgotten."""
    return settings_of_rows(scores.iloc[:1])[0] if len(scores) else [{}]


def settings_of_rows(scores: pd.DataFrame) -> list[list[Setting]]:
    if "settings" not in scores.attrs and MEASURED_UNDER in scores:
        try:
            return [
                json_file.checked(json.loads(cell), list[dict[str, Any]], MEASURED_UNDER) or [{}]
                for cell in scores[MEASURED_UNDER]
            ]
        except (TypeError, ValueError) as error:
            raise InputError(
                f"The column {MEASURED_UNDER} is not as it was exported: {error}"
            ) from None
    covered = matcher(json.loads(scores.attrs.get("settings", "[]")), scores.columns)
    found = []
    for row in scores.to_dict("records"):
        each = ({k: v for k, v in one.items() if k != "contracts"} for one in covered(row))
        found.append(list({json.dumps(one): one for one in each}.values()) or [{}])
    return found


def exported(scores: Any) -> Any:
    """A file that `export_contracts` wrote, as the table that it was. Anything else as it is."""
    if not isinstance(scores, str | Path) or not Path(scores).suffix:
        return scores
    with suppress(InputError), warnings.catch_warnings(action="ignore", category=Caution):
        rows = read_table(locate(scores), required=["contract", "chance"])
        penalties = [row.number("penalty") if row["penalty"] else None for row in rows]
        return pd.DataFrame([row.cells for row in rows]).assign(penalty=penalties)
    return scores


def checked_table(scores: object) -> pd.DataFrame:
    if not isinstance(scores, pd.DataFrame) or "contract" not in scores.columns:
        raise InputError(f"scores must be a table from score_contracts, not {brief(scores)}.")
    return scores


def loose_setting(knobs: KnobValues | None, usual: Setting | None = None) -> Setting:
    """Checked knobs that need not make a whole game: one contract can be judged or printed."""
    if not isinstance(knobs, Mapping | None):
        return GAME.setting(knobs)
    defaults = {name: knob.default_in({}) for name, knob in GAME.knobs.items()}
    given = {GAME.knob(name).name: GAME.knob(name).check(v) for name, v in (knobs or {}).items()}
    return defaults | (usual or {}) | given
