"""The rollout buffer: each decision's sparse features, the move chosen, and what came of it."""

from typing import Annotated

from gamelab.engine.records import Record, dtype_of
from gamelab.engine.state import MAX_SEATS
from gamelab.jit.compiler import inlined, kernel
from gamelab.jit.machine import records_at
from gamelab.players.lookup import Lookup

WHOLE = 1 << 60  # marks a feature that stands for a whole position. Other keys are less.
MAX_MOVES = 512  # in one decision
MAX_ENTRIES = 16_384  # in one decision; any more are left out

_DECISIONS, _VECTORS, _ENTRIES = 1 << 14, 1 << 18, 1 << 21
_GAME = 4  # the least that a game counts for, in decisions
TERMINAL, TRUNCATED = -1, -2  # in place of a next decision


class Entry(Record):
    """A feature that is not zero."""

    feature: int  # its key at first, and then its row in the network
    value: float


class Vector(Record):
    """The features of a position, or of one of its moves: the entries from `start` to `stop`."""

    start: int
    stop: int
    kind: int  # of a move; 0 if it is never denied
    probability: float  # of a move, under the policy that chose


class Decision(Record):
    position: int  # its vector; those of the moves follow
    moves: int
    chosen: int
    next: int  # the same seat's next decision, or TERMINAL, or TRUNCATED
    lead: float  # in score
    reward: float  # if it is TERMINAL
    final_lead: float  # likewise
    value: float
    advantage: float


class RolloutBuffer(Record):
    """In training, all decisions since the last update. Otherwise, only the one being made."""

    has_rivals: bool
    splits_wins: bool  # among the winners, or rivals would learn to tie
    denied: float  # as in `TrainingConfig`
    position_key: int  # a hash of the last position, if its features were derived
    next_feature: int
    entry_count: int
    entry_limit: int
    vector_count: int
    decision_count: int
    unknown_count: int
    lookup: Lookup
    unknown: Annotated[list[Entry], 1 << 16]  # features with no row yet
    latest: Annotated[list[int], MAX_SEATS]  # each seat's open decision, from 1
    decisions: Annotated[list[Decision], _DECISIONS]
    vectors: Annotated[list[Vector], _VECTORS]
    entries: Annotated[list[Entry], _ENTRIES]


buffer_at = records_at(dtype_of(RolloutBuffer))


@inlined
def set_feature(buffer: RolloutBuffer, feature: int, value: float) -> None:
    if value != 0 and buffer.entry_count < buffer.entry_limit:
        entry = buffer.entries[buffer.entry_count]
        entry.feature, entry.value = feature, value
        buffer.entry_count += 1


@kernel
def add_feature(buffer: RolloutBuffer, value: float) -> None:
    """The next feature, which should be about 1 in size. A game adds them in a fixed order."""
    set_feature(buffer, buffer.next_feature, value)
    buffer.next_feature += 1


@kernel
def add_one_hot(buffer: RolloutBuffer, which: int, among: int) -> None:
    """One of some alternatives, from 0. Any beyond the last count as the last."""
    set_feature(buffer, buffer.next_feature + max(min(which, among - 1), 0), 1.0)
    buffer.next_feature += among


@inlined
def begin_decision(buffer: RolloutBuffer, is_training: bool) -> None:
    if not is_training:
        buffer.entry_count = buffer.vector_count = buffer.unknown_count = 0
    buffer.decisions[buffer.decision_count].position = buffer.vector_count
    buffer.entry_limit = buffer.entry_count + MAX_ENTRIES
    buffer.vectors[buffer.vector_count].start = buffer.entry_count
    set_feature(buffer, 0, 1.0)  # the bias
    buffer.position_key, buffer.next_feature = 0, 1


@inlined
def end_vector(buffer: RolloutBuffer, kind: int) -> None:
    vector = buffer.vectors[buffer.vector_count]
    vector.stop, vector.kind = buffer.entry_count, kind
    buffer.vector_count += 1
    buffer.vectors[buffer.vector_count].start = buffer.entry_count


@inlined
def keep_decision(buffer: RolloutBuffer, seat: int, lead: float) -> None:
    """Each seat's decisions are an episode of their own."""
    if buffer.latest[seat]:
        buffer.decisions[buffer.latest[seat] - 1].next = buffer.decision_count
    buffer.decisions[buffer.decision_count].next = TRUNCATED
    buffer.decisions[buffer.decision_count].lead = lead
    buffer.decision_count += 1
    buffer.latest[seat] = buffer.decision_count


@kernel
def end_episode(buffer: RolloutBuffer, seat: int, reward: float, lead: float) -> None:
    if buffer.latest[seat]:
        last = buffer.decisions[buffer.latest[seat] - 1]
        last.next, last.reward, last.final_lead = TERMINAL, reward, lead
        buffer.latest[seat] = 0


def empty(buffer: RolloutBuffer) -> None:
    buffer.entry_count = buffer.vector_count = buffer.decision_count = buffer.unknown_count = 0
    buffer.latest[:] = [0] * MAX_SEATS


@inlined
def practice_in(buffer: RolloutBuffer, games: int) -> int:
    """In decisions. A game with few or none still takes time to deal, and counts as several."""
    return max(buffer.decision_count, _GAME * games)


@kernel
def is_full(buffer: RolloutBuffer) -> bool:
    return (
        buffer.decision_count + 1 >= _DECISIONS
        or buffer.vector_count + MAX_MOVES + 2 >= _VECTORS
        or buffer.entry_count + MAX_ENTRIES >= _ENTRIES
    )
