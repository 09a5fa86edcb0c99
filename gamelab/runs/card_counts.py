"""Going through games move by move, to count what each seat did with each card."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np

from gamelab.backends.python.whereabouts import cards_in, holdings, sheets_of
from gamelab.engine.metrics import mean, rate
from gamelab.engine.table import kind_of
from gamelab.kit.verbs import names_card
from gamelab.runs.blocks import HeldBlock
from gamelab.runs.plan import Plan
from gamelab.runs.replay import Sample
from gamelab.runs.results import Results

KEY = "card"
METRICS = {
    "chosen": rate(
        "picks > 0", per="offers > 0", doc="Of players who could choose it, those who ever did."
    ),
    "offered": rate("offers > 0", doc="Players who could choose it at some time."),
    "seen": rate("sights > 0", doc="Players who saw it."),
    "taken": mean("takes", doc="Copies that a player gained after the start."),
    "played": mean("plays", doc="Times that a player played it."),
    "dead": rate(
        "holds > 0 and plays == 0",
        per="holds > 0",
        doc="Of players who had it, those who never played it.",
    ),
    "win_with": rate("won and holds > 0", per="holds > 0", doc="Wins of players who had it."),
    "win_without": rate("won and holds == 0", per="holds == 0", doc="Wins of those who did not."),
}
# A game's own count by card, of one of these names, is used in place of ours.
_OWN_COUNTS = {"seen": "sights", "taken": "takes", "played": "plays"}
_RIDDANCE = ("discard", "trash", "scrap", "pass")  # moves that name a card, and do not use it


class CardCounts:
    """`run` has the games with METRICS. `taking` and `playing` are the kinds of move that do so."""

    def __init__(self, plan: Plan, samples: Iterable[Sample], names: Sequence[str]) -> None:
        """The samples are of one cell, in order of deal."""
        self._places = {str(name): place for place, name in enumerate(names)}
        samples = list(samples)
        sheets = sheets_of(samples[0].game, samples[0].setting).values()
        self._named = cache(lambda move: [one for one in names if names_card(move, one, *sheets)])
        self._shape = len(samples[0].cell.lineup), samples[-1].deals.stop, len(names)
        self._counts: dict[Any, np.ndarray] = defaultdict(lambda: np.zeros(self._shape))
        self._kinds: dict[str, Counter[bool]] = {}  # how often each gained the card that it named
        for sample in samples:
            for deal, actions in zip(sample.deals, sample.recording.actions(), strict=True):
                self._go_through(sample, deal, actions)
        self._is_kept = self._counts["holds"].any() or self._counts["takes"].any()
        self.taking, self.playing = self._sorted_kinds()
        columns = self._columns(plan, samples)
        # Where cards are only collected, none is dead.
        self.unknown = () if self.playing or columns["plays"].any() else ("played", "dead")
        self.run = Results(_plan_with(plan, columns, names), _blocks(samples, columns), None)

    def _sorted_kinds(self) -> tuple[list[str], list[str]]:
        """Taking shows in the seat's cards. If the game keeps none, only the words can tell."""
        kinds = [kind for kind in self._kinds if not kind.lower().startswith(_RIDDANCE)]
        if self._is_kept:
            taking = [kind for kind in kinds if self._kinds[kind][True] > self._kinds[kind][False]]
        else:
            taking = [kind for kind in kinds if not kind.lower().startswith("play")]
        return taking, [kind for kind in kinds if kind not in taking]

    def _add(self, what: str | tuple[str, str], seat: int, deal: int, cards: Iterable[str]) -> None:
        counts = self._counts[what][seat, deal]
        for card in cards:
            counts[self._places[card]] += 1

    def _kind(self, move: str) -> str:
        """A move that is only a card's name has no word of its own."""
        kind = kind_of(move)
        is_name = not hasattr(move, "verb") and move.startswith(tuple(self._named(move)))
        return "" if is_name else kind

    def _go_through(self, sample: Sample, deal: int, actions: list[str]) -> None:
        table, names = sample.game.table(sample.setting, sample.seed_of(deal)), self._places
        held = holdings(table, names)
        for seat, own in enumerate(held):
            self._add("holds", seat, deal, own)
        for action in actions:
            mover, legal = table.to_act or 0, table.legal_actions()
            self._add("sights", mover, deal, {*cards_in([table.seen(mover)], names)})
            move = legal[legal.index(action)] if action in legal else action
            offers = Counter(card for one in legal for card in self._named(one))
            self._add("sights", mover, deal, offers)
            # It is no choice if every move names the card.
            choices = {card for card, moves in offers.items() if moves < len(legal)}
            for one in filter(self._named, legal):
                self._kinds.setdefault(kind := self._kind(one), Counter())
                self._add(("offers", kind), mover, deal, choices.intersection(self._named(one)))
            table.play(move)
            before, held = held, holdings(table, names)
            for seat, (was, now) in enumerate(zip(before, held, strict=True)):
                if now != was:
                    self._add("takes", seat, deal, (now - was).elements())
            if named := self._named(move):
                gained = self._kinds.setdefault(kind := self._kind(move), Counter())
                self._add(("picks", kind), mover, deal, choices.intersection(named))
                self._add(("moves", kind), mover, deal, named)
                gained[any(held[mover][c] > before[mover][c] for c in named)] += 1

    def _over(self, what: str, kinds: list[str]) -> np.ndarray:
        return sum((self._counts[what, kind] for kind in kinds), np.zeros(self._shape))

    def _columns(self, plan: Plan, samples: list[Sample]) -> dict[str, np.ndarray]:
        """Each is shaped (seats, deals, cards)."""
        columns = {name: self._counts[name] for name in ("sights", "takes", "holds")}
        columns["plays"] = self._over("moves", self.playing)
        if not self._is_kept:
            columns["takes"] = self._over("moves", self.taking)
        for count, name in _OWN_COUNTS.items():
            keys = plan.schema.count_keys.get(count, ())
            if KEY in keys and count in plan.schema.seat_counts:
                columns[name] = self._counted(samples, count, keys.index(KEY))
        columns["holds"] = columns["holds"] + columns["takes"] + columns["plays"]
        # The choice that matters is whether to take a card; or, if none is had that way, to use it.
        kinds = self.taking or self.playing
        return columns | {name: self._over(name, kinds) for name in ("offers", "picks")}

    def _counted(self, samples: list[Sample], count: str, key: int) -> np.ndarray:
        def spread(column: Any) -> np.ndarray:
            places = [self._places.get(label[key], -1) for label in column.labels]
            return column.spread(places, len(self._places))

        return np.stack(
            [
                np.concatenate([spread(one.rows.columns[f"{count}_{seat}"]) for one in samples])
                for seat in range(self._shape[0])
            ]
        )


def _plan_with(plan: Plan, columns: Iterable[str], names: Sequence[str]) -> Plan:
    schema = replace(
        plan.schema,
        game_counts={},
        seat_counts=dict.fromkeys(columns, "tally"),
        count_keys={},
        metrics={name: replace(metric, keys=(KEY,)) for name, metric in METRICS.items()},
    )
    return replace(plan, schema=schema, keys=[{KEY: list(map(str, names))}])


def _blocks(samples: list[Sample], columns: dict[str, np.ndarray]) -> Iterable[HeldBlock]:
    for sample in samples:
        added = {
            f"{name}_{seat}": own[sample.deals.start : sample.deals.stop]
            for name, column in columns.items()
            for seat, own in enumerate(column)
        }
        yield sample.with_counts(added)
