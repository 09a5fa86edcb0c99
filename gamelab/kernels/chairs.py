"""Seating bots in compiled code. A chair holds a bot's address, view, mind and knobs."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any

from gamelab.engine.bots import Bot
from gamelab.engine.knobs import digest
from gamelab.engine.records import blank
from gamelab.inputs.errors import InputError
from gamelab.jit.compiler import Kernel, kernel
from gamelab.kernels import loop, users_code
from gamelab.kernels.notation import Notation
from gamelab.kernels.program import MAX_USER_PARAMS, Program
from gamelab.players import search


def mechanic_bits(denied: Iterable[str], mechanics: Iterable[str]) -> int:
    return sum(1 << bit for bit, name in enumerate(mechanics) if name in denied)


class Chairs:
    def __init__(self, program: Program, bots: Mapping[str, Bot], mechanics: Iterable[str]) -> None:
        self._program, self._bots, self._mechanics = program, bots, mechanics
        rules = self._kernels = program.kernels
        self._list_allowed = kernel(loop.allowed_candidates(rules.candidates, rules.uses))
        self._made: dict[tuple[Any, ...], Any] = {}

    def fresh(self, bot: Bot, notation: Notation) -> Any:
        """A bot's chair as it is at the start of every game. It is shared, so never change it."""
        key = bot.label, bot.kind, bot.version, notation
        if (chair := self._made.get(key)) is None:
            if len(self._made) > 256:
                self._made.clear()
            chair = self._made[key] = self._new(bot, notation)
        return chair

    def _new(self, bot: Bot, notation: Notation) -> Any:
        chair = blank(self._program.dtypes["chair"])
        chair["knobs"] = notation.knobs
        chair["bot"] = chair["unrestricted"] = self._compiled(bot, notation)
        if bot.without:
            build = partial(loop.restricted, self._list_allowed, self._kernels.uses)
            chair["bot"] = self._address("restricted", build)
            chair["mind"]["denied"] = mechanic_bits(bot.without, self._mechanics)
        for place, (name, value) in enumerate(bot.arguments(notation.setting).items()):
            if bot.kind != "compiled":
                chair["mind"][name] = bot.params[name].compiled(value)
            elif place < MAX_USER_PARAMS:
                chair["params"][place] = value
            else:
                raise InputError(f"A compiled bot takes at most {MAX_USER_PARAMS} parameters.")
        return chair

    def _compiled(self, bot: Bot, notation: Notation) -> int:
        if bot.kind == "search":
            return self._address("search", self._search)
        if bot.kind == "kernel":
            return self._address(f"bot_{bot.name}", partial(loop.seated, self._bots[bot.name].code))
        moves = users_code.moves_named(bot, notation)
        build = partial(users_code.seated, bot, moves, self._list_allowed)
        return self._address(
            f"user_{bot.version}_{digest(moves)[:8]}", build, f"The bot {bot.name}"
        )

    def _search(self) -> Kernel:
        k = self._kernels
        try_move = kernel(search.playouts(k.imagine, k.observe, k.play, k.playout, k.appraise))
        return search.halving(self._list_allowed, try_move)

    def _address(self, name: str, build: Callable[[], Kernel], blame: str = "") -> int:
        return self._program.entry(name, build, "chair desk", blame).address
