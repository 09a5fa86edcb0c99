"""A saved sitting: a heading, a line for each move, and its result. docs/table.md has the form."""

import json
import os
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from gamelab.engine.metrics import Schema
from gamelab.engine.table import Data
from gamelab.inputs import json_file
from gamelab.inputs.errors import InputError, brief
from gamelab.inputs.files import read_text, write_whole
from gamelab.inputs.json_file import Texts
from gamelab.jit.machine import signed
from gamelab.runs.match_file import HexSeed

FORMAT = "gamelab sitting"
VERSION = 1
SUFFIX = ".sitting.jsonl"


@dataclass
class Heading:
    id: str
    started: str
    game: str
    rules_version: str
    seat: int
    names: Texts
    lineup: Texts
    buy_in: float | None
    seed: int
    luck: HexSeed  # the deal's seed
    knobs: Data
    changed: list[str]
    outline: Schema
    keys: dict[str, list[str]]
    factions: list[str] = field(default_factory=list)  # by seat

    def __post_init__(self) -> None:
        if not 0 <= self.seat < len(self.names) == len(self.lineup):
            raise ValueError("Its seat must be one of lineup, with a name for each")
        if len(self.factions) not in (0, len(self.names)):
            raise ValueError("Its factions must be one for each seat")


@dataclass
class Saved:
    path: Path
    heading: Heading
    moves: list[tuple[int, str]] = field(default_factory=list)  # each with its seat
    hints: int = 0
    ending: Data | None = None  # the last line, once the game is over
    torn: bool = False  # a last line was cut short, and is left out

    @property
    def deal_seed(self) -> int:
        return signed(int(self.heading.luck, 16))

    @property
    def setup(self) -> Data | None:
        """Who plays what. It is no knob, so that all match-ups share a learner and a setting."""
        heading = self.heading
        return {heading.outline.faction: heading.factions} if heading.factions else None

    @property
    def person(self) -> str:
        return self.heading.names[self.heading.seat]

    @property
    def opponents(self) -> list[str]:
        seat, names = self.heading.seat, self.heading.names
        return names[:seat] + names[seat + 1 :]

    @property
    def has_begun(self) -> bool:
        """Whether the person has made a move."""
        return any(seat == self.heading.seat for seat, _ in self.moves)

    @property
    def shown_path(self) -> str:
        here = Path.cwd()
        return str(self.path.relative_to(here) if self.path.is_relative_to(here) else self.path)

    def add(self, line: Any) -> bool:
        """Take in a line after the heading, unless it is of no known kind or out of place."""
        match None if self.ending else line:
            case {"seat": int(seat), "move": str(move)}:
                self.moves.append((seat, move))
            case {"hint": str()}:
                self.hints += 1
            case {"result": dict(), "beaten": list()}:
                self.ending = line
            case _:
                return False
        return True


def paths_in(folder: Path) -> list[Path]:
    return sorted(folder.glob(f"[!.]*{SUFFIX}"))


def read(path: Path) -> Saved:
    first, *rest = read_text(path).strip().split("\n")
    heading = json_file.parse(first, path, "a saved sitting", FORMAT, VERSION)
    saved = Saved(path, json_file.checked(heading, Heading, path))
    for number, text in enumerate(rest, 2):
        line = _parsed(text)
        if line is None and number == len(rest) + 1:
            saved.torn = True
        elif text.strip() and not saved.add(line):
            raise InputError(f"{path}: line {number} is damaged: {brief(text)}.")
    return saved


def read_all(folder: Path) -> tuple[list[Saved], list[str]]:
    """The folder's sittings, oldest first, and what is wrong with each that cannot be read."""
    found: dict[str, Saved] = {}
    faults = []
    for path in paths_in(folder):
        try:
            saved = read(path)
        except InputError as error:
            faults.append(str(error))
            continue
        # A copy of a file is not another sitting. The one that got furthest stands.
        other = found.setdefault(saved.heading.id, saved)
        if (bool(saved.ending), len(saved.moves)) > (bool(other.ending), len(other.moves)):
            found[saved.heading.id] = saved
    return sorted(found.values(), key=lambda saved: saved.heading.started), faults


def _parsed(text: str) -> object:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None


def _encoded(line: Data) -> bytes:
    return (json.dumps(line) + "\n").encode()


def _create(saved: Saved) -> None:
    try:
        saved.path.parent.mkdir(parents=True, exist_ok=True)
        with saved.path.open("xb") as file:
            file.write(_encoded({"format": FORMAT, "version": VERSION} | asdict(saved.heading)))
    except OSError as error:
        raise InputError(
            f"Cannot save a sitting in {saved.path.parent}: {error.strerror or error}. "
            "Name another folder with out."
        ) from None


def _mend(saved: Saved) -> None:
    """Leave the file as whole lines of UTF-8, however a crash or an editor left it."""
    lines = read_text(saved.path).strip().split("\n")
    whole = "".join(f"{line}\n" for line in lines[: len(lines) - saved.torn]).encode()
    if whole != saved.path.read_bytes():
        try:
            write_whole(saved.path, whole)
        except OSError as error:
            raise InputError(f"Cannot write {saved.path}: {error.strerror}.") from None


class SittingWriter:
    """Adds lines to a sitting's file. Those that the disk refuses wait for the next write."""

    def __init__(self, saved: Saved) -> None:
        if saved.path.exists():
            _mend(saved)
        else:
            _create(saved)
        self.path, self.trouble, self._waiting = saved.path, "", b""
        self._size = self._seen = saved.path.stat().st_size

    def check_alone(self) -> None:
        """Two tables that went on from one file would leave moves that fit neither."""
        if self.path.exists() and self.path.stat().st_size != self._seen:
            raise InputError(
                f"This sitting has gone on at another table. Resume {self.path.name} to catch up."
            )

    def add(self, line: Data) -> None:
        self._waiting += _encoded(line)
        try:
            with self.path.open("r+b", buffering=0) as file:
                try:
                    file.seek(self._size)
                    if file.write(self._waiting) != len(self._waiting):
                        raise OSError("the disk is full")
                finally:
                    self._seen = os.fstat(file.fileno()).st_size
                os.fsync(file.fileno())
        except OSError as error:
            self.trouble = f"The last moves are not saved yet: {error.strerror or error}."
        else:
            self._size, self._waiting, self.trouble = self._seen, b"", ""
