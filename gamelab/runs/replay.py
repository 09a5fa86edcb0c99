"""Games of a run, played again."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from gamelab import games
from gamelab.backends.kernels.variants import Variant
from gamelab.engine.batch import Batch, changed_columns
from gamelab.engine.bots import HELPERS, Bot, BotLike, read_label
from gamelab.engine.knob_parts import changed_parts
from gamelab.engine.knobs import Setting
from gamelab.engine.recording import Recording
from gamelab.engine.rng import child_seed
from gamelab.engine.rulebook import Rulebook
from gamelab.engine.rules import VARIANT
from gamelab.engine.setups import NO_SETUP, SETUP
from gamelab.engine.versions import latest, may_be_same
from gamelab.games import GameLike
from gamelab.inputs import python_file
from gamelab.inputs.errors import InputError
from gamelab.inputs.files import as_path
from gamelab.jit import runaway
from gamelab.jit.background import interruptibly
from gamelab.players import trainings
from gamelab.runs.blocks import Block, HeldBlock
from gamelab.runs.experiment import Experiment, cell_seed
from gamelab.runs.match_file import Match, export
from gamelab.runs.plan import Cell, Plan
from gamelab.runs.transcript import heading, passages

Using = BotLike | GameLike | Sequence[BotLike | GameLike]


class Replay:
    """A game's moves, in `actions`. It prints as a transcript."""

    def __init__(self, match: Match) -> None:
        self._match, self.actions = match, match.moves

    @property
    def match(self) -> Match:
        return replace(self._match, moves=self.actions)

    def export(self, path: str | Path) -> None:
        """Save it as a match file for `gl.verify`.

        Args:
            path: A `.json` file; or, for poker hands, `.phh` or `.phhs`.
        """
        export(self.match, as_path("A match file", path))

    def __repr__(self) -> str:
        lines = (line for passage in passages(self.match) for line in passage)
        return "\n".join([heading(self.match), *lines])


@dataclass
class Sample:
    """Some games of one cell, played again."""

    cell: Cell
    deals: range
    rows: Batch  # as the run holds them
    game: Rulebook
    setting: Setting
    bots: list[Bot]  # none, if a person played
    seed_of: Callable[[int], int]  # a deal
    recording: Recording

    def with_counts(self, added: dict[str, np.ndarray]) -> HeldBlock:
        """Its games, with more columns."""
        batch = Batch(self.rows.columns | added, self.rows.ends)
        return HeldBlock(self.cell.first_id, self.deals, batch)


def replay_game(
    plan: Plan,
    cell: Cell,
    deal: int,
    row: dict[str, Any],
    experiment: Experiment | None,
    using: Using,
    folder: Path | None,
) -> Replay:
    game, bots = same_code(plan, cell, experiment, using)
    setting = setting_for(game, plan.settings[cell.setting])
    bots = [trainings.trained(game, bot, setting, [deal], folder) for bot in bots]
    table, actions = game.play_deal(setting, bots, cell_seed(plan, cell), deal)
    if changed_columns(row, again := table.row()):
        same_code(plan, cell, experiment, using, exactly=True)
        raise _went_differently(cell.first_id + deal, row, again)
    return Replay(Match(game, setting, table.seed, actions, cell.lineup, plan.seed, deal))


def replay_block(
    plan: Plan,
    cell: Cell,
    block: Block,
    experiment: Experiment | None,
    using: Using,
    folder: Path | None,
) -> Sample:
    setting, seed, rows = plan.settings[cell.setting], cell_seed(plan, cell), block.read()
    if experiment and not using:  # a mixture of variants is compiled already, and its parts are not
        game, bots = experiment.game, list(experiment.lineup(cell))
    else:
        game, bots = same_code(plan, cell, experiment, using)
        setting = setting_for(game, setting)
    bots = [trainings.trained(game, bot, setting, None, folder) for bot in bots]
    runaway.carry_on()
    record = partial(game.record, setting, bots, seed, block.deals)
    recording = interruptibly(record) if game.runs_compiled(bots) else record()
    again = recording.results
    for name, was in rows.columns.items():
        if name != "end" and getattr(was, "ndim", 0) == 1 and name in again.columns:
            for at in np.flatnonzero(was != again.columns[name])[:1]:
                same_code(plan, cell, experiment, using, exactly=True)
                raise _went_differently(
                    cell.first_id + block.deals[at], rows.row(at), again.row(at)
                )
    return Sample(
        cell, block.deals, rows, game, setting, bots, partial(child_seed, seed), recording
    )


def setting_for(game: Rulebook, stored: Setting) -> Setting:
    """Knobs that the game has gained since take their defaults."""
    wholes = {k: v for k, v in stored.items() if k in game.knobs}
    setting = game.setting(wholes | changed_parts(game.knobs, stored))
    return setting | {k: v for k, v in stored.items() if "." in k or (k == SETUP and v != NO_SETUP)}


def _went_differently(game_id: int, row: dict[str, Any], again: dict[str, Any]) -> InputError:
    name = changed_columns(row, again)[0]
    return InputError(
        f"Game {game_id} went differently this time: {name} was {row[name]} and is now "
        f"{again.get(name)}. A bot or game must take all its luck from its rng, and keep nothing "
        "between games."
    )


def same_code(
    plan: Plan, cell: Cell, experiment: Experiment | None, using: Any, *, exactly: bool = False
) -> tuple[Rulebook, list[Bot]]:
    """The game and bots that played the row, or an error that names what has changed.

    Unless it is asked `exactly`, a version that only a replay can judge is let pass.
    """
    setting = plan.settings[cell.setting]
    if experiment and not using:
        return experiment.game.played_at(setting), list(experiment.lineup(cell))
    offered = [using] if isinstance(using, str | Variant) or callable(using) else list(using)
    offered = [python_file.load(one, None)[0] if _is_file(one) else one for one in offered]
    # Of a run that mixes variants, only this game's is needed, and its row vouches for it.
    mixed = plan.schema.base == plan.schema.name
    name = setting[VARIANT] if mixed else plan.schema.name
    own_games = [one for one in offered if isinstance(one, type | Variant)]
    own_game = next((one for one in own_games if isinstance(one, type) or one.name == name), None)
    if own_game is None and name not in games.NAMES and not experiment:
        raise _not_given("game", name)
    game = games.rulebook(own_game or (experiment.game.played_at(setting) if experiment else name))
    if not mixed:
        _same_version(
            f"The rules of {name} have", plan.schema.version, game.schema.version, exactly
        )
    own_bots = {bot.name: bot for bot in (game.bot(o) for o in offered if o not in own_games)}
    bots = []
    for bot_label in cell.lineup:
        stored = plan.bots[bot_label]
        bot = own_bots.get(stored["name"]) or game.bots.get(stored["name"])
        if bot is None or bot.kind != stored["kind"]:
            raise _not_given("bot", stored["name"])
        options = read_label(bot_label)[1]
        helper = read_label(options.get(HELPERS.get(bot.kind, ""), bot.name))[0]
        if helper not in own_bots and helper not in game.bots:
            raise _not_given("bot", helper)
        bots.append(bot := game.varied(bot, options, None, own_bots).seeded(plan.seed))
        _same_version(f"The bot {bot.name} has", stored["version"], bot.full_version, exactly)
    return game, bots


def _is_file(thing: object) -> bool:
    return isinstance(thing, str) and python_file.is_reference(thing)


def _not_given(kind: str, name: str) -> InputError:
    return InputError(
        f"The {kind} {name} is not built in, and a stored run never runs code. Pass it in: "
        f"using=[{name}], or --using file.py:{name}."
    )


def _same_version(what: str, stored: str, now: str, exactly: bool) -> None:
    if not (latest(stored) == now if exactly else may_be_same(stored, now)):
        raise InputError(
            f"{what} changed since this run (version {stored}, now {now}), so it cannot be "
            "replayed. Its rows and summaries still open."
        )
