"""Which notebook cell made each panel, so that running the cell again can close the old ones."""

from collections.abc import Callable

from IPython.core.getipython import get_ipython

_MADE: dict[str, tuple[str, list[Callable[[], None]]]] = {}  # by cell: its last run, and closers


def close_on_rerun(close: Callable[[], None]) -> None:
    """Close what earlier runs of the current cell made, and keep `close` for its next run."""
    request = getattr(get_ipython(), "parent_header", None) or {}
    # Not every front end names its cells.
    cell = request.get("metadata", {}).get("cellId") or request.get("content", {}).get("code")
    if not cell:
        return
    run, closers = _MADE.get(cell, ("", []))
    if run != request["header"]["msg_id"]:
        while closers:
            closers.pop()()
    _MADE[cell] = request["header"]["msg_id"], [*closers, close]
