"""A game made of kernels over flat records."""

import inspect
import typing
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache, partial
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import numpy as np

from gamelab.engine.batch import Batch, Fault
from gamelab.engine.bots import Bot, built_in
from gamelab.engine.knob_parts import with_parts
from gamelab.engine.knobs import Setting
from gamelab.engine.luck import branch
from gamelab.engine.metrics import SHARED_METRICS, Metric, Outline
from gamelab.engine.recording import Recording
from gamelab.engine.records import Bits, blank, fields_of, knobs_of
from gamelab.engine.rulebook import ENDLESS, BotFailed, Player, Rulebook, setup_in
from gamelab.engine.rules import rules_in
from gamelab.engine.table import Data
from gamelab.jit.cache import source_hash
from gamelab.jit.runaway import Runaway, asked_to_stop
from gamelab.kernels import loop, recording
from gamelab.kernels.chairs import Chairs, Seating
from gamelab.kernels.notation import Notation
from gamelab.kernels.playouts import wins_from
from gamelab.kernels.program import Kernels, Program
from gamelab.kernels.table import KernelTable, batch_from
from gamelab.players import learner, plain, school, search, stepping
from gamelab.players.notes import start_afresh
from gamelab.players.search import NEVER_ENDS

_SET_UP_AT_ONCE = 128


class KernelRulebook(Rulebook):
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
        schooling: learner.Schooling,
        narration: Any = None,
        replaceable: Any = None,  # the module that has the rules that a variant may replace
        default_bots: Sequence[str] = (),
        mechanics: Mapping[str, str] | None = None,  # in the order of their bits
        seats: int | str = 2,
        seat_names: Sequence[str] = (),
        zero_sum: bool = True,
        objective: str = "win",
        check: Callable[[Setting], None] = lambda setting: None,
        keys: Callable[[Setting], dict[str, list[str]]] = lambda setting: {},
    ) -> None:
        self.name, self.doc, self.kernels, self.notation = name, doc, kernels, notation
        self.knobs = {name: knob.sized() for name, knob in knobs_of(kernels.knobs).items()}
        self.bots = {bot.name: bot for bot in (*bots, search.search_bot(search_budget, version))}
        self.bots.setdefault("learner", learner.learner_bot(schooling, version))
        self.default_bots = tuple(default_bots or (bot.name for bot in bots))
        self.mechanics, self.objective = dict(mechanics or {}), objective
        self.seat_count, self.seat_names, self.ends = seats, tuple(seat_names), tuple(ends)
        self._check, self._keys, self.narration = check, keys, narration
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
            shares_wins=bool(self.users_code),
        )
        self.check_names()
        self.rules, self.built_in = (
            rules_in(replaceable) if replaceable else {},
            not self.users_code,
        )
        self.reshuffles = self.built_in
        folder = Path(inspect.getfile(kernels.state)).parent
        self._equip(*(source_hash(folder), "") if self.built_in else ("", f"The game {name}"))

    def _equip(self, sources: str, blame: str) -> None:
        self.program = Program(self.name, self.kernels, self.outline.max_seats, sources, blame)
        self.chairs = Chairs(self.program, self)
        self.sources = sources
        self._spare_results: list[np.ndarray] = []
        self._prepared = lru_cache(maxsize=64)(self._prepare)

    def __reduce__(self) -> tuple[Any, ...]:
        """Workers import a built-in game, and so find its compiled code."""
        return resolve_name, (self.kernels.state.__module__.rpartition(".")[0] + ":GAME",)

    def check(self, setting: Setting) -> None:
        self._check(setting)

    def keys(self, setting: Setting) -> dict[str, list[str]]:
        return self._keys(setting)

    def table(self, setting: Setting, luck: int, setup: Any = None) -> KernelTable:
        setup = setup_in(setting, self) if setup is None else setup
        return KernelTable(self, self.program, self.prepared(setting), luck, setup)

    def full_setup(self, setup: Data) -> Data:
        return self.notation.full_setup(setup)

    def prepared(self, setting: Setting) -> Notation:
        """A setting's notation, with its knobs record. It is shared, so never change it."""
        return self._prepared(tuple(setting.items()))

    def _prepare(self, values: tuple[tuple[str, Any], ...]) -> Notation:
        setting, knobs = with_parts(self.knobs, dict(values)), blank(self.kernels.knobs)
        for name, knob in self.knobs.items():
            if knob.dtype is not None:
                knobs[name] = knob.compiled(setting[name])
        self.kernels.fill_knobs(setting, knobs)
        return self.notation(setting, knobs)

    def runs_compiled(self, bots: Sequence[Bot]) -> bool:
        return not any(bot.needs_python for bot in bots)

    def compile(self, bots: Sequence[Bot], setting: Setting) -> None:
        super().compile(bots, setting)
        bots = [one for bot in bots for one in bot.with_helpers]
        compiled, notation = [bot for bot in bots if not bot.needs_python], self.prepared(setting)
        for bot in compiled:
            self.chairs.fresh(bot, notation)
        stepped = ["start", "play", "observe", "legal", "choose"] * (len(compiled) < len(bots))
        for name in ["play_deals"] * bool(compiled) + stepped:
            self.program.step(name)

    def own_player(self, bot: Bot, table: KernelTable, seat: int) -> Player:
        if bot.needs_python:
            return plain.searcher(self, bot, table, seat)
        bot = school.taught(self, bot, table.setting, [table.deal])
        seating, chair = self.chairs.fresh(bot, table.notation), blank(self.program.dtypes["chair"])
        loop.sit(chair, seating.chair, table.luck, seat, table.deal)
        view, step, desks = chair.sees, self.program.step("choose"), self.program.desks

        def choose(_kept_alive: Any = seating) -> str:
            table.observe(seat, view)
            desk = desks.take()
            try:
                return table.notation.write_move(step(chair, desk))
            except Exception as error:
                if all(one.kind != "compiled" for one in bot.with_helpers) and bot.kind != "kernel":
                    raise  # it runs nothing but the rules
                raise BotFailed(seat) from error
            finally:
                desks.give_back(desk)

        return choose

    def _seated(self, bots: Sequence[Bot], setting: Setting) -> tuple[np.ndarray, list[Seating]]:
        """Their chairs, and what must be kept alive while those are in use."""
        ready = (school.taught(self, bot, setting) for bot in bots)
        seatings = [self.chairs.fresh(bot, self.prepared(setting)) for bot in ready]
        return np.array([one.chair for one in seatings], self.program.dtypes["chair"]), seatings

    def _starts(self, setting: Setting, luck: int, deals: range) -> np.ndarray:
        """Positions that must be set up in Python; none, if `start` does it."""
        setup, dtype = setup_in(setting, self), self.program.dtypes["state"]
        if setup is None or self.prepared(setting).kernels_set_up(setup):
            return np.empty(0, dtype)
        tables = [self.table(setting, branch(luck, n)).as_array() for n in deals]
        return np.concatenate(tables, dtype=dtype)

    def practise(
        self, setting: Setting, lineups: Sequence[Sequence[Bot]], luck: int, first: int, wanted: int
    ) -> int:
        if self.runs_compiled(lineups[0]):
            fresh, _kept_alive = self._seated([bot for one in lineups for bot in one], setting)
            state, chairs = blank(self.program.dtypes["state"]), fresh[: len(lineups[0])].copy()
            starts = self._starts(setting, luck, range(first, first + _SET_UP_AT_ONCE))
            play, desk = self.program.step("practise"), self.program.desks.take()
            try:
                return play(state, chairs, fresh, desk, luck, first, starts, wanted)
            except Runaway:
                raise
            except Exception:  # stepping through the same games will say who did it, and where
                start_afresh(lineups[0][0].learned.notes)
            finally:
                self.program.desks.give_back(desk)
        return stepping.practise(self, setting, lineups, luck, first, wanted)

    def play_deals(self, setting: Setting, bots: Sequence[Bot], luck: int, deals: range) -> Batch:
        if not self.runs_compiled(bots):
            return super().play_deals(setting, bots, luck, deals)
        notation, dtypes = self.prepared(setting), self.program.dtypes
        fresh, _kept_alive = self._seated(bots, setting)
        # Fresh memory for every batch would cost a page fault every few games.
        try:
            room = self._spare_results.pop()
        except IndexError:
            room = np.empty(0, dtypes["result"])
        room = room if len(room) >= len(deals) else np.empty(len(deals), room.dtype)
        results, finished = room[: len(deals)], np.zeros(1, np.int64)
        play, starts = self.program.step("play_deals"), self._starts(setting, luck, deals)
        state, desk = blank(dtypes["state"]), self.program.desks.take()
        arguments = (state, notation.knobs, fresh.copy(), fresh, desk, luck)
        raised: Exception = RuntimeError("the game stopped for no known reason")
        try:
            play(*arguments, deals.start, starts, results, finished)
        except Exception as error:
            raised = error
        done = int(finished[0])
        batch = batch_from(results[:done], self, setting)
        self._spare_results.append(room)
        self.program.desks.give_back(desk)
        if done < len(deals):
            batch.fault = self._fault(setting, bots, luck, deals[done], raised)
        return batch

    def record(self, setting: Setting, bots: Sequence[Bot], luck: int, deals: range) -> Recording:
        if self.runs_compiled(bots):
            fresh, _kept_alive = self._seated(bots, setting)
            starts = partial(self._starts, setting, luck)
            batch = partial(batch_from, game=self, setting=setting)
            notation = self.prepared(setting)
            return recording.record(self.program, notation, fresh, luck, deals, starts, batch)
        return super().record(setting, bots, luck, deals)

    @property
    def usual_playout(self) -> Bot:
        return built_in(self.kernels.playout, name="(playout)")

    def wins_from(
        self, tables: Sequence[Any], bots: Sequence[Bot], lucks: Sequence[int], playouts: int
    ) -> np.ndarray:
        if not tables or not self.runs_compiled(bots):
            return super().wins_from(tables, bots, lucks, playouts)
        fresh, _kept_alive = self._seated(bots, tables[0].setting)
        imagines = self.can_imagine and not self.reshuffles
        return wins_from(self.program, tables, fresh, lucks, playouts, imagines)

    def _fault(
        self, setting: Setting, bots: Sequence[Bot], luck: int, deal: int, raised: Exception
    ) -> Fault:
        """Stepping through the same game finds who did it, and where, if it is a game that ends."""
        if isinstance(raised, Runaway) and (
            str(raised) in (ENDLESS, NEVER_ENDS) or asked_to_stop()
        ):
            return Fault.of(raised, None, "unknown")
        again = super().play_deals(setting, bots, luck, range(deal, deal + 1))
        return again.fault or Fault.of(raised, None, "unknown")


def _count_kinds(fields: dict[str, Any]) -> dict[str, str]:
    plain = {int: "int", bool: "int", float: "float", Bits: "bits"}
    return {name: plain.get(kind, "tally") for name, kind in fields.items()}
