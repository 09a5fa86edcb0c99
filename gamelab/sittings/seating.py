"""Sitting down at a table: who is there, under what rules, and where it is saved."""

import math
import re
import secrets
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np

from gamelab import games
from gamelab.engine.bots import Bot, read_label
from gamelab.engine.knobs import KnobValues, Setting, label
from gamelab.engine.rng import MAX_SEED, child_seed, lineup_seed
from gamelab.engine.rulebook import Rulebook
from gamelab.games import GameLike
from gamelab.inputs.errors import InputError, brief, find, whole
from gamelab.inputs.files import as_path
from gamelab.runs.match_file import seed_text, stored_knobs
from gamelab.runs.wording import counted
from gamelab.sittings import sitting_file
from gamelab.sittings.sitting import Sitting, factions_at, factions_by_seat, setting_of
from gamelab.sittings.sitting_file import Heading, Saved
from gamelab.sittings.table_config import table_config_of


def sit_down(
    game: GameLike,
    *,
    against: object = None,
    name: str | None = None,
    out: object = None,
    resume: object = False,
    **terms: Any,
) -> Sitting:
    rules = games.rulebook(game)
    usual = Path("sittings", re.sub(r"[^\w-]", "_", rules.name))
    folder = as_path("out", usual if out is None else out).absolute()
    resume = bool(resume) if isinstance(resume, np.bool_) else resume
    if resume is False or resume is None:
        return _begin(rules, against, "person" if name is None else name, folder, **terms)
    waiting = _unfinished(folder, name) if resume is True else [_named(resume, folder)]
    for saved in waiting:
        if not _difference(rules, against, terms, saved):
            return _resumed(rules, saved, against)
    raise InputError(_difference(rules, against, terms, waiting[0]))


def _begin(
    rules: Rulebook,
    against: object,
    name: str,
    folder: Path,
    *,
    seat: int | str | None = None,
    faction: object = None,
    knobs: KnobValues | None = None,
    buy_in: float | None = None,
    seed: int | None = None,
) -> Sitting:
    seed = secrets.randbelow(2**32) if seed is None else whole("seed", seed, 0, MAX_SEED)
    config, setting = table_config_of(rules), _setting(rules, knobs)
    if config.buy_in:
        buy_in = _checked_buy_in(config.buy_in if buy_in is None else buy_in)
    elif buy_in is not None:
        raise InputError(f"The table for {rules.name} has no buy-in.")
    seats = rules.seats(setting)
    seat = seat_named(rules, seat, seats)
    others = _opponents(rules, _usual(rules, seed) if against is None else against, seats - 1)
    names = [shown for shown, _ in others]
    names.insert(seat, _checked_name(name, [*rules.bots, *names]))
    for path in sitting_file.paths_in(folder)[:1]:
        _check_same_game(rules, path)
    places = [place for place in range(seats) if place != seat]
    bots = {place: bot for place, (_, bot) in zip(places, others, strict=True)}
    luck, factions = child_seed(lineup_seed(seed), 0), []
    if rules.schema.faction or faction is not None:
        setup = {rules.schema.faction: factions_by_seat(rules, setting, faction, seat)}
        factions = factions_at(rules, rules.table(setting, luck, setup))
    started = datetime.now(UTC)
    heading = Heading(
        id=secrets.token_hex(8),
        started=started.isoformat(timespec="milliseconds"),
        game=rules.name,
        rules_version=rules.schema.version,
        seat=seat,
        names=names,
        lineup=[bots[place].label if place in bots else names[place] for place in range(seats)],
        buy_in=buy_in,
        seed=seed,
        luck=seed_text(luck),
        knobs=stored_knobs(setting),
        changed=list(rules.changed(setting)),
        outline=rules.schema,
        keys=rules.keys(setting),
        factions=factions,
    )
    path = folder / f"{started:%Y-%m-%d-%H%M%S}-{heading.id[:4]}{sitting_file.SUFFIX}"
    return Sitting(rules, setting, Saved(path, heading), bots)


def _setting(rules: Rulebook, knobs: KnobValues | None) -> Setting:
    setting = rules.setting(knobs)
    given = {rules.knob(knob, (), setting).name for knob in knobs or ()}
    return setting | {k: v for k, v in table_config_of(rules).knobs.items() if k not in given}


def seat_named(rules: Rulebook, seat: int | str | None, seats: int) -> int:
    if isinstance(seat, str) and not seat.isdecimal():
        known = [rules.seat_name(place) for place in range(seats)]
        seat = known.index(find("seat", seat, known))
    return whole("seat", int(seat) if isinstance(seat, str) else seat or 0, 0, seats - 1)


def _usual(rules: Rulebook, seed: int) -> str:
    config = table_config_of(rules)
    usual = list(config.challengers) or [config.opponent or rules.default_bots[-1]]
    return usual[seed % len(usual)]


def _opponents(rules: Rulebook, against: object, seats: int) -> list[tuple[str, Bot]]:
    """For each other seat, the name that it goes by and its bot."""
    wanted = list(against) if isinstance(against, list | tuple) else [against]
    if not 0 < len(wanted) <= max(seats, 1):
        raise InputError(
            f"against names {len(wanted)} bots, but {rules.name} has "
            f"{counted(seats, 'other seat')} here."
        )
    found = [_opponent(rules, one) for one in wanted]
    return (found + found[-1:] * seats)[:seats]


def _opponent(rules: Rulebook, wanted: object) -> tuple[str, Bot]:
    if (challengers := table_config_of(rules).challengers) and isinstance(wanted, str):
        words = wanted.lower().replace("_", " ").split()
        for character, style in challengers.items():
            if words and set(words) <= set(character.lower().split()):
                return character, rules.bot(style)
        if ".py" not in wanted:
            find("opponent", read_label(wanted)[0], [*rules.bots, *challengers], f"at {rules.name}")
    bot = rules.bot(wanted)
    return bot.label, bot


def _checked_name(name: str, taken: Sequence[str]) -> str:
    name = name.strip() if isinstance(name, str) else name
    readable = isinstance(name, str) and 0 < len(name) <= 40 and name.isprintable()
    if not readable or set(name) & set("()"):
        raise InputError(f"name must be 1 to 40 characters, without brackets, not {brief(name)}.")
    if name.lower() in map(str.lower, taken):
        raise InputError(f"{name} is the name of a bot, and runs would mix you up. Choose another.")
    return name


def _checked_buy_in(buy_in: object) -> float:
    if isinstance(buy_in, bool) or not isinstance(buy_in, Real) or not 0 < float(buy_in) < math.inf:
        raise InputError(f"buy_in must be an amount of gold above 0, not {brief(buy_in)}.")
    return float(buy_in)


def _check_same_game(rules: Rulebook, path: Path) -> None:
    try:
        there = sitting_file.read(path).heading.game
    except InputError:
        return
    if there != rules.name:
        raise InputError(f"{path.parent} holds sittings of {there}. Give each game its own folder.")


# Going on with a saved sitting


def _resumed(rules: Rulebook, saved: Saved, against: object) -> Sitting:
    return Sitting(rules, setting_of(rules, saved), saved, _same_bots(rules, saved, against))


def _named(given: Any, folder: Path) -> Saved:
    path = as_path("resume", given).absolute()
    places = (path, folder / given, folder.parent / given)
    return sitting_file.read(next(filter(Path.exists, places), path))


def _difference(rules: Rulebook, against: object, terms: dict[str, Any], saved: Saved) -> str:
    """How the sitting was begun otherwise than these arguments say; nothing if it was not."""
    heading, given = saved.heading, {k: v for k, v in terms.items() if v is not None}
    begun: dict[str, Any] = {"seat": heading.seat, "seed": heading.seed, "buy_in": heading.buy_in}
    try:
        if against is not None:
            _same_bots(rules, saved, against)
        if "seat" in given:
            given["seat"] = seat_named(rules, given["seat"], len(heading.names))
        if "faction" in given:
            setting, held = setting_of(rules, saved), heading.factions
            wanted = factions_by_seat(rules, setting, given.pop("faction"), heading.seat)
            given["factions"] = tuple(one or own for one, own in zip(wanted, held, strict=False))
            begun["factions"] = tuple(held)
        if "knobs" in given:
            begun |= setting_of(rules, saved)
            given |= _setting(rules, given.pop("knobs"))
    except InputError as error:
        return str(error)
    for term in (term for term, value in given.items() if value != begun[term]):
        was, now = label(begun[term]), label(given[term])
        return f"{saved.path.name} was begun with {term} {was}, not {now}."
    return ""


def _by_claim(folder: Path, name: str | None) -> tuple[list[Saved], list[str]]:
    """The unfinished sittings, with the likeliest to be wanted first, and the folder's faults."""
    found, faults = sitting_file.read_all(folder)
    waiting = [one for one in reversed(found) if not one.ending and name in (None, one.person)]
    # A table that was opened and never played at must not hide the one that was interrupted.
    waiting.sort(key=lambda one: (one.has_begun, one.path.stat().st_mtime_ns), reverse=True)
    return waiting, faults


def _unfinished(folder: Path, name: str | None) -> list[Saved]:
    waiting, faults = _by_claim(folder, name)
    if not waiting:
        whose = f" of {name}'s" if name else ""
        raise InputError(" ".join([f"There is no unfinished sitting{whose} in {folder}.", *faults]))
    return waiting


@dataclass
class Waiting:
    """An unfinished sitting, to offer to someone who sits down afresh."""

    rules: Rulebook
    saved: Saved
    against: object

    def __str__(self) -> str:
        others = ", ".join(dict.fromkeys(self.saved.opponents))
        against = f" against {others}" if others else ""
        moves = counted(len(self.saved.moves), "move")
        return f"You left a sitting{against} unfinished, after {moves}."

    def resume(self) -> Sitting:
        return _resumed(self.rules, sitting_file.read(self.saved.path), self.against)


def waiting_beside(fresh: Sitting, against: object) -> Waiting | None:
    for saved in _by_claim(fresh.saved.path.parent, fresh.saved.person)[0]:
        for bots in (None, against) if saved.has_begun else ():
            with suppress(InputError):  # it cannot be played on here
                setting_of(fresh.game, saved), _same_bots(fresh.game, saved, bots)
                return Waiting(fresh.game, saved, bots)
    return None


def _same_bots(rules: Rulebook, saved: Saved, against: object) -> dict[int, Bot]:
    labels = dict(enumerate(saved.heading.lineup))
    del labels[saved.heading.seat]
    if against is None:
        for bot in labels.values():
            if read_label(bot)[0] not in rules.bots:
                raise InputError(
                    f"The bot {bot} is not built in, and a saved sitting never runs code. "
                    "Name it again with against."
                )
        return {seat: rules.bot(bot) for seat, bot in labels.items()}
    bots = [bot for _, bot in _opponents(rules, against, len(labels))]
    if [bot.label for bot in bots] != list(labels.values()):
        raise InputError(f"{saved.path.name} was begun against {', '.join(labels.values())}.")
    return dict(zip(labels, bots, strict=True))
