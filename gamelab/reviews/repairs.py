"""The smallest change of knobs that mends a flaw.

Training for every setting would take too long. So the tuner searches with a learner that does not
adapt, and a learner is then trained for its answer. If that falls short, the search goes on from
there. If it is no help, or brings a new flaw, the search goes on without those knobs.
"""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import Any

from gamelab.analysis.display import quoted, spaced, value_text
from gamelab.engine.knobs import ContentKnob, label, rounded
from gamelab.engine.rng import MAX_SEED, lineup_seed
from gamelab.inputs.errors import InputError, PlayError
from gamelab.reports.sentences import joined
from gamelab.reviews.findings import FLAW, SOUND, UNSURE, Finding
from gamelab.reviews.playing import Games
from gamelab.runs.grid import nudged
from gamelab.tools.card_sheets import COSTS
from gamelab.tools.tuning import tune

NO_TIME = "There was no time to look for a repair, which a larger budget would allow."
_ATTEMPTS, _MOST_CHANGES, _HALVINGS = 5, 2, 3
_LONGEST_LIST = 6  # of a knob whose places are moved one by one
_LEVEL = 0.95  # as a repair is one question
_TIMES, _FROM_NOTHING = (1 / 32, 1 / 16, 1 / 8, 1 / 4, 1 / 2, 2 / 3, 3 / 2, 2, 4), (2, 4, 8, 16)
_SETTINGS_TRIED = 60  # besides four for each knob, roughly

Findings = Mapping[tuple[str, str], Finding]  # by kind and subject


def _knobs_to_vary(games: Games, flaw: Finding) -> list[str]:
    game, names = games.session.game, []
    for name, knob in game.knobs.items():
        value = games.setting[name]
        if isinstance(knob, ContentKnob):
            if flaw.kind == "faction" and isinstance(value.data, dict):
                columns = value.data.get("columns", ())
                names += [f"{name}.{column}" for column in columns if column in COSTS]
        elif isinstance(value, tuple):
            if knob.has_parts and len(value) <= _LONGEST_LIST:
                names += [f"{name}.{at}" for at in range(len(value))]
        elif name != game.seat_count:
            names.append(name)
    return names


class Repair:
    """Of one flaw. The same change may mend some `others` that were found in the same games.

    `judge` asks the usual questions of some games, or else the slower ones, of skill and strategy.
    """

    def __init__(
        self,
        games: Games,
        flaw: Finding,
        others: list[Finding],
        judge: Callable[[Games, bool], list[Finding]],
    ) -> None:
        self._games, self._session, self._judge = games, games.session, judge
        self._flaw, self._flaws, self._trials = flaw, [flaw, *others], 0

    def seek(self, known: dict[str, Any]) -> None:
        """Fill in the flaws' `repair` and `remedy`. Changes that are `known` to mend the game at
        another player count are tried first, so that one set of rules may serve for all."""
        flaw, session, now = self._flaw, self._session, self._games
        if not (vary := _knobs_to_vary(now, flaw)):
            return
        before: Findings = {one.key: one for one in self._flaws}
        likeliest: Games | None = None  # the last trial that helped, or the first that did no harm
        deals = max(session.deals // 12, 100)
        seconds = now.seconds_for(deals) * (4 * len(vary) + _SETTINGS_TRIED)
        flaw.remedy = "No small change of knobs was found to mend it."
        for attempt in range(_ATTEMPTS):
            is_known = bool(known) and not attempt
            if session.seconds_left < (0 if is_known else seconds):
                flaw.remedy = NO_TIME
                break
            if not vary or not (changes := known if is_known else _tuned(now, vary, flaw, deals)):
                break
            tried, after = self._trial(now, now.knobs | changes)
            if after is not None and _is_mended(flaw, after):
                return self._note(*((tried, after) if is_known else self._shrunk(tried, after)))
            if after is not None and _has_moved(flaw, before, after):
                now, before, likeliest = tried, after, tried
            elif not is_known:
                vary = [name for name in vary if name not in changes]
                likeliest = likeliest or (None if after is None else tried)
        # A learner that carries on may keep a habit that has lost its cause, such as deferring to
        # a seat, or shunning a move.
        if likeliest and session.seconds_left > session.seconds_to_learn:
            tried, after = self._trial(likeliest, likeliest.knobs, afresh=True)
            if after is not None and _is_mended(flaw, after):
                return self._note(tried, after)
            now, before = tried, after or {}
        if (then := before.get(flaw.key)) and then.verdict == UNSURE:
            flaw.remedy = f"It may help to change {self._in_words(now)}, but that is unconfirmed. "
            flaw.remedy += f"The finding was then: {quoted(then.sentence)}"

    def _trial(
        self, start: Games, knobs: dict[str, Any], *, afresh: bool = False
    ) -> tuple[Games, Findings | None]:
        """On fresh deals. It has no findings if they would be unsound, or show a new flaw."""
        self._trials += 1
        seed = lineup_seed(self._session.seed, ["repair", str(self._trials)]) % MAX_SEED
        session = replace(self._session, seed=seed)
        learner = session.learner if afresh else session.carried_on(start.weights)
        is_of_strategy = self._flaw.kind == "strategy"
        try:
            tried = Games(session, knobs, learner, _LEVEL)
            after = {one.key: one for one in self._judge(tried, False)}
            # More luck would mend many a flaw, so a repair must be seen to leave skill its due.
            if is_of_strategy or _is_mended(self._flaw, after):
                after |= {one.key: one for one in self._judge(tried, True)}
        except (InputError, PlayError):  # the game may not bear all that a knob allows
            return start, None
        flaws = [one for one in after.values() if one.verdict == FLAW and not one.is_minor]
        # One of strategy is a lesser flaw than any other that is repaired.
        keys = {one.key for one in flaws if is_of_strategy or one.kind != "strategy"}
        is_worse = any(key not in self._old_flaws for key in keys - {f.key for f in self._flaws})
        return tried, None if tried.doubt or is_worse else after

    @cached_property
    def _old_flaws(self) -> set[tuple[str, str]]:
        """At another player count, the review itself has asked only about the seats."""
        before = [*self._judge(self._games, False), *self._judge(self._games, True)]
        return {one.key for one in before if one.verdict == FLAW}

    def _changes(self, tried: Games) -> dict[str, tuple[Any, Any]]:
        """By knob, its value before and after."""
        game, before = self._session.game, self._games.setting
        was = {k: before.get(k, game.knob(k, (), before).default) for k in tried.knobs}
        return {k: (was[k], value) for k, value in tried.knobs.items() if value != was[k]}

    def _shrunk(self, best: Games, after: Findings) -> tuple[Games, Findings]:
        """A learner that does not adapt may have asked for more than is needed. So each knob is put
        back, or half way back, for as long as the flaw stays mended."""
        for name, (fails, holds) in self._changes(best).items():
            back = fails if len(self._changes(best)) > 1 else _between(fails, holds)
            for _ in range(_HALVINGS):
                if back is None or self._session.seconds_left < 0:
                    break
                tried, then = self._trial(best, best.knobs | {name: back})
                if then is not None and _is_mended(self._flaw, then):
                    best, after, holds = tried, then, back
                else:
                    fails = back
                back = _between(fails, holds)
        return best, after

    def _in_words(self, tried: Games) -> str:
        said = []
        for name, values in self._changes(tried).items():
            old, new = (value_text(label(one)) for one in values)
            said.append(f"{spaced(name)} from {old} to {new}")
        return joined(said)

    def _note(self, tried: Games, after: Findings) -> None:
        changes, said = self._changes(tried), self._in_words(tried)
        for flaw in self._flaws:
            if not flaw.repair and _is_mended(flaw, after):
                flaw.repair = self._games.knobs | {name: tried.knobs[name] for name in changes}
                flaw.remedy = f"To mend it, change {said}. That held on fresh deals"
                then = after.get(flaw.key)
                flaw.remedy += f", where the finding was: {quoted(then.sentence)}" if then else "."


def _between(first: Any, second: Any) -> float | None:
    """Half way, if they are numbers and there is a value between them."""
    if {type(first), type(second)} == {int}:
        return (first + second) // 2 if abs(first - second) > 1 else None
    return rounded((first + second) / 2) if type(first) is float and first != second else None


def _tuned(games: Games, vary: list[str], flaw: Finding, deals: int) -> dict[str, Any]:
    """One knob, by as much as it takes; or else two, in small steps."""
    session, bot = games.session, games.best
    # As one training, so that the tuner does not wait on the doubt between several.
    bot = replace(bot, values={"trainings": 1}) if bot.learner else bot
    options: Any = {"knobs": games.knobs, "bots": [bot], "seed": session.seed, "deals": deals}
    options |= {"targets": flaw.aim, "jobs": session.jobs, "progress": False}
    ranges = {name: values for name in vary if (values := _near_and_far(games, name))}
    nearest: dict[str, Any] = {}
    for varied, most in (ranges, 1), (vary, _MOST_CHANGES):
        with suppress(InputError, PlayError):  # the game may not bear all that a knob allows
            tuning = tune(session.game, vary=varied, max_changes=most, **options)
            if tuning.best is not None:
                return tuning.changes
            nearest = nearest or tuning.changes
    return nearest


def _near_and_far(games: Games, name: str) -> list[Any]:
    """Values for a knob. Small steps are not enough, as a limit does nothing until it binds."""
    if name not in games.setting:  # a column of a sheet, or a place in a list
        return []
    knob, now = games.session.game.knobs[name], games.setting[name]
    values = nudged(knob, now)
    if type(now) in (int, float) and not knob.choices:
        scaled = [now * times for times in _TIMES] if now else [*_FROM_NOTHING]
        far = [round(one) if knob.is_whole else rounded(one) for one in scaled]
        values += [one for one in far if one]  # as a 0 would take the rule away
        values = [one for one in values if knob.low <= one <= knob.high]
    return [one for one in dict.fromkeys(values) if one != now]


def _has_moved(flaw: Finding, before: Findings, after: Findings) -> bool:
    """Whether its figure, or any faction's, has surely changed, and not for the worse."""
    pairs = ((before[key], after[key]) for key in before.keys() & after.keys())
    return any(
        new.size <= old.size and not old.figure[1] <= new.figure[0] <= old.figure[2]
        for old, new in pairs
        if old.key == flaw.key or old.kind == flaw.kind == "faction"
    )


def _is_mended(flaw: Finding, after: Findings) -> bool:
    """Factions are mended together. A question that no longer comes up has no flaw."""
    if flaw.kind == "faction":
        return all(one.verdict == SOUND for one in after.values() if one.kind == flaw.kind)
    return after.get(flaw.key, replace(flaw, verdict=SOUND)).verdict == SOUND
