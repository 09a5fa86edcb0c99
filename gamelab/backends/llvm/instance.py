"""An instance of a compiled game: one thread's memory for it, and Python's side of that."""

import ctypes
import random
from collections.abc import (
    Callable,
    Iterator,
    Mapping,
    MappingView,
    MutableMapping,
    MutableSequence,
)
from contextlib import suppress
from numbers import Number
from types import BuiltinMethodType, FunctionType, MethodType
from typing import Any

import numpy as np

from gamelab.backends.llvm import values as v
from gamelab.backends.llvm.linker import Linker
from gamelab.backends.llvm.members import keeps_order, size_of
from gamelab.backends.llvm.state import Stopped
from gamelab.backends.llvm.supported import UNCHANGING, is_frozen
from gamelab.engine.dependencies import is_users
from gamelab.engine.knobs import Setting
from gamelab.jit import runaway

_HOST_CALL = ctypes.CFUNCTYPE(*[ctypes.c_int64] * 4)
_CHANGING = MutableSequence | MutableMapping | Iterator | np.random.Generator | random.Random
_ODD = Number | tuple | frozenset | Mapping | MappingView | np.generic | np.ndarray
_SINGLES = {v.FALSE: False, v.TRUE: True, v.NONE: None}
_WORN = 200_000  # constants and interned objects


class Instance:
    def __init__(self, linker: Linker) -> None:
        self.linker = linker
        self.words = np.zeros(v.END, np.int64)
        self._objects: dict[int, Any] = dict(_SINGLES)  # by word, all that never changes
        self._known: dict[Any, int] = {}
        self._alike: dict[Any, int] = {}
        self._unhashable: list[tuple[object, int]] = []
        self._arrays: list[object] = []  # so that their ids are not used again
        self._functions = {
            id(one.function): number
            for number, one in enumerate(linker.functions)
            if one.captured is None
        }
        self._fixed, self._calls, self._error = v.FIXED, 0, ""
        self._setting: Setting | None = None  # whose unstarted game lies at the foot of the heap
        self._callback = _HOST_CALL(self._call)
        self.words[v.PYTHON] = ctypes.cast(self._callback, ctypes.c_void_p).value or 0
        self.words[v.STOP] = runaway.ASKED_AT
        for place, value in enumerate(linker.constants, v.CONSTANTS + 1):
            self.words[place] = self.constant(value)

    @property
    def is_worn(self) -> bool:
        return len(self._objects) > _WORN or self._fixed > (3 * v.FIXED + v.ROWS) // 4

    def place(self, game: Callable[[], object], setting: Setting | None = None) -> None:
        """Put a game at the foot of the heap. It stays there for as long as `setting` does."""
        words = self.words
        words[v.TOP], words[v.LIMIT] = v.HEAP, v.SPARE
        if setting is None or self._setting != setting:
            self._setting = None
            words[v.POSITION] = self._changing(game(), {})
            words[v.FLOOR], self._setting = words[v.TOP], setting

    def clear_output(self) -> None:
        words, self._error = self.words, ""
        words[v.ROWS_END], words[v.EVENTS_END], words[v.WHY], words[v.LINE] = v.ROWS, v.EVENTS, 0, 0

    def failure(self) -> tuple[str, str]:
        """Why it stopped, and the last line of the user's that it was at."""
        self._setting = None  # a copy of the game may have been left half made
        reasons, places = (["", *self.linker.numbers[what]] for what in ("reasons", "places"))
        return self._error or reasons[self.words[v.WHY]], places[self.words[v.LINE]]

    def value(self, word: int) -> Any:
        if -v.SMALL < word < v.SMALL:
            return word
        if 0 < word < v.FLOATS:
            return self._objects[word]
        return float(np.int64(word - v.FLOATS).view(np.float64))

    def items(self, word: int) -> list[int]:
        length, first = self.words[word & v.PLACE :][:2].tolist()
        return self.words[first : first + length].tolist()

    def constant(self, value: object) -> int:
        if (word := v.word_of(value)) is not None:
            return word
        value = str(value) if type(value) is np.str_ else value
        if (key := value if type(value) is str else id(value)) not in self._known:
            if type(value) in v.KINDS:
                items = [self.constant(one) for one in _items(value)]
                word = self._placed(v.KINDS[type(value)], items, fixed=True)
            elif key in self._functions:
                word = self._placed(v.FUNCTION, [self._functions[key]], fixed=True)
            elif _may_change(value):
                raise Stopped(f"a {type(value).__name__} could change, and Python would keep it")
            else:
                if isinstance(value, np.ndarray):
                    self._arrays.append(value)
                    (value := value.view()).flags.writeable = False
                word = v.INTERNED << v.KIND | self._likeness(value) << v.ALIKE | len(self._objects)
            self._known[key], self._objects[word] = word, value
        return self._known[key]

    def _likeness(self, interned: object) -> int:
        if (number := len(self._objects)) >= v.ODD >> v.ALIKE:
            raise MemoryError("the game makes too much different text. Use numbers")
        equality = getattr(type(interned).__eq__, "__code__", None)
        if isinstance(interned, _ODD) or (equality and equality.co_filename != "<string>"):
            number |= v.ODD >> v.ALIKE
        with suppress(TypeError):
            return self._alike.setdefault(interned, number)
        if not is_frozen(type(interned)):
            return number
        self._unhashable.append((interned, number))
        return next(first for one, first in self._unhashable if one is interned or one == interned)

    def _placed(self, kind: int, items: list[int], *, fixed: bool = False) -> int:
        """As `heap.new` and `heap.new_table` lay it out."""
        is_table, room = v.DICT <= kind <= v.SET, len(items)
        before = [0] * -v.INDEXED if is_table else []
        index = [0] * room if is_table and room > v.SCANNED else []
        first = self._fixed if fixed else int(self.words[v.TOP])
        place = first + len(before)
        laid_out = [*before, room, place + v.BODY, room, 0, *items, *index]
        if (end := first + len(laid_out)) > (v.ROWS if fixed else v.SPARE):
            raise MemoryError("the game has too many constants. Keep large tables in NumPy")
        self.words[first:end] = laid_out
        if fixed:
            self._fixed = end
        else:
            self.words[v.TOP] = end
        return kind << v.KIND | place

    def _changing(self, value: Any, seen: dict[int, int]) -> int:
        """Part of a game, on the heap."""
        if id(value) in seen:
            return seen[id(value)]
        if isinstance(value, np.random.Generator):
            word = self._placed(v.WORDS, [0] * 5)
        elif (owner := type(value)) in self.linker.fields:
            fields = self.linker.fields[owner]
            items = [v.UNSET] * size_of(owner, fields)
            word = seen[id(value)] = self._placed(self.linker.kind_of(owner), items)
            for order, (name, part) in enumerate(vars(value).items()):
                items[fields.index(name)] = self._changing(part, seen)
                if keeps_order(owner):
                    items[len(fields) + order], items[-1] = fields.index(name), order + 1
            self.words[(word & v.PLACE) + v.BODY :][: len(items)] = items
        elif owner in v.KINDS:
            # Made before its items, which may lead back to it.
            word = seen[id(value)] = self._placed(v.KINDS[owner], [0] * len(_items(value)))
            items = [self._changing(one, seen) for one in _items(value)]
            self.words[(word & v.PLACE) + v.BODY :][: len(items)] = items
            if owner is tuple and not any(one in seen.values() for one in items):
                del seen[id(value)]
                return self.constant(value)
        elif owner is MethodType and value.__name__ in (names := self.linker.numbers["methods"]):
            word = self._placed(
                v.METHOD, [names[value.__name__], self._changing(value.__self__, seen)]
            )
        elif (
            owner in (FunctionType, MethodType, BuiltinMethodType)
            and id(value) not in self._functions
        ):
            raise Stopped("an inner function cannot be carried over from Python")
        else:
            return self.constant(value)
        seen[id(value)] = word
        return word

    def _call(self, host_call: int, *given: int) -> int:
        if self._calls > 1 << v.MEMO_BITS - 1:
            self.words[v.MEMO : v.COLUMNS] = self._calls = 0
        self._calls += 1
        try:
            arguments = [self.value(word) for word in given if word != v.UNSET]
            return self.constant(self.value(host_call)(*arguments))
        except BaseException as error:
            self._error = str(error)
            return v.FAILED


def _may_change(value: object) -> bool:
    is_fixed = isinstance(value, UNCHANGING) or is_frozen(type(value))
    return isinstance(value, _CHANGING) or (not is_fixed and is_users(type(value)))


def _items(holder: Any) -> list[Any]:
    if isinstance(holder, list | tuple):
        return list(holder)
    pairs = holder.items() if isinstance(holder, dict) else ((one, None) for one in holder)
    return [part for pair in pairs for part in pair]
