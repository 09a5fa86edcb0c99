"""Memory to borrow, as fresh memory costs a page fault at every touch."""

from collections.abc import Callable
from typing import Generic, TypeVar

T = TypeVar("T")


class Pool(Generic[T]):
    def __init__(self, new: Callable[[], T]) -> None:
        self._new, self._free = new, list[T]()
        self.give_back = self._free.append

    def take(self) -> T:
        """It holds whatever its last user left."""
        try:
            return self._free.pop()
        except IndexError:  # another thread may take the last at any moment
            return self._new()
