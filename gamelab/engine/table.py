"""One game, played a move at a time."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import numpy as np

from gamelab.engine.batch import winners_in
from gamelab.engine.bots import Bot
from gamelab.engine.knobs import Setting
from gamelab.inputs.errors import IllegalAction, brief, in_words, whole

Data = dict[str, Any]  # dicts, lists, text and numbers, as in JSON
NO_MOVE = (
    "the game lists no action for seat {}, but finish was not called. Call self.finish when the "
    "game ends, or else offer a pass, or skip a seat that cannot move"
)


class Table(ABC):
    """A game in play, from `gl.start`."""

    deal = 0  # in its run, which says which of a learner's trainings plays
    tracks_luck = False  # whether a copy has a `luck_mark`

    def __init__(self, game: str, seats: int, setting: Setting, seed: int) -> None:
        self._name, self.seats, self.setting, self.seed = game, seats, setting, seed

    @property
    @abstractmethod
    def to_act(self) -> int | None:
        """The seat that must decide now; None once the game is over."""

    @property
    def over(self) -> bool:
        """Whether the game has ended."""
        return self.to_act is None

    @property
    def winners(self) -> list[int]:
        """Every seat that won, in order; empty before the end, and when nobody won."""
        return winners_in(self.row()) if self.over else []

    @property
    def winner(self) -> int | None:
        """The winning seat, if there is exactly one; otherwise None."""
        return winners[0] if len(winners := self.winners) == 1 else None

    def legal_actions(self) -> list[str]:
        """The moves open to the seat to act."""
        return [] if self.over else self._legal_actions()

    def play(self, action: str) -> None:
        """Make a move and go on to the next decision. An illegal one changes nothing.

        Args:
            action: A move, as `legal_actions` writes it.
        """
        if not isinstance(action, str):
            raise IllegalAction(f"A move is text, from legal_actions(), not {brief(action)}.")
        action = " ".join(action.split())
        try:
            if self.over:
                raise IllegalAction("the game is over.")
            if not action:
                raise IllegalAction("name a move.")
            self._play(action)
        except IllegalAction as error:
            raise IllegalAction(f"{action[:200] or '(nothing)'}: {error}") from None

    def view(self, seat: int) -> Data:
        """What one seat may know, as plain data.

        Args:
            seat: Its number, from 0.
        """
        return self.own_view(whole("seat", seat, 0, self.seats - 1))

    @abstractmethod
    def snapshot(self) -> Data:
        """Everything, hidden or not, as plain JSON data."""

    def logged(self) -> list[str]:
        """The lines that the game gave to `self.log` in its last move, or else as it started."""
        return []

    def __deepcopy__(self, memo: dict[int, object]) -> "Table":
        return self.copy()

    def __repr__(self) -> str:
        state = "over" if self.over else f"seat {self.to_act} to act"
        return f"<{self._name} table: {state}>"

    @abstractmethod
    def _legal_actions(self) -> list[str]: ...

    @abstractmethod
    def _play(self, action: str) -> None: ...

    @abstractmethod
    def own_view(self, seat: int) -> Any:
        """`view`, for a seat that is known to be one."""

    @abstractmethod
    def uses(self, action: str, mechanics: tuple[str, ...]) -> bool:
        """Whether a legal move uses any of these mechanics."""

    @abstractmethod
    def copy(self, seed: int | None = None) -> "Table":
        """With `seed`, a game in plain Python draws afresh from there on."""

    def allowed(self, legal: list[str], denied: tuple[str, ...]) -> list[str]:
        """The legal moves that use no denied mechanic, unless that leaves none."""
        return [move for move in legal if not self.uses(move, denied)] or legal if denied else legal

    def make(self, action: str) -> None:
        """`play`, for a move that is known to be legal."""
        self._play(action)

    def seen(self, seat: int) -> Any:
        """`view`, for a reader that will not change it."""
        return self.own_view(seat)

    def noticed(self, seat: int) -> Any:
        """What the learner is told of the position."""
        return self.seen(seat)

    @abstractmethod
    def scores(self) -> list[float]: ...

    def describe(self, action: str) -> Data:
        """The columns, in a table of moves, of a legal move that is about to be made."""
        return {"move": " ".join(action.split()), "kind": kind_of(action)}

    def rush(self, bots: Sequence[Bot]) -> bool:
        """Let these bots play it out, if it has a quick loop of its own for them."""
        return False

    @abstractmethod
    def reshuffled(self, seed: int) -> "Table":
        """A copy in which the luck to come is drawn afresh."""

    def luck_mark(self) -> object:
        """Something that changes whenever luck is drawn; or None, if that cannot be told."""
        return None

    def drew_no_luck(self) -> bool:
        """Whether it surely has not, since it was copied with a new seed."""
        return False

    def checkpoint(self) -> Callable[[], None]:
        """Before playing on copies. Gives the way to undo what they do to all that they share."""
        return lambda: None

    def guarded(self) -> AbstractContextManager[None]:
        """Within it, a change to this game is an error."""
        return nullcontext()

    @abstractmethod
    def determinized(self, seat: int, seed: int) -> "Table":
        """A copy with all that `seat` cannot see dealt afresh, if the game `can_determinize`."""

    @abstractmethod
    def row(self) -> dict[str, Any]:
        """The finished game's result, by column: winner, end, length, score_0 and the rest."""

    def result(self) -> Any:
        """What its rulebook needs of the finished game, to make a batch."""
        return self.row()


def random_play(table: Table, rng: np.random.Generator, most: int) -> Iterator[list[str]]:
    """For checks of a game: play up to `most` random moves, giving the legal ones before each."""
    for _ in range(most):
        if table.over:
            return
        yield (actions := table.legal_actions())
        table.play(actions[rng.integers(len(actions))])


def kind_of(action: str) -> str:
    """A move's verb, which is its first word unless it says otherwise."""
    return getattr(action, "verb", None) or action.split()[0]


def who_wins(names: Sequence[str]) -> str:
    """`nobody wins`, `Ann wins`, or `Ann, Bo and Cy win`."""
    return f"{in_words(names or ['nobody'], 'and')} {'win' if len(names) > 1 else 'wins'}"
