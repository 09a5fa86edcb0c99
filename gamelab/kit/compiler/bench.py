"""Where a compiled game meets search and the learner, which are compiled once for all games."""

from functools import cache
from typing import Annotated, Any

import numpy as np

from gamelab.engine.records import Record, dtype_of
from gamelab.engine.state import MAX_SEATS, BaseMind
from gamelab.jit.compiler import kernel
from gamelab.jit.machine import call_at, records_at
from gamelab.jit.record_types import numba_type
from gamelab.players import learner, search
from gamelab.players import notes as noting
from gamelab.players.aims import worth_of
from gamelab.players.stepping import Head
from gamelab.players.tree import Tree

MOST_LISTED = 4096
# What a game's entry point can be asked to do. The first are search's `Worlds`, in their order.
JOBS = (*search.Worlds.__annotations__, "play", "practise", "play_on")


class Standing(Record):
    score: float


class Bench(Record):
    entry: int  # the game's entry point,
    memory: int  # and its array of words
    winners: int  # a bit for each
    seats: int
    standings: Annotated[list[Standing], MAX_SEATS]
    moves: Annotated[list[int], MOST_LISTED]
    mind: BaseMind
    tree: Tree


OFFSETS = {name: field[1] for name, field in (dtype_of(Bench).fields or {}).items()}
_bench_at, _head_at = records_at(dtype_of(Bench)), records_at(dtype_of(Head))


@kernel
def _worth(bench: Bench, aim: int, seat: int) -> float:
    won = bench.winners >> seat & 1 == 1
    return worth_of(aim, won, bench.winners != 0, bench.standings, bench.seats, seat)


def _asking(job: int, name: str) -> Any:
    def with_nothing(chair: Any, bench: Bench) -> int:
        return call_at(bench.entry, (bench.memory, job, 0))

    def with_word(chair: Any, bench: Bench, word: int) -> int:
        return call_at(bench.entry, (bench.memory, job, word))

    def is_so(chair: Any, bench: Bench, word: int) -> bool:
        return call_at(bench.entry, (bench.memory, job, word)) != 0

    def appraise(chair: Any, bench: Bench) -> None:
        call_at(bench.entry, (bench.memory, job, 0))
        for seat in range(bench.seats):
            bench.tree.worths[seat] = _worth(bench, bench.tree.aim, seat)

    own = {"imagine": is_so, "make": is_so, "winning_move": with_word, "appraise": appraise}
    return kernel(own.get(name, with_nothing))  # type: ignore[type-var]


_worlds = search.Worlds(*map(_asking, range(JOBS.index("play")), JOBS))
_choose = kernel(search.searching(_worlds, kernel))


def think(bench_address: int, head_address: int, budget: int, aim: int) -> int:
    bench, head = _bench_at(bench_address, 0), _head_at(head_address, 0)
    bench.mind.rng.state, bench.mind.budget = head.rng.state, budget
    move = _choose(bench, bench, head.seat, aim)
    head.rng.state = bench.mind.rng.state
    return move


def conclude(bench_address: int, notes_address: int, aim: int, games: int) -> int:
    """Note how the last game ended, if any has. Gives the decisions practised, or plenty."""
    bench, notes = _bench_at(bench_address, 0), noting.notes_at(notes_address, 0)
    for seat in range(bench.seats if games else 0):
        noting.conclude(notes, seat, _worth(bench, aim, seat))
    return 1 << 40 if noting.is_full(notes) else noting.practised(notes, games)


@cache
def address(function: Any) -> int:
    return learner.compiled(function, *[numba_type(np.dtype(np.int64))] * 4).address
