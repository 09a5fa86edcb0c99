"""Sitting down at a table: who is there, under what rules, and where it is saved."""

import math
import os
import secrets
from collections.abc import Mapping, Sequence
from numbers import Real
from pathlib import Path
from typing import TYPE_CHECKING, Any

from gamelab import games
from gamelab.engine.bots import Bot, read_label
from gamelab.engine.errors import InputError, brief, find, whole
from gamelab.engine.luck import MAX_SEED
from gamelab.engine.rulebook import Rulebook
from gamelab.runs import sitting_file
from gamelab.runs.sitting_file import Saved
from gamelab.runs.sittings import Sitting, folder_name

if TYPE_CHECKING:
    from gamelab.charts.table.panel import TablePanel

# The characters of Lien's write-up, each with the style that it gives them.
CHALLENGERS = {"Earl": "turtle", "Hattie Mae Pruitt": "builder", "Pleasant Hawkins": "board"}
BUY_IN = 300

_USUAL_OPPONENTS = {
    "noble_flood": "planner",
    "holdem": "equity",
    "dilemma": "tit_for_tat",
    "liars_dice": "odds",
}


def play(
    game: Any,
    *,
    against: Any = None,
    name: str | None = None,
    seat: int | str | None = None,
    knobs: Mapping[str, Any] | None = None,
    buy_in: float | None = None,
    seed: int | None = None,
    out: str | Path | None = None,
    resume: bool | str | Path = False,
) -> "TablePanel":
    """A table to play at in Jupyter. Every move is saved as it is made.

    against: a bot, one of Lien's challengers, or a list whose last fills the remaining seats.
    name: yours, as runs will show it ("person"). seat: yours, by number or name (0).
    buy_in: Lien's stake in gold (300). seed: fixes the deal, which is otherwise new each time.
    out: the folder to save in (sittings/GAME), which `gl.load` opens as a run.
    resume: True goes on with the latest unfinished sitting; a file's path, with that one.
    """
    sitting = sit_down(**locals())
    from gamelab.charts.table.panel import TablePanel

    return TablePanel(sitting)


def sit_down(
    game: Any,
    *,
    against: Any = None,
    name: Any = None,
    out: Any = None,
    resume: Any = False,
    **terms: Any,
) -> Sitting:
    rules = games.rulebook(game)
    folder = _path("out", Path("sittings", folder_name(rules)) if out is None else out)
    if resume is False or resume is None:
        return _begin(rules, against, "person" if name is None else name, folder, **terms)
    if given := [term for term, value in terms.items() if value is not None]:
        raise InputError(f"A resumed sitting keeps its own {given[0]}. Leave that out.")
    saved = _unfinished(folder, name) if resume is True else _named(resume, folder)
    return Sitting.resume(rules, saved, _same_bots(rules, saved, against))


def _begin(
    rules: Rulebook,
    against: Any,
    name: Any,
    folder: Path,
    *,
    seat: Any = None,
    knobs: Any = None,
    buy_in: Any = None,
    seed: Any = None,
) -> Sitting:
    seed = secrets.randbelow(2**32) if seed is None else whole("seed", seed, 0, MAX_SEED)
    setting = rules.setting(knobs)
    if _is_lien(rules):
        # Off in a sweep, as bots never walk. A person may, unless the knobs say otherwise.
        setting["may_walk"] |= all(rules.knob(knob).name != "may_walk" for knob in knobs or ())
        buy_in = _checked_buy_in(BUY_IN if buy_in is None else buy_in)
    elif buy_in is not None:
        raise InputError(f"Only Lien's table has a buy-in, and this is {rules.name}.")
    seats = rules.seats(setting)
    if isinstance(seat, str) and not seat.isdecimal():
        known = [rules.seat_name(place) for place in range(seats)]
        seat = known.index(find("seat", seat, known))
    seat = whole("seat", int(seat) if isinstance(seat, str) else seat or 0, 0, seats - 1)
    others = _opponents(rules, _usual(rules, seed) if against is None else against, seats - 1)
    names = [shown for shown, _ in others]
    names.insert(seat, _checked_name(name, [*rules.bots, *names]))
    for path in sitting_file.paths_in(folder)[:1]:
        _check_same_game(rules, path)
    places = [place for place in range(seats) if place != seat]
    bots = {place: bot for place, (_, bot) in zip(places, others, strict=True)}
    return Sitting.begin(rules, setting, bots, names=names, seed=seed, buy_in=buy_in, folder=folder)


def _is_lien(rules: Rulebook) -> bool:
    return rules.name == "lien" and rules is games.rulebook("lien")


def _usual(rules: Rulebook, seed: int) -> str:
    if _is_lien(rules):
        return list(CHALLENGERS)[seed % len(CHALLENGERS)]
    usual = _USUAL_OPPONENTS.get(rules.name, "")
    return usual if usual in rules.bots else rules.default_bots[-1]


def _opponents(rules: Rulebook, against: Any, count: int) -> list[tuple[str, Bot]]:
    """For each other seat, the name that it goes by and its bot."""
    wanted = list(against) if isinstance(against, list | tuple) else [against]
    if not 0 < len(wanted) <= max(count, 1):
        raise InputError(
            f"against names {len(wanted)} bots, but {rules.name} has {count} other "
            f"seat{'s' * (count != 1)} here."
        )
    found = [_opponent(rules, one) for one in wanted]
    return (found + found[-1:] * count)[:count]


def _opponent(rules: Rulebook, wanted: Any) -> tuple[str, Bot]:
    if _is_lien(rules) and isinstance(wanted, str):
        words = wanted.lower().replace("_", " ").split()
        for character, style in CHALLENGERS.items():
            if words and set(words) <= set(character.lower().split()):
                return character, rules.bot(style)
        if ".py" not in wanted:
            find("opponent", read_label(wanted)[0], [*rules.bots, *CHALLENGERS], "at lien")
    bot = rules.bot(wanted)
    return bot.label, bot


def _checked_name(name: Any, taken: Sequence[str]) -> str:
    name = name.strip() if isinstance(name, str) else name
    readable = isinstance(name, str) and 0 < len(name) <= 40 and name.isprintable()
    if not readable or set(name) & set("()"):
        raise InputError(f"name must be 1 to 40 characters, without brackets, not {brief(name)}.")
    if name.lower() in map(str.lower, taken):
        raise InputError(f"{name} is the name of a bot, and runs would mix you up. Choose another.")
    return name


def _checked_buy_in(buy_in: Any) -> float:
    if isinstance(buy_in, bool) or not isinstance(buy_in, Real) or not 0 < float(buy_in) < math.inf:
        raise InputError(f"buy_in must be an amount of gold above 0, not {brief(buy_in)}.")
    return float(buy_in)


def _check_same_game(rules: Rulebook, path: Path) -> None:
    try:
        there = sitting_file.read(path).heading["game"]
    except InputError:
        return
    if there != rules.name:
        raise InputError(f"{path.parent} holds sittings of {there}. Give each game its own folder.")


def _path(what: str, given: Any) -> Path:
    if not isinstance(given, str | os.PathLike) or not str(given).strip():
        raise InputError(f"{what} must be a path, not {brief(given)}.")
    return Path(given).expanduser().absolute()


def _named(given: Any, folder: Path) -> Saved:
    path = _path("resume", given)
    return sitting_file.read(
        path if path.exists() or not (folder / given).exists() else folder / given
    )


def _unfinished(folder: Path, name: str | None) -> Saved:
    found, faults = sitting_file.read_all(folder)
    waiting = [one for one in found if not one.ending and name in (None, one.person)]
    if not waiting:
        whose = f" of {name}'s" if name else ""
        raise InputError(" ".join([f"There is no unfinished sitting{whose} in {folder}.", *faults]))

    # A table that was opened and never played at must not hide the one that was interrupted.
    def claim(one: Saved) -> tuple[bool, int]:
        return any(
            seat == one.heading["seat"] for seat, _ in one.moves
        ), one.path.stat().st_mtime_ns

    return max(reversed(waiting), key=claim)


def _same_bots(rules: Rulebook, saved: Saved, against: Any) -> dict[int, Bot]:
    if saved.heading["game"] != rules.name:
        return {}  # resuming refuses it by name
    labels = dict(enumerate(saved.heading["lineup"]))
    del labels[saved.heading["seat"]]
    if against is None:
        for label in labels.values():
            if read_label(label)[0] not in rules.bots:
                raise InputError(
                    f"The bot {label} is not built in, and a saved sitting never runs code. "
                    "Name it again with against."
                )
        return {seat: rules.bot(label) for seat, label in labels.items()}
    bots = [bot for _, bot in _opponents(rules, against, len(labels))]
    if [bot.label for bot in bots] != list(labels.values()):
        raise InputError(f"{saved.path.name} was begun against {', '.join(labels.values())}.")
    return dict(zip(labels, bots, strict=True))
