"""The smallest change of knobs that mends a flaw.

Training for every setting would take too long. So the tuner searches with a learner that does not
adapt, and a learner is then trained for its answer. If that fails, the search goes on from there.
"""

import time
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

from gamelab.analysis.display import spaced, value_text
from gamelab.engine.knobs import ContentKnob, label
from gamelab.engine.rng import MAX_SEED, lineup_seed
from gamelab.inputs.errors import InputError, PlayError
from gamelab.reports.sentences import joined
from gamelab.reviews.findings import FLAW, SOUND, Finding
from gamelab.reviews.playing import Games
from gamelab.tools.tuning import tune

_ATTEMPTS, _MOST_CHANGES = 3, 2
_LONGEST_LIST = 6  # of a knob whose places are moved one by one
_LEVEL = 0.95  # as a repair is one question
_SETTINGS_TRIED = 60  # besides two for each knob, roughly


def _knobs_to_vary(games: Games, flaw: Finding) -> list[str]:
    game, names = games.session.game, []
    for name, knob in game.knobs.items():
        value = games.setting[name]
        if isinstance(knob, ContentKnob):
            columns = value.data.get("columns", ()) if isinstance(value.data, dict) else ()
            costs = [f"{name}.{column}" for column in columns if column in ("cost", "price")]
            names += costs * (flaw.kind == "faction")
        elif isinstance(value, tuple):
            names += [f"{name}.{at}" for at in range(len(value))] * (
                knob.has_parts and len(value) <= _LONGEST_LIST
            )
        elif name != game.seat_count:
            names.append(name)
    return names


def repair(
    games: Games, flaw: Finding, flaws: Iterable[Finding], judge: Callable[[Games], list[Finding]]
) -> None:
    """Fill in its `repair` and `remedy`, and those of other `flaws` that the same change mends."""
    session, vary, now = games.session, _knobs_to_vary(games, flaw), games
    deals = max(session.deals // 12, 100)
    flaw.remedy = "No change of one or two knobs was found to mend it." * bool(vary)
    for attempt in range(_ATTEMPTS if vary else 0):
        if session.seconds_left < _seconds_each(now, deals) * (2 * len(vary) + _SETTINGS_TRIED):
            flaw.remedy = "There was no time to find a repair. A larger budget may."
            return
        # One that counts as a single training has no doubt about trainings in its intervals.
        bot = replace(now.best, values={"trainings": 1}) if now.best.learner else now.best
        options: Any = {"deals": deals, "max_changes": _MOST_CHANGES, "jobs": session.jobs}
        options |= {"knobs": now.knobs, "bots": [bot], "seed": session.seed, "progress": False}
        fresh = replace(session, seed=lineup_seed(session.seed, [f"repair {attempt}"]) % MAX_SEED)
        try:
            if not (
                changes := tune(session.game, vary=vary, targets=flaw.aim or {}, **options).changes
            ):
                return
            now = Games(fresh, now.knobs | changes, session.carried_on(now.weights), _LEVEL)
        except (InputError, PlayError):  # the game may not bear what a knob allows
            return
        vary = [name for name in vary if name in changes or "." in name] or vary
        after = {(one.kind, one.subject): one for one in judge(now)}
        if _is_mended(flaw, after) and not now.doubt:
            return _note(games, now, [flaw, *flaws], after)


def _seconds_each(games: Games, deals: int) -> float:
    began = time.monotonic()
    games.session.run(games.knobs, [[games.best]], deals)
    return time.monotonic() - began


def _is_mended(flaw: Finding, after: dict[tuple[str, str], Finding]) -> bool:
    """Factions are mended together. A question that no longer comes up has no flaw."""
    if flaw.kind == "faction":
        return all(one.verdict == SOUND for one in after.values() if one.kind == flaw.kind)
    return after.get((flaw.kind, flaw.subject), replace(flaw, verdict=SOUND)).verdict == SOUND


def _note(
    before: Games, now: Games, flaws: list[Finding], after: dict[tuple[str, str], Finding]
) -> None:
    changes, game = [], before.session.game
    for name, value in now.knobs.items():
        was = before.setting.get(name, game.knob(name, (), before.setting).default)
        changes += [
            f"{spaced(name)} from {value_text(label(was))} to {value_text(label(value))}"
        ] * (was != value)
    old = {(one.kind, one.subject) for one in flaws}
    new = [one.sentence for key, one in after.items() if one.verdict == FLAW and key not in old]
    for flaw in flaws:
        if not flaw.repair and _is_mended(flaw, after):
            found = after.get((flaw.kind, flaw.subject))
            flaw.repair, flaw.remedy = now.knobs, f"To mend it, change {joined(changes)}."
            flaw.remedy += f" Then, on fresh deals: {found.sentence}" if found else ""
            flaw.remedy += f" That change has a cost. {new[0]}" if new else ""
