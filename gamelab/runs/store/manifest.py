"""A stored run's manifest, and whether a new experiment may add to it."""

import json
from collections.abc import Sequence
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path
from typing import Any

from gamelab.engine.knobs import Content, Setting, digest, label
from gamelab.engine.versions import carried_on, latest, may_be_same
from gamelab.inputs import json_file
from gamelab.inputs.errors import InputError
from gamelab.players.trainings import Strength
from gamelab.runs.blocks import Block, cells_played
from gamelab.runs.plan import Plan, Seated

NAME = "manifest.json"
FORMAT = "gamelab run"
VERSION = 1

_ADVICE = (
    " The games beside it are untouched. Restore it from a copy; or delete it, and the same sweep "
    "will rebuild it."
)


def encode(plan: Plan) -> bytes:
    data = {"format": FORMAT, "version": VERSION, "written_by": version("gamelab")}
    data |= plan.to_data()
    return json.dumps(data | {"checksum": _checksum(data)}, indent=1).encode()


def _checksum(data: dict[str, Any]) -> str:
    """One changed digit would mislabel every row. The title is the user's to edit."""
    return digest({key: part for key, part in data.items() if key not in ("title", "checksum")})


def read(folder: Path) -> Plan:
    path = folder / NAME
    if not path.is_file():
        cause = f"it has no {NAME}" if folder.is_dir() else "there is no such folder"
        raise InputError(f"{folder} is not a stored run: {cause}.")
    try:
        data = json_file.parse(
            path.read_bytes(), path, "a run's manifest", FORMAT, VERSION, _ADVICE
        )
        if data["checksum"] != _checksum(data):
            raise ValueError("its checksum does not match")
        return Plan.from_data(data, path)
    except InputError:
        raise
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise InputError(f"{path} is damaged ({type(error).__name__}: {error}).{_ADVICE}") from None


def difference(old: Plan, stored: Sequence[Block], new: Plan) -> str | None:
    """Why `new` cannot keep all the games `stored` under `old`; None if it can.

    What was planned but never played binds nobody, so a bot that failed at once can be mended.
    """
    cells = cells_played(old, stored)
    pairs: dict[str, tuple[Any, ...]] = {
        "the game": (old.schema.name, new.schema.name),
        "seed": (old.seed, new.seed),
        "duplicate": (old.duplicate, new.duplicate),
    }
    if cells:
        pairs["the version of the rules"] = old.schema.version, new.schema.version
        pairs["what the game counts"] = tuple(
            p.schema.game_counts | p.schema.seat_counts for p in (old, new)
        )
    for name in sorted({name for cell in cells for name in cell.lineup} & set(new.bots)):
        versions = old.bots[name]["version"], new.bots[name]["version"]
        pairs[f"the version of the bot {name}"] = versions
    for what, (there, here) in pairs.items():
        if not (may_be_same(there, here) if "version" in what else there == here):
            return f"{what} is {there} there and {here} here"
    if any(block.deals.stop > new.deals for block in stored):
        return f"deals is {old.deals:,} there and only {new.deals:,} here"
    asked = {cell.first_id: new.settings[cell.setting] for cell in new.cells}
    for cell in cells:
        setting = old.settings[cell.setting]
        # An id leaves out the knobs at their defaults, and a default may have moved.
        options = [asked[cell.first_id]] if cell.first_id in asked else new.settings
        if cell.first_id in asked:
            setting = _parts_alike(setting, options[0])
        if lost := _lost_setting(setting, options):
            return lost
        if cell.first_id not in asked:
            if cell.lineup in {one.lineup for one in new.cells}:
                newer = [name for name in new.settings[0] if name not in setting]
                return f"it was played with {' and '.join(newer) or 'every knob'} at the default"
            return f"it has the line-up {' v '.join(cell.lineup)}, which is not asked for here"
    return None


def carried(old: Plan, stored: Sequence[Block], new: Plan) -> tuple[Plan, bool]:
    """`new`, under versions that keep the stored version hashes; and whether any has changed."""
    played = cells_played(old, stored)
    labels = {label for cell in played for label in cell.lineup}
    rules = old.schema.version if played else new.schema.version
    pairs = {label: (old.bots[label]["version"], new.bots[label]["version"]) for label in labels}
    bots = new.bots | {
        label: new.bots[label] | {"version": carried_on(*pairs[label])} for label in labels
    }
    schema = replace(
        new.schema,
        version=carried_on(rules, new.schema.version),
        shares_wins=(old if played else new).schema.shares_wins,  # so the columns stay the same
    )
    changed = any(latest(a) != b for a, b in [*pairs.values(), (rules, new.schema.version)])
    stored_knobs = set(old.settings[0]) - set(old.unstored)
    newer = [name for name in new.settings[0] if played and name not in stored_knobs]
    unstored = tuple(name for name in newer if len({one[name] for one in new.settings}) == 1)
    return replace(new, schema=schema, bots=bots, unstored=unstored), changed


def strength_kept(old: Plan, stored: Sequence[Block], new: Plan) -> dict[Seated, Strength]:
    """That of the learners that played the games `stored`, by their settings' places in `new`."""
    places = {cell.first_id: cell.setting for cell in new.cells}
    return {
        (places[cell.first_id], bot): old.strength[cell.setting, bot]
        for cell in cells_played(old, stored)
        for bot in cell.lineup
        if (cell.setting, bot) in old.strength
    }


def _parts_alike(stored: Setting, asked: Setting) -> Setting:
    """Where two settings have one id, a part of a knob that only one of them sets is no change."""

    def is_part(name: str) -> bool:
        return "." in name and isinstance(stored.get(name.partition(".")[0]), tuple | Content)

    kept = {name: value for name, value in stored.items() if not is_part(name)}
    return kept | {name: value for name, value in asked.items() if is_part(name)}


def _lost_setting(stored: Setting, asked: list[Setting]) -> str | None:
    def changed(setting: Setting) -> list[str]:
        names = [*stored, *(name for name in setting if "." in name and name not in stored)]
        return [name for name in names if stored.get(name) != setting.get(name)]

    nearest = min(asked, key=lambda setting: len(changed(setting)))
    if not changed(nearest):
        return None
    name = changed(nearest)[0]
    if name not in stored or name not in nearest:
        return f"{name} is set {'there' if name in stored else 'here'} only"
    was, now = label(stored[name]), label(nearest[name])
    if was == now:
        return f"the contents of {name} ({was}) have changed"
    return f"it has {name} = {was}, where the nearest setting here has {now}"
