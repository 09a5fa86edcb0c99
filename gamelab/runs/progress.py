"""Telling the user how big a job is, and how far it has got."""

import sys
from typing import Any


def _in_notebook() -> bool:
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    return hasattr(shell, "kernel")


def say(text: str) -> None:
    """In a terminal, stdout is kept for results. In Jupyter, stderr looks like a warning."""
    print(text, file=sys.stdout if _in_notebook() else sys.stderr, flush=True)


def bar(total: int | None, done: int, *, shown: bool, unit: str = "games") -> Any:
    from tqdm.auto import tqdm

    live = _in_notebook() or (sys.stderr is not None and sys.stderr.isatty())
    return tqdm(
        total=total,
        initial=done,
        unit=f" {unit}",
        unit_scale=unit == "games",
        disable=not shown,
        mininterval=0.1 if live else 10,
    )
