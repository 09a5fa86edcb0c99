"""What every backend does with a `State`: play, record, play out and practise.

Each job runs compiled if it can. Otherwise, or to explain an error, it steps through tables.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from functools import partial
from typing import Any, TypeVar

import numpy as np

from gamelab.backends.function_bots import function_player
from gamelab.backends.stepping import TableState, thinking_player
from gamelab.engine import playing
from gamelab.engine.batch import Batch, BotFailed, Fault, batch_of
from gamelab.engine.bots import Bot
from gamelab.engine.knobs import Setting
from gamelab.engine.recording import Categorical, Recording
from gamelab.engine.records import make_dtype
from gamelab.engine.rng import Stream, child_seed
from gamelab.engine.rulebook import Lineups, Player, Rulebook
from gamelab.engine.state import MAX_SEATS
from gamelab.engine.table import Table, kind_of
from gamelab.inputs.errors import FAILURES, InputError, PlayError
from gamelab.inputs.ownership import explained
from gamelab.jit.compiler import Kernel
from gamelab.jit.runaway import Runaway
from gamelab.players import ppo
from gamelab.players.buffer import RolloutBuffer, empty
from gamelab.players.trainings import trained

T = TypeVar("T")

_RECORDED_AT_ONCE = 16_384  # moves
_SET_UP_AT_ONCE = 128  # deals, for practice from a position that Python must lay out


class Runner(ABC):
    """A state with some line-ups at one setting, and the way to run code on it."""

    # One move of a recording.
    entry = make_dtype({"seat": np.int64, "move": np.int64, "scores": (np.float64, MAX_SEATS)})

    @abstractmethod
    def run(self, function: Kernel, *arguments: object) -> int:
        """`function(state, *arguments)`."""

    @abstractmethod
    def load(self, table: Any) -> None:
        """Put the state in a table's position."""

    @abstractmethod
    def batch(self) -> Batch:
        """Of the results that it has kept."""

    @abstractmethod
    def move_columns(self, entries: np.ndarray) -> dict[str, Any]: ...

    def close(self) -> None:  # noqa: B027
        """Give back any memory that it has borrowed."""


def move_columns(moves: np.ndarray, text_of: Callable[[int], str]) -> dict[str, Any]:
    """From moves that are numbers."""
    numbers, places = np.unique(moves, return_inverse=True)
    texts = list(map(text_of, numbers.tolist()))
    kinds = Categorical.of(map(kind_of, texts))
    return {
        "move": Categorical(places, [" ".join(text.split()) for text in texts]),
        "kind": Categorical(kinds.places[places], kinds.names),
    }


class _Stepper(Runner):
    def __init__(self, game: "Backend", state: TableState) -> None:
        self._game, self.state = game, state

    def run(self, function: Kernel, *arguments: object) -> int:
        return function(self.state, *arguments)

    def load(self, table: Table) -> None:
        self.state.load(table)

    def batch(self) -> Batch:
        return self._game.batch(self.state.results, self.state.seats)

    def move_columns(self, entries: np.ndarray) -> dict[str, Any]:
        details, columns = self.state.details, dict[str, Any]()
        for name in details[0] if details else ("move", "kind"):
            values = [one[name] for one in details]
            is_text = not values or isinstance(values[0], str | None)
            columns[name] = Categorical.of(values) if is_text else np.array(values)
        return columns

    def close(self) -> None:
        self._game.tidy_up()


class Backend(Rulebook):
    def compiled_runner(
        self, setting: Setting, lineups: Lineups, seed: int, deals: range
    ) -> Runner | None:
        """For bots that are trained, if it can play these deals with no Python."""
        return None

    def batch(self, results: list[Any], seats: int) -> Batch:
        """From each table's `result`."""
        return batch_of(results, self.schema, seats)

    def tidy_up(self) -> None:
        """After games have been played in Python."""

    def player(self, bot: Bot, table: Table, seat: int) -> Player:
        if bot.kind in ("python", "compiled"):
            return function_player(bot, table, seat)
        return thinking_player(self, bot, table, seat, partial(self.compiled_move, bot, table))

    def compiled_move(self, bot: Bot, table: Table, rng: Stream) -> str | None:
        """The bot's move at a table that Python steps through, if it can think with no Python."""
        return None

    def _compiled(
        self, setting: Setting, lineups: Lineups, seed: int, deals: range
    ) -> Runner | None:
        if not self.runs_compiled(lineups[0]):
            return None
        ready = [[trained(self, bot, setting) for bot in lineup] for lineup in lineups]
        return self.compiled_runner(setting, ready, seed, deals)

    def _stepper(self, setting: Setting, lineups: Lineups) -> _Stepper:
        return _Stepper(self, TableState(self, lineups, partial(self.table, setting)))

    def _run(
        self,
        job: Callable[[Runner], T],
        setting: Setting,
        bots: Sequence[Bot],
        seed: int = 0,
        deals: range = range(0),
    ) -> T:
        if runner := self._compiled(setting, [bots], seed, deals):
            try:
                with closing(runner):
                    return job(runner)
            except (Runaway, InputError):
                raise
            except Exception:
                pass  # Python will either manage it, or say who failed and where
        return job(self._stepper(setting, [bots]))

    def play_deals(self, setting: Setting, bots: Sequence[Bot], seed: int, deals: range) -> Batch:
        """In Python. A backend that compiles plays its own, and comes here to explain a fault."""
        with closing(self._stepper(setting, [bots])) as stepper:
            fault = None
            try:
                stepper.run(playing.play_games, seed, deals.start, len(deals))
            except FAILURES as error:
                table, position = stepper.state.table, "unknown"
                with suppress(Exception):
                    position = table.snapshot() if table else "not yet dealt"
                fault = Fault.of(error, position)
            batch = stepper.batch()
        batch.fault = fault
        return batch

    def play_deal(
        self, setting: Setting, bots: Sequence[Bot], seed: int, deal: int
    ) -> tuple[Table, list[str]]:
        state = self._stepper(setting, [bots]).state
        state.start(child_seed(seed, deal), deal)
        playing.play_on(state, 0, False, None)
        return state.table, state.history

    def record(self, setting: Setting, bots: Sequence[Bot], seed: int, deals: range) -> Recording:
        return self._run(partial(_record, len(bots), seed, deals), setting, bots, seed, deals)

    def record_moves(self, table: Table, moves: Sequence[str]) -> Recording:
        state: Any = TableState(self, [[self.usual_playout] * table.seats], lambda seed: table)
        state.bot_move = partial(next, iter(moves))
        return _record(table.seats, 0, range(1), _Stepper(self, state))

    def wins_from(
        self, tables: Sequence[Table], bots: Sequence[Bot], seeds: Sequence[int], playouts: int
    ) -> np.ndarray:
        determinizes = self.can_determinize and not self.reshuffles

        def count(runner: Runner) -> np.ndarray:
            wins = np.zeros((len(tables), len(bots) + 1), np.int64)
            for table, seed, own in zip(tables, seeds, wins, strict=True):
                runner.load(table)
                runner.run(playing.count_wins, seed, playouts, determinizes, own)
            return wins

        if not tables:
            return np.zeros((0, len(bots) + 1), np.int64)
        return self._run(count, tables[0].setting, bots)

    def collect_rollouts(
        self,
        setting: Setting,
        lineups: Lineups,
        buffer: RolloutBuffer,
        seed: int,
        first: int,
        decisions: int,
    ) -> int:
        def collect(runner: Runner) -> int:
            empty(buffer)
            with closing(runner):
                return runner.run(ppo.collect_rollouts, buffer, seed, first, decisions)

        def step_through() -> int:
            stepper = self._stepper(setting, lineups)
            stepper.state.is_trusted = len(lineups) == 1
            try:
                return collect(stepper)
            except BotFailed as error:
                bot = lineups[stepper.state.deal % len(lineups)][error.args[0]]
                cause = explained(error.__cause__ or error)
                raise PlayError(f"the bot {bot.label} raised {cause}") from error

        runner = self._compiled(setting, lineups, seed, range(first, first + _SET_UP_AT_ONCE))
        try:
            return collect(runner) if runner else step_through()
        except (Runaway, InputError):
            raise
        except Exception:
            if runner:
                step_through()  # which says who failed, and where
            raise


def _record(seats: int, seed: int, deals: range, runner: Runner) -> Recording:
    room = np.empty(playing.MAX_DECISIONS + _RECORDED_AT_ONCE, runner.entry)  # mostly untouched
    lengths, parts, done = np.zeros(len(deals), np.int64), [], 0
    while done < len(deals):
        played = runner.run(playing.record_games, seed, deals[done], lengths[done:], room)
        parts.append(room[: lengths[done : done + played].sum()].view(np.uint8).copy())
        done += played
    entries = np.concatenate(parts).view(room.dtype)
    movers, scores = entries["seat"].copy(), entries["scores"][:, :seats].copy()
    return Recording(runner.batch(), lengths, movers, scores, runner.move_columns(entries))
