"""The `State` of any game's `Table`, played a move at a time from Python."""

from array import array
from collections.abc import Callable
from functools import partial
from types import SimpleNamespace
from typing import Any

import numpy as np

from gamelab.backends.function_bots import random, refusal
from gamelab.engine import playing
from gamelab.engine.bots import Bot
from gamelab.engine.records import dtype_of
from gamelab.engine.rng import BOTS, NOISE, Stream, child_seed, generator
from gamelab.engine.rulebook import Lineups, Player, Rulebook
from gamelab.engine.state import NOBODY, RecentMoves
from gamelab.engine.table import Data, Table
from gamelab.inputs.errors import IllegalAction
from gamelab.jit.record_types import c_record
from gamelab.jit.runaway import Runaway
from gamelab.players import features, learner, search, tokens
from gamelab.players.agents import SCRATCH, configured
from gamelab.players.buffer import RolloutBuffer
from gamelab.players.tree import tree_in_python
from gamelab.players.utility import objective_of, utility


class TableState:
    """Its methods are those of `engine.interface.State`."""

    table: Any  # None until it is dealt

    def __init__(self, game: Rulebook, lineups: Lineups, new_table: Callable[[int], Table]) -> None:
        self._game, self._lineups, self._new_table = game, lineups, new_table
        self.seats, self.deal, self.table = len(lineups[0]), 0, None
        self.is_trusted = False  # whether its bots make only listed moves, which need no check
        self.history: list[str] = []
        self.details: list[Data] = []
        self.results: list[object] = []
        self._viewer = NOBODY
        self._undo_copy: Callable[[], None] | None = None

    def load(self, table: Table) -> None:
        self.table, self.deal, self.tracks_luck = table, table.deal, table.tracks_luck
        self._bots = self._lineups[table.deal % len(self._lineups)]
        self._results: list[SimpleNamespace] = []

    def start(self, seed: int, deal: int) -> bool:
        self.table = None  # in case it cannot be dealt
        table = self._new_table(seed)
        table.deal, self.history = deal, []
        self.load(table)
        self.seat_bots()
        return True

    def to_act(self) -> int:
        return NOBODY if (seat := self.table.to_act) is None else seat

    def legal_moves(self, denied: tuple[str, ...]) -> int:
        self._listed: list[str] = self.table.allowed(self.table.legal_actions(), denied)
        return len(self._listed)

    def move(self, place: int) -> str:
        return self._listed[place]

    def bot_move(self) -> str:
        if (seat := self.table.to_act) not in self._players:
            self._players[seat] = self._new_player(seat)
        return self._players[seat]()

    def play(self, move: str) -> None:
        if self.is_trusted:
            return self.table.make(move)
        table, seat = self.table, self.table.to_act
        try:
            table.play(move)
        except IllegalAction as error:
            raise refusal(table, seat, move, error, bool(self._game.users_code)) from error
        self.history.append(move)

    def play_without_luck(self, move: str) -> bool:
        before = self.table.luck_mark()
        self.table.make(move)
        return before is not None and before == self.table.luck_mark()

    def play_out(self) -> None:
        if not self.table.rush(self._bots):
            playing.play_on(self, 0, False, None)

    def give_up(self, is_playout: bool) -> None:
        why = playing.ENDLESS_PLAYOUTS if is_playout else playing.ENDLESS
        moves = [""] * playing.LAST_MOVES
        count = playing.play_last_moves(self, moves)
        raise Runaway(playing.going_round(why, moves[:count]))

    def observation_key(self) -> int:
        seat = self.table.to_act
        return hash(repr((seat, self.table.seen(seat), self.table.legal_actions())))

    def features(self, buffer: RolloutBuffer, count: int, seed: int) -> None:
        if len(self._listed) > count:
            self._listed = tokens.sampled(self._listed, count, generator(int(seed), BOTS))
        seat = self.table.to_act
        view = self.table.noticed(seat)
        numbers = array("q", tokens.tokens_of(view, seat, self.seats, self._listed))
        features.encode(buffer, numbers.buffer_info()[0], count)

    def determinize(self, seat: int, seed: int) -> "TableState":
        copy = self._copy(partial(self.table.determinized, seat), seed)
        copy._viewer = seat  # noqa: SLF001
        return copy

    def reshuffle(self, seed: int) -> "TableState":
        return self._copy(self.table.reshuffled, seed)

    def _copy(self, copied: Callable[[int], Table], seed: int) -> "TableState":
        if self._undo_copy:
            self._undo_copy()
        else:
            self._undo_copy = self.table.checkpoint()
        copy, table = TableState(self._game, self._lineups, copied), copied(seed)
        table.seed = seed  # for its bots
        copy.load(table)
        return copy

    def drop_copy(self) -> None:
        if self._undo_copy:
            self._undo_copy()
        self._undo_copy = None

    def drew_no_luck(self) -> bool:
        return self.table.drew_no_luck()

    def seat_bots(self) -> None:
        self._players: dict[int, Player] = {}
        self._new_player = lambda seat: self._game.player(self._bots[seat], self.table, seat)

    def seat_playout_bots(self) -> None:
        searcher, self.is_trusted = self._bots[self._viewer], True
        if helper := searcher.helper:
            self._players = {}
            self._new_player = lambda seat: self._as_listed(helper, seat)
            return
        rng = generator(self.table.seed, NOISE)

        def at_random() -> str:
            self.legal_moves(searcher.without if self.table.to_act == self._viewer else ())
            return random(None, self._listed, rng)

        self._players = dict.fromkeys(range(self.seats), at_random)

    def _as_listed(self, bot: Bot, seat: int) -> Player:
        """Search's tree knows a move by its exact text."""
        player = self._game.player(bot, self.table, seat)

        def choose() -> str:
            move = " ".join(player().split())
            if move not in (legal := self.table.legal_actions()):
                self.table.copy().play(move)  # which refuses it, unless it is one of too many
            return next((one for one in legal if one.lower() == move.lower()), move)

        return choose

    def at_horizon(self) -> bool:
        return False

    def next_horizon(self) -> None:
        pass

    def evaluate(self, seat: int) -> float:
        if not self._results:  # a compiled game's table is slow to give them
            self._winners = self.table.winners
            self._results = [SimpleNamespace(score=score) for score in self.table.scores()]
        won, anyone_won = seat in self._winners, bool(self._winners)
        objective = objective_of(self._game, self.table.setting)
        return utility(objective, won, anyone_won, self._results, self.seats, seat)

    def has_won(self, seat: int) -> bool:
        return seat in self.table.winners

    def score(self, seat: int) -> float:
        return self.table.scores()[seat]

    def describe(self, move: str, entry: object) -> None:
        self.details.append(self.table.describe(move))

    def keep_result(self) -> bool:
        self.results.append(self.table.result())
        return True


def thinking_player(
    game: Rulebook, bot: Bot, table: Table, seat: int, compiled: Callable[[Stream], str | None]
) -> Player:
    """Search, or a learner that has been trained. `compiled` gives search's move, if it can."""
    state = TableState(game, [[bot] * table.seats], lambda seed: table)
    state.load(table)
    agent: Any = SimpleNamespace(rng=c_record(dtype_of(Stream)), denied=bot.without)
    agent.recent = c_record(dtype_of(RecentMoves))
    agent.rng.state, own = child_seed(table.seed, BOTS + seat), configured(game, bot, table.setting)

    def search_move() -> str:
        if move := compiled(agent.rng):
            return move
        # In the older style, a NumPy number is written as any other, and so gives the same key.
        with table.guarded(), np.printoptions(legacy="1.25"):
            try:
                return search.choose(state, agent, own.options, tree_in_python())
            finally:
                state.drop_copy()

    def learner_move() -> str:
        scratch = SCRATCH.take()
        try:
            return learner.choose(state, agent, own.options, scratch.learner)
        finally:
            SCRATCH.give_back(scratch)

    return search_move if bot.kind == "search" else learner_move
