"""Playing a position out many times in compiled code, to see how often each seat wins."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from gamelab.engine.luck import branch
from gamelab.engine.records import blank
from gamelab.engine.rulebook import ENDLESS, MAX_DECISIONS
from gamelab.engine.state import NOBODY, anyone_won, has_won
from gamelab.jit.machine import call_at, copy_into
from gamelab.jit.runaway import Runaway, asked_to_stop
from gamelab.kernels.loop import sit
from gamelab.kernels.program import Program
from gamelab.kernels.table import KernelTable


def play_out(
    position: Any, state: Any, knobs: Any, chairs: Any, fresh: Any, desk: Any, calls: Any,
    luck: int, deal: int, playouts: int, wins: Any,
) -> int:  # fmt: skip
    """As `Rulebook.wins_from`, for one position."""
    seats = len(chairs)
    for playout in range(playouts):
        own_luck = branch(luck, playout)
        if calls.imagine:
            call_at(calls.observe, (position, knobs, playout % seats, desk.stage))
            call_at(calls.imagine, (desk.stage, knobs, state, own_luck))
        else:
            copy_into(state, position)
            call_at(calls.reshuffle, (state, knobs, own_luck))
        for seat in range(seats):
            sit(chairs[seat], fresh[seat], own_luck, seat, deal)
        moves = 0
        while state.to_act != NOBODY:
            chair = chairs[state.to_act]
            call_at(calls.observe, (state, knobs, state.to_act, chair.sees))
            if call_at(calls.play, (state, knobs, call_at(chair.bot, (chair, desk)))):
                raise ValueError("a move was refused")
            moves += 1
            if moves > MAX_DECISIONS or asked_to_stop():
                raise Runaway(ENDLESS)
        for seat in range(seats):
            wins[seat] += has_won(state.result, seat)
        wins[seats] += not anyone_won(state.result)
    return 0


def wins_from(
    program: Program,
    tables: Sequence[KernelTable],
    fresh: np.ndarray,
    lucks: Sequence[int],
    playouts: int,
    imagines: bool,
) -> np.ndarray:
    arguments = "state state knobs chair[] chair[] desk calls int int int int[]"
    play = program.entry("play_out", lambda: play_out, arguments).call
    calls = program.calls("observe", "play", "imagine" if imagines else "reshuffle")
    wins = np.zeros((len(tables), len(fresh) + 1), np.int64)
    state, chairs, desk = blank(program.dtypes["state"]), fresh.copy(), program.desks.take()
    for table, luck, own in zip(tables, lucks, wins, strict=True):
        given = table.state, state, table.knobs, chairs, fresh, desk, calls
        play(*given, luck, table.deal, playouts, own)
    program.desks.give_back(desk)
    return wins
