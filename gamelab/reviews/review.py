"""What is wrong with a game? Its questions, in the order that spends a budget best."""

import time
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from numbers import Real
from typing import Any

from gamelab import games
from gamelab.analysis.background import background_of
from gamelab.analysis.intervals import each_of
from gamelab.analysis.targets import goals_in, read_targets
from gamelab.charts.card_report import card_report as draw_cards
from gamelab.charts.grids import matchups
from gamelab.engine.knobs import KnobValues
from gamelab.engine.rng import MAX_SEED
from gamelab.engine.rulebook import Rulebook
from gamelab.games import GameLike
from gamelab.inputs.errors import Caution, InputError, PlayError, brief, whole
from gamelab.reviews import balance, endings, repairs, rules, skill, strategy, unused
from gamelab.reviews.cards import cards
from gamelab.reviews.findings import FLAW, SOUND, UNSURE, Finding, Review
from gamelab.reviews.playing import RANDOM, USUAL_MINUTES, Games, Session
from gamelab.runs import grid
from gamelab.runs.experiment import prepare
from gamelab.runs.progress import say
from gamelab.runs.workers import checked_jobs
from gamelab.tools.card_report import card_report
from gamelab.tools.card_sheets import rows_of_sheets

_LEVEL = 0.95
_QUESTIONS = 8  # with an interval, besides one for each player count and each target
_CARD_DEALS = 500
_SECOND_LOOK = 3  # times the trainings and deals
_NOT_ASKED_AGAIN = {"rules", "card"}  # when a repair is tried
_LARGER = "A larger budget would leave time for it."
_MEND_FIRST = "The rules must be mended first."
_LEARNERS = {
    "strong players": "The learner: a bot that taught itself these rules, by playing itself.",
    "beginners": "The same bot, after very little practice.",
}
_STRATEGY = strategy.plans, unused.unused

Question = Callable[[Games], Iterable[Finding]]
Step = tuple[str, str, Callable[[], Iterable[Finding]]]  # a kind, a subject, and the work


def review(
    game: GameLike,
    *,
    knobs: KnobValues | None = None,
    targets: Mapping[str, object] | None = None,
    budget: float = USUAL_MINUTES,
    seed: int = 0,
    jobs: int | None = None,
    progress: bool = True,
) -> Review:
    """Check a game's rules, teach a bot to play it well, and say what is wrong with it.

    If it is interrupted, it returns what it has found so far.

    Args:
        game: A built-in game's name, a variant, a `gl.Game` class, or `"file.py:name"`.
        knobs: Values for any knobs that should differ from their defaults. If they give the number
            of players, no other is looked at.
        targets: Bands for metrics, as `gl.tune` takes them, besides those that the game declares.
        budget: In minutes. It starts nothing new after that, and what it leaves is `unsure`. A
            larger one also plays more games, and a smaller one fewer.
        seed: Fixes all the luck.
        jobs: Workers, or -1 for all cores. The default is all, unless the work is short.
        progress: Print each finding as it comes, and show progress bars.
    """
    if not isinstance(budget, Real) or not budget > 0:
        raise InputError(f"budget must be a number of minutes, such as 5, not {brief(budget)}.")
    rulebook, seed = games.rulebook(game), whole("seed", seed, 0, MAX_SEED)
    session = Session(rulebook, seed, checked_jobs(jobs), bool(progress), 60 * float(budget))
    reviewer = _Reviewer(session, grid.fixed_knobs(rulebook, knobs, (), None), targets)
    with warnings.catch_warnings():
        # A finding says for itself how sure it is. Only why a game is slow is worth a warning.
        warnings.filterwarnings("ignore", "(?s)(?!.*in Python)", Caution)
        return reviewer.reviewed()


class _Reviewer:
    def __init__(self, session: Session, knobs: dict[str, Any], targets: object) -> None:
        game = session.game
        plan = prepare(game, knobs=knobs, bots=[RANDOM], seed=session.seed).plan
        if targets is not None:
            read_targets(plan, goals_in(targets))  # which refuses bad ones now
        declared = {name: one.target for name, one in game.schema.metrics.items() if one.target}
        self._session, self._knobs, self._setting = session, knobs, plan.settings[0]
        self._targets = {**declared, **(targets or {})}  # type: ignore[dict-item]
        self._counts = _other_counts(game, knobs, self._setting)
        self._level = each_of(_LEVEL, _QUESTIONS + len(self._counts) + len(self._targets))
        self._review = Review(replace(background_of(plan), size=""))
        self._games: list[Games] = []  # under the rules as given, and then at other counts
        self._halt = ""  # why nothing more can be done, once that is so

    def reviewed(self) -> Review:
        for kind, subject, work in self._steps():
            is_late = kind != "rules" and self._session.seconds_left < 0
            why = self._halt or (_LARGER if is_late else "")
            try:
                for finding in () if why else work():
                    self._add(finding)
            except KeyboardInterrupt:
                why = self._halt = "The review was interrupted."
                self._review.interrupted = True
            except (InputError, PlayError) as error:
                why = self._failed(error)
            if why and subject:
                self._add(Finding(kind, subject, UNSURE, f"Not looked at: {subject}. {why}"))
        return self._review

    def _steps(self) -> Iterable[Step]:
        yield "rules", "the rules", self._rules
        yield "seats", "seats, length and endings", self._strong_play
        yield "skill", "skill and luck", lambda: self._of_main(skill.skill)
        yield "strategy", "strategy", lambda: self._of_main(*_STRATEGY)
        if rows_of_sheets(self._session.game, self._setting):
            yield "card", "the cards", self._cards
        for count in self._counts:
            yield "seats", f"the seats with {count} players", partial(self._other_count, count)
        yield "rules", "", self._repairs
        for played in self._games:
            yield "seats", "", partial(self._second_look, played)
        yield "rules", "", self._repairs

    def _add(self, finding: Finding) -> None:
        self._review.found.append(finding)
        if self._session.shown:
            say(f"{finding.verdict}: {finding}")

    def _failed(self, error: Exception) -> str:
        """Why a step could not be done. A game that play breaks, or never ends, has a flaw."""
        why = str(error)
        if isinstance(error, PlayError):
            why = _MEND_FIRST
            cause = str(error).partition(": ")[2] or str(error)
            if not any(cause in one.sentence for one in self._review.found):  # as a check found it
                self._add(rules.failure(self._session, self._setting, error))
        if not self._games:
            self._halt = why
        return why

    def _rules(self) -> Iterable[Finding]:
        found = [*rules.checks(self._session, self._knobs)]
        if any(one.subject in rules.UNPLAYABLE for one in found):
            self._halt = _MEND_FIRST
        return found

    def _strong_play(self) -> Iterable[Finding]:
        session, game = self._session, self._session.game
        session.moves = len(session.run(self._knobs, [[session.beginner]], 6).moves(6)) / 6 or 1
        began = time.monotonic()
        self._games.append(main := Games(session, self._knobs, session.learner, self._level))
        session.seconds_to_learn = max(time.monotonic() - began, main.seconds_to_learn())
        self._review.doubt = main.doubt
        players = _LEARNERS if main.best.learner else background_of(main.strong.plan).players
        self._review.background.players |= players
        if game.schema.faction:
            self._review.drawings.append(partial(matchups, main.strong, by=game.schema.faction))
        yield from self._qualified(main, self._judged(main))
        beginners = session.run(self._knobs, [[session.beginner]], min(session.deals, 600))
        casual = dict(main.casual)
        runs = {RANDOM: casual.pop(RANDOM), "beginners": beginners, **casual, main.who: main.strong}
        self._review.levels = balance.levels(main, runs)

    def _judged(self, played: Games, also: Sequence[Question] = ()) -> list[Finding]:
        targets = partial(balance.targets, wanted=self._targets)
        questions = balance.seats, balance.factions, endings.length, endings.endings, targets
        return _asked(played, [*questions, *also])

    def _qualified(self, played: Games, findings: Iterable[Finding]) -> Iterable[Finding]:
        """Nothing is settled by a learner that is not."""
        for one in findings:
            # That skill pays can only grow truer with a better player.
            if played.doubt and (one.key, one.verdict) != (("skill", "win_rate"), SOUND):
                one.verdict, one.sentence = UNSURE, f"Unconfirmed: {one.sentence} {played.doubt}"
            elif (one.kind, one.verdict) == ("strategy", FLAW) and not played.best.learner:
                one.verdict = UNSURE
                one.sentence += " That may be no more than the habit of that bot."
            elif one.verdict == UNSURE and one.limit:
                one.sentence += " That range is too wide to tell."
            yield one

    @property
    def _main(self) -> Games:
        return self._games[0]

    def _of_main(self, *questions: Question) -> Iterable[Finding]:
        return self._qualified(self._main, _asked(self._main, questions))

    def _other_count(self, count: int) -> Iterable[Finding]:
        session, knobs = self._session, self._knobs | {str(self._session.game.seat_count): count}
        nearest = min(self._games, key=lambda one: abs(one.seats - count))
        try:
            played = Games(session, knobs, session.carried_on(nearest.weights), self._level)
        except PlayError as error:
            found = rules.failure(session, session.game.setting(knobs), error)
            found.subject += f" with {count} players"
            return [replace(found, sentence=f"{found.sentence} That was with {count} players.")]
        self._games.append(played)
        return self._qualified(played, _asked(played, [balance.seats]))

    def _second_look(self, played: Games) -> Iterable[Finding]:
        """Spare time goes on more trainings and deals, for what was too close to call."""
        found, session = self._review.found, replace(self._session, scale=_SECOND_LOOK)
        close = [one for one in found if one.verdict == UNSURE and one.knobs == played.knobs]
        close = [one for one in close if one.limit and one.kind not in ("card", "strategy")]
        seconds = _SECOND_LOOK * session.seconds_to_learn
        if not close or played.doubt or session.seconds_left < seconds:
            return
        again = Games(session, played.knobs, session.learner, self._level)
        also = [skill.skill] if any(one.kind == "skill" for one in close) else []
        after = {one.key: one for one in self._qualified(again, self._judged(again, also))}
        for old in [] if again.doubt else [one for one in close if one.key in after]:
            found.remove(old)
            yield after[old.key]

    def _cards(self) -> Iterable[Finding]:
        session, main = self._session, self._main
        if main.doubt:
            raise InputError(main.doubt)
        options: Any = {"deals": max(int(_CARD_DEALS * session.effort), 20)}
        options |= {"jobs": session.jobs, "progress": session.shown}
        has_time = session.seconds_left > session.seconds / 4
        table = card_report(main.strong, reprice=has_time, **options)
        self._review.cards = table
        self._review.drawings.append(partial(draw_cards, table))
        unmended = "No change of one cell was found to mend it." if has_time else repairs.NO_TIME
        return self._qualified(main, cards(main, table, unmended))

    def _repairs(self) -> Iterable[Finding]:
        """Under the rules as given first, then at the other player counts, and minor flaws last."""
        flaws = [one for one in self._review.ranked if one.verdict == FLAW]
        known: dict[str, Any] = {}  # what last made the seats fair
        # To meet a target for the length also mends a flaw of length, and not the other way round.
        lengths = {("target", one.subject) for one in flaws if one.kind == "length"}
        flaws.sort(key=lambda one: (one.is_minor, one.knobs != self._knobs, one.key not in lengths))
        for flaw in flaws:
            if flaw.aim and not flaw.remedy:
                self._repair(flaw, [one for one in flaws if one.knobs == flaw.knobs], known)
            if flaw.kind == "seats" and flaw.repair:
                count = self._session.game.seat_count
                known = {name: one for name, one in flaw.repair.items() if name != count}
        return ()

    def _repair(self, flaw: Finding, alike: list[Finding], known: dict[str, Any]) -> None:
        played = next(one for one in self._games if one.knobs == flaw.knobs)
        asked = [one for one in alike if one.limit and one.kind not in _NOT_ASKED_AGAIN]
        slower: list[Question] = [skill.skill]
        if any(one.kind == "strategy" for one in alike):
            slower += _STRATEGY

        def judge(tried: Games, is_slow: bool) -> list[Finding]:
            return _asked(tried, slower) if is_slow else self._judged(tried)

        repair = repairs.Repair(played, flaw, asked, judge)
        repair.seek({} if played is self._main else known)
        if self._session.shown and flaw.remedy:
            say(f"{flaw.subject}: {flaw.remedy}")


def _asked(played: Games, questions: Iterable[Question]) -> list[Finding]:
    return [replace(one, knobs=played.knobs) for ask in questions for one in ask(played)]


def _other_counts(
    game: Rulebook, knobs: Mapping[str, Any], setting: Mapping[str, Any]
) -> list[int]:
    """Of players, the most first, as seats differ most at a full table."""
    if not isinstance(name := game.seat_count, str) or name in knobs:
        return []
    knob = game.knobs[name]
    counts = knob.choices or range(int(max(knob.low, 2)), int(knob.high) + 1)
    others = sorted({*map(int, counts)} - {setting[name], 1}, reverse=True)
    return [count for count in others if grid.playable(game, {**knobs, name: count}, ())]
