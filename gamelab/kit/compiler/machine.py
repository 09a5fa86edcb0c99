"""One thread's memory for a compiled game, and Python's side of it."""

import ctypes
import dataclasses
from collections.abc import Callable
from types import FunctionType
from typing import Any

import numpy as np

from gamelab.engine.records import blank
from gamelab.jit import runaway
from gamelab.jit.machine import address_of
from gamelab.kit.compiler import values as v
from gamelab.kit.compiler.bench import JOBS, Bench
from gamelab.kit.compiler.linker import Linker
from gamelab.kit.compiler.members import keeps_order, size_of
from gamelab.players.stepping import Scratch

_WORD, _PLACE = ctypes.c_int64, ctypes.POINTER(ctypes.c_int64)
_ANSWER = ctypes.CFUNCTYPE(_WORD, _WORD, _WORD, _WORD)
_ENTRY = ctypes.CFUNCTYPE(ctypes.c_int32, _PLACE, _PLACE, _WORD, _WORD, _WORD)
_KINDS: dict[type, int] = {list: v.LIST, tuple: v.TUPLE, dict: v.DICT, set: v.SET}
_SINGLES = {v.FALSE: False, v.TRUE: True, v.NONE: None}
_WORN = 200_000  # constants and things


@dataclasses.dataclass
class Stopped(Exception):
    """The compiled code could not go on."""

    why: str
    place: str  # the last line of the user's that it was at


class Machine:
    def __init__(self, linker: Linker, entry: int) -> None:
        self._linker, self._enter = linker, _ENTRY(entry)
        self.words = np.zeros(v.END, np.int64)
        self._objects: dict[int, Any] = dict(_SINGLES)  # by word, all that never changes
        self._known: dict[Any, int] = {}
        self._alike: dict[Any, int] = {}
        self._functions = {
            id(one.function): number
            for number, one in enumerate(linker.functions)
            if one.captured is None
        }
        self._fixed, self._answers, self._error = v.FIXED, 0, ""
        self._setting: Any = None  # whose unstarted game lies at the foot of the heap
        self._bench, self._scratch, self._callback = (
            blank(Bench),
            blank(Scratch),
            _ANSWER(self._answer),
        )
        self._bench.entry, self._bench.memory = entry, self.words.ctypes.data
        self.words[v.BENCH], self.words[v.SCRATCH] = map(address_of, (self._bench, self._scratch))
        self.words[v.PYTHON] = ctypes.cast(self._callback, ctypes.c_void_p).value or 0
        self.words[v.STOP] = runaway.ASKED_AT
        for place, value in enumerate(linker.constants, v.CONSTANTS + 1):
            self.words[place] = self.constant(value)

    @property
    def is_worn(self) -> bool:
        return len(self._objects) > _WORN or self._fixed > (3 * v.FIXED + v.PARTS) // 4

    def run(
        self,
        job: str,
        setting: Any,
        unstarted: Callable[[], Any],
        lineups: Any,
        luck: int,
        *numbers: int,
    ) -> int:
        """`unstarted` gives the game. It is kept for as long as there is the same `setting`."""
        words = self.words
        words[v.TOP], words[v.LIMIT] = v.HEAP, v.SPARE
        if setting is None or self._setting != setting:
            self._game, self._floor = self._changing(unstarted(), {}), int(words[v.TOP])
        words[v.TOP], self._setting = self._floor, None
        words[v.ROWS_END], words[v.EVENTS_END], words[v.WHY], words[v.LINE] = v.ROWS, v.EVENTS, 0, 0
        orders = [self._game, self.constant(lineups), self._placed(v.WORDS, [luck]), *numbers]
        result, self._error = _WORD(), ""
        arguments = words.ctypes.data, JOBS.index(job), self._placed(v.TUPLE, orders)
        if self._enter(result, _WORD(), *arguments):
            reasons, places = (["", *self._linker.numbers[what]] for what in ("reasons", "places"))
            raise Stopped(self._error or reasons[words[v.WHY]], places[words[v.LINE]])
        self._setting = setting
        return result.value

    def value(self, word: int) -> Any:
        if -v.SMALL < word < v.SMALL:
            return word
        if 0 < word < v.FLOATS:
            return self._objects[word]
        return float(np.int64(word - v.FLOATS).view(np.float64))

    def constant(self, value: Any) -> int:
        if (word := v.word_of(value)) is not None:
            return word
        value = str(value) if type(value) is np.str_ else value
        if (key := value if type(value) is str else id(value)) not in self._known:
            if type(value) in _KINDS:
                items = [self.constant(one) for one in _items(value)]
                word = self._placed(_KINDS[type(value)], items, fixed=True)
            elif key in self._functions:
                word = self._placed(v.FUNCTION, [self._functions[key]], fixed=True)
            else:
                word = v.THING << v.KIND | self._likeness(value) << v.ALIKE | len(self._objects)
            self._known[key], self._objects[word] = word, value
        return self._known[key]

    def _likeness(self, thing: Any) -> int:
        if (number := len(self._objects)) >> v.ALIKE:
            raise MemoryError("the game makes too much different text. Use numbers")
        try:
            return self._alike.setdefault(thing, number)
        except TypeError:
            return number

    def _placed(self, kind: int, items: list[int], *, fixed: bool = False) -> int:
        place = self._fixed if fixed else int(self.words[v.TOP])
        if (end := place + v.BODY + len(items)) > (v.PARTS if fixed else v.SPARE):
            raise MemoryError("the game has too many constants. Keep large tables in NumPy")
        self.words[place:end] = [len(items), place + v.BODY, len(items), 0, *items]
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
        elif (owner := type(value)) in self._linker.fields:
            fields = self._linker.fields[owner]
            items = [v.UNSET] * size_of(owner, fields)
            word = seen[id(value)] = self._placed(self._linker.kind_of(owner), items)
            for order, (name, part) in enumerate(vars(value).items()):
                items[fields.index(name)] = self._changing(part, seen)
                if keeps_order(owner):
                    items[len(fields) + order], items[-1] = fields.index(name), order + 1
            self.words[(word & v.PLACE) + v.BODY :][: len(items)] = items
        elif owner in _KINDS:
            # Made before its items, which may lead back to it.
            word = seen[id(value)] = self._placed(_KINDS[owner], [0] * len(_items(value)))
            items = [self._changing(one, seen) for one in _items(value)]
            self.words[(word & v.PLACE) + v.BODY :][: len(items)] = items
            if owner is tuple and not any(one in seen.values() for one in items):
                del seen[id(value)]
                return self.constant(value)
        elif owner is FunctionType and value.__closure__:
            raise Stopped("an inner function cannot be carried over from Python", "")
        else:
            return self.constant(value)
        seen[id(value)] = word
        return word

    def _answer(self, question: int, *given: int) -> int:
        if self._answers > 1 << v.ANSWER_BITS - 1:
            self.words[v.ANSWERS : v.COLUMNS] = self._answers = 0
        self._answers += 1
        try:
            arguments = [self.value(word) for word in given if word != v.UNSET]
            answer = self.value(question)(*arguments)
            return self.constant(tuple(answer) if hasattr(answer, "__next__") else answer)
        except BaseException as error:
            self._error = str(error)
            return v.FAILED


def _items(holder: Any) -> list[Any]:
    if isinstance(holder, list | tuple):
        return list(holder)
    pairs = holder.items() if isinstance(holder, dict) else ((one, None) for one in holder)
    return [part for pair in pairs for part in pair]
