"""Users' code as bytes for another process, by value and not by name.

That process may lack the user's files, or have imported them before an edit.
"""

import io
import marshal
import pickle
import sys
from collections.abc import Iterable
from functools import lru_cache
from types import CodeType
from typing import Any

import cloudpickle

from gamelab.engine.dependencies import Dependencies, is_built_in
from gamelab.inputs.errors import InputError
from gamelab.inputs.source import Source, source_of, with_source


class _Packer(cloudpickle.Pickler):
    def reducer_override(self, value: object) -> Any:
        """cloudpickle drops the name of a function's file, which errors need, and its source."""
        if type(value) is CodeType:
            return _loaded, (_marshalled(value.co_filename, value), source_of(value))
        return super().reducer_override(value)


@lru_cache(maxsize=4096)
def _marshalled(file: str, code: CodeType) -> bytes:
    """The bytes vary from call to call, and a worker knows what it has unpacked by them."""
    return marshal.dumps(code)


def _loaded(marshalled: bytes, source: Source | None) -> CodeType:
    return with_source(marshal.loads(marshalled), source)


def pack(value: object, codes: Iterable[object]) -> bytes:
    """`value`, with the users' `codes` that are in it."""
    found = [Dependencies(code) for code in codes if not is_built_in(code)]
    by_value = cloudpickle.list_registry_pickle_by_value()
    homes = {home for one in found for home in one.modules()}
    modules = [m for m in homes if m.__name__ not in by_value and sys.modules.get(m.__name__) is m]
    imported = {name: module for one in found for name, module in one.imported.items()}
    for module in modules:
        cloudpickle.register_pickle_by_value(module)
    try:
        _Packer(file := io.BytesIO()).dump((value, imported))
        return file.getvalue()
    except Exception as error:
        raise InputError(
            f"Your bot or game cannot be sent to other processes ({error}). Use jobs=1."
        ) from None
    finally:
        for module in modules:
            cloudpickle.unregister_pickle_by_value(module)


def unpack(packed: bytes) -> Any:
    value, imported = pickle.loads(packed)
    sys.modules.update(imported)  # for imports inside its functions to find
    return value
