"""Decisions as the learner sees them: numbers for the position, and numbers for each move."""

from typing import Annotated

import numpy as np

from gamelab.engine.records import Record, dtype_of
from gamelab.jit.compiler import inlined, kernel
from gamelab.jit.machine import records_at

FEATURES = 4096
KINDS = 256  # of move
MOST_SEATS = 64
MOST_MOVES = 512  # weighed in one decision
MOST_NOTED = 16_384  # in one decision; any more are left out

_DECISIONS, _PARTS, _NOTED = 1 << 14, 1 << 18, 1 << 20
_GAME = 4  # the least that a game counts for, in decisions
LAST, CUT_SHORT = -1, -2

Number = Annotated[float, np.float32]


class Noted(Record):
    feature: int
    value: float


class Part(Record):
    """A position, or one of its moves, with the features from `start` up to `stop`."""

    start: int
    stop: int
    kind: int
    chance: float


class Decision(Record):
    position: int  # its part; the moves follow
    moves: int
    chosen: int
    following: int  # the same seat's next decision, or LAST, or CUT_SHORT
    outcome: float  # if it is the LAST
    expected: float
    gain: float  # how much better things went than expected


class Notes(Record):
    """One decision; or, in training, all since the last lesson."""

    next_feature: int
    noted_count: int
    noted_limit: int
    part_count: int
    decision_count: int
    latest: Annotated[list[int], MOST_SEATS]  # each seat's open decision, from 1
    decisions: Annotated[list[Decision], _DECISIONS]
    parts: Annotated[list[Part], _PARTS]
    noted: Annotated[list[Noted], _NOTED]


notes_at = records_at(dtype_of(Notes))


@inlined
def note_as(notes: Notes, feature: int, value: float) -> None:
    if value != 0 and notes.noted_count < notes.noted_limit:
        noted = notes.noted[notes.noted_count]
        noted.feature, noted.value = feature, value
        notes.noted_count += 1


@kernel
def note(notes: Notes, value: float) -> None:
    """The next feature, which should be about 1 in size. A game notes them in a fixed order."""
    note_as(notes, notes.next_feature, value)
    notes.next_feature += 1


@kernel
def note_which(notes: Notes, which: int, among: int) -> None:
    """One of some alternatives, from 0. Any beyond the last count as the last."""
    note_as(notes, notes.next_feature + max(min(which, among - 1), 0), 1.0)
    notes.next_feature += among


@inlined
def begin_position(notes: Notes, keeping: bool) -> None:
    if not keeping:
        notes.noted_count = notes.part_count = 0
    notes.decisions[notes.decision_count].position = notes.part_count
    notes.noted_limit = notes.noted_count + MOST_NOTED
    notes.parts[notes.part_count].start = notes.noted_count
    note_as(notes, 0, 1.0)
    notes.next_feature = 1


@inlined
def end_part(notes: Notes, kind: int) -> None:
    part = notes.parts[notes.part_count]
    part.stop, part.kind = notes.noted_count, kind % KINDS
    notes.part_count += 1
    notes.parts[notes.part_count].start = notes.noted_count


@inlined
def keep(notes: Notes, seat: int) -> None:
    """Keep the decision just made, to learn from."""
    if notes.latest[seat]:
        notes.decisions[notes.latest[seat] - 1].following = notes.decision_count
    notes.decisions[notes.decision_count].following = CUT_SHORT
    notes.decision_count += 1
    notes.latest[seat] = notes.decision_count


@kernel
def conclude(notes: Notes, seat: int, outcome: float) -> None:
    """Say what a seat's decisions came to."""
    if notes.latest[seat]:
        last = notes.decisions[notes.latest[seat] - 1]
        last.following, last.outcome, notes.latest[seat] = LAST, outcome, 0


@kernel
def start_afresh(notes: Notes) -> None:
    notes.noted_count = notes.part_count = notes.decision_count = 0
    for seat in range(MOST_SEATS):
        notes.latest[seat] = 0


@inlined
def practised(notes: Notes, games: int) -> int:
    """In decisions. A game with few or none still takes time to deal, and counts as several."""
    return max(notes.decision_count, _GAME * games)


@kernel
def is_full(notes: Notes) -> bool:
    return (
        notes.decision_count + 1 >= _DECISIONS
        or notes.part_count + MOST_MOVES + 2 >= _PARTS
        or notes.noted_count + MOST_NOTED >= _NOTED
    )
