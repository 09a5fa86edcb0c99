"""One match as a small file that anyone can check. It holds its moves and its luck, and no bot."""

import json
import math
import re
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from gamelab import games
from gamelab.engine.bots import read_label
from gamelab.engine.errors import IllegalAction, InputError, brief
from gamelab.engine.files import read_text
from gamelab.engine.knobs import Content, ContentKnob, Setting
from gamelab.engine.luck import branch, lineup_luck
from gamelab.engine.machine import signed
from gamelab.engine.rulebook import Rulebook
from gamelab.engine.table import Table

if TYPE_CHECKING:
    from gamelab.runs.replay import Replay

FORMAT = "gamelab match"
VERSION = 1

_NONE = type(None)
_FIELDS: dict[str, tuple[Any, str]] = {
    "version": (int, "a whole number"),
    "game": (str, "text"),
    "rules_version": (str | int, "text"),
    "knobs": (dict, "a table of names and values"),
    "seed": (int | _NONE, "a whole number"),
    "lineup": (list, "a list of text"),
    "deal": (int | _NONE, "a whole number"),
    "luck": (str, "16 hexadecimal digits"),
    "moves": (list, "a list of text"),
    "result": (dict | _NONE, "a table of winner, end, length and scores"),
}
_RESULT = ("winner", "end", "length", "scores")


@dataclass(frozen=True, repr=False)
class Verdict:
    """Whether a match file held, in `ok`. It prints as the reason."""

    ok: bool
    message: str

    def __repr__(self) -> str:
        return self.message

    def __bool__(self) -> bool:
        return self.ok


def export(replay: "Replay", path: str | Path) -> None:
    """Write a match file, or hand histories if `path` ends in .phh or .phhs."""
    path = _as_path(path)
    table = replay._game.table(replay._setting, replay._luck)
    as_hands = path.suffix.lower() in (".phh", ".phhs")
    text = _hand_histories(replay, table, path) if as_hands else _match(replay, table)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror or error}.") from None


def verify(path: str | Path, *, game: Any = None) -> Verdict:
    """Play a match file's moves again, and confirm its result or name the first bad move.

    Nothing that the file names is ever run, so pass a game of your own as `game`.
    """
    path = _as_path(path)
    match = _read(path)
    rules = _rules(match, game, path)
    luck = signed(int(match["luck"], 16))
    table = _table(rules, match, luck, path)
    seeded = match["seed"] is not None and match["deal"] is not None
    if seeded and not _follows(luck, match["seed"], match["lineup"], match["deal"]):
        return Verdict(False, f"{path.name} fails: its seed, line-up and deal give other luck.")
    if fault := _bad_move(rules, table, match["moves"]) or _other_result(table, match):
        return Verdict(False, f"{path.name} fails: {fault}")
    source = f"seed {match['seed']}, deal {match['deal']}" if seeded else "luck from no known seed"
    return Verdict(
        True,
        f"{path.name} is verified: all {len(match['moves']):,} moves of {rules.name} ({source}) "
        f"are legal, and {_outcome(rules, _result(table))}.",
    )


def _as_path(path: Any) -> Path:
    try:
        return Path(path).expanduser()
    except TypeError:
        raise InputError(f"A match file is named by its path, not {brief(path)}.") from None


def _hand_histories(replay: "Replay", table: Table, path: Path) -> str:
    write = getattr(getattr(replay._game, "notation", None), "hand_histories", None)
    if write is None:
        raise InputError(f"PHH is a format for poker hands. Export {replay._game.name} as .json.")
    hands = write(table, replay.actions, replay._lineup)
    if path.suffix.lower() == ".phhs":
        return "\n".join(f"[{number}]\n{hand}" for number, hand in enumerate(hands, 1))
    if len(hands) != 1:
        raise InputError(
            f"A .phh file holds one hand, and this match has {len(hands)}. "
            f"Export it as {path.with_suffix('.phhs').name}."
        )
    return hands[0]


def _match(replay: "Replay", table: Table) -> str:
    for action in replay.actions:
        table.play(action)
    seeded = _follows(replay._luck, replay._seed, replay._lineup, replay._deal)
    match = {
        "format": FORMAT,
        "version": VERSION,
        "game": replay._game.name,
        "rules_version": replay._game.outline.version,
        "knobs": stored_knobs(replay._setting),
        "seed": int(replay._seed) if seeded else None,
        "lineup": replay._lineup,
        "deal": int(replay._deal) if seeded else None,
        # As text, because many JSON readers round numbers this large.
        "luck": f"{replay._luck % 2**64:016x}",
        "moves": replay.actions,
        "result": _result(table),
    }
    lines = (f' "{name}": {json.dumps(value)}' for name, value in match.items())
    return "{\n" + ",\n".join(lines) + "\n}\n"


def _follows(luck: int, seed: int, lineup: Any, deal: int) -> bool:
    """Whether this is the deal's luck: the line-up's own, or everyone's as under `duplicate`."""
    names = [read_label(label)[0] for label in lineup]
    return any(luck == branch(lineup_luck(int(seed), own), deal) for own in (names, ()))


def _result(table: Table) -> dict[str, Any] | None:
    if not table.over:
        return None
    row = table._row()
    scores = [row[f"score_{seat}"] for seat in range(table._seats)]
    return dict(zip(_RESULT, (table.winner, row["end"], row["length"], scores), strict=True))


def _read(path: Path) -> dict[str, Any]:
    text = read_text(path)
    try:
        match = json.loads(text, object_pairs_hook=_each_key_once)
    except (ValueError, RecursionError) as error:
        if path.suffix.lower() in (".phh", ".phhs"):
            raise InputError(f"{path} is for poker tools. Verify the match as .json.") from None
        raise InputError(f"{path} is not a match file: it is not valid JSON ({error}).") from None
    if not isinstance(match, dict) or match.get("format") != FORMAT:
        raise InputError(f'{path} is not a match file: it lacks "format": "{FORMAT}".')
    for name, (kind, wanted) in _FIELDS.items():
        if name not in match:
            raise InputError(f"{path} has no {name}.")
        if not _fits(name, match[name], kind):
            raise InputError(f"{path}: {name} must be {wanted}, not {brief(match[name])}.")
        if name == "version" and match[name] > VERSION:
            raise InputError(
                f"{path} was written in format version {match[name]} by a newer gamelab. "
                f"This one reads up to version {VERSION}: upgrade it."
            )
    return match


def _each_key_once(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """A second `result` could show a person one thing and the check another."""
    found: dict[str, Any] = {}
    for key, value in pairs:
        if key in found:
            raise ValueError(f"{brief(key)} is there twice")
        found[key] = value
    return found


def _fits(name: str, value: Any, kind: Any) -> bool:
    if not isinstance(value, kind) or isinstance(value, bool):
        return False
    if name == "luck":
        return re.fullmatch(r"[0-9a-fA-F]{16}", value) is not None
    if name == "result":
        return value is None or all(part in value for part in _RESULT)
    return kind is not list or all(isinstance(item, str) for item in value)


def _rules(match: dict[str, Any], game: Any, path: Path) -> Rulebook:
    name = match["game"]
    if game is None and name not in games.NAMES:
        raise InputError(
            f"{path} is a match of {brief(name)}, which is not built in, and a match file never "
            "runs code. Pass the game in: verify(path, game=MyGame)."
        )
    rules = games.rulebook(name if game is None else game)
    if rules.name != name:
        raise InputError(f"{path} is a match of {brief(name)}, not of {rules.name}.")
    if str(match["rules_version"]) != rules.outline.version:
        raise InputError(
            f"{path} was played under version {match['rules_version']} of the rules of {name}, "
            f"and these are version {rules.outline.version}, so it cannot be checked."
        )
    return rules


def _table(rules: Rulebook, match: dict[str, Any], luck: int, path: Path) -> Table:
    try:
        setting = stored_setting(rules, match["knobs"])
        if len(match["lineup"]) != rules.seats(setting):
            raise InputError(f"lineup must name {rules.seats(setting)} seats.")
        return rules.table(setting, luck)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    except (LookupError, TypeError, ValueError, AttributeError, ArithmeticError) as error:
        raise InputError(
            f"{path}: its knobs are damaged ({type(error).__name__}: {error})."
        ) from error


def stored_knobs(setting: Setting) -> dict[str, Any]:
    """A knob that was read from a file keeps its data, so that the file is not needed again."""
    return {
        name: {"label": value.label, "data": value.data} if isinstance(value, Content) else value
        for name, value in setting.items()
    }


def stored_setting(rules: Rulebook, knobs: dict[str, Any]) -> Setting:
    """A bot's parameters, named like `builder.chain`, are in the file only for the record."""
    values = {name: value for name, value in knobs.items() if "." not in name}
    for name, value in values.items():
        if isinstance(rules.knob(name), ContentKnob):
            # Text here would be read as the path of a file to open.
            if not isinstance(value, dict) or set(value) != {"label", "data"}:
                raise InputError(f"{name} must hold its label and data, not {brief(value)}.")
            values[name] = Content(value["label"], value["data"])
    return rules.setting(values)


def _bad_move(rules: Rulebook, table: Table, moves: list[str]) -> str | None:
    for number, move in enumerate(moves, 1):
        by = "" if table.to_act is None else f", by {rules.seat_name(table.to_act)},"
        try:
            table.play(move)
        except IllegalAction as error:
            return f"move {number}{by} is illegal: {error}"
    return None


def _other_result(table: Table, match: dict[str, Any]) -> str | None:
    claimed, found, count = match["result"], _result(table), len(match["moves"])
    if claimed is None or found is None:
        if found is None and claimed is not None:
            return f"move {count + 1} is missing: the game is not over after {count} moves."
        return "it gives no result, but its moves finish the game." if found else None
    for part in _RESULT:
        if not _same(claimed[part], found[part]):
            return (
                f"every move is legal, but they give {part} {json.dumps(found[part])}, "
                f"and the file says {json.dumps(claimed[part])[:80]}."
            )
    return None


def _same(claimed: Any, found: Any) -> bool:
    if isinstance(found, list):
        alike = isinstance(claimed, list) and len(claimed) == len(found)
        return alike and all(map(_same, claimed, found))
    if isinstance(found, float) and isinstance(claimed, float):
        return math.isclose(claimed, found, rel_tol=1e-12)
    return claimed == found


def _outcome(rules: Rulebook, result: dict[str, Any] | None) -> str:
    if result is None:
        return "the game is unfinished, as the file says"
    winner = "nobody" if result["winner"] is None else rules.seat_name(result["winner"])
    scores = ", ".join(f"{score:.12g}" for score in result["scores"])
    how = "" if result["end"] in ("win", "draw") else f" ({result['end']})"
    return f"{winner} wins{how} with scores {scores}"
