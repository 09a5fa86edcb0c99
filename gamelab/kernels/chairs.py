"""Seating bots in compiled code. A chair holds a bot's address, view, mind and knobs."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from gamelab.engine.bots import Bot
from gamelab.engine.knobs import digest
from gamelab.engine.records import blank
from gamelab.engine.rulebook import Rulebook
from gamelab.inputs.errors import InputError
from gamelab.jit.compiler import Kernel, kernel
from gamelab.jit.machine import address_of
from gamelab.kernels import imagining, learning, loop, users_code
from gamelab.kernels.notation import Notation
from gamelab.kernels.program import MAX_USER_PARAMS, Program
from gamelab.players.aims import aim_of
from gamelab.players.learner import looks_ahead, sharpness_of

_KEPT = 256
_KEPT_LEARNERS = 8  # whose brains take megabytes


def mechanic_bits(denied: Iterable[str], mechanics: Iterable[str]) -> int:
    return sum(1 << bit for bit, name in enumerate(mechanics) if name in denied)


@dataclass
class Seating:
    """A bot's chair as it is at the start of every game. It is shared, so never change it."""

    chair: Any
    kept_alive: list[Any] = field(default_factory=list)  # all that its addresses point at


class Chairs:
    def __init__(self, program: Program, game: Rulebook) -> None:
        self._program, self._game = program, game
        rules = self._kernels = program.kernels
        self._list_allowed = kernel(loop.allowed_candidates(rules.candidates, rules.uses))
        self._made: dict[bool, dict[tuple[Any, ...], Seating]] = {False: {}, True: {}}

    def fresh(self, bot: Bot, notation: Notation) -> Seating:
        learned = bot.learner and bot.learner.learned
        key, made = (
            (bot.label, bot.kind, bot.full_version, notation, learned),
            self._made[bool(learned)],
        )
        if (seating := made.get(key)) is None:
            if len(made) > (_KEPT_LEARNERS if learned else _KEPT):
                made.clear()
            seating = made[key] = self._new(bot, notation)
        return seating

    def _new(self, bot: Bot, notation: Notation) -> Seating:
        seating = Seating(chair := blank(self._program.dtypes["chair"]))
        chair["knobs"], chair["seats"] = notation.knobs, self._game.seats(notation.setting)
        chair["bot"] = chair["unrestricted"] = self._compiled(bot, notation)
        chair["aim"] = aim_of(self._game)
        if bot.without:
            build = partial(loop.restricted, self._list_allowed, self._kernels.uses)
            chair["bot"] = self._address("restricted", build)
            chair["mind"]["denied"] = mechanic_bits(bot.without, self._game.mechanics)
        elif bot.kind == "kernel" and bot.code in (inlined := self._kernels.inlined_bots):
            chair["inlined"] = inlined.index(bot.code) + 1
        if bot.kind == "learner":
            self._seat_learner(bot, seating, notation)
            return seating
        if bot.kind == "search":
            helper = self.fresh(bot.helper or self._game.usual_playout, notation)
            chair["helper"], seating.kept_alive = address_of(helper.chair), [helper]
            self._give_calls(chair, "play", "observe", "imagine")
        for place, (name, value) in enumerate(bot.arguments(notation.setting).items()):
            if bot.kind != "compiled":
                chair["mind"][name] = bot.params[name].compiled(value)
            elif place < MAX_USER_PARAMS:
                chair["params"][place] = value
            else:
                raise InputError(f"A compiled bot takes at most {MAX_USER_PARAMS} parameters.")
        return seating

    def _seat_learner(self, bot: Bot, seating: Seating, notation: Notation) -> None:
        chair = seating.chair
        imagines = looks_ahead(self._game, bot, notation.setting)
        self._give_calls(chair, "start", "play", "observe", *["imagine"] * imagines)
        if bot.learned:  # or it is only being compiled
            seating.kept_alive = [brains := bot.learned.array, bot.learned]
            chair["brains"], chair["trainings"] = address_of(brains[0]), len(brains)
            chair["notes"] = bot.learned.notes_address
            chair["sharpness"] = sharpness_of(bot, notation.setting)

    def _give_calls(self, chair: Any, *steps: str) -> None:
        chair["calls"] = self._program.calls(*steps)
        build = partial(loop.short_list, self._list_allowed)
        chair["calls"]["short_list"] = self._address("short_list", build)

    def _compiled(self, bot: Bot, notation: Notation) -> int:
        rules = self._kernels
        if bot.kind == "search":
            chair_type = self._program.dtypes["chair"]
            return self._address("search", partial(imagining.searcher, rules, chair_type))
        if bot.kind == "learner":
            return self._address("learner", partial(learning.learner, rules))
        if bot.kind == "kernel":
            code = self._game.bots.get(bot.name, bot).code
            return self._address(f"bot_{bot.name}", partial(loop.seated, code))
        moves = users_code.moves_named(bot, notation)
        build = partial(users_code.seated, bot, moves, rules, self._list_allowed)
        return self._address(
            f"user_{bot.version}_{digest(moves)[:8]}", build, f"The bot {bot.name}"
        )

    def _address(self, name: str, build: Callable[[], Kernel], blame: str = "") -> int:
        return self._program.entry(name, build, "chair desk", blame).address
