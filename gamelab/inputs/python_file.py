"""A user's bot or game, named as `file.py:name`."""

import inspect
import re
import threading
import types
from pathlib import Path
from typing import Any

from gamelab.inputs.errors import FAILURES, InputError, unknown
from gamelab.inputs.files import locate, read_text
from gamelab.inputs.helper_modules import Helpers

_importing = threading.RLock()


def is_reference(text: str) -> bool:
    return re.fullmatch(r".+\.py:\w+", text.strip(), re.IGNORECASE) is not None


def load(reference: str, folder: Path | None) -> tuple[Any, str]:
    """What `file.py:name` names, and the file's text. It and its helper modules are read afresh."""
    file, _, name = reference.strip().rpartition(":")
    path = locate(file, folder)
    source = read_text(path)
    module = types.ModuleType(f"gamelab_file_{path.stem}")
    module.__file__ = str(path)
    try:
        with _importing, Helpers(path.parent.absolute()) as helpers:
            helpers.run(module, source)
    except InputError:
        raise
    except FAILURES as error:
        frames = [f.lineno for f in inspect.trace() if f.filename == str(path)]
        line = frames[-1] if frames else getattr(error, "lineno", "?")
        raise InputError(f"{path}, line {line}: {type(error).__name__}: {error}") from error
    offered = [key for key, value in vars(module).items() if key[0] != "_"]
    if name not in vars(module):
        raise unknown("name", name, offered, f"in {path}")
    return vars(module)[name], source
