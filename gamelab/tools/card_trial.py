"""One bot at one setting, and the games that show what its cards are worth."""

import math
from collections.abc import Mapping, Sequence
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
from gamelab.backends.python.card_moves import CardMoves
from gamelab.backends.python.observers import DRAWN_BY_LUCK, KEY, LUCK, OBSERVER, Design
from gamelab.backends.python.rulebook import PlainRulebook
from gamelab.engine.batch import Batch
from gamelab.engine.bots import Bot
from gamelab.engine.knob_parts import whole_of
from gamelab.engine.metrics import SHARED_METRICS
from gamelab.engine.rng import MAX_SEED, lineup_seed
from gamelab.engine.state import is_among
from gamelab.players.learner import Weights
from gamelab.players.trainings import Strength
from gamelab.runs import progress, training
from gamelab.runs.experiment import Experiment, prepare
from gamelab.runs.workers import get_ready
from gamelab.tools.sweeps import run_experiment
from gamelab.tools.worth import in_every_seat, rows_of, wins_of

Faction = str | None  # None stands for them all

_LOTTERIES = 2.5  # for a seat in a game. Many more would change how the game goes.
_CHANCES = 0.1, 0.3  # that a lottery makes a seat's choice of a card
_FEWEST_CARDS, _MOST_CARDS = 12, 100  # that the number of games with lotteries goes by
_MOST_FIGURES = 30_000_000  # a seat's luck with a card
_AT_ONCE = 12_000  # games, whose counts are in memory together
# A learner's decisions, from the start or from one under other rules. Short games need fewer.
_FROM_NOTHING, _CARRYING_ON, _PRACTICE_GAMES = 600_000, 200_000, 10_000
_SLOWER_IN_PYTHON = 10


@dataclass
class CardTrial:
    game: PlainRulebook
    bot: Bot
    knobs: dict[str, Any]
    design: dict[str, Any]  # deals, seed and duplicate
    tries: int  # deals with lotteries, for each card and seat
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
        return self.game.setting(knobs_for(self.game, self.knobs, []))

    @cached_property
    def cards(self) -> CardMoves:
        return self.game.card_moves(self.setting)

    @property
    def seats(self) -> int:
        return self.game.seats(self.setting)

    def where(self, faction: Faction) -> dict[str, object]:
        return {} if faction is None else {self.game.schema.faction: faction}

    def experiment(
        self, lineups: Sequence[Sequence[Bot]], design: Design | None = None, **changes: Any
    ) -> Experiment:
        game, bots = self.game.observed if design else self.game, list(chain(*lineups))
        knobs = knobs_for(game, self.knobs, bots) | ({OBSERVER: design.as_knob()} if design else {})
        made = prepare(game, knobs=knobs, lineups=lineups, **self.design | changes).unchecked()
        if self.game.runs_compiled(bots):
            with progress.compiling(self.shown):
                game.speed_up(bots)
                game.compile(bots, made.plan.settings[0])
        return made

    def trained(self, experiment: Experiment) -> Experiment:
        if self.folder:
            training.recall(experiment, self.folder)
        get_ready(experiment, experiment.plan.cells, self.jobs, shown=self.shown)
        return experiment

    @cached_property
    def _weights(self) -> Weights | None:
        design = Design(
            self.cards, self.cards.taking, groups=tuple((card,) for card in self.taught)
        )
        mirror = self.experiment([[self.bot]], design if self.taught else None)
        return next(iter(self.trained(mirror).learned.values()), None)

    def _ready(
        self, lineups: Sequence[Sequence[Bot]], design: Design | None = None, **changes: Any
    ) -> Experiment:
        """A learner keeps what it has learnt, whatever is done to it here."""
        weights, made = self._weights, self.experiment(lineups, design, **changes)
        made.learned.update({(0, label): weights for label in made.bots} if weights else {})
        return made

    def unsettled(self, known: Strength | None = None) -> str:
        """Why no verdict may rest on the bot here, if none may. It is checked unless `known`."""
        mirror = replace(self._ready([[self.bot]], deals=1), checks_strength=True)
        if known:
            mirror.plan.strength[0, self.bot.label] = known
        if training.unchecked(mirror):
            run_experiment(mirror, jobs=self.jobs, trainings_shown=self.shown)
        return strength.note_on(mirror.plan, mirror.plan.cells)

    def at(self, knobs: Mapping[str, Any], tries: int, practice: int = 1) -> "CardTrial":
        """Under slightly other rules, to which a learner carries on for so many times as long."""
        bot = self._learner(practice) if self.bot.kind == "learner" else self.bot
        return replace(self, bot=bot, knobs=self.knobs | {**knobs}, tries=tries, folder=None)

    def by_a_learner(self, taught: Sequence[str]) -> "CardTrial":
        design = self.design | {"deals": max(self.design["deals"], self.tries)}
        knobs = knobs_for(self.game, self.knobs, [])  # or they would change its practice
        changes: Any = {"design": design, "tries": self.tries // 2 + 1, "taught": tuple(taught)}
        return replace(self, bot=self._learner(), knobs=knobs, folder=None, **changes)

    def _learner(self, times: int = 1) -> Bot:
        learner = self.game.bot("learner")
        share = _CARRYING_ON / _FROM_NOTHING if self._weights else 1
        share /= 1 if self.game.runs_compiled([learner]) else _SLOWER_IN_PYTHON
        moves = len(run_experiment(self._ready([[self.bot]], deals=4), jobs=1).moves(4)) / 4
        practice = times * share * min(_FROM_NOTHING, _PRACTICE_GAMES * max(moves, 4))
        values = {"practice": round(practice), "trainings": 1}
        return replace(learner, values=values, start=self._weights)

    @cached_property
    def watched(self) -> Run:
        """Its games on the run's own deals, with a `Tally` of each card."""
        experiment = self._ready([[self.bot]], Design(self.cards))
        with progress.Stage("Watching the cards", self.shown):
            return run_experiment(experiment, jobs=self.jobs)

    def counted(self, count: str, faction: Faction = None) -> pd.Series:
        """One of the tally's counts, by card, for an average player."""
        return card_metrics.mean_of(self.watched, count, self.cards, self.where(faction))

    @cached_property
    def is_drawn(self) -> bool:
        """Whether cards are judged by the luck of the draw, so that no choice need be touched."""
        return not self.cards.is_market and bool(self.counted(DRAWN_BY_LUCK).any())

    @property
    def _kinds(self) -> tuple[str, ...]:
        return () if self.is_drawn else self.cards.choosing

    @cached_property
    def luck(self) -> Luck:
        return self.fresh_luck("cards")

    def fresh_luck(self, name: str = "cards again") -> Luck:
        """On deals that go by the `name`."""
        offers = self.counted("offers_")
        chance = np.clip(_LOTTERIES / max(self.counted("picks_").sum(), 1), *_CHANCES)
        # A card that is seldom on offer must be tried on more of those occasions.
        usual, offers = offers[offers > 0].median() if offers.any() else 1, offers.clip(lower=1e-9)
        most = (_CHANCES[1] * min(usual, 1) / offers).clip(_CHANCES[1], 1)
        chances = (chance * usual / offers).clip(chance, most).round(3)
        count = min(max(len(offers), _FEWEST_CARDS), _MOST_CARDS)
        return self._lotteries(name, Design(self.cards, self._kinds, chances.to_dict()), count)

    def luck_with(self, pairs: Sequence[tuple[str, str]], name: str) -> Luck:
        """A seat that chooses its cards is steered about one of the pairs."""
        design = Design(self.cards, self._kinds, groups=tuple(pairs) * (not self.is_drawn))
        return self._lotteries(name, design, _FEWEST_CARDS)

    def _lotteries(self, subject: str, design: Design, cards: int) -> Luck:
        games = self.tries * self.seats * cards
        games = min(games, _MOST_FIGURES // (self.seats * len(self.cards.names)))
        rounds, parts = math.ceil(games / _AT_ONCE), []
        with progress.Stage(f"Trying {subject}", self.shown, rounds) as stage:
            for number in range(rounds):
                seed = lineup_seed(self.design["seed"], [subject, str(number)]) % MAX_SEED
                experiment = self._ready([[self.bot]], design, deals=games // rounds, seed=seed)
                for block in chain(*run_experiment(experiment, jobs=self.jobs).blocks.values()):
                    batch, numbers = block.read(), np.array(block.deals)
                    parts += [self._of_seat(batch, seat, numbers) for seat in range(self.seats)]
                stage.finished += 1
        *counts, results, deals, seats, factions, rivals = zip(*parts, strict=True)
        luck, copies = (scipy.sparse.vstack(one, "csr") for one in counts)
        result, faction = pd.Series(np.concatenate(results)), np.concatenate(factions)
        usual = result.groupby([np.concatenate(seats), faction, np.concatenate(rivals)])
        over = (result - usual.transform("mean")).to_numpy()
        trainings = len(self._weights.packed) if self._weights else 0
        return Luck(
            luck, copies, over, np.concatenate(deals), faction, trainings, float(result.mean())
        )

    def _of_seat(self, batch: Batch, seat: int, deals: np.ndarray) -> tuple[Any, ...]:
        """Its luck, copies, results, deals and seat; then its faction and its neighbour's."""
        places = {name: place for place, name in enumerate(self.cards.names)}

        def by_card(count: str) -> scipy.sparse.csr_array:
            column = batch.columns[f"{count}_{seat}"]
            at = np.array([places.get(label[0], len(places)) for label in column.labels], np.int32)
            entries = column.amounts, (column.games.astype(np.int32), at[column.places])
            return scipy.sparse.csr_array(entries, (len(batch), len(places) + 1))

        won, faction = is_among(batch.columns["winner"], seat), self.game.schema.faction
        result = won if self.measure == "win_rate" else batch.columns[f"score_{seat}"]
        seats, sides = np.full(len(deals), seat), (seat, (seat + 1) % self.seats)
        factions = [batch.factions(faction, one) if faction else seats for one in sides]
        return by_card(LUCK), by_card("takes_")[:, :-1], result * 1.0, deals, seats, *factions

    def losses(
        self, cards: Sequence[str], factions: Sequence[Faction]
    ) -> dict[Faction, pd.DataFrame]:
        """By card, from each seat in turn. Only a few cards' games are in memory at a time."""
        bot, metric = self.bot, SHARED_METRICS[self.measure]
        step = max(3 * _AT_ONCE // (self.seats * self.design["deals"]), 8)
        rows: dict[Faction, list[summary.Rows]] = {faction: [] for faction in factions}
        with progress.Stage("Denying each card", self.shown, len(cards)) as stage:
            for first in range(0, len(cards), step):
                some = list(map(str, cards[first : first + step]))
                denied = [replace(bot, without=tuple(sorted({*bot.without, c}))) for c in some]
                seatings = [in_every_seat(one, [bot], self.seats) for one in (bot, *denied)]
                experiment = self._ready([lineup for own in seatings for _, lineup in own])
                run = run_experiment(experiment, jobs=self.jobs)
                for faction in factions:
                    wins = (wins_of(run, own, self.where(faction)) for own in seatings)
                    whole, *others = (
                        one.of(metric.counts, metric.per, metric.kind) for one in wins
                    )
                    rows[faction] += rows_of(KEY, some, [[whole, other] for other in others])
                stage.finished += len(some)
        found = (one.found for one in chain(*rows.values()) if one.found.value.any())
        doubts = {one.caution(self.level) for one in found} - {""}
        self.notes += [f"Do not rely on the interval of loss: it {why}." for why in sorted(doubts)]
        return {f: summary.table(own, self.level, True).set_index(KEY) for f, own in rows.items()}


def knobs_for(game: PlainRulebook, knobs: Mapping[str, Any], bots: Sequence[Bot]) -> dict[str, Any]:
    """Without the parameters of bots that will not play."""
    playing = {one.name for bot in bots for one in bot.with_helpers}
    return {
        name: value
        for name, value in knobs.items()
        if "." not in name or whole_of(game.knobs, name)[0] or name.split(".")[0] in playing
    }
