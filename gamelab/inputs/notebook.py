"""What is said differently in IPython and Jupyter."""

import linecache
import sys
from pathlib import Path
from typing import Any, TextIO


def shell() -> Any:
    """IPython's, if this runs in one."""
    return sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None


def in_notebook() -> bool:
    return hasattr(shell(), "kernel")


def news_stream() -> TextIO:
    """In a terminal, stdout is kept for results. In Jupyter, stderr is red like an error."""
    return sys.stdout if in_notebook() else sys.stderr


def with_cells_named(text: str) -> str:
    """Jupyter gives a cell's code the name of a temporary file, which means nothing to its user."""
    if ".py" not in text or not shell():
        return text
    for file in list(linecache.cache):
        if named := shell().compile.format_code_name(file):
            text = text.replace(file, " ".join(named)).replace(Path(file).name, " ".join(named))
    return text
