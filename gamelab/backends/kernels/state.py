"""The `State` of a game made of kernels. Its long rules are called by address, to compile once."""

from typing import Any, Self

import numpy as np

from gamelab.backends.compiled_state import AGENT, CompiledState, state_dtype
from gamelab.backends.kernels.declared import Kernels
from gamelab.engine.records import Record, dtype_of, make_dtype
from gamelab.engine.rng import child_seed
from gamelab.engine.state import NOBODY, has_won
from gamelab.jit.machine import call_at, copy_into, records_at, wipe, word_of
from gamelab.jit.memory import SLOT, SLOTS
from gamelab.players.buffer import RolloutBuffer, end_vector, set_feature

MAX_CANDIDATES = 256
MAX_EVERY_MOVE = 100_000
MAX_USER_PARAMS = 8
_KINDS = 1 << 16  # the feature of the first kind of move


class Calls(Record):
    """The addresses of a game's entry points."""

    start: int
    play: int
    observe: int
    determinize: int
    reshuffle: int
    candidates: int


def _agent_dtype(kernels: Kernels) -> np.dtype[Any]:
    own = {
        "inlined": np.int64,  # its bot's place among the game's `inlined_bots`, from 1
        "unrestricted": np.int64,  # its bot's address, where `bot` denies it some moves
        "sees": dtype_of(kernels.view),
        "state": dtype_of(kernels.agentstate),
        "params": (np.float64, MAX_USER_PARAMS),
        "uncopied": (SLOT, SLOTS),  # a user's `memory`, which would slow every new game
    }
    return make_dtype(AGENT | own)


def state_for(kernels: Kernels, max_seats: int) -> np.dtype[Any]:
    """The record, with its methods."""
    game, view, agent = dtype_of(kernels.state), dtype_of(kernels.view), _agent_dtype(kernels)
    game_at, result_at, agent_at = map(records_at, (game, game["result"], agent))
    at_horizon, evaluate, score = kernels.at_horizon, kernels.evaluate, kernels.score
    position_features, move_features = kernels.position_features, kernels.move_features
    describe, view_words = kernels.describe, view.itemsize // 8

    class KernelState(CompiledState):  # type: ignore[misc]
        def start(self, seed: int, deal: int) -> bool:
            if not self.setups:
                call_at(self.calls.start, (self.game, self.knobs, seed))
            elif self.started < self.setup_count:
                copy_into(self.game, game_at(self.setups, self.started))
            else:
                return False
            self.seed, self.deal, self.is_observed = seed, deal, False
            self.started += 1
            self.seat_bots()
            return True

        def to_act(self) -> int:
            return self.game.to_act

        def acting(self) -> Any:
            """The agent that is to act, with its view."""
            agent = self.agents[self.game.to_act]
            if not self.is_observed:
                call_at(self.calls.observe, (self.game, self.knobs, self.game.to_act, agent.sees))
                self.is_observed = True
            return agent

        def legal_moves(self, denied: int) -> int:
            return call_at(self.calls.candidates, (self, self.acting(), denied))

        def move(self, place: int) -> int:
            return self.moves[place]

        def bot_move(self) -> int:
            agent = self.acting()
            return call_at(agent.bot, (self, agent))

        def play(self, move: int) -> None:
            self.is_observed = False
            if call_at(self.calls.play, (self.game, self.knobs, move)):
                raise ValueError("a move was refused")

        def play_without_luck(self, move: int) -> bool:
            self.play(move)
            return False

        def observation_key(self) -> int:
            wipe(self.agents[self.game.to_act].sees)  # a view may keep leftovers beyond its counts
            self.is_observed = False
            seen, key = self.acting().sees, 0
            for place in range(view_words):
                key = child_seed(key ^ word_of(seen, place), 0)
            return key

        def features(self, buffer: RolloutBuffer, count: int, seed: int) -> None:
            agent = self.acting()
            position_features(agent.sees, self.knobs, agent.state, buffer)
            end_vector(buffer, 0)
            first_feature = buffer.next_feature
            for place in range(count):
                buffer.next_feature = first_feature
                kind = move_features(agent.sees, self.knobs, agent.state, self.moves[place], buffer)
                set_feature(buffer, _KINDS + kind, 1.0)
                end_vector(buffer, kind)

        def determinize(self, seat: int, seed: int) -> Self:
            """From nothing but the seat's view, so that no bot can peek."""
            copy = self.blank_copy(seat, seed)
            call_at(self.calls.observe, (self.game, self.knobs, seat, copy.horizon))
            call_at(self.calls.determinize, (copy.horizon, self.knobs, copy.game, seed))
            copy.is_observed = False
            return copy

        def reshuffle(self, seed: int) -> Self:
            copy = self.blank_copy(0, seed)
            copy_into(copy.game, self.game)
            call_at(self.calls.reshuffle, (copy.game, self.knobs, seed))
            copy.is_observed = False
            return copy

        def drop_copy(self) -> None:
            pass

        def drew_no_luck(self) -> bool:
            return False

        def at_horizon(self) -> bool:
            return at_horizon(self.game, self.horizon)

        def next_horizon(self) -> None:
            copy_into(self.horizon, self.acting().sees)

        def evaluate(self, seat: int) -> float:
            return evaluate(self.game, self.knobs, self.horizon, seat, self.seats, self.objective)

        def has_won(self, seat: int) -> bool:
            return self.game.to_act == NOBODY and has_won(self.game.result, seat)

        def score(self, seat: int) -> float:
            return score(self.game, self.knobs, seat)

        def describe(self, move: int, entry: Any) -> None:
            spare, entry.move = self.state_at(self.child).game, move
            copy_into(spare, self.game)
            wipe(entry.detail)
            describe(spare, self.knobs, move, entry.detail)

        def keep_result(self) -> bool:
            copy_into(result_at(self.results, self.kept), self.game.result)
            self.kept += 1
            return True

        def agent_at(self, address: int, number: int) -> Any:
            return agent_at(address, number)

        def state_at(self, address: int) -> Self:
            return state_at(address, 0)

    # `setups` and `results` are addresses: of positions that Python laid out, and of the rows.
    numbers = ["is_observed", "setups", "setup_count", "started", "results", "kept"]
    fields: dict[str, Any] = dict.fromkeys(numbers, np.int64) | {
        "calls": dtype_of(Calls),
        "game": game,
        "knobs": dtype_of(kernels.knobs),
        "horizon": view,  # where the hand or round that bots look to the end of began
        "agents": (agent, max_seats),
        "moves": (np.int64, MAX_CANDIDATES),
        "every_move": (np.int64, MAX_EVERY_MOVE),
    }
    state_at = records_at(dtype := state_dtype(KernelState, fields))
    return dtype
