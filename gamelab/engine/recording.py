"""Every move of some games, as columns, and what a transcript tells of one."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from gamelab.engine.batch import Batch

NO_CATEGORY = -1


class Categorical(NamedTuple):
    """A column of text: each row's place in `names`, or NO_CATEGORY."""

    places: np.ndarray
    names: Sequence[str]

    @classmethod
    def of(cls, texts: Iterable[str | None]) -> "Categorical":
        seen: dict[str, int] = {}
        places = [NO_CATEGORY if one is None else seen.setdefault(one, len(seen)) for one in texts]
        return cls(np.array(places, np.int64), list(seen))


@dataclass
class Recording:
    results: Batch
    lengths: np.ndarray  # of each game, in moves
    seats: np.ndarray
    scores: np.ndarray  # after each move, a column for each seat
    columns: dict[str, Any]  # move, kind and the game's own detail; each an array, or Categorical

    def actions(self) -> list[list[str]]:
        """Of each game."""
        places, names = self.columns["move"]
        return [[names[n] for n in own] for own in np.split(places, self.lengths.cumsum()[:-1])]


@dataclass
class Told:
    """What a transcript says of a move."""

    note: str = ""  # on its line
    below: Sequence[str] = ()  # on lines of their own
    next_up: str = ""  # on the next move's line, before that move
    move: str = ""  # in place of the move as it is written
