"""The smallest change of knobs that mends a flaw.

Training for every setting would take too long. So the tuner searches with a learner that does not
adapt, and a learner is then trained for its answer. If that falls short, the search goes on from
there. If it brings a new flaw, the search goes on without those knobs.
"""

import time
from collections.abc import Callable, Mapping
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

NO_TIME = "There was no time to look for a repair, which a larger budget would allow."
_ATTEMPTS, _MOST_CHANGES = 5, 2
_LONGEST_LIST = 6  # of a knob whose places are moved one by one
_LEVEL = 0.95  # as a repair is one question
_SETTINGS_TRIED = 60  # besides two for each knob, roughly

Findings = Mapping[tuple[str, str], Finding]  # by kind and subject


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
    games: Games, flaw: Finding, others: list[Finding], judge: Callable[[Games], list[Finding]]
) -> None:
    """Fill in its `repair` and `remedy`, and those of `others` that the same change mends."""
    session, vary, now = games.session, _knobs_to_vary(games, flaw), games
    deals, old = max(session.deals // 12, 100), {_key(one) for one in [flaw, *others]}
    seconds = _seconds_each(games, deals) * (2 * len(vary) + _SETTINGS_TRIED)
    flaw.remedy = "No small change of knobs was found to mend it." * bool(vary)

    def trial(start: Games, changes: dict[str, Any], name: str) -> tuple[Games, Findings | None]:
        """On fresh deals. It has no findings if they would be unsound, or show a new flaw."""
        fresh = replace(session, seed=lineup_seed(session.seed, [name]) % MAX_SEED)
        tried = Games(fresh, start.knobs | changes, session.carried_on(start.weights), _LEVEL)
        after = {_key(one): one for one in judge(tried)}
        is_worse = any(one.verdict == FLAW and key not in old for key, one in after.items())
        return tried, None if tried.doubt or is_worse else after

    for attempt in range(_ATTEMPTS):
        if vary and session.seconds_left < seconds:
            flaw.remedy = NO_TIME
        if not vary or session.seconds_left < seconds:
            return
        try:
            if not (changes := _tuned(now, vary, flaw, deals)):
                return
            tried, after = trial(now, changes, f"repair {attempt}")
            if after is None:
                vary = [name for name in vary if name not in changes]
            elif not _is_mended(flaw, after):
                now = tried
            else:  # a learner that does not adapt may have asked for more than is needed
                every = {k: v for k, v in tried.knobs.items() if v != games.knobs.get(k)}
                for name in every if len(every) > 1 and session.seconds_left > 0 else ():
                    alone, then = trial(games, {name: every[name]}, f"repair {name}")
                    if then is not None and _is_mended(flaw, then):
                        return _note(games, alone, [flaw, *others], then)
                return _note(games, tried, [flaw, *others], after)
        except (InputError, PlayError):  # the game may not bear what a knob allows
            return


def _key(finding: Finding) -> tuple[str, str]:
    return finding.kind, finding.subject


def _tuned(games: Games, vary: list[str], flaw: Finding, deals: int) -> dict[str, Any]:
    session, bot = games.session, games.best
    # As one training, so that the tuner does not wait on the doubt between several.
    bot = replace(bot, values={"trainings": 1}) if bot.learner else bot
    options: Any = {"knobs": games.knobs, "bots": [bot], "seed": session.seed, "deals": deals}
    options |= {"max_changes": _MOST_CHANGES, "jobs": session.jobs, "progress": False}
    return tune(session.game, vary=vary, targets=flaw.aim or {}, **options).changes


def _seconds_each(games: Games, deals: int) -> float:
    began = time.monotonic()
    games.session.run(games.knobs, [[games.best]], deals)
    return time.monotonic() - began


def _is_mended(flaw: Finding, after: Findings) -> bool:
    """Factions are mended together. A question that no longer comes up has no flaw."""
    if flaw.kind == "faction":
        return all(one.verdict == SOUND for one in after.values() if one.kind == flaw.kind)
    return after.get(_key(flaw), replace(flaw, verdict=SOUND)).verdict == SOUND


def _note(before: Games, now: Games, flaws: list[Finding], after: Findings) -> None:
    changes = []
    for name, value in now.knobs.items():
        was = before.setting.get(name, before.session.game.knob(name, (), before.setting).default)
        old, new = (value_text(label(one)) for one in (was, value))
        changes += [f"{spaced(name)} from {old} to {new}"] * (was != value)
    for flaw in flaws:
        if not flaw.repair and _is_mended(flaw, after):
            then = after[_key(flaw)].sentence if _key(flaw) in after else ""
            flaw.repair = now.knobs
            flaw.remedy = (
                f"To mend it, change {joined(changes)}. That held on fresh deals. {then}".strip()
            )
