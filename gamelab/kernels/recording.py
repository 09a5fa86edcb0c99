"""Recording moves in compiled code. It is a loop of its own, so that sweeps pay nothing for it."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from gamelab.engine.luck import branch
from gamelab.engine.recording import Recording, Words
from gamelab.engine.records import blank
from gamelab.engine.rulebook import ENDLESS, MAX_DECISIONS
from gamelab.engine.state import NOBODY
from gamelab.engine.table import kind_of
from gamelab.jit.compiler import Kernel
from gamelab.jit.machine import call_at, copy_into, wipe
from gamelab.jit.runaway import Runaway, asked_to_stop
from gamelab.kernels.loop import sit
from gamelab.kernels.notation import Notation
from gamelab.kernels.program import Program

_ROOM = 16_384  # moves, at first
_AT_ONCE = 256  # games


def recording_loop(score: Kernel, describe: Kernel) -> Kernel:
    def record(
        state: Any, knobs: Any, chairs: Any, fresh: Any, desk: Any, calls: Any, luck: int,
        first: int, starts: Any, results: Any, lengths: Any, entries: Any,
    ) -> int:  # fmt: skip
        """Gives the number of games whose moves fitted in `entries`."""
        count = 0
        for game in range(len(results)):
            deal_luck = branch(luck, first + game)
            if len(starts):
                copy_into(state, starts[game])
            else:
                call_at(calls.start, (state, knobs, deal_luck))
            for seat in range(len(chairs)):
                sit(chairs[seat], fresh[seat], deal_luck, seat, first + game)
            earlier = count
            while state.to_act != NOBODY:
                if count == len(entries):
                    return game
                chair, entry = chairs[state.to_act], entries[count]
                call_at(calls.observe, (state, knobs, state.to_act, chair.sees))
                entry.seat, entry.move = state.to_act, call_at(chair.bot, (chair, desk))
                copy_into(desk.trial, state)
                if call_at(calls.play, (state, knobs, entry.move)):
                    raise ValueError("a move was refused")
                wipe(entry.detail)
                describe(desk.trial, knobs, entry.move, entry.detail)
                for seat in range(len(chairs)):
                    entry.scores[seat] = score(state, knobs, seat)
                count += 1
                if asked_to_stop():
                    raise Runaway(ENDLESS)
            copy_into(results[game], state.result)
            lengths[game] = count - earlier
        return len(results)

    return record


def record(
    program: Program,
    notation: Notation,
    fresh: np.ndarray,
    luck: int,
    deals: range,
    starts_of: Callable[[range], np.ndarray],
    batch_from: Callable[[np.ndarray], Any],
) -> Recording:
    """`fresh` has the bots' chairs, and `starts_of` gives any positions that Python must set up."""
    rules, dtypes = program.kernels, program.dtypes
    arguments = "state knobs chair[] chair[] desk calls int int state[] result[] int[] entry[]"
    play = program.entry("record", partial(recording_loop, rules.score, rules.describe), arguments)
    calls = program.calls("start", "observe", "play")
    results, lengths = np.empty(len(deals), dtypes["result"]), np.empty(len(deals), np.int64)
    room, parts, done = np.empty(_ROOM, dtypes["entry"]), [], 0
    state, desk = blank(dtypes["state"]), program.desks.take()
    while some := deals[done : done + _AT_ONCE]:
        places = slice(done, done + len(some))
        given = state, notation.knobs, fresh.copy(), fresh, desk, calls, luck, some.start
        fitted = play.call(*given, starts_of(some), results[places], lengths[places], room)
        parts.append(room[: lengths[done : done + fitted].sum()].view(np.uint8).copy())
        done += fitted
        if not fitted and len(room) > MAX_DECISIONS:
            raise Runaway(ENDLESS)
        if not fitted:
            room = np.empty(4 * len(room), room.dtype)
    program.desks.give_back(desk)
    entries = np.concatenate(parts).view(room.dtype)
    numbers, places_of = np.unique(entries["move"], return_inverse=True)
    texts = list(map(notation.write_move, numbers.tolist()))
    kinds = Words.of(map(kind_of, texts))
    columns: dict[str, Any] = {
        "move": Words(places_of, texts),
        "kind": Words(kinds.places[places_of], kinds.names),
    }
    for name in program.detail_names:
        values, words = entries["detail"][name].copy(), notation.words.get(name)
        columns[name] = Words(values, words) if words else values
    scores = entries["scores"][:, : len(fresh)].copy()
    return Recording(batch_from(results), lengths, entries["seat"].copy(), scores, columns)
