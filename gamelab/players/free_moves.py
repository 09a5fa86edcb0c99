"""Whether a move only stalls: it can be made again and again in one turn, and gains nothing.

Search would favour such a move in a bad position, as what follows it lies deeper in the tree and is
less well refuted. Playouts with no tree have no such bias, so they are the judge. A free move must
raise their average, which no round of moves can do for ever.
"""

from gamelab.engine.interface import Denied, Move, State
from gamelab.engine.playing import MAX_PLAYOUT
from gamelab.engine.rng import child_seed
from gamelab.engine.state import NOBODY
from gamelab.jit.compiler import kernel

_FEWEST_REPEATS = 12  # a move that runs out sooner is spending something
_FOR_EVER = 200  # repeats
_MAX_DETOUR = 3  # other moves between two repeats, as when a switch must be turned off again
_PAIRS = 48  # of playouts, with the move and without
_SURE = 2.0  # standard errors
_ASKED = 8  # times that the playout bot is asked for some other move


@kernel
def is_stalling(state: State, denied: Denied, move: Move, seed: int) -> bool:
    seat = state.to_act()
    world = state.determinize(seat, seed)
    repeats = _repeat(world, denied, move, _FOR_EVER)
    if repeats < _FEWEST_REPEATS or not _acts(world, seat):
        return False
    total, squares, changed = 0.0, 0.0, 0
    for pair in range(_PAIRS):
        # Some gains take several repeats to show, and an even number may undo one.
        times, own = 1 if pair % 2 else 1 + pair // 2 % _FEWEST_REPEATS, child_seed(seed, pair)
        gain = _utility(state, denied, move, times, own) - _utility(state, denied, move, 0, own)
        total, squares, changed = total + gain, squares + gain * gain, changed + (gain != 0)
    # If it matters, the tree may judge a move that runs out, or that nobody is there to refute.
    if changed > _PAIRS // 8 and (repeats < _FOR_EVER or state.seats == 1):
        return False
    return total <= _SURE * max(squares - total * total / _PAIRS, 0.0) ** 0.5


@kernel
def _acts(world: State, seat: int) -> bool:
    return world.to_act() == seat and not world.at_horizon()


@kernel
def _repeat(world: State, denied: Denied, move: Move, times: int) -> int:
    """Make a legal move so many times, or until it runs out or the turn ends. Gives how many."""
    seat = world.to_act()
    for made in range(times):
        if made and not _make_legal(world, denied, move):
            return made
        world.play(move)
        if not _acts(world, seat):
            return made + 1
    return times


@kernel
def _is_legal(world: State, denied: Denied, move: Move) -> bool:
    found = False
    for place in range(world.legal_moves(denied)):
        found = found or world.move(place) == move
    return found


@kernel
def _make_legal(world: State, denied: Denied, move: Move) -> bool:
    """By a few moves that keep the turn, if need be. Gives whether it has."""
    seat = world.to_act()
    for _ in range(_MAX_DETOUR):
        if _is_legal(world, denied, move):
            return True
        detour, is_enough = -1, False
        for place in range(world.legal_moves(denied)):
            if not is_enough:
                trial = world.determinize(seat, 0)
                trial.play(world.move(place))
                if _acts(trial, seat):
                    detour, is_enough = place, _is_legal(trial, denied, move)
        world.drop_copy()
        if detour < 0:
            return False
        world.play(world.move(detour))
        if not _acts(world, seat):
            return False
    return _is_legal(world, denied, move)


@kernel
def _utility(state: State, denied: Denied, move: Move, times: int, seed: int) -> float:
    """Of one playout that starts with the move so many times, and then with some other."""
    seat = state.to_act()
    world = state.determinize(seat, seed)
    world.seat_playout_bots()
    _repeat(world, denied, move, times)
    for made in range(MAX_PLAYOUT):
        if world.to_act() == NOBODY or world.at_horizon():
            return world.evaluate(seat)
        chosen = world.bot_move()
        for _ in range(0 if made else _ASKED):
            chosen = world.bot_move() if chosen == move else chosen
        world.play(chosen)
    world.give_up(True)
    return 0.0
