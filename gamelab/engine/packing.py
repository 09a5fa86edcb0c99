"""Users' code as bytes for another process, by value and not by name.

That process may lack the user's files, or have imported them before an edit.
"""

import io
import marshal
import pickle
import sys
from collections.abc import Iterable
from types import CodeType
from typing import Any

import cloudpickle

from gamelab.engine.reach import Reach, is_built_in
from gamelab.inputs.errors import InputError


class _Packer(cloudpickle.Pickler):
    def reducer_override(self, thing: Any) -> Any:
        """cloudpickle drops the name of a function's file, which errors and compiling need."""
        if type(thing) is CodeType:
            return marshal.loads, (marshal.dumps(thing, 2),)  # later versions vary from run to run
        return super().reducer_override(thing)


def pack(thing: Any, codes: Iterable[Any]) -> bytes:
    """`thing`, with the users' `codes` that are in it."""
    reaches = [Reach(code) for code in codes if not is_built_in(code)]
    by_value = cloudpickle.list_registry_pickle_by_value()
    homes = {home for reach in reaches for home in reach.modules()}
    modules = [m for m in homes if m.__name__ not in by_value and sys.modules.get(m.__name__) is m]
    imported = {name: module for reach in reaches for name, module in reach.imported.items()}
    for module in modules:
        cloudpickle.register_pickle_by_value(module)
    try:
        _Packer(file := io.BytesIO()).dump((thing, imported))
        return file.getvalue()
    except Exception as error:
        raise InputError(
            f"Your bot or game cannot be sent to other processes ({error}). Use jobs=1."
        ) from None
    finally:
        for module in modules:
            cloudpickle.unregister_pickle_by_value(module)


def unpack(packed: bytes) -> Any:
    thing, imported = pickle.loads(packed)
    sys.modules.update(imported)  # for imports inside its functions to find
    return thing
