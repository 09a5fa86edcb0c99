"""The `State` of a game that LLVM has compiled. Each method calls the game's one entry point.

So search, the learner and the loops are compiled once, for all such games.
"""

from typing import Any, Self

import numpy as np

from gamelab.backends.compiled_state import AGENT, CompiledState, state_dtype
from gamelab.backends.llvm import values as v
from gamelab.engine.matchups import deal_factions
from gamelab.engine.records import dtype_of, make_dtype
from gamelab.engine.rng import Stream
from gamelab.engine.state import MAX_SEATS, BaseAgentState
from gamelab.inputs.errors import PlayError
from gamelab.jit.machine import call_at, records_at
from gamelab.players.buffer import RolloutBuffer
from gamelab.players.features import encode
from gamelab.players.utility import utility


class Stopped(PlayError):
    """The compiled code could not go on."""


class ProxyState(CompiledState):  # type: ignore[misc]
    def enter(self, job: int, first: int, second: int) -> int:
        word = call_at(self.entry, (self.memory, job, self.level, first, second))
        if word == v.FAILED:
            raise Stopped
        return word

    def start(self, seed: int, deal: int) -> bool:
        self.seed, self.deal = seed, deal
        self.enter(v.LOAD, seed, self.counts)
        if self.seats_dealt:
            deal_factions(seed, self.factions, self.seats_dealt, self.places)
        for seat in range(self.seats_dealt):
            self.enter(v.GIVE_FACTION, self.places[seat], 0)
        self.seat_to_act = self.enter(v.START, 0, 0)
        self.seat_bots()
        return True

    def to_act(self) -> int:
        return self.seat_to_act

    def legal_moves(self, denied: int) -> int:
        return self.enter(v.LEGAL_MOVES, denied, 0)

    def move(self, place: int) -> int:
        return self.enter(v.MOVE, place, 0)

    def bot_move(self) -> int:
        agent = self.agents[self.seat_to_act]
        if agent.bot:
            return call_at(agent.bot, (self, agent))
        job = v.FUNCTION_MOVE if agent.function else v.RANDOM_MOVE
        return self.enter(job, agent.function, agent.state.denied)

    def play(self, move: int) -> None:
        self.seat_to_act = self.enter(v.PLAY, move, 0)

    def play_without_luck(self, move: int) -> bool:
        before = self.enter(v.LUCK_MARK, 0, 0)
        self.play(move)
        return before == self.enter(v.LUCK_MARK, 0, 0)

    def observation_key(self) -> int:
        return self.enter(v.KEY, 0, 0)

    def features(self, buffer: RolloutBuffer, count: int, seed: int) -> None:
        encode(buffer, self.enter(v.TOKENS, count, seed), count)

    def determinize(self, seat: int, seed: int) -> Self:
        copy = self.blank_copy(seat, seed)
        copy.seat_to_act = self.enter(v.DETERMINIZE, seed, seat)
        return copy

    def reshuffle(self, seed: int) -> Self:
        copy = self.blank_copy(0, seed)
        copy.seat_to_act = self.enter(v.RESHUFFLE, seed, 0)
        return copy

    def drop_copy(self) -> None:
        self.enter(v.DROP_COPY, 0, 0)

    def drew_no_luck(self) -> bool:
        return self.enter(v.DREW_NO_LUCK, 0, 0) != 0

    def at_horizon(self) -> bool:
        return False

    def next_horizon(self) -> None:
        pass

    def evaluate(self, seat: int) -> float:
        for each in range(self.seats):
            self.results[each].score = self.score(each)
        won, anyone_won = self.has_won(seat), self.enter(v.WINNERS, 0, 0) != 0
        return utility(self.objective, won, anyone_won, self.results, self.seats, seat)

    def has_won(self, seat: int) -> bool:
        return self.enter(v.WINNERS, 0, 0) >> seat & 1 == 1

    def score(self, seat: int) -> float:
        return np.int64(self.enter(v.SCORE, seat, 0)).view(np.float64)

    def describe(self, move: int, entry: Any) -> None:
        entry.move = move

    def keep_result(self) -> bool:
        return self.enter(v.KEEP, 0, 0) != 0

    def agent_at(self, address: int, number: int) -> Any:
        return _agent_at(address, number)

    def state_at(self, address: int) -> Self:
        return _state_at(address, 0)


def load(state: ProxyState, deal: int) -> int:
    """The position that Python has put on the heap."""
    state.deal, state.seat_to_act = deal, state.enter(v.LOAD, 0, 0)
    return 0


def bot_move(state: ProxyState, rng: Stream) -> int:
    """One move of a bot whose stream is kept by Python."""
    state.seat_bots()
    own = state.agents[state.to_act()].state.rng
    own.state = rng.state
    move = state.bot_move()
    rng.state = own.state
    return move


# An agent with no `bot` is a function, by its number and arguments; or else it plays at random.
PROXY_AGENT = make_dtype(AGENT | {"function": np.int64, "state": dtype_of(BaseAgentState)})
PROXY_STATE = state_dtype(
    ProxyState,
    # `entry` and `memory` are addresses, and `level` is its place among the instance's states.
    dict.fromkeys(["entry", "memory", "level", "counts", "seat_to_act"], np.int64)
    # How many factions the deal hands out, to how many seats, and which it has given each.
    | {"factions": np.int64, "seats_dealt": np.int64, "places": (np.int64, MAX_SEATS)}
    | {"agents": (PROXY_AGENT, MAX_SEATS)}
    | {"results": (make_dtype({"score": np.float64}), MAX_SEATS)},
)
_agent_at, _state_at = records_at(PROXY_AGENT), records_at(PROXY_STATE)
