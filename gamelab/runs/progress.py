"""Telling the user how big a job is, and how far it has got."""

import sys
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self

import numpy as np

from gamelab.inputs.notebook import in_notebook, news_stream
from gamelab.jit.runaway import Runaway

# In place of a bar: it is given a line and the share done, and says if the work is still wanted.
Listener = Callable[[str, float | None], bool]
Shown = bool | Listener

_TICK_SECONDS = 0.25
_LOG_SECONDS = 10  # between lines that go to a file
_QUIET_SECONDS = 0.5  # in which work of no known size is usually over


def _is_live() -> bool:
    return in_notebook() or (sys.stderr is not None and sys.stderr.isatty())


def say(text: str) -> None:
    print(text, file=news_stream(), flush=True)


def _tqdm(**options: Any) -> Any:
    from tqdm.auto import tqdm

    return tqdm(**options)


def bar(total: int, done: int, *, shown: bool) -> Any:
    """Of games."""
    return _tqdm(
        total=total,
        initial=done,
        unit=" games",
        unit_scale=True,
        disable=not shown,
        mininterval=0.1 if _is_live() else _LOG_SECONDS,
    )


class Stage:
    """Work of `total` parts, some of which may prove needless; or of no known size, for 0.

    A side thread shows it, so the clock runs however long one step takes.
    """

    def __init__(self, title: str, shown: Shown, total: int = 0) -> None:
        self._title, self._shown, self.total, self.finished = title, shown, total, 0
        self._bar: Any = None
        self._over = threading.Event()
        self._ticker = threading.Thread(target=self._tick, daemon=True)
        self._began = self._paced_from = time.monotonic()
        self._due = 0.0 if total else _QUIET_SECONDS

    def __enter__(self) -> Self:
        if self._shown:
            self._show()
            self._ticker.start()
        return self

    def __exit__(self, *error: object) -> None:
        self._over.set()
        if self._shown:
            self._ticker.join()
        if self._bar is not None:
            text, share = self._reading()
            self._draw(text, share if any(error) or share is None else 1.0)
            self._bar.close()

    def _work(self) -> tuple[float, float, str]:
        """The parts done, those left, and a word for how sure that is."""
        return self.finished, self.total - self.finished, "up to"

    def _abandon(self) -> None:
        """Stop the work, if it can be stopped."""

    def _tick(self) -> None:
        while not self._over.wait(_TICK_SECONDS):
            self._show()

    def _reading(self) -> tuple[str, float | None]:
        """In words, and as a share."""
        if not self.total:
            return _clock(time.monotonic() - self._began), None
        (done, left, word), now = self._work(), time.monotonic()
        text = f"{self.finished:,}/{self.total:,} in {_clock(now - self._began)}"
        if done and left and not self._over.is_set():
            text += f", {word} {_clock((now - self._paced_from) * left / done + 1)} left"
        return text, done / (done + left) if left else 1.0

    def _show(self) -> None:
        (text, share), seconds = self._reading(), time.monotonic() - self._began
        if seconds < self._due:
            return
        if callable(self._shown):
            if not self._shown(f"{self._title}: {text}", share):
                self._abandon()
            return
        self._draw(text, share)
        if not _is_live():
            self._due = seconds + min(max(seconds, 1), _LOG_SECONDS)

    def _draw(self, text: str, share: float | None) -> None:
        look = f"{self._title}: {{percentage:3.0f}}%|{{bar}}| {text}"
        if share is None:  # a warning, as compiling may give, is written over so short a line
            look = f"{self._title}: {text}\r"
        if self._bar is None:
            leave = None if self.total else False  # None leaves it, unless it is under another
            self._bar = _tqdm(total=1 if self.total else None, bar_format=look, leave=leave)
        else:
            self._bar.bar_format, self._bar.n = look, share or 0
            self._bar.refresh()


def compiling(shown: Shown) -> Stage:
    return Stage("Getting the game ready", shown)


def _clock(seconds: float) -> str:
    minutes, rest = divmod(int(seconds), 60)
    return (
        f"{minutes // 60}:{minutes % 60:02}:{rest:02}" if minutes >= 60 else f"{minutes}:{rest:02}"
    )


@dataclass(frozen=True)
class Slot:
    """Where one of some `Tasks` writes how far it has got, from any process."""

    path: Path
    place: int

    def opened(self) -> Callable[[float], None]:
        try:
            shares = np.memmap(self.path, float, "r+")
        except OSError:  # on another machine, from which only its end is heard
            return lambda share: None

        def report(share: float) -> None:
            if shares[-1]:
                raise Runaway("it is no longer wanted")
            shares[self.place] = share

        return report


class Tasks(Stage):
    """Like tasks, each of which reports the share that it has done of the most that it may take."""

    def __init__(self, title: str, shown: Shown, total: int) -> None:
        super().__init__(title, shown, total)
        self._folder = TemporaryDirectory(prefix="gamelab-", ignore_cleanup_errors=True)
        self._path = Path(self._folder.name, "shares")
        self._path.write_bytes(np.zeros(total + 1).tobytes())  # the last tells them all to stop
        self._shares = np.memmap(self._path, float, "r+")
        self._is_finished = np.zeros(total, bool)

    def __exit__(self, *error: object) -> None:
        self._abandon()  # after an error or Ctrl-C, threads would work on
        super().__exit__(*error)
        del self._shares  # Windows cannot remove a file that is mapped
        self._folder.cleanup()

    def slot(self, place: int) -> Slot:
        return Slot(self._path, place)

    def finish(self, place: int) -> None:
        self._shares[place] = self._shares[place] or 1
        self._is_finished[place] = True
        self.finished += 1

    def _abandon(self) -> None:
        self._shares[-1] = 1

    def _work(self) -> tuple[float, float, str]:
        """A task may end early, so those that have ended say what to expect of the rest."""
        ended, shares = self._is_finished.copy(), np.array(self._shares[:-1])
        if not shares.any():  # compiling says nothing of the pace
            self._paced_from = time.monotonic()
        usual, going = shares[ended].mean() if ended.any() else 1.0, shares[~ended]
        left = np.maximum(usual - going, usual / 10).sum()
        return shares.sum(), left, "about" if ended.any() else "up to"
