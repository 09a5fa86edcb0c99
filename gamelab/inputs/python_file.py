"""A user's bot or game, named as `file.py:name`."""

import inspect
import re
import sys
import types
from pathlib import Path
from typing import Any

from gamelab.inputs.errors import InputError, unknown
from gamelab.inputs.files import locate, read_text


def is_reference(text: str) -> bool:
    return re.fullmatch(r".+\.py:\w+", text.strip(), re.IGNORECASE) is not None


def load(reference: str, folder: Path | None) -> tuple[Any, str]:
    """What `file.py:name` names, read afresh, and the file's text."""
    file, _, name = reference.strip().rpartition(":")
    path = locate(file, folder)
    source = read_text(path)
    # Left out of sys.modules, it is sent to workers by value, so they need no copy of the file.
    module = types.ModuleType(f"gamelab_file_{path.stem}")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module
    sys.path.insert(0, str(path.parent))
    try:
        exec(compile(source, str(path), "exec", dont_inherit=True), vars(module))
    except InputError:
        raise
    except Exception as error:
        frames = [f.lineno for f in inspect.trace() if f.filename == str(path)]
        line = frames[-1] if frames else getattr(error, "lineno", "?")
        raise InputError(f"{path}, line {line}: {type(error).__name__}: {error}") from error
    finally:
        sys.path.remove(str(path.parent))
        del sys.modules[module.__name__]
    offered = [key for key, value in vars(module).items() if callable(value) and key[0] != "_"]
    if name not in vars(module):
        raise unknown("name", name, offered, f"in {path}")
    return vars(module)[name], source
