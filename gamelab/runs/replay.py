"""One game of a run, played again."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from gamelab import games
from gamelab.engine.bots import HELPERS, Bot, BotLike, read_label
from gamelab.engine.knobs import label
from gamelab.engine.luck import branch
from gamelab.engine.rulebook import Rulebook
from gamelab.engine.rules import VARIANT
from gamelab.engine.setups import NO_SETUP, SETUP
from gamelab.engine.table import who_wins
from gamelab.engine.versions import may_be_same
from gamelab.games import GameLike
from gamelab.inputs import python_file
from gamelab.inputs.errors import InputError
from gamelab.inputs.files import as_path
from gamelab.kit.variants import Variant
from gamelab.players import school
from gamelab.runs.experiment import Experiment, cell_luck
from gamelab.runs.match_file import Match, export
from gamelab.runs.plan import Cell, Plan

Using = BotLike | GameLike | Sequence[BotLike | GameLike]


class Replay:
    """A game's moves, in `actions`. It prints as a transcript."""

    def __init__(self, match: Match) -> None:
        self._match, self.actions = match, match.moves

    def export(self, path: str | Path) -> None:
        """Save it as a match file for `gl.verify`.

        Args:
            path: A `.json` file; or, for poker hands, `.phh` or `.phhs`.
        """
        export(replace(self._match, moves=self.actions), as_path("A match file", path))

    def __repr__(self) -> str:
        match, game, table = self._match, self._match.game, self._match.new_table()
        names = [game.seat_name(seat) for seat in range(len(match.lineup))]
        seats = ", ".join(f"{name} {bot}" for name, bot in zip(names, match.lineup, strict=True))
        knobs = "".join(f", {k}={label(v)}" for k, v in game.changed(match.setting).items())
        before = table.snapshot()
        lines = [f"{game.name}, seed {match.seed}, deal {match.deal}{knobs}: {seats}"]
        lines += filter(None, [game.narration and game.narration.opening(before)])
        lines += table.logged()
        width, name_width = min(max(map(len, ["", *self.actions])), 24), max(map(len, names))
        for number, action in enumerate(self.actions, 1):
            name = names[table.to_act or 0]
            table.play(action)
            after = table.snapshot()
            note = game.narration.narrate(before, action, after) if game.narration else ""
            note = note or "; ".join(table.logged())
            lines.append(f"{number:>3} {name:<{name_width}}  {action:<{width}}  {note}".rstrip())
            before = after
        if table.over:
            row = table.row()
            verdict = who_wins([names[seat] for seat in table.winners])
            scores = ", ".join(f"{row[f'score_{seat}']:g}" for seat in range(len(names)))
            how = "" if row["end"] in ("win", "draw") else f" ({row['end']})"
            length = f"{game.outline.length_unit}: {row['length']:g}"
            lines.append(f"{verdict}{how}; {length}; scores: {scores}")
        return "\n".join(lines)


def replay_game(
    plan: Plan,
    cell: Cell,
    deal: int,
    row: dict[str, Any],
    experiment: Experiment | None,
    using: Any,
    folder: Path | None = None,
) -> Replay:
    game, bots = same_code(plan, cell, experiment, using)
    stored = plan.settings[cell.setting]
    # Knobs that the game has gained since take their defaults.
    setting = game.setting({k: v for k, v in stored.items() if k in game.knobs})
    setting |= {k: v for k, v in stored.items() if "." in k or (k == SETUP and v != NO_SETUP)}
    luck = branch(cell_luck(plan, cell), deal)
    bots = [school.taught(game, bot, setting, [deal], folder) for bot in bots]
    table = game.table(setting, luck)
    table.deal = deal
    actions = [action for _, action in game.moves(table, bots)]
    again = table.row()
    if changed := [name for name in row if again.get(name) != row[name]]:
        raise InputError(
            f"Game {cell.first_id + deal} went differently this time: {changed[0]} was "
            f"{row[changed[0]]} and is now {again.get(changed[0])}. A bot or game must take all "
            "its luck from its rng, and keep nothing between games."
        )
    return Replay(Match(game, setting, luck, actions, cell.lineup, plan.seed, deal))


def same_code(
    plan: Plan, cell: Cell, experiment: Experiment | None, using: Any
) -> tuple[Rulebook, list[Bot]]:
    """The game and bots that played the row, or an error that names what has changed."""
    setting = plan.settings[cell.setting]
    if experiment and not using:
        return experiment.game.played_at(setting), list(experiment.lineup(cell))
    offered = [using] if isinstance(using, str | Variant) or callable(using) else list(using)
    offered = [python_file.load(one, None)[0] if _is_file(one) else one for one in offered]
    # Of a run that mixes variants, only this game's is needed, and its row vouches for it.
    mixed = plan.outline.base == plan.outline.name
    name = setting[VARIANT] if mixed else plan.outline.name
    own_games = [one for one in offered if isinstance(one, type | Variant)]
    own_game = next((one for one in own_games if isinstance(one, type) or one.name == name), None)
    if own_game is None and name not in games.NAMES and not experiment:
        raise _not_given("game", name)
    game = games.rulebook(own_game or (experiment.game.played_at(setting) if experiment else name))
    if not mixed:
        _same_version(f"The rules of {name} have", plan.outline.version, game.outline.version)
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
        _same_version(f"The bot {bot.name} has", stored["version"], bot.full_version)
    return game, bots


def _is_file(thing: Any) -> bool:
    return isinstance(thing, str) and python_file.is_reference(thing)


def _not_given(kind: str, name: str) -> InputError:
    return InputError(
        f"The {kind} {name} is not built in, and a stored run never runs code. Pass it in: "
        f"replay(game_id, using=[{name}]), or --using file.py:{name}."
    )


def _same_version(what: str, stored: str, now: str) -> None:
    if not may_be_same(stored, now):
        raise InputError(
            f"{what} changed since this run (version {stored}, now {now}), so it cannot be "
            "replayed. Its rows and summaries still open."
        )
