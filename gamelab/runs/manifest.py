"""A stored run's manifest, and whether a new experiment may add to it."""

import json
from importlib.metadata import version
from pathlib import Path

from gamelab.engine.errors import InputError
from gamelab.engine.knobs import Setting, label
from gamelab.runs.plan import Plan

NAME = "manifest.json"
FORMAT = "gamelab run"
VERSION = 1


def encode(plan: Plan) -> bytes:
    heading = {"format": FORMAT, "version": VERSION, "written_by": version("gamelab")}
    return json.dumps(heading | plan.to_data(), indent=1).encode()


def read(folder: Path) -> Plan:
    path = folder / NAME
    if not path.is_file():
        cause = f"it has no {NAME}" if folder.is_dir() else "there is no such folder"
        raise InputError(f"{folder} is not a stored run: {cause}.")
    try:
        data = json.loads(path.read_bytes())
        if data["format"] != FORMAT:
            raise InputError(f"{path} is not the manifest of a gamelab run.")
        if data["version"] > VERSION:
            raise InputError(
                f"{folder} was stored in format version {data['version']} by a newer gamelab. "
                f"This one reads up to version {VERSION}: upgrade it."
            )
        return Plan.from_data(data)
    except InputError:
        raise
    except (OSError, ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise InputError(
            f"{path} is damaged ({type(error).__name__}: {error}). Restore it from a copy. "
            "The games beside it are untouched, and pandas can still read them."
        ) from None


def difference(old: Plan, new: Plan) -> str | None:
    """Why `new` is not `old` with more deals, knob values or bots; None if it is."""
    pairs = {
        "the game": (old.outline.name, new.outline.name),
        "the version of the rules": (old.outline.version, new.outline.version),
        "what the game counts": tuple(
            [*p.outline.game_counts, *p.outline.seat_counts] for p in (old, new)
        ),
        "seed": (old.seed, new.seed),
        "duplicate": (old.duplicate, new.duplicate),
    }
    versions = {bot["name"]: bot["version"] for bot in new.bots.values()}
    for bot in old.bots.values():
        now = versions.get(bot["name"], bot["version"])
        pairs[f"the version of the bot {bot['name']}"] = (bot["version"], now)
    for what, (stored, asked) in pairs.items():
        if stored != asked:
            return f"{what} is {stored} there and {asked} here"
    if new.deals < old.deals:
        return f"deals is {old.deals:,} there and only {new.deals:,} here"
    asked_ids = {cell.first_id for cell in new.cells}
    for cell in old.cells:
        if cell.first_id not in asked_ids:
            lost = _lost_setting(old.settings[cell.setting], new.settings)
            return (
                lost or f"it has the line-up {' v '.join(cell.lineup)}, which is not asked for here"
            )
    return None


def _lost_setting(stored: Setting, asked: list[Setting]) -> str | None:
    def changed(setting: Setting) -> list[str]:
        names = [*stored, *(name for name in setting if "." in name and name not in stored)]
        return [name for name in names if stored.get(name) != setting.get(name)]

    nearest = min(asked, key=lambda setting: len(changed(setting)))
    if not changed(nearest):
        return None
    name = changed(nearest)[0]
    was, now = label(stored.get(name, "unset")), label(nearest.get(name, "unset"))
    if was == now:
        return f"the contents of {name} ({was}) have changed"
    return f"it has {name} = {was}, where the nearest setting here has {now}"
