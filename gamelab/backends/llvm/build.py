"""A game and some bots as machine code, or the lines that stop them compiling."""

from collections.abc import Sequence
from functools import cached_property, partial

import numpy as np

from gamelab.backends.llvm import glue
from gamelab.backends.llvm.instance import Instance
from gamelab.backends.llvm.linker import Linker
from gamelab.backends.llvm.routines import CompileError
from gamelab.backends.llvm.runtime import methods, state
from gamelab.backends.python.observers import Lottery, Tally
from gamelab.backends.python.rulebook import PlainRulebook
from gamelab.engine.bots import Bot
from gamelab.engine.knobs import Setting
from gamelab.engine.pool import Pool
from gamelab.engine.rng import DECK, generator
from gamelab.engine.rulebook import setup_in
from gamelab.jit.assembling import assembled
from gamelab.jit.entry_points import EntryPoint
from gamelab.kit.counting import Entry
from gamelab.kit.game import Game
from gamelab.kit.memory import Memory
from gamelab.kit.piles import Box, Cards
from gamelab.kit.secrets import Secrets


def unplayed(rules: PlainRulebook, setting: Setting) -> Game:
    game = rules.unstarted(setting, generator(0, DECK), setup_in(setting))
    vars(game)["_outcome"] = None
    return game


class Build:
    def __init__(self, rules: PlainRulebook, bots: Sequence[Bot], setting: Setting) -> None:
        self.numbers = {(bot.name, bot.version): number for number, bot in enumerate(bots)}
        self.entries: dict[Entry, int] = {}
        self.linker = linker = Linker(game := rules.users_code, methods.KIT_BUILTINS)
        self._name, attributes = rules.name, tuple(vars(unplayed(rules, setting)))
        try:
            linker.kind_of(game, attributes)
            for part in (Box, Cards, Secrets, Memory) if rules.kit else ():
                linker.kind_of(part)
            for observer in (Tally, Lottery) if rules.is_observed else ():
                linker.kind_of(observer)
            linker.stand_ins[id(state.GAME)] = glue.glue_for(rules, bots, self.entries)
            self._program = linker.program(state.enter)
        except (CompileError, OverflowError) as error:
            linker.refuse("", error)
        except Exception as error:  # which must not stop a game that Python can play
            linker.refusals[""] = f"the compiler failed with {error!r}"
        self.instances = Pool(partial(Instance, linker))
        # What has been played again in Python, and found the same.
        self.checked_branches = np.zeros(len(linker.branches), np.uint8)
        self.met = set[object]()  # settings and line-ups
        self.paces: dict[object, float] = {}  # by setting and line-up, a game's seconds in Python

    @cached_property
    def code(self) -> EntryPoint:
        return assembled(self._program, "enter", self._name)
