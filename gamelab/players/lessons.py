"""Learning from notes, by proximal policy optimisation (Schulman and others, 2017) with Adam.

A move that was followed by better prospects than expected becomes likelier. A bonus for keeping
its options open, which fades, makes the learner explore, and keeps self-play from going in circles.
"""

from typing import Annotated

from gamelab.engine.luck import Stream, below, uniform
from gamelab.engine.records import Record
from gamelab.jit.compiler import inlined, kernel
from gamelab.jit.lanes import LANES, into_first, root
from gamelab.jit.machine import copy_into, wipe
from gamelab.players import brain as net
from gamelab.players.brain import ROWS, Brain, Lanes, Thoughts, add_scaled, exp
from gamelab.players.notes import CUT_SHORT, FEATURES, LAST, Decision, Notes, Part

_UNLIKELY = 0.002  # a move with less chance teaches too little to be worth the time
_STEP = 192  # decisions
_START = 0.3  # the size of the first weights
_TRUST = 0.2  # how far one lesson may move a chance, as a share of it


class Progress(Record):
    """One row's slope in this step, and Adam's running means of it and of its square."""

    slope: Lanes
    drift: Lanes
    spread: Lanes
    steps: int
    changed: bool
    largest: float  # value of its feature so far


class Pupil(Record):
    """All that a training keeps besides the brain. `Schooling` explains the first few."""

    rng: Stream
    pace: float
    curiosity: float
    foresight: float
    rereads: int
    is_new: bool  # whether its weights are yet to be given a start
    lessons: int
    usual: float  # outcome
    scale: float  # of outcomes about the usual
    changed_count: int
    changed: Annotated[list[int], ROWS]
    back: Lanes
    back_total: Lanes
    thoughts: Thoughts
    rows: Annotated[list[Progress], ROWS]


_add_active = into_first(lambda total, hidden, scale: total + hidden * (hidden > 0) * scale)
_through = into_first(lambda weights, hidden, scale: weights * (hidden > 0) * scale)
# The tiny terms keep a dead unit's numbers out of the range where processors are slow.
_follow = into_first(lambda drift, slope, _: drift * 0.9 + slope * 0.1 + 1e-20)
_follow_square = into_first(
    lambda spread, slope, share: spread * 0.99 + slope * slope * 0.01 + 1e-20
)
_steadied = into_first(lambda _, drift, spread: drift / (root(spread) + 1e-4))


@kernel
def _scatter(row: Lanes, rng: Stream, size: float) -> None:
    for lane in range(LANES):
        row.lanes[lane] = (2 * uniform(rng) - 1) * size


@kernel
def _slope(pupil: Pupil, row: int) -> Lanes:
    progress = pupil.rows[row]
    if not progress.changed:
        progress.changed, pupil.changed[pupil.changed_count] = True, row
        pupil.changed_count += 1
    return progress.slope


@kernel
def _meet_features(pupil: Pupil, brain: Brain, notes: Notes) -> None:
    """A feature's rows start at random, and move, in proportion to its size."""
    for place in range(notes.noted_count):
        noted = notes.noted[place]
        progress = pupil.rows[noted.feature]
        progress.largest = max(progress.largest, abs(noted.value), 1.0)
    for feature in range(FEATURES):
        size = pupil.rows[net.EXPECTING + feature].largest = pupil.rows[feature].largest
        if size and pupil.is_new:
            _scatter(brain.rows[net.CHOOSING + feature], pupil.rng, _START / size)
            _scatter(brain.rows[net.EXPECTING + feature], pupil.rng, _START / size)
    if pupil.is_new:
        pupil.is_new = False
        _scatter(brain.rows[net.ANY_OUT], pupil.rng, 0.1)
        _scatter(brain.rows[net.EXPECTED_OUT], pupil.rng, 0.1)


@inlined
def _expect(pupil: Pupil, brain: Brain, notes: Notes, decision: Decision) -> float:
    return net.expectation(brain, notes, decision.position, pupil.thoughts.position)


@kernel
def _take_stock(pupil: Pupil, notes: Notes) -> None:
    """Outcomes may be of any size, so they are measured against recent ones."""
    count, total, squares = 0, 0.0, 0.0
    for place in range(notes.decision_count):
        if notes.decisions[place].following == LAST:
            count, total = count + 1, total + notes.decisions[place].outcome
    if not count:
        return
    share = 1 / min(pupil.lessons + 1, 20)
    pupil.usual += share * (total / count - pupil.usual)
    for place in range(notes.decision_count):
        if notes.decisions[place].following == LAST:
            apart = notes.decisions[place].outcome - pupil.usual
            squares += apart * apart
    variance = pupil.scale * pupil.scale
    pupil.scale = (variance + share * (squares / count - variance)) ** 0.5


@kernel
def _find_gains(pupil: Pupil, brain: Brain, notes: Notes) -> float:
    """Work back from each outcome (generalised advantages). Gives the usual size of a gain."""
    squares = 0.0
    for place in range(notes.decision_count - 1, -1, -1):
        decision = notes.decisions[place]
        reached = decision.expected = _expect(pupil, brain, notes, decision)
        if decision.following == LAST:
            reached = (decision.outcome - pupil.usual) / (pupil.scale + 1e-12)
        elif decision.following != CUT_SHORT:
            after = notes.decisions[decision.following]
            reached = after.expected + pupil.foresight * after.gain
        decision.gain = reached - decision.expected
        squares += decision.gain * decision.gain
    return (squares / notes.decision_count) ** 0.5 + 1e-9


@kernel
def _pass_back(pupil: Pupil, first_row: int, notes: Notes, part: Part, back: Lanes) -> None:
    for place in range(part.start, part.stop):
        noted = notes.noted[place]
        add_scaled(_slope(pupil, first_row + noted.feature), back, noted.value)


@inlined
def _learn_to_expect(pupil: Pupil, brain: Brain, notes: Notes, decision: Decision) -> None:
    error = decision.expected + decision.gain - _expect(pupil, brain, notes, decision)
    _add_active(_slope(pupil, net.EXPECTED_OUT), pupil.thoughts.position, error)
    copy_into(pupil.back, brain.rows[net.EXPECTED_OUT])
    _through(pupil.back, pupil.thoughts.position, error)
    _pass_back(pupil, net.EXPECTING, notes, notes.parts[decision.position], pupil.back)


@inlined
def _favour(pupil: Pupil, brain: Brain, notes: Notes, move: Part, hidden: Lanes, by: float) -> None:
    _add_active(_slope(pupil, net.ANY_OUT), hidden, by)
    _add_active(_slope(pupil, net.KIND_OUT + move.kind), hidden, by)
    direct, back = _slope(pupil, net.DIRECT + move.kind), pupil.back
    for place in range(move.start, move.stop):
        direct.lanes[notes.noted[place].feature % LANES] += by * notes.noted[place].value
    copy_into(back, brain.rows[net.ANY_OUT])
    add_scaled(back, brain.rows[net.KIND_OUT + move.kind], 1.0)
    _through(back, hidden, by)
    add_scaled(_slope(pupil, net.KIND_IN + move.kind), back, 1.0)
    add_scaled(pupil.back_total, back, 1.0)
    _pass_back(pupil, net.CHOOSING, notes, move, back)


@inlined
def _learn_to_choose(
    pupil: Pupil, brain: Brain, notes: Notes, decision: Decision, gain: float
) -> None:
    thoughts, scores, first = pupil.thoughts, pupil.thoughts.scores, decision.position + 1
    net.take_in(brain, net.CHOOSING, notes, notes.parts[first - 1], thoughts.position)
    best, total, mean = -1e300, 0.0, 0.0
    for place in range(decision.moves):
        move, scores[place] = notes.parts[first + place], -1e300
        if move.chance > _UNLIKELY / decision.moves or place == decision.chosen:
            hidden = thoughts.hidden[place]
            scores[place] = net.score_of(brain, notes, move, thoughts.position, hidden)
            best = max(best, scores[place])
    for place in range(decision.moves):
        weight = exp(scores[place] - best)
        total, mean = total + weight, mean + weight * scores[place]
    ratio = (
        exp(scores[decision.chosen] - best) / total / notes.parts[first + decision.chosen].chance
    )
    push = gain * min(ratio, 2.0) if (ratio - 1) * gain < _TRUST * abs(gain) else 0.0
    wipe(pupil.back_total)
    for place in range(decision.moves):
        chance = exp(scores[place] - best) / total
        by = push * ((place == decision.chosen) - chance)
        by -= pupil.curiosity * chance * (scores[place] - mean / total)
        if abs(by) > 1e-4:
            _favour(pupil, brain, notes, notes.parts[first + place], thoughts.hidden[place], by)
    _pass_back(pupil, net.CHOOSING, notes, notes.parts[first - 1], pupil.back_total)


@kernel
def _step(pupil: Pupil, brain: Brain) -> None:
    for place in range(pupil.changed_count):
        row = pupil.changed[place]
        progress = pupil.rows[row]
        _follow(progress.drift, progress.slope, 0.0)
        _follow_square(progress.spread, progress.slope, 0.0)
        _steadied(progress.slope, progress.drift, progress.spread)
        progress.steps += 1
        # Adam's means start at nothing, which would make a row's first steps too long.
        warmth = min(0.3 + progress.steps / 100, 1.0)
        add_scaled(
            brain.rows[row], progress.slope, pupil.pace * warmth / max(progress.largest, 1.0)
        )
        wipe(progress.slope)
        progress.changed = False
    pupil.changed_count = 0


def study(pupil: Pupil, brain: Brain, notes: Notes) -> int:
    """One lesson."""
    count = notes.decision_count
    if not count:
        return 0
    _meet_features(pupil, brain, notes)
    _take_stock(pupil, notes)
    for _ in range(pupil.rereads):
        usual_gain = _find_gains(pupil, brain, notes)
        steps, first = max(count // _STEP, 1), below(pupil.rng, count)
        for step in range(steps):
            for place in range(step, count, steps):
                decision = notes.decisions[(first + place) % count]
                _learn_to_expect(pupil, brain, notes, decision)
                _learn_to_choose(pupil, brain, notes, decision, decision.gain / usual_gain)
            _step(pupil, brain)
    pupil.lessons += 1
    return 0
