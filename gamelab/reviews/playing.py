"""The games that a review plays: at random, by the game's own bots, and as strongly as it can."""

import math
import time
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd

from gamelab.analysis import strength, summary
from gamelab.analysis.display import ENDS
from gamelab.analysis.run import Run
from gamelab.analysis.totals import estimate
from gamelab.engine.bots import HELPERS, Bot
from gamelab.engine.metrics import SHARED_METRICS
from gamelab.engine.playing import ENDLESS
from gamelab.engine.rulebook import Rulebook
from gamelab.inputs.errors import PlayError
from gamelab.players.learner import Weights
from gamelab.reports.sentences import estimate_text
from gamelab.runs.experiment import prepare
from gamelab.runs.replay import Replay
from gamelab.tools.sweeps import run_experiment
from gamelab.tools.worth import in_every_seat, rows_of, wins_of

RANDOM = "random"
USUAL_MINUTES = 5
_MOVES, _DEALS = 1_200_000, (600, 12_000)  # of strong play at one setting, and its bounds in deals
_FEWEST_DEALS, _CASUAL_DEALS, _WATCHED_DEALS = 120, 600, 300
_IN_PYTHON = 1 / 25  # of the effort, as it is that much slower
_LEARNING = 2  # what a game of practice costs, in games of play
# Shares of the most that the learner practises by default.
_BEGINNER, _CARRYING_ON, _AT_FIRST = 1 / 128, 1 / 16, 1 / 8

Pairing = tuple[Bot, Bot]  # one that takes each seat, or team, in turn, and one for the rest


@dataclass
class Session:
    """What all the games of one review share."""

    game: Rulebook
    seed: int
    jobs: int | None
    shown: bool
    seconds: float  # its budget
    began: float = field(default_factory=time.monotonic)
    moves: float = 1.0  # in a game, roughly
    seconds_to_learn: float = 0.0  # and to play, under the rules as given
    scale: int = 1  # of its trainings and deals, for a second look

    @property
    def seconds_left(self) -> float:
        return self.began + self.seconds - time.monotonic()

    @cached_property
    def effort(self) -> float:
        """1 for a compiled game and the usual budget. Of a larger one, some is left for the
        questions that there was no time for."""
        share = self.seconds / (60 * USUAL_MINUTES)
        is_compiled = self.game.runs_compiled([self.game.bot("learner")])
        return min(share, share**0.5) * (1 if is_compiled else _IN_PYTHON)

    def _learner(self, share: float | None, trainings: int = 0) -> Bot:
        usual = self.game.bot("learner")
        trainings = trainings or self.scale * round(usual.trainings({}) * max(self.effort, 1))
        values = {"trainings": trainings} if trainings != usual.trainings({}) else {}
        if share:
            values["practice"] = math.ceil(usual.code.practice * share * min(self.effort, 1))
        return replace(usual, values=values)

    @property
    def learner(self) -> Bot:
        """With less effort it starts with little practice, and has more if there is time."""
        return self._learner(None if self.effort >= 1 else _AT_FIRST)

    @property
    def beginner(self) -> Bot:
        return self._learner(_BEGINNER, 1)

    def carried_on(self, weights: Weights) -> Bot:
        """A learner that starts from these, under other rules."""
        return replace(self._learner(_CARRYING_ON), start=weights)

    @property
    def deals(self) -> int:
        fewest, most = (end * max(self.effort, 1) for end in _DEALS)
        fewest = fewest if self.effort >= _IN_PYTHON else _FEWEST_DEALS
        return self.scale * int(np.clip(_MOVES * self.effort / self.moves, fewest, most))

    def run(
        self,
        knobs: Mapping[str, Any],
        lineups: Sequence[Sequence[Bot]],
        deals: int,
        *,
        checked: bool = False,
    ) -> Run:
        """Every line-up gets the same luck, so that runs can be compared deal by deal."""
        design: Any = {"deals": deals, "seed": self.seed, "duplicate": True}
        experiment = prepare(self.game, knobs=knobs, lineups=lineups, **design)
        experiment = replace(experiment, checks_strength=checked)
        return run_experiment(experiment, jobs=self.jobs, trainings_shown=self.shown)


def lone_bot(run: Run) -> Bot:
    """Of a run that has one, with all that it has learnt."""
    return run.code_of(run.plan.cells[0], ())[2][0]


@dataclass
class Games:
    """At one setting. `strong` is the learner playing itself, unless one of the game's bots beats
    it: then it is that one."""

    session: Session
    knobs: dict[str, Any]
    learner: Bot
    level: float
    weights: Weights = field(init=False)
    strong: Run = field(init=False)

    def __post_init__(self) -> None:
        session = self.session
        while True:
            began = time.monotonic()
            run = self.strong = session.run(
                self.knobs, [[self.learner]], session.deals, checked=True
            )
            self.weights = lone_bot(run).learned
            if not self.doubt or session.seconds_left < 4 * (time.monotonic() - began):
                break
            practice = {"practice": int(self.weights.networks["practice"].max())}
            practice["practice"] *= 2 if self.learner.start else 1
            self.learner = replace(
                self.learner, values={**self.learner.values, **practice}, start=self.weights
            )
        beaten_by = (worst.rival for worst in strength.unsettled(run.plan, run.plan.cells).values())
        for rival in (session.game.bots[one] for one in beaten_by if one in session.game.bots):
            self.strong = session.run(self.knobs, [[rival]], session.deals)

    def seconds_for(self, deals: int) -> float:
        """That so many strong games take."""
        began = time.monotonic()
        self.session.run(self.knobs, [[self.best]], deals)
        return time.monotonic() - began

    def seconds_to_learn(self) -> float:
        """Judged by the speed of play, as its trainings may have come from the cache."""
        deals = max(self.session.deals // 8, 1)
        practice = self.weights.networks["practice"].sum() / self.session.moves  # in games
        return self.seconds_for(deals) / deals * (self.session.deals + _LEARNING * practice)

    @property
    def doubt(self) -> str:
        """Why nothing may rest on the strong games, if nothing may."""
        why = strength.note_on(self.strong.plan, self.strong.plan.cells, advises=False)
        return why and f"{why} A larger budget would let it practise more."

    @cached_property
    def best(self) -> Bot:
        return lone_bot(self.strong)

    @property
    def who(self) -> str:
        return "strong players" if self.best.learner else f"players like {self.best.name}"

    @cached_property
    def setting(self) -> dict[str, Any]:
        return self.strong.plan.settings[0]

    @property
    def seats(self) -> int:
        return self.session.game.seats(self.setting)

    @cached_property
    def has_rivals(self) -> bool:
        """Whether one seat can win as another loses, even if all can lose too."""
        if self.seats == 1 or self.session.game.has_rivals(self.setting):
            return self.seats > 1
        return bool(self.casual[RANDOM].seats.groupby("game_id")["won"].nunique().max() > 1)

    @property
    def is_for_wins(self) -> bool:
        return self.session.game.objective != "score"

    def results(self, run: Run) -> pd.DataFrame:
        """Wins or scores: a row for each deal of a run with one line-up, and a column a seat."""
        column = run.seats["won" if self.is_for_wins else "score"]
        return pd.DataFrame(column.to_numpy(float).reshape(-1, self.seats))

    @cached_property
    def unit(self) -> float:
        """Twice the standard deviation of a fair result, which is 1 for a win between two."""
        if not self.is_for_wins:
            runs = self.strong, self.casual[RANDOM]
            strong, random = (float(self.results(run).to_numpy().std()) for run in runs)
            return 2 * max(strong, random / 4)  # as the best play may always score the same
        return 2 * (self.seats - 1) ** 0.5 / self.seats if self.has_rivals else 1.0

    def compare(self, first: Pairing, second: Pairing, deals: int) -> tuple[pd.Series, float, Run]:
        """How much better the first's bot fares than the second's, and what it wins or scores."""
        teams = self.session.game.teams(self.setting)
        seatings = [in_every_seat(bot, [rest], self.seats, teams) for bot, rest in (first, second)]
        lineups = [lineup for own in seatings for _, lineup in own]
        run = self.session.run(self.knobs, lineups, deals // self.seats)
        metric = SHARED_METRICS["win_rate" if self.is_for_wins else "mean_score"]
        arms = [wins_of(run, own).of(metric.counts, metric.per, metric.kind) for own in seatings]
        lead = summary.table(rows_of("bot", [first[0].label], [arms]), self.level, False).iloc[0]
        return lead, estimate(arms[0]).value.item(), run

    def can_deny(self, names: Collection[str]) -> bool:
        return self.session.game.deniable(names).keys() >= {*names}

    def loss(self, denied: Collection[str]) -> pd.Series:
        """What the best bot loses against itself when it may not make some moves."""
        best, hampered = self.best, replace(self.best, without=tuple(sorted(denied)))
        try:
            return self.compare((best, best), (hampered, best), self.session.deals)[0]
        except PlayError as error:
            if ENDLESS not in str(error):
                raise
            return pd.Series(math.inf, ENDS)  # it is left with a move that gets nowhere

    def loss_text(self, loss: pd.Series) -> str:
        """`0.1 points of win rate (-0.3 to 0.5)`."""
        if not self.is_for_wins:
            return estimate_text(dict(loss), False, "in score")
        value, low, high = (f"{100 * loss[end]:z.1f}" for end in ENDS)
        return f"{value} points of win rate ({low} to {high})"

    @cached_property
    def casual(self) -> dict[str, Run]:
        """Random play, and each of the game's usual bots playing itself."""
        game, deals = self.session.game, min(self.session.deals, _CASUAL_DEALS * self.session.scale)
        bots = [game.bot(name) for name in dict.fromkeys([RANDOM, *game.default_bots])]
        quick = [bot for bot in bots if bot.kind not in HELPERS]
        return {bot.label: self.session.run(self.knobs, [[bot]], deals) for bot in quick}

    @cached_property
    def moves(self) -> pd.DataFrame:
        return self.strong.moves(_WATCHED_DEALS)

    @cached_property
    def random_moves(self) -> pd.DataFrame:
        return self.casual[RANDOM].moves(_WATCHED_DEALS // 3)

    def example(self, game_ids: Any) -> Callable[[], Replay] | None:
        """The one of these strong games that is nearest to the usual length, of the first few."""
        games = self.strong.games.set_index("game_id")["length"]
        lengths = games[pd.unique(pd.Series(game_ids, dtype=np.int64))[:50]]
        if lengths.empty:
            return None
        return partial(self.strong.replay, int((lengths - lengths.median()).abs().idxmin()))
