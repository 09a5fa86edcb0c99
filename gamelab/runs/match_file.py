"""One match as a small file that anyone can check. It holds its moves and its seed, and no bot."""

import json
import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, TypedDict

import msgspec

from gamelab import games
from gamelab.engine.bots import read_label
from gamelab.engine.knob_parts import changed_parts
from gamelab.engine.knobs import Content, ContentKnob, Setting
from gamelab.engine.registry import offered
from gamelab.engine.rng import child_seed, lineup_seed
from gamelab.engine.rulebook import Rulebook
from gamelab.engine.table import Table, who_wins
from gamelab.engine.versions import may_be_same
from gamelab.games import GameLike
from gamelab.inputs import json_file
from gamelab.inputs.errors import IllegalAction, InputError, brief, listed
from gamelab.inputs.files import as_path, read_text, write_file
from gamelab.inputs.json_file import Texts, Whole
from gamelab.jit.machine import signed

FORMAT = "gamelab match"
VERSION = 1
_HAND_HISTORIES = (".phh", ".phhs")

# A seed is written as text, because many JSON readers round numbers this large.
HexSeed = Annotated[
    str, msgspec.Meta(pattern="^[0-9a-fA-F]{16}$", description="16 hexadecimal digits")
]


def seed_text(deal_seed: int) -> str:
    return f"{deal_seed % 2**64:016x}"


@dataclass
class Match:
    """One game from its seed to its last move."""

    game: Rulebook
    setting: Setting
    deal_seed: int  # the deal's own, as `game.table` takes it
    moves: list[str]
    lineup: Sequence[str]
    seed: int
    deal: int
    buy_in: float | None = None  # of a person's sitting

    def new_table(self) -> Table:
        return self.game.table(self.setting, self.deal_seed)


class _Result(TypedDict):
    winner: Any
    end: Any
    length: Any
    scores: Any


@dataclass
class _File:
    game: str
    rules_version: str | int
    knobs: dict[str, Any]
    seed: Whole
    lineup: Texts
    deal: Whole
    luck: HexSeed  # the deal's seed
    moves: Texts
    result: Annotated[_Result | None, msgspec.Meta(description="winner, end, length and scores")]


@dataclass(frozen=True, repr=False)
class Verdict:
    """Whether a match file held, in `ok`. It prints as the reason."""

    ok: bool
    message: str

    def __repr__(self) -> str:
        return self.message

    def __bool__(self) -> bool:
        return self.ok


def export(match: Match, path: Path) -> None:
    """Write a match file, or hand histories if `path` ends in .phh or .phhs."""
    if path.suffix.lower() not in _HAND_HISTORIES:
        return write_file(path, _text(match), ".json")
    write = offered(match.game.schema.family, "hand_histories", None)
    if write is None or not match.game.built_in:
        raise InputError(f"PHH is a format for poker hands. Export {match.game.name} as .json.")
    write_file(path, write(match, path), path.suffix.lower())


def verify(path: str | Path, *, game: GameLike | None = None) -> Verdict:
    """Play a match file's moves again, and confirm its result or name the first bad move.

    Args:
        path: The match file.
        game: Your own game, if it is a match of one. Nothing that the file names is ever run.
    """
    path = as_path("A match file", path)
    match = _read(path)
    rules = _rules(match, game, path)
    deal_seed = signed(int(match.luck, 16))
    table = _table(rules, match, deal_seed, path)
    source = "luck from no known seed"
    if match.seed is not None and match.deal is not None:
        source = f"seed {match.seed}, deal {match.deal}"
        if not _follows(deal_seed, match.seed, match.lineup, match.deal):
            return Verdict(False, f"{path.name} fails: its seed, line-up and deal give other luck.")
    if fault := _bad_move(rules, table, match.moves) or _other_result(table, match):
        if str(match.rules_version) != rules.schema.version:
            fault += " The rules may have been edited since, as their version is not the file's."
        return Verdict(False, f"{path.name} fails: {fault}")
    return Verdict(
        True,
        f"{path.name} is verified: all {len(match.moves):,} moves of {rules.name} ({source}) "
        f"are legal, and {_outcome(rules, _result(table))}.",
    )


def _text(match: Match) -> str:
    table = match.new_table()
    for move in match.moves:
        table.play(move)
    seeded = _follows(match.deal_seed, match.seed, match.lineup, match.deal)
    file = _File(
        game=match.game.name,
        rules_version=match.game.schema.version,
        knobs=stored_knobs(match.setting),
        seed=int(match.seed) if seeded else None,
        lineup=list(match.lineup),
        deal=int(match.deal) if seeded else None,
        luck=seed_text(match.deal_seed),
        moves=match.moves,
        result=_result(table),
    )
    keys = {"format": FORMAT, "version": VERSION} | vars(file)
    return "{\n" + ",\n".join(f' "{k}": {json.dumps(v)}' for k, v in keys.items()) + "\n}\n"


def _follows(deal_seed: int, seed: int, lineup: Sequence[str], deal: int) -> bool:
    """Whether this is the deal's seed: the line-up's own, or everyone's as under `duplicate`."""
    names = [read_label(label)[0] for label in lineup]
    seeds = (lineup_seed(int(seed), own, numbered=n) for own in (names, ()) for n in (False, True))
    return any(deal_seed == child_seed(one, deal) for one in seeds)


def _result(table: Table) -> _Result | None:
    if not table.over:
        return None
    row = table.row()
    scores = [row[f"score_{seat}"] for seat in range(table.seats)]
    winner = table.winners if len(table.winners) > 1 else table.winner
    return _Result(winner=winner, end=row["end"], length=row["length"], scores=scores)


def _read(path: Path) -> _File:
    if not (text := read_text(path)).startswith("{") and path.suffix.lower() in _HAND_HISTORIES:
        raise InputError(f"{path} is for poker tools. Verify the match as .json.")
    return json_file.checked(
        json_file.parse(text, path, "a match file", FORMAT, VERSION), _File, path
    )


def _rules(match: _File, game: GameLike | None, path: Path) -> Rulebook:
    name = match.game
    if game is None and name not in games.NAMES:
        raise InputError(
            f"{path} is a match of {brief(name)}, which is not built in, and a match file never "
            "runs code. Pass the game in: verify(path, game=MyGame)."
        )
    rules = games.rulebook(name if game is None else game)
    if rules.name != name:
        raise InputError(f"{path} is a match of {brief(name)}, not of {rules.name}.")
    if not may_be_same(str(match.rules_version), rules.schema.version):
        raise InputError(
            f"{path} was played under version {match.rules_version} of the rules of {name}, "
            f"and these are version {rules.schema.version}, so it cannot be checked."
        )
    return rules


def _table(rules: Rulebook, match: _File, deal_seed: int, path: Path) -> Table:
    try:
        setting = stored_setting(rules, match.knobs)
        if len(match.lineup) != rules.seats(setting):
            raise InputError(f"lineup must name {rules.seats(setting)} seats.")
        return rules.table(setting, deal_seed)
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
    return rules.setting(values | changed_parts(rules.knobs, knobs | values))


def _bad_move(rules: Rulebook, table: Table, moves: list[str]) -> str | None:
    for number, move in enumerate(moves, 1):
        by = "" if table.to_act is None else f", by {rules.seat_name(table.to_act)},"
        try:
            table.play(move)
        except IllegalAction as error:
            return f"move {number}{by} is illegal: {error}"
    return None


def _other_result(table: Table, match: _File) -> str | None:
    claimed, found, count = match.result, _result(table), len(match.moves)
    if claimed is None or found is None:
        if found is None and claimed is not None:
            return f"move {count + 1} is missing: the game is not over after {count} moves."
        return "it gives no result, but its moves finish the game." if found else None
    for part, value in found.items():
        if not _same(claimed.get(part), value):
            return (
                f"every move is legal, but they give {part} {json.dumps(value)}, "
                f"and the file says {json.dumps(claimed.get(part))[:80]}."
            )
    return None


def _same(claimed: Any, found: object) -> bool:
    if isinstance(found, list):
        alike = isinstance(claimed, list) and len(claimed) == len(found)
        return alike and all(map(_same, claimed, found))
    if isinstance(found, float) and isinstance(claimed, float):
        return math.isclose(claimed, found, rel_tol=1e-12)
    return claimed == found


def _outcome(rules: Rulebook, result: _Result | None) -> str:
    if result is None:
        return "the game is unfinished, as the file says"
    verdict = who_wins([rules.seat_name(seat) for seat in listed(result["winner"])])
    scores = ", ".join(f"{score:.12g}" for score in result["scores"])
    how = "" if result["end"] in ("win", "draw") else f" ({result['end']})"
    return f"{verdict}{how} with scores {scores}"
