"""Keeps Ctrl-C working while compiled code, which cannot be interrupted, runs."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

from gamelab.jit import runaway

T = TypeVar("T")


def interruptibly(work: Callable[[], T]) -> T:
    """Do `work` on a side thread, so that the main one can still hear Ctrl-C and leave."""
    if threading.current_thread() is not threading.main_thread():
        return work()
    future: Future[T] = Future()

    def run() -> None:
        try:
            future.set_result(work())
        except BaseException as error:
            future.set_exception(error)

    thread = threading.Thread(target=run, daemon=True)
    thread.start()
    try:
        while thread.is_alive():
            thread.join(0.1)
    except KeyboardInterrupt:
        runaway.stop()
        raise
    return future.result()
