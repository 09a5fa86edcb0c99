"""The one interface to a game in play, which every backend offers. It is OpenSpiel's `State`.

Search, the learner, playouts and recording are each written once over it. The same code runs in
Python on an object, and compiled on a record that has these methods.
"""

from typing import Any, Protocol

Move = Any  # a number in compiled code, and text in Python
Denied = Any  # the mechanics that a bot may not use, in the backend's own form; 0 for none


class State(Protocol):
    """A game, with a bot in each seat."""

    seats: int
    deal: int  # its number in the run, which picks a learner's training
    tracks_luck: bool  # whether it can tell that no luck was drawn, so that results can be proven

    def start(self, seed: int, deal: int) -> bool:
        """Deal a new game, and seat its bots. False if there is no position left to start from."""

    def to_act(self) -> int:
        """A seat, or NOBODY once the game is over."""

    def legal_moves(self, denied: Denied) -> int:
        """List them, less those denied unless that leaves none. Gives how many there are."""

    def move(self, place: int) -> Move:
        """One of the moves that were just listed."""

    def bot_move(self) -> Move:
        """The choice of the bot that is to act."""

    def play(self, move: Move) -> None: ...

    def play_without_luck(self, move: Move) -> bool:
        """Play it in a copy, and say whether that surely drew no luck."""

    def play_out(self) -> None:
        """`playing.play_on` to the end, or a quicker loop that does the same."""

    def give_up(self, is_playout: bool) -> None:
        """Of a game that does not end: raise Runaway, with the moves that it is going round."""

    # What the seat to act observes.

    def observation_key(self) -> int:
        """A hash of it."""

    def features(self, buffer: Any, count: int, seed: int) -> None:
        """Add the position's, and each listed move's, to the learner's rollout buffer.

        If more than `count` moves are listed, `seed` first picks those that stay on the list.
        """

    # Copies. A state has one at a time, and waits until that is dropped.

    def determinize(self, seat: int, seed: int) -> "State":
        """A copy in which all that `seat` cannot see is dealt again. It has no bots yet."""

    def reshuffle(self, seed: int) -> "State":
        """A copy in which all that nobody has seen is dealt again. It has no bots yet."""

    def drop_copy(self) -> None: ...

    def drew_no_luck(self) -> bool:
        """Of a new copy: whether making it surely drew none, and so nothing was hidden."""

    def seat_bots(self) -> None:
        """Seat the line-up afresh, in a copy."""

    def seat_playout_bots(self) -> None:
        """In a determinized copy, give every seat the playout bot of the seat that is searching."""

    # Results. Bots look no further than the horizon: the end of a hand, say, or of the game.

    def at_horizon(self) -> bool:
        """Whether the hand or round that it was determinized in is over."""

    def next_horizon(self) -> None:
        """Look ahead from here."""

    def evaluate(self, seat: int) -> float:
        """The seat's utility, at the horizon or the end."""

    def has_won(self, seat: int) -> bool: ...

    def score(self, seat: int) -> float: ...

    def describe(self, move: Move, entry: Any) -> None:
        """Before it is played, write the move and the game's own detail of it in a recording."""

    def keep_result(self) -> bool:
        """Keep the finished game's row. Gives whether there is room for another."""
