"""What a learner knows: a network with one hidden layer, which gives each move a chance."""

from typing import Annotated

from gamelab.engine.luck import Stream, uniform
from gamelab.engine.records import Record, dtype_of
from gamelab.jit.compiler import inlined, kernel
from gamelab.jit.lanes import LANES, into_first, summed
from gamelab.jit.machine import copy_into, records_at, wipe
from gamelab.players.notes import FEATURES, KINDS, MOST_MOVES, Notes, Number, Part

# Where each kind of row starts. Choosing has a row for each feature, and so has expecting.
CHOOSING, EXPECTING = 0, FEATURES
KIND_IN = 2 * FEATURES  # added to the hidden layer
KIND_OUT = KIND_IN + KINDS  # weighs the hidden layer, together with ANY_OUT
DIRECT = KIND_OUT + KINDS  # weighs a move's features without the hidden layer
ANY_OUT = DIRECT + KINDS
EXPECTED_OUT = ANY_OUT + 1
ROWS = EXPECTED_OUT + 1


class Lanes(Record):
    lanes: Annotated[list[Number], LANES]


class Brain(Record):
    rows: Annotated[list[Lanes], ROWS]


class Thoughts(Record):
    """The hidden layer for a position and for each move, and each move's score or chance."""

    position: Lanes
    hidden: Annotated[list[Lanes], MOST_MOVES]
    scores: Annotated[list[float], MOST_MOVES]


brain_at = records_at(dtype_of(Brain))
add_scaled = into_first(lambda total, row, scale: total + row * scale)
weighed = summed(lambda hidden, weights, more: hidden * (hidden > 0) * (weights + more))


@inlined
def exp(power: float) -> float:
    """Near enough, for a power of 0 or less. A library's last digit may vary with the machine."""
    if power < -24:
        return 0.0
    small = power / 64
    result = 1 + small * (1 + small * (0.5 + small / 6))
    for _ in range(6):
        result *= result
    return result


@kernel
def take_in(brain: Brain, first_row: int, notes: Notes, part: Part, hidden: Lanes) -> None:
    wipe(hidden)
    for place in range(part.start, part.stop):
        noted = notes.noted[place]
        add_scaled(hidden, brain.rows[first_row + noted.feature], noted.value)


@kernel
def expectation(brain: Brain, notes: Notes, position: int, hidden: Lanes) -> float:
    """How well it expects things to end, in standard deviations from the usual."""
    take_in(brain, EXPECTING, notes, notes.parts[position], hidden)
    return weighed(hidden, brain.rows[EXPECTED_OUT], 0.0)


@kernel
def is_hopeful(brain: Brain, notes: Notes, thoughts: Thoughts) -> bool:
    """Whether the position just noted is worth a look for a win in one."""
    position = notes.decisions[notes.decision_count].position
    return expectation(brain, notes, position, thoughts.position) > 0


@kernel
def score_of(brain: Brain, notes: Notes, move: Part, position: Lanes, hidden: Lanes) -> float:
    copy_into(hidden, position)
    add_scaled(hidden, brain.rows[KIND_IN + move.kind], 1.0)
    direct, score = brain.rows[DIRECT + move.kind], 0.0
    for place in range(move.start, move.stop):
        noted = notes.noted[place]
        add_scaled(hidden, brain.rows[CHOOSING + noted.feature], noted.value)
        score += float(direct.lanes[noted.feature % LANES]) * noted.value
    return score + weighed(hidden, brain.rows[KIND_OUT + move.kind], brain.rows[ANY_OUT])


@kernel
def choose(brain: Brain, notes: Notes, thoughts: Thoughts, sharpness: float, rng: Stream) -> int:
    """The place of one of the moves just noted. The sharper, the more surely it is the best."""
    decision, scores = notes.decisions[notes.decision_count], thoughts.scores
    first = decision.position + 1
    take_in(brain, CHOOSING, notes, notes.parts[first - 1], thoughts.position)
    count, best, total = notes.part_count - first, -1e300, 0.0
    for place in range(count):
        move = notes.parts[first + place]
        scores[place] = score_of(brain, notes, move, thoughts.position, thoughts.hidden[0])
        best = max(best, scores[place])
    for place in range(count):
        scores[place] = exp((scores[place] - best) * sharpness)
        total += scores[place]
    left, chosen = uniform(rng) * total, 0
    for place in range(count):
        notes.parts[first + place].chance = scores[place] / total
        if left >= 0 and scores[place] > 0:
            left, chosen = left - scores[place], place
    decision.moves, decision.chosen = count, chosen
    return chosen
