"""Users' code as bytes for another process, by value and not by name.

That process may lack the user's files, or have imported them before an edit.
"""

import dataclasses
import io
import marshal
import pickle
import sys
from collections.abc import Iterable
from functools import lru_cache
from pkgutil import resolve_name
from types import CodeType
from typing import Any

import cloudpickle

from gamelab.engine.dependencies import Dependencies, is_built_in
from gamelab.inputs.errors import InputError
from gamelab.inputs.source import Source, source_of, with_source


class _Packer(cloudpickle.Pickler):
    def reducer_override(self, value: object) -> Any:
        if type(value) is CodeType:  # cloudpickle drops the name of its file, and its source
            return _loaded, (_marshalled(value.co_filename, value), source_of(value))
        if value is dataclasses.MISSING:  # a copy would be taken for a field's default
            return resolve_name, ("dataclasses:MISSING",)
        reduced = super().reducer_override(value)
        if isinstance(value, type) and reduced is not NotImplemented and len(reduced) > 2:
            # With its tracking id, loading a class in this process would overwrite the user's own.
            make, (*arguments, _, extra), *state = reduced
            if arguments[0] in map(type, value.__bases__):
                arguments[0] = type  # so it inherits its metaclass, as pybind11's cannot be copied
            return make, (*arguments, None, extra), *state
        return reduced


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
