"""Worker processes that never hear Ctrl-C.

A terminal sends it to all of them, and each would print a traceback. So only the process that
started them hears it, and that one ends them.
"""

import signal
import threading
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from multiprocessing import resource_tracker
from typing import Any

from joblib.parallel import LokyBackend, get_active_backend


@contextmanager
def _ctrl_c_put_off() -> Iterator[None]:
    """Until the end of the block. A process that starts in it has the signal blocked for life."""
    is_main = threading.current_thread() is threading.main_thread()
    with ExitStack() as afterwards, ExitStack() as restore:
        if is_main and (usual := signal.getsignal(signal.SIGINT)) is not None:
            signal.signal(
                signal.SIGINT, lambda sent, _: afterwards.callback(signal.raise_signal, sent)
            )
            restore.callback(signal.signal, signal.SIGINT, usual)
        if hasattr(signal, "pthread_sigmask"):
            resource_tracker.ensure_running()  # now, as starting it unblocks the signal
            mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
            restore.callback(signal.pthread_sigmask, signal.SIG_SETMASK, mask)
        yield


class _Processes(LokyBackend):  # type: ignore[misc]
    def configure(self, *arguments: Any, **options: Any) -> int:
        # loky replaces a worker that has grown, as one that trains does, and no work is lost.
        warnings.filterwarnings("ignore", "A worker stopped while some jobs were given")
        # Windows cannot block a signal, so there a worker ignores it as soon as it can.
        ignoring = {"initializer": signal.signal, "initargs": (signal.SIGINT, signal.SIG_IGN)}
        with _ctrl_c_put_off():
            workers = super().configure(*arguments, **ignoring | self.backend_kwargs | options)
            # This starts them. With none, the command would exit without freeing the pool's locks.
            self.submit(int)
        return workers

    def submit(self, func: Any, callback: Any = None) -> Any:
        with _ctrl_c_put_off():  # it replaces any worker that has left
            return super().submit(func, callback)

    def abort_everything(self, ensure_ready: bool = True) -> None:
        with _ctrl_c_put_off():  # a second one must not leave a worker playing on
            super().abort_everything(ensure_ready)


def backend_for(prefer: str, jobs: int | None) -> Any:
    """These processes in place of joblib's usual ones. None leaves any other backend as it is."""
    active, usual_jobs = get_active_backend(prefer=prefer)
    if type(active) is not LokyBackend or active.effective_n_jobs(jobs or usual_jobs) == 1:
        return None
    return _Processes(
        nesting_level=active.nesting_level,
        inner_max_num_threads=active.inner_max_num_threads,
        **active.backend_kwargs,
    )
