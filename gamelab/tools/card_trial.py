"""One bot at one setting: what it does with each card, what a copy is worth to it, and what it
loses when denied one."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import scipy

from gamelab.analysis import card_metrics, strength, summary
from gamelab.analysis.card_worth import Luck
from gamelab.analysis.run import Run
from gamelab.analysis.totals import Totals
from gamelab.backends.python.observers import KEY, LUCK, NO_CARD, OBSERVER, CardMoves, Design
from gamelab.backends.python.rulebook import PlainRulebook
from gamelab.engine.batch import Batch
from gamelab.engine.bots import Bot
from gamelab.engine.metrics import SHARED_METRICS
from gamelab.engine.rng import MAX_SEED, child_seed
from gamelab.engine.state import is_among
from gamelab.players.learner import Weights
from gamelab.players.trainings import Strength
from gamelab.runs import progress, training
from gamelab.runs.experiment import Experiment, prepare
from gamelab.runs.workers import get_ready
from gamelab.tools.sweeps import run_experiment
from gamelab.tools.worth import in_every_seat, rows_of, wins_of

_USUAL_CHANCE = 0.25  # that a seat's choice of a card is left to a lottery
_AT_ONCE = 12_000  # games, whose counts are in memory together
_TRAININGS = 2
# A learner's decisions, from the start or from one under other rules. Short games need fewer.
_FROM_NOTHING, _CARRYING_ON, _PRACTICE_GAMES = 600_000, 200_000, 10_000
_SLOWER_IN_PYTHON = 10


@dataclass
class CardTrial:
    game: PlainRulebook
    bot: Bot
    knobs: dict[str, Any]
    design: dict[str, Any]  # deals, seed and duplicate
    lotteries: int  # games
    folder: Path | None  # of a stored run, which has what its learner learnt
    level: float
    jobs: int | None
    shown: bool
    taught: tuple[str, ...] = ()  # cards that its learner is made to take as it trains
    notes: list[str] = field(default_factory=list, init=False)

    @property
    def measure(self) -> str:
        return "mean_score" if self.game.objective == "score" else "win_rate"

    @cached_property
    def setting(self) -> dict[str, Any]:
        return self.game.setting(self.knobs, bots=[self.bot])

    @cached_property
    def cards(self) -> CardMoves:
        return self.game.card_moves(self.setting)

    @property
    def seats(self) -> int:
        return self.game.seats(self.setting)

    def experiment(
        self, lineups: Sequence[Sequence[Bot]], design: Design | None = None, **changes: int
    ) -> Experiment:
        game = self.game.observed if design else self.game
        knobs = self.knobs | ({OBSERVER: design.as_knob()} if design else {})
        if self.game.runs_compiled(list(chain(*lineups))):
            with progress.compiling(self.shown):
                game.speed_up(list(chain(*lineups)))
        return prepare(game, knobs=knobs, lineups=lineups, **self.design | changes).unchecked()

    @cached_property
    def _weights(self) -> Weights | None:
        design = Design(self.cards, self.cards.choosing, {NO_CARD: 0}, self.taught)
        mirror = self.experiment([[self.bot]], design if self.taught else None)
        if self.folder:
            training.recall(mirror, self.folder)
        get_ready(mirror, mirror.plan.cells, self.jobs, shown=self.shown)
        return next(iter(mirror.learned.values()), None)

    def _played(self, experiment: Experiment) -> Run:
        """A learner keeps what it has learnt, whatever is done to it here."""
        if weights := self._weights:
            experiment.learned.update({(0, label): weights for label in experiment.bots})
        return run_experiment(experiment, jobs=self.jobs)

    def unsettled(self, known: Strength | None = None) -> str:
        """Why no verdict may rest on the bot here, if none may. It is checked unless `known`."""
        mirror = replace(self.experiment([[self.bot]], deals=1), checks_strength=True)
        if known:
            mirror.plan.strength[0, self.bot.label] = known
        if training.unchecked(mirror) and self._weights:
            mirror.learned[0, self.bot.label] = self._weights
            run_experiment(mirror, jobs=self.jobs, trainings_shown=self.shown)
        return strength.note_on(mirror.plan, mirror.plan.cells)

    def at(self, knobs: Mapping[str, Any]) -> "CardTrial":
        """A quicker trial under slightly other rules, to which a learner carries on."""
        bot = self._learner() if self.bot.kind == "learner" else self.bot
        changed = self.knobs | {**knobs}
        return replace(self, bot=bot, knobs=changed, lotteries=self.lotteries // 2, folder=None)

    def by_a_learner(self, taught: Sequence[str]) -> "CardTrial":
        knobs = {k: v for k, v in self.knobs.items() if k.split(".")[0] not in self._bot_names}
        own = self._learner(), knobs, self.design, self.lotteries // 2, None
        return CardTrial(self.game, *own, self.level, self.jobs, self.shown, tuple(taught))

    @property
    def _bot_names(self) -> set[str]:
        return {bot.name for bot in self.bot.with_helpers} - self.game.knobs.keys()

    def _learner(self) -> Bot:
        learner = self.game.bot("learner")
        share = _CARRYING_ON / _FROM_NOTHING if self._weights else 1
        share /= 1 if self.game.runs_compiled([learner]) else _SLOWER_IN_PYTHON
        practice = share * min(_FROM_NOTHING, _PRACTICE_GAMES * max(self._moves, 4))
        values = {"practice": round(practice), "trainings": _TRAININGS}
        return replace(learner, values=values, start=self._weights)

    @cached_property
    def watched(self) -> Run:
        """Its games on the run's own deals, with a `Tally` of each card."""
        experiment = self.experiment([[self.bot]], Design(self.cards))
        self._weights  # noqa: B018 (so that its progress is shown first)
        with progress.Stage("Watching the cards", self.shown):
            return self._played(experiment)

    @cached_property
    def _moves(self) -> int:
        """In a game, roughly."""
        run = self._played(self.experiment([[self.bot]], deals=8))
        return math.ceil(len(run.moves(8)) / 8)

    def observed(self, where: Mapping[str, object]) -> dict[str, pd.DataFrame]:
        """For each of `card_metrics`, its estimate and interval by card."""
        figures, notes = card_metrics.measured(self.watched, self.cards, where, self.level)
        self.notes += notes
        return figures

    @cached_property
    def luck(self) -> Luck:
        cards, offers = self.cards, card_metrics.totals(self.watched, "offers_", self.cards)
        is_drawn = card_metrics.totals(self.watched, "shuffled_", cards).any()
        kinds = cards.choosing if cards.is_market or not is_drawn else ()
        # A card that is seldom on offer must be tried on more of those occasions.
        usual = offers[offers > 0].median() if offers.any() else 1.0
        chances = (_USUAL_CHANCE * usual / offers.clip(lower=1e-9)).clip(_USUAL_CHANCE, 1)
        design = Design(cards, kinds, chances.round(3).to_dict())
        parts = list(self._lottery_games(design))
        luck, copies = (scipy.sparse.vstack([one[at] for one in parts], "csr") for at in (0, 1))
        result, deal, place = (np.concatenate([one[at] for one in parts]) for at in (2, 3, 4))
        result -= pd.Series(result).groupby(place).transform("mean").to_numpy()
        return Luck(luck, copies, result, deal, self.bot.trainings(self.setting))

    def _lottery_games(self, design: Design) -> Iterator[tuple[Any, ...]]:
        rounds = math.ceil(self.lotteries / _AT_ONCE)
        with progress.Stage("Trying each card", self.shown, rounds) as stage:
            for number in range(rounds):
                seed = child_seed(self.design["seed"], number) % MAX_SEED
                deals = max(self.lotteries // rounds, 2)
                run = self._played(self.experiment([[self.bot]], design, deals=deals, seed=seed))
                for block in chain(*run.blocks.values()):
                    for seat in range(self.seats):
                        yield self._of_seat(block.read(), seat, np.array(block.deals))
                stage.finished += 1

    def _of_seat(self, batch: Batch, seat: int, deals: np.ndarray) -> tuple[Any, ...]:
        places = {name: place for place, name in enumerate(self.cards.names)}

        def by_card(count: str) -> scipy.sparse.csr_array:
            column = batch.columns[f"{count}_{seat}"]
            at = np.array([places.get(label[0], len(places)) for label in column.labels], np.int32)
            entries = column.amounts, (column.games, at[column.places])
            return scipy.sparse.csr_array(entries, (len(batch), len(places) + 1))

        won = is_among(batch.columns["winner"], seat)
        result = won if self.measure == "win_rate" else batch.columns[f"score_{seat}"]
        seats = np.full(len(deals), seat)
        return by_card(LUCK), by_card("takes_")[:, :-1], result.astype(float), deals, seats

    def denied(self, bans: Sequence[Sequence[str]], **changes: int) -> Iterator[list[Totals]]:
        """For each ban of some cards, what the bot gets with every card and what it gets under the
        ban, from each seat in turn. A few are played at a time."""
        bot, metric = self.bot, SHARED_METRICS[self.measure]
        step = max(3 * _AT_ONCE // (self.seats * (self.design | changes)["deals"]), 1)

        def results(bots: list[Bot]) -> list[Totals]:
            seatings = [in_every_seat(one, [bot], self.seats) for one in bots]
            lineups = [lineup for own in seatings for _, lineup in own]
            run = self._played(self.experiment(lineups, None, **changes))
            return [wins_of(run, own).of(metric.counts, metric.per, metric.kind) for own in seatings]

        (whole,) = results([bot])
        with progress.Stage("Denying each card", self.shown, len(bans)) as stage:
            for first in range(0, len(bans), step):
                some = [sorted({*bot.without, *map(str, ban)}) for ban in bans[first : first + step]]
                for other in results([replace(bot, without=tuple(ban)) for ban in some]):
                    yield [whole, other]
                    stage.finished += 1

    def losses(self, cards: Sequence[str], where: Mapping[str, object]) -> pd.DataFrame:
        arms = self.denied([[card] for card in cards])
        rows = [rows_of(KEY, [str(card)], [own])[0] for card, own in zip(cards, arms, strict=True)]
        doubts = {one.found.caution(self.level) for one in rows if one.found.value.any()} - {""}
        self.notes += [f"Do not rely on the interval of loss: it {why}." for why in sorted(doubts)]
        return summary.table(rows, self.level, True).set_index(KEY)
