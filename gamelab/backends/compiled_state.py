"""The part of `engine.interface.State` that both compiled backends share: seating the bots.

A state is a record, in an array where each is followed by the room for its copy. An agent is a bot
in a seat. It is copied afresh for each game, from one that never changes.
"""

from collections.abc import Callable
from typing import Any, Self

import numpy as np

from gamelab.engine.playing import (
    ENDLESS,
    ENDLESS_PLAYOUTS,
    LAST_MOVES,
    going_round,
    play_last_moves,
    play_on,
)
from gamelab.engine.records import make_dtype
from gamelab.engine.rng import BOTS, child_seed
from gamelab.jit.compiler import inlined
from gamelab.jit.machine import copy_into
from gamelab.jit.record_types import Struct, give_methods
from gamelab.jit.runaway import Runaway

DEPTH = 4  # a position, a playout from it, search's world in that, and a trial move in that

# Addresses: of its entry point, of search's or the learner's options, and of search's two agents
# for playouts, one for the other seats and one for its own.
AGENT = dict.fromkeys(["bot", "options", "playout_bots"], np.int64)


@inlined
def sit(agent: Any, fresh: object, seed: int, seat: int) -> None:
    copy_into(agent, fresh)
    agent.state.rng.state = child_seed(seed, BOTS + seat)


class CompiledState(Struct):  # type: ignore[misc]
    seats: int
    objective: int
    tracks_luck: bool
    seed: int
    deal: int
    viewer: int  # the seat that it was determinized for
    lineup_count: int
    last_count: int  # of `last_moves`, once it has given up
    # Addresses.
    lineups: int  # of agents, a seat at a time
    playout_bots: int  # the viewer's
    scratch: int
    child: int  # its copy

    def seat_bots(self) -> None:
        first = self.deal % self.lineup_count * self.seats
        for seat in range(self.seats):
            sit(self.agents[seat], self.agent_at(self.lineups, first + seat), self.seed, seat)

    def seat_playout_bots(self) -> None:
        for seat in range(self.seats):
            fresh = self.agent_at(self.playout_bots, int(seat == self.viewer))
            sit(self.agents[seat], fresh, self.seed, seat)

    def play_out(self) -> None:
        play_on(self, 0, False, None)

    def give_up(self, is_playout: bool) -> None:
        """Compiled code has no text for moves, so `name_last_moves` adds them."""
        self.last_count = play_last_moves(self, self.last_moves)
        if is_playout:
            raise Runaway(ENDLESS_PLAYOUTS)
        raise Runaway(ENDLESS)

    def blank_copy(self, seat: int, seed: int) -> Self:
        copy = self.state_at(self.child)
        copy.seed, copy.deal, copy.scratch = seed, self.deal, self.scratch
        copy.viewer, copy.playout_bots = seat, self.agents[seat].playout_bots
        return copy


def name_last_moves(error: Runaway, states: np.ndarray, text_of: Callable[[int], str]) -> None:
    """In the error's message, if the state or one of its copies has given up."""
    for count, moves in zip(states["last_count"], states["last_moves"], strict=True):
        if count:
            error.args = (going_round(str(error), map(text_of, moves[:count].tolist())),)
    states["last_count"] = 0


def state_dtype(methods: type[CompiledState], fields: dict[str, Any]) -> np.dtype[Any]:
    shared = dict.fromkeys(CompiledState.__annotations__, np.int64)
    last_moves = {"last_moves": (np.int64, LAST_MOVES)}
    give_methods(dtype := make_dtype(shared | fields | last_moves, methods), methods)
    return dtype


def new_states(dtype: np.dtype[Any], lineups: np.ndarray, **fields: object) -> np.ndarray:
    """`lineups` has a row of agents for each, and must be kept alive."""
    states = np.zeros(DEPTH, dtype)
    states["lineups"] = lineups.ctypes.data
    states["lineup_count"], states["seats"] = lineups.shape
    states["child"][:-1] = states.ctypes.data + dtype.itemsize * np.arange(1, DEPTH)
    for name, value in fields.items():
        states[name] = value
    return states
