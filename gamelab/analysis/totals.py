"""A metric's numerator and denominator for each deal, read a window of deals at a time."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from gamelab.analysis.groups import Group, Query
from gamelab.analysis.intervals import Estimate, Moments
from gamelab.analysis.splits import passing
from gamelab.analysis.trainings import by_training, trainings_of
from gamelab.engine.batch import Batch
from gamelab.engine.formulas import evaluate, is_linear, names_in
from gamelab.engine.keyed import Keyed, Label
from gamelab.engine.metrics import SEATS_THAT_WON
from gamelab.engine.state import MAX_SEATS, NOBODY, is_among
from gamelab.inputs.errors import InputError
from gamelab.runs.blocks import Block
from gamelab.runs.plan import WINDOW, Cell
from gamelab.runs.results import Results

_MAX_THRESHOLDS = 200


class _Ends:
    """The `end` column, which formulas compare with text."""

    def __init__(self, batch: Batch) -> None:
        self._codes, self._names = batch.columns["end"][:, None], batch.ends

    def __eq__(self, name: object) -> Any:
        return self._codes == (self._names.index(name) if name in self._names else -1)

    def __ne__(self, name: object) -> Any:
        return ~(self == name)


class _Winners(np.lib.mixins.NDArrayOperatorsMixin):
    """A `winner` column with shared wins. A comparison holds if it does for any of the winners.

    As a number, it is the lowest of them.
    """

    def __init__(self, column: np.ndarray) -> None:
        self._column = column
        self._lowest = np.where(column < NOBODY, np.bitwise_count(~column & column - 1), column)

    def __array__(self, dtype: Any = None, copy: Any = None) -> np.ndarray:
        return np.array(self._lowest, dtype)

    def __eq__(self, seat: Any) -> Any:
        place = np.clip(seat, 0, MAX_SEATS).astype(int)
        return (self._lowest == seat) | ((place == seat) & is_among(self._column, place))

    def __ne__(self, seat: Any) -> Any:
        return ~(self == seat)

    def __gt__(self, seat: Any) -> Any:
        return self._highest > seat

    def __ge__(self, seat: Any) -> Any:
        return self._highest >= seat

    @property
    def _highest(self) -> np.ndarray:
        return np.where(self._column < NOBODY, np.frexp(self._column)[1] - 1, self._column)


class Totals:
    """One group's per-deal totals. `keys` labels their columns."""

    def __init__(
        self,
        run: Results,
        query: Query,
        group: Group,
        keys: list[Label] | None = None,
        among: Iterable[Cell] = (),
    ) -> None:
        """In an unfinished run, only deals that its cells and those `among` all finished count."""
        self.query, self.metric, self.plan = query, query.metric, run.plan
        self._run, self._group, self._among = run, group, among
        self._settings = list(dict.fromkeys(cell.setting for cell in group.members))
        blocks = run.comparable([*group.members, *among])
        self._windows: dict[int, list[tuple[Cell, Block]]] = defaultdict(list)
        for cell in group.members:
            for block in blocks[cell.first_id]:
                self._windows[block.deals.start // WINDOW * WINDOW].append((cell, block))
        self.cells, self.trainings = list(group.members), trainings_of(group.members)
        # What reading has shown so far.
        self.ends: set[str] = set()
        self.met = False  # whether any game passed the filters
        self.levels: set[float] = set()  # two of the values that games had, if they had two
        self._chances: dict[tuple[Any, ...], Counter[tuple[Cell, int]]] = defaultdict(Counter)
        self._seats = sum(map(len, group.members.values()))
        schema = self.plan.schema
        self._kinds = schema.game_counts | schema.seat_counts
        self._threshold = next(iter(self.metric.threshold), None)
        self.keys = self._keys() if keys is None else keys
        self._sums_into: dict[int, np.ndarray | None] = {}
        self._filters = query.filters(group)

    def of(self, counts: str, per: str = "1", kind: str = "") -> "Totals":
        """The same games, under other formulas, and perhaps as another kind of metric."""
        other = Totals(self._run, self.query, self._group, self.keys, self._among)
        other.ends = self.ends
        other.metric = replace(self.metric, counts=counts, per=per, kind=kind or self.metric.kind)
        return other

    def _keys(self) -> list[tuple[Any, ...]]:
        if not self.query.keys:
            return [()]
        if not self._threshold:
            places = (place for setting in self._settings for place in self._places(setting))
            return list(dict.fromkeys(place for place in places if place is not None))
        if self._threshold in self.query.where:
            return [(value,) for value in self.query.where[self._threshold]]
        settings = [self.plan.settings[index] for index in self._settings]
        top = max((evaluate(self.metric.threshold[2], s.__getitem__) for s in settings), default=0)
        return [(v,) for v in range(1, int(top) + 1, max(1, math.ceil(top / _MAX_THRESHOLDS)))]

    def _places(self, setting: int) -> list[tuple[Any, ...] | None]:
        """For each place in a tally, the key that it counts towards, unless it is filtered out."""
        labels = self.plan.keys[setting]
        asked = [list(labels).index(name) for name in self.query.keys]
        return [
            tuple(row[at] for at in asked) if self.query.keeps(labels, row) else None
            for row in zip(*labels.values(), strict=True)
        ]

    @cached_property
    def _sums_first(self) -> bool:
        """Whether each tally can be added up before the formulas see it, which is far quicker."""
        wide = [name for name, kind in self._kinds.items() if kind in ("tally", "bits")]
        split = {*self.query.keys, *self.query.where} & set(self.metric.keys)
        return not split and all(is_linear(f, wide) for f in (self.metric.counts, self.metric.per))

    def _projection(self, setting: int) -> np.ndarray | None:
        """The matrix that adds a tally's places up into keys; None for a metric with no tally."""
        if setting not in self._sums_into:
            tallied = any(self._kinds.get(name) in ("tally", "bits") for name in self.metric.names)
            matrix = None
            placed = self.metric.keys and not self._threshold and not self.query.counted
            if not self._sums_first and (tallied or placed):
                places = self._places(setting)
                matrix = np.array([[place == key for key in self.keys] for place in places], float)
            self._sums_into[setting] = matrix
        return self._sums_into[setting]

    def _lookup(self, name: str, batch: Batch, cell: Cell, seat: int) -> Any:
        setting = self.plan.settings[cell.setting]
        if name == self._threshold:
            if self.query.keys:
                return np.array([[key[0] for key in self.keys]])
            usual = evaluate(self.metric.threshold[1], setting.__getitem__)
            return self.query.where.get(name, [usual])[0]
        if name == SEATS_THAT_WON:
            winner = batch.columns["winner"][:, None]
            return np.where(winner < NOBODY, np.bitwise_count(winner), winner != NOBODY)
        if name in ("winner", "won"):
            winner = batch.columns["winner"][:, None]
            if winner.min(initial=0) >= NOBODY:
                return winner == seat if name == "won" else winner
            return is_among(winner, seat) if name == "won" else _Winners(winner)  # type: ignore[abstract]
        if name == "end":
            return _Ends(batch)
        if name not in self._kinds:
            return {"seat": seat, "seats": len(cell.lineup), **setting}[name]
        column = batch.columns[self._stored_as(name, seat)]
        if self._kinds[name] == "keyed":
            return self._by_key(column, self.plan.schema.count_keys[name])
        if self._sums_first and self._kinds[name] == "bits":
            return np.bitwise_count(column.astype(np.uint64))[:, None]
        if self._sums_first and column.ndim == 2:
            small = column.itemsize == 1 and column.shape[1] <= 256
            return np.einsum("dk->d", column, dtype=np.uint16 if small else np.int64)[:, None]
        if self._kinds[name] == "bits":
            width = len(next(iter(self.plan.keys[cell.setting].values())))
            octets = np.ascontiguousarray(column, "<i8").view(np.uint8)
            return np.unpackbits(octets, bitorder="little").view(bool).reshape(-1, 64)[:, :width]
        return column if column.ndim == 2 else column[:, None]

    def _by_key(self, column: Keyed, keys: tuple[str, ...]) -> np.ndarray:
        """Added up over the keys that are not asked for, and repeated over those that it lacks."""
        asked = self.query.keys
        shared = [key for key in asked if key in keys]
        rows = [tuple(row[asked.index(key)] for key in shared) for row in self.keys]
        places = {row: place for place, row in enumerate(dict.fromkeys(rows))}
        targets = [
            places.get(tuple(label[keys.index(key)] for key in shared), -1)
            if self.query.keeps(keys, label)
            else -1
            for label in column.labels
        ]
        sums = column.spread(targets, len(places))
        return sums if len(places) == len(rows) else sums[:, [places[row] for row in rows]]

    def _stored_as(self, name: str, seat: int) -> str:
        if name in self.plan.schema.seat_counts:
            return f"{name}_{seat}"
        return "winner" if name in ("won", SEATS_THAT_WON) else name

    def values(
        self, start: int, *formulas: str, left_out: float = 0
    ) -> Iterator[tuple[Cell, int, slice, list[Any]]]:
        """The formulas' values for each member's games in a window, and where in it they lie.

        A game that a split leaves out has the value `left_out`.
        """
        names = {name for formula in formulas for name in names_in(formula)}
        names &= {*self._kinds, "winner", "won", SEATS_THAT_WON, "end"}
        for cell, block in self._windows.get(start, ()):
            seats = self._group.members[cell]
            columns = {self._stored_as(name, seat) for name in names for seat in seats}
            columns |= {split.column(seat) for split, _ in self._filters for seat in seats}
            batch = block.read(columns or ["winner"])
            self.ends.update(batch.ends)
            rows = slice(block.deals.start - start, block.deals.stop - start)
            for seat, kept in self._kept(batch, seats):
                known = {
                    name: self._lookup(name, batch, cell, seat)
                    for f in formulas
                    for name in names_in(f)
                }
                values = [evaluate(formula, known.__getitem__) for formula in formulas]
                if kept is not None:
                    values = [np.where(kept[:, None], value, left_out) for value in values]
                    self.met |= bool(kept.any())
                yield cell, seat, rows, values

    def _kept(self, batch: Batch, seats: list[int]) -> list[tuple[int, np.ndarray | None]]:
        """Each seat, and which games count for it; None for all. A metric of the whole game
        counts one once, however many of its seats match."""
        if not self._filters:
            return [(seat, None) for seat in seats]
        kept = [passing(self._filters, batch, seat) for seat in seats]
        if self.query.per_seat:
            return list(zip(seats, kept, strict=True))
        return [(seats[0], np.logical_or.reduce(kept))]

    @property
    def starts(self) -> list[int]:
        return sorted(self._windows)

    def window(self, start: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Which deals of a window were played, and their y and x, each shaped (deals, keys)."""
        size = min(WINDOW, self.plan.deals - start)
        played = np.zeros(size, bool)
        totals = np.zeros((2, size, len(self.keys)))
        # Tallies are added up as they come, and sorted into keys once for each setting.
        tallies: list[Any] = [None, None]
        setting = -1

        def sort_into_keys() -> None:
            for total, tally in zip(totals, tallies, strict=True):
                if tally is not None:
                    matrix: Any = self._projection(setting)
                    total += tally @ (matrix if tally.shape[1] > 1 else matrix.sum(0)[None])
            tallies[:] = None, None

        for cell, seat, rows, values in self.values(start, self.metric.counts, self.metric.per):
            played[rows] = True
            self._note(cell, seat, rows.stop - rows.start, *values)
            if cell.setting != setting:
                sort_into_keys()
                setting = cell.setting
            for side, value in enumerate(values):
                if self._projection(setting) is None:
                    totals[side, rows] += value
                    continue
                value = np.atleast_2d(value)
                if tallies[side] is None:
                    tallies[side] = np.zeros((size, value.shape[1]), self._sum_type(value.dtype))
                elif not np.can_cast(self._sum_type(value.dtype), tallies[side].dtype):
                    tallies[side] = tallies[side].astype(self._sum_type(value.dtype))
                tallies[side][rows] += value
        sort_into_keys()
        return played, totals[0], totals[1]

    def _note(self, cell: Cell, seat: int, games: int, y: Any, x: Any) -> None:
        if np.ndim(x) and len(x) == games:
            games = int(np.count_nonzero(x.any(1) if x.shape[1] > 1 else x))
        self._chances[self.plan.seed_names(cell)][cell, seat] += games
        if len(self.levels) < 2 and self.metric.kind == "mean":
            with np.errstate(divide="ignore", invalid="ignore"):
                each = np.ravel(np.divide(y, x))
            if len(each := each[np.isfinite(each)]):
                self.levels |= {each.min(), each.max()}

    @property
    def seeds(self) -> int:
        """How many of the games read had a denominator, and a seed that no other shared."""
        return sum(max(counts.values()) for counts in self._chances.values())

    def _sum_type(self, values: np.dtype[Any]) -> type:
        """The narrowest, and so the quickest, type that can hold every seat's tallies added up."""
        if values.kind == "f" or values.itemsize > 2:
            return np.float64
        most = self._seats * 256**values.itemsize
        return np.int16 if most < 2**15 else np.int32 if most < 2**31 else np.float64


def estimate(*arms: Totals) -> Estimate:
    """One arm's ratio, or the first of two less the second, deal by deal."""
    moments, kind = Moments(2 * len(arms), len(arms[0].keys)), arms[0].metric.kind
    trainings = math.gcd(*(arm.trainings for arm in arms))
    trained = np.zeros((2 * len(arms), trainings, len(arms[0].keys)))
    for start in sorted({start for arm in arms for start in arm.starts}):
        windows = [arm.window(start) for arm in arms]
        played = int(np.logical_or.reduce([window[0] for window in windows]).sum())
        totals = [total for window in windows for total in window[1:]]
        moments.add(played, *totals)
        if trainings:
            trained += [by_training(total, start, trainings) for total in totals]
        if kind != "rate" or len(arms) == 2:
            moments.add_shape(played, *totals)
    # Seats may differ and still add up to a constant, as chips do. Two arms that agree may not.
    differed = len(arms[0].levels) > 1 and (len(arms) == 1 or moments.is_steady())
    fixed = arms[0].metric.names <= {"seat", "seats", *arms[0].plan.settings[0]}
    found = Estimate.of(kind, moments, min(arm.seeds for arm in arms), differed or fixed)
    if found.kind == "rate" and ((found.value < 0) | (found.value > 1 + 1e-9)).any():
        raise InputError(
            f"{arms[0].query.name} is declared as a rate, but lies outside 0 to 1. Make it a mean."
        )
    return found.across(trained) if trainings else found
