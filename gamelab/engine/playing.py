"""Letting bots play a `State`: whole games, recorded games, playouts, and a win in one."""

from collections import Counter
from collections.abc import Iterable

import numpy as np

from gamelab.engine.interface import Move, State
from gamelab.engine.rng import child_seed
from gamelab.engine.state import NOBODY
from gamelab.inputs.errors import in_words
from gamelab.jit.compiler import kernel
from gamelab.jit.runaway import Runaway, asked_to_stop

MAX_DECISIONS = 1_000_000  # in one game; past this the rules are taken never to end
MAX_PLAYOUT = 100_000  # the same, in search
ENDLESS = f"the game had not ended after {MAX_DECISIONS:,} moves"
ENDLESS_PLAYOUTS = f"search's playouts do not end within {MAX_PLAYOUT:,} moves"
LAST_MOVES = 200  # of a game that does not end, to tell which it is going round
_NAMED_MOVES = 8

NO_WIN, HIDDEN = -1, -2  # in place of a winning move


@kernel
def play_on(state: State, made: int, to_horizon: bool, entries: np.ndarray | None) -> int:
    """Play to the end, or to the horizon, and give the count of moves `made` by then.

    Each move is recorded in `entries`, if there are any.
    """
    while state.to_act() != NOBODY:
        if asked_to_stop():
            raise Runaway(ENDLESS)
        if made == MAX_DECISIONS:
            state.give_up(False)
        move = state.bot_move()
        if entries is not None:
            entries[made]["seat"] = state.to_act()
            state.describe(move, entries[made])
        state.play(move)
        if entries is not None:
            for seat in range(state.seats):
                entries[made]["scores"][seat] = state.score(seat)
        made += 1
        if to_horizon and state.at_horizon():
            break
    return made


@kernel
def play_last_moves(state: State, moves: list[Move]) -> int:
    """Of a game that is being given up. Gives how many it has put in `moves`."""
    for place in range(LAST_MOVES):
        if state.to_act() == NOBODY:
            return place
        moves[place] = state.bot_move()
        state.play(moves[place])
    return LAST_MOVES


def going_round(why: str, moves: Iterable[str]) -> str:
    """What to say of a game that does not end, given its last moves."""
    names = [repr(str(move)) for move, _ in Counter(moves).most_common()]
    if len(names) > _NAMED_MOVES + 1:
        names[_NAMED_MOVES:] = [f"{len(names) - _NAMED_MOVES} others"]
    repeats = f" It keeps repeating {in_words(names, 'and')}." if names else ""
    return f"{why}.{repeats} Give the game a turn cap, or limit those moves"


def play_games(state: State, seed: int, first: int, count: int) -> int:
    """Play deals from `first`, while there is room for their rows. Gives how many it played."""
    for game in range(count):
        state.start(child_seed(seed, first + game), first + game)
        state.play_out()
        if not state.keep_result():
            return game + 1
    return count


def record_games(
    state: State, seed: int, first: int, lengths: np.ndarray, entries: np.ndarray
) -> int:
    """As `play_games`, with an entry for every move, and each game's number of them."""
    used = 0
    for game in range(len(lengths)):
        state.start(child_seed(seed, first + game), first + game)
        lengths[game] = play_on(state, 0, False, entries[used:])
        used += lengths[game]
        if not state.keep_result() or len(entries) - used < MAX_DECISIONS:
            return game + 1
    return len(lengths)


def count_wins(state: State, seed: int, playouts: int, determinizes: bool, wins: np.ndarray) -> int:
    """How often each seat wins when the bots play on from here, and then how often nobody does.

    No playout may know the order of the deck. So it is reshuffled or, in a game that cannot do
    that, determinized from each seat in turn.
    """
    for playout in range(playouts):
        own, viewer = child_seed(seed, playout), playout % state.seats
        world = state.determinize(viewer, own) if determinizes else state.reshuffle(own)
        world.seat_bots()
        world.play_out()
        winners = 0
        for seat in range(state.seats):
            if world.has_won(seat):
                wins[seat], winners = wins[seat] + 1, winners + 1
        wins[state.seats] += winners == 0
    state.drop_copy()
    return 0


@kernel
def count_winners(state: State) -> int:
    winners = 0
    for seat in range(state.seats):
        winners += state.has_won(seat)
    return winners


@kernel
def winning_move(state: State, count: int, skipped: int, needs_loser: bool) -> int:
    """The place of a listed move that surely wins at once, other than the one `skipped`.

    NO_WIN if there is none, and HIDDEN if the seat to act does not see everything.
    """
    if not state.tracks_luck:
        return HIDDEN
    seat, found = state.to_act(), NO_WIN
    for place in range(count):
        if place != skipped and found == NO_WIN:
            trial = state.determinize(seat, 0)
            if not trial.drew_no_luck():
                found = HIDDEN
            elif trial.play_without_luck(state.move(place)) and trial.has_won(seat):
                found = NO_WIN if needs_loser and count_winners(trial) == trial.seats else place
    state.drop_copy()
    return found
