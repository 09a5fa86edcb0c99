"""A game made of kernels over flat records, and the code that compiles and runs it."""

import inspect
import threading
import typing
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache, partial
from pathlib import Path
from typing import Any

import numba
import numpy as np

from gamelab.engine import loop, search, user_bots, user_code
from gamelab.engine.background import interruptibly
from gamelab.engine.batch import Batch, Columns, Fault, narrowed
from gamelab.engine.bots import Bot
from gamelab.engine.compiled_table import CompiledTable
from gamelab.engine.errors import InputError
from gamelab.engine.jit import ENGINE_HASH, Entry, compile_entry, kernel, source_hash
from gamelab.engine.knobs import Setting, digest
from gamelab.engine.loop import Kernel
from gamelab.engine.metrics import SHARED_METRICS, Metric
from gamelab.engine.notation import Notation
from gamelab.engine.outline import Outline
from gamelab.engine.record_types import numba_type
from gamelab.engine.records import Bits, blank, dtype_of, fields_of, knobs_of, make_dtype
from gamelab.engine.rulebook import Player, Rulebook
from gamelab.engine.state import BaseMind
from gamelab.engine.steps import INTS, Steps

MAX_CANDIDATES = 256
MAX_USER_PARAMS = 8

_compiling = threading.RLock()


@kernel
def _uses_nothing(view: Any, knobs: Any, move: int) -> int:
    return 0


@dataclass(kw_only=True, eq=False)
class Kernels:
    """A game's records, and its rules as kernels. A move is one whole number."""

    knobs: type
    state: type
    view: type
    mind: type = BaseMind

    start: Kernel  # (state, knobs): deal onto a cleared state, up to the first decision
    play: Kernel  # (state, knobs, move) -> LEGAL, or a refusal with nothing changed
    observe: Kernel  # (state, knobs, seat, view): fill the view; `view.seat` is already set
    legal: Kernel  # (view, knobs, moves) -> count: `offer` each move that is listed

    # For search, `without` and users' compiled bots.
    candidates: Kernel  # as `legal`, but a short list: at most MAX_CANDIDATES are read
    imagine: Kernel  # (view, knobs, state): fill a cleared state, drawing the unseen by its luck
    playout: Kernel  # (view, knobs, mind) -> move: quick, sound play; the mind starts at zero
    appraise: Kernel = search.by_result  # (state, knobs, view) -> its worth, or UNSETTLED
    uses: Kernel = _uses_nothing  # (view, knobs, move) -> a bit for each mechanic used

    # (setting, knobs), in Python: fill the fields of the knobs record that are not knobs.
    fill_knobs: Callable[[Setting, Any], None] = field(default=lambda setting, knobs: None)


class CompiledGame(Rulebook):
    def __init__(
        self,
        name: str,
        *,
        version: int | str,  # raise it when any transcript changes
        doc: str,
        kernels: Kernels,
        notation: type[Notation],
        bots: Sequence[Bot],
        ends: Sequence[str],
        length_unit: str,
        metrics: Mapping[str, Metric],
        search_budget: int,
        default_bots: Sequence[str] = (),
        mechanics: Mapping[str, str] | None = None,  # in the order of their bits
        seats: int | str = 2,
        seat_names: Sequence[str] = (),
        zero_sum: bool = True,
        check: Callable[[Setting], None] = lambda setting: None,
        keys: Callable[[Setting], dict[str, list[str]]] = lambda setting: {},
        cached: bool = True,
    ) -> None:
        self.name, self.doc, self.kernels, self.notation = name, doc, kernels, notation
        self.knobs = knobs_of(kernels.knobs)
        self.bots = {bot.name: bot for bot in (*bots, search.search_bot(search_budget, version))}
        self.default_bots = tuple(default_bots or (bot.name for bot in bots))
        self.mechanics = dict(mechanics or {})
        self.seat_count, self.seat_names, self.ends = seats, tuple(seat_names), tuple(ends)
        self._check, self._keys = check, keys
        result = fields_of(fields_of(kernels.state)["result"])
        seat_list, max_seats = typing.get_args(result.pop("seats"))
        del result["winner"], result["end"]
        self.outline = Outline(
            name,
            str(version),
            max_seats,
            length_unit,
            zero_sum,
            _count_kinds(result),
            _count_kinds(fields_of(typing.get_args(seat_list)[0])),
            {**metrics, **SHARED_METRICS, **metrics},
        )
        self.check_names()
        self._entries: dict[str, Entry] = {}
        self._chairs: dict[tuple[Any, ...], Any] = {}
        self._spare_results: list[np.ndarray] = []
        self._sources = _hash_beside(kernels.state) if cached else None
        self._prepared = lru_cache(maxsize=64)(self._prepare)

    def __reduce__(self) -> tuple[Any, ...]:
        """Workers import a built-in game, and so find its compiled code."""
        return _imported, (self.kernels.state.__module__.rpartition(".")[0],)

    def check(self, setting: Setting) -> None:
        self._check(setting)

    def keys(self, setting: Setting) -> dict[str, list[str]]:
        return self._keys(setting)

    def narrate(self, before: dict[str, Any], action: str, after: dict[str, Any]) -> str:
        return self.notation.narrate(before, action, after)

    def opening(self, snapshot: dict[str, Any]) -> str:
        return self.notation.opening(snapshot)

    def table(self, setting: Setting, luck: int, setup: Any = None) -> CompiledTable:
        return CompiledTable(self, setting, luck, setup)

    def prepared(self, setting: Setting) -> Notation:
        """A setting's notation, with its knobs record. It is shared, so never change it."""
        return self._prepared(tuple(setting.items()))

    def _prepare(self, values: tuple[tuple[str, Any], ...]) -> Notation:
        setting, knobs = dict(values), blank(self.kernels.knobs)
        for name, knob in self.knobs.items():
            if knob.dtype is not None:
                knobs[name] = knob.compiled(setting[name])
        self.kernels.fill_knobs(setting, knobs)
        return self.notation(setting, knobs)

    @cached_property
    def dtypes(self) -> dict[str, np.dtype[Any]]:
        of = {
            part: dtype_of(getattr(self.kernels, part))
            for part in ("knobs", "state", "view", "mind")
        }
        of["chair"] = make_dtype(
            {"bot": np.int64, "unrestricted": np.int64, "sees": of["view"], "mind": of["mind"]}
            | {"knobs": of["knobs"], "params": (np.float64, MAX_USER_PARAMS)}
        )
        # Scratch space for whichever bot is thinking. It never holds the real state.
        of["desk"] = make_dtype(
            {
                "state": of["state"],
                "sees": of["view"],
                "minds": (of["mind"], self.outline.max_seats),
            }
            | {"moves": (np.int64, MAX_CANDIDATES), "worth": (np.float64, MAX_CANDIDATES)}
        )
        of["result"] = of["state"]["result"]
        return of

    def entry(
        self, name: str, build: Callable[[], Kernel], *arguments: Any, cached: bool = True
    ) -> Entry:
        """Compile `build()` on first use, as `name`. It must return a whole number.

        Each argument is a numba type, a name in `dtypes`, or such a name with `[]` for an array.
        """

        def typed(argument: Any) -> Any:
            if not isinstance(argument, str):
                return argument
            record = numba_type(self.dtypes[argument.removesuffix("[]")])
            return record[::1] if argument.endswith("[]") else record

        def work() -> None:
            with _compiling:
                if name not in self._entries:
                    function = build()
                    function.__qualname__ = name  # which names its file in the cache
                    self._entries[name] = compile_entry(
                        function,
                        tuple(map(typed, arguments)),
                        game=self.name,
                        sources=self._sources if cached else None,
                    )

        if name not in self._entries:
            interruptibly(work)
        return self._entries[name]

    @cached_property
    def steps(self) -> Steps:
        return Steps(self)

    def _loop(self) -> Entry:
        build = partial(
            loop.deals_loop, self.kernels.start, self.kernels.observe, self.kernels.play
        )
        whole = numba.int64
        arguments = ("state", "knobs", "chair[]", "chair[]", "desk", whole, whole, "result[]", INTS)
        return self.entry("loop", build, *arguments)

    @cached_property
    def _list_allowed(self) -> Kernel:
        return kernel(loop.allowed_candidates(self.kernels.candidates, self.kernels.uses))

    def _search(self) -> Kernel:
        k = self.kernels
        try_move = kernel(search.playouts(k.imagine, k.observe, k.play, k.playout, k.appraise))
        return search.halving(self._list_allowed, try_move)

    def _bot_entry(self, bot: Bot, setting: Setting) -> Entry:
        if bot.kind == "search":
            return self.entry("search", self._search, "chair", "desk")
        if bot.kind == "kernel":
            return self.entry(
                f"bot_{bot.name}", partial(loop.seated, self.bots[bot.name].code), "chair", "desk"
            )
        moves = user_bots.moves_named(bot, self.prepared(setting))
        build = partial(user_bots.seated, bot, moves, self._list_allowed)
        try:
            return self.entry(
                f"user_{bot.version}_{digest(moves)[:8]}", build, "chair", "desk", cached=False
            )
        except numba.core.errors.NumbaError as error:
            raise user_code.will_not_compile(f"The bot {bot.name}", error) from None

    def _chair(self, bot: Bot, setting: Setting) -> Any:
        """A bot's chair as it is at the start of every game. It is shared, so never change it."""
        key = bot.label, bot.kind, bot.version, tuple(setting.items())
        if (chair := self._chairs.get(key)) is None:
            if len(self._chairs) > 256:
                self._chairs.clear()
            chair = self._chairs[key] = self._new_chair(bot, setting)
        return chair

    def _new_chair(self, bot: Bot, setting: Setting) -> Any:
        chair = blank(self.dtypes["chair"])
        chair["knobs"] = self.prepared(setting).knobs
        chair["bot"] = chair["unrestricted"] = self._bot_entry(bot, setting).address
        if bot.without:
            build = partial(loop.restricted, self._list_allowed, self.kernels.uses)
            chair["bot"] = self.entry("restricted", build, "chair", "desk").address
            chair["mind"]["denied"] = self.mechanic_bits(bot.without)
        for place, (name, value) in enumerate(bot.arguments(setting).items()):
            if bot.kind != "compiled":
                chair["mind"][name] = bot.params[name].compiled(value)
            elif place < MAX_USER_PARAMS:
                chair["params"][place] = value
            else:
                raise InputError(f"A compiled bot takes at most {MAX_USER_PARAMS} parameters.")
        return chair

    def mechanic_bits(self, mechanics: Sequence[str]) -> int:
        return sum(1 << list(self.mechanics).index(name) for name in mechanics)

    def runs_compiled(self, bots: Sequence[Bot]) -> bool:
        return all(bot.kind != "python" for bot in bots)

    def compile(self, bots: Sequence[Bot], setting: Setting) -> None:
        compiled = [bot for bot in bots if bot.kind != "python"]
        for bot in compiled:
            self._chair(bot, setting)
        if compiled:
            self._loop()
        if len(compiled) < len(bots):
            self.steps.compile()

    def own_player(self, bot: Bot, table: CompiledTable, seat: int) -> Player:
        chair, desk = blank(self.dtypes["chair"]), blank(self.dtypes["desk"])
        loop.sit(chair, self._chair(bot, table._setting), table._luck, seat)
        view = chair.sees

        def choose() -> str:
            table._observe(seat, view)
            return table._notation.write_move(self.steps.choose(chair, desk))

        return choose

    def play_deals(self, setting: Setting, bots: Sequence[Bot], luck: int, deals: range) -> Batch:
        if not self.runs_compiled(bots):
            return super().play_deals(setting, bots, luck, deals)
        fresh = np.array([self._chair(bot, setting) for bot in bots], self.dtypes["chair"])
        # Fresh memory for every batch would cost a page fault every few games.
        try:
            room = self._spare_results.pop()
        except IndexError:
            room = np.empty(0, self.dtypes["result"])
        room = room if len(room) >= len(deals) else np.empty(len(deals), room.dtype)
        results, finished = room[: len(deals)], np.zeros(1, np.int64)
        state, desk = blank(self.dtypes["state"]), blank(self.dtypes["desk"])
        arguments = (state, self.prepared(setting).knobs, fresh.copy(), fresh, desk, luck)
        play, raised = self._loop().call, RuntimeError("the game stopped for no known reason")
        try:
            play(*arguments, deals.start, results, finished)
        except Exception as error:
            raised = error  # type: ignore[assignment]
        done = int(finished[0])
        batch = Batch(self.columns(results[:done], setting), self.ends)
        self._spare_results.append(room)
        if done < len(deals):
            # Stepping through the same game finds who did it, and where.
            again = super().play_deals(setting, bots, luck, deals[done : done + 1])
            batch.fault = again.fault or Fault.of(raised, None, "unknown")
        return batch

    def columns(self, results: np.ndarray, setting: Setting) -> Columns:
        width = len(next(iter(self.keys(setting).values()), ()))

        def column(values: np.ndarray, kind: str) -> np.ndarray:
            return narrowed(values[:, :width]) if kind == "tally" else values.copy()

        columns = {name: results[name].astype(np.int8) for name in ("winner", "end")}
        for name, kind in self.outline.game_counts.items():
            columns[name] = column(results[name], kind)
        for name, kind in self.outline.seat_counts.items():
            for seat in range(self.seats(setting)):
                columns[f"{name}_{seat}"] = column(results["seats"][name][:, seat], kind)
        return columns


def _count_kinds(fields: dict[str, Any]) -> dict[str, str]:
    plain = {int: "int", bool: "int", float: "float", Bits: "bits"}
    return {name: plain.get(kind, "tally") for name, kind in fields.items()}


def _hash_beside(record: type) -> str:
    """A game's kernels are in its own folder, the one above it, or the engine."""
    folder = Path(inspect.getfile(record)).parent
    return ENGINE_HASH[:8] + source_hash([*folder.rglob("*.py"), *folder.parent.glob("*.py")])


def _imported(package: str) -> CompiledGame:
    return __import__(package, fromlist=["GAME"]).GAME
