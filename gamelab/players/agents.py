"""Search and the learner in a seat: all that a backend needs of them, whatever their options."""

from typing import Any, NamedTuple

from gamelab.engine.bots import Bot
from gamelab.engine.knobs import Setting
from gamelab.engine.pool import Pool
from gamelab.engine.records import Record, dtype_of
from gamelab.engine.rulebook import Rulebook
from gamelab.jit.machine import records_at
from gamelab.jit.record_types import c_record
from gamelab.players import learner, search
from gamelab.players.tree import Tree


class Scratch(Record):
    """For whichever bots are thinking, in one thread."""

    tree: Tree
    learner: learner.Scratch


SCRATCH = Pool(lambda: c_record(dtype_of(Scratch)))
scratch_at = records_at(dtype_of(Scratch))
_search_options_at = records_at(dtype_of(search.Options))
_learner_options_at = records_at(dtype_of(learner.Options))


class Configured(NamedTuple):
    options: Any
    kept_alive: object  # what its addresses point at


def configured(game: Rulebook, bot: Bot, setting: Setting) -> Configured:
    module: Any = search if bot.kind == "search" else learner
    options = c_record(dtype_of(module.Options))
    for name, value in bot.arguments(setting).items():
        setattr(options, name, bot.params[name].compiled(value))
    return Configured(options, module.configure(options, game, bot, setting))


def _search_move(state: Any, agent: Any) -> int:
    options = _search_options_at(agent.options, 0)
    return search.choose(state, agent.state, options, scratch_at(state.scratch, 0).tree)


def _learner_move(state: Any, agent: Any) -> int:
    options = _learner_options_at(agent.options, 0)
    return learner.choose(state, agent.state, options, scratch_at(state.scratch, 0).learner)


# By kind of bot, its entry point for a `CompiledState` and one of its agents.
ENTRY_POINTS = {"search": _search_move, "learner": _learner_move}
