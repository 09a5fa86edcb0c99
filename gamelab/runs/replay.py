"""One game of a run, played again."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from gamelab import games
from gamelab.engine import user_code
from gamelab.engine.bots import Bot, read_label
from gamelab.engine.errors import InputError
from gamelab.engine.knobs import Setting, label
from gamelab.engine.luck import branch
from gamelab.engine.rulebook import Rulebook
from gamelab.runs.experiment import Experiment, cell_luck
from gamelab.runs.plan import Cell, Plan


class Replay:
    """A game's moves, in `actions`. It prints as a transcript."""

    def __init__(
        self,
        game: Rulebook,
        setting: Setting,
        luck: int,  # the deal's own, as `game.table` takes it
        actions: Iterable[str],
        *,
        lineup: Sequence[str],
        seed: int,
        deal: int,
    ) -> None:
        self.actions = list(actions)
        self._game, self._setting, self._luck = game, setting, luck
        self._lineup, self._seed, self._deal = tuple(lineup), seed, deal

    def export(self, path: str | Path) -> None:
        """Save it as a match file for `gamelab verify`; hold'em also as `.phh` or `.phhs`."""
        from gamelab.runs.match_file import export

        export(self, path)

    def __repr__(self) -> str:
        game, table = self._game, self._game.table(self._setting, self._luck)
        names = [game.seat_name(seat) for seat in range(len(self._lineup))]
        seats = ", ".join(f"{name} {bot}" for name, bot in zip(names, self._lineup, strict=True))
        knobs = "".join(f", {k}={label(v)}" for k, v in game.changed(self._setting).items())
        before = table.snapshot()
        lines = [f"{game.name}, seed {self._seed}, deal {self._deal}{knobs}: {seats}"]
        lines += filter(None, [game.opening(before)])
        width, name_width = min(max(map(len, ["", *self.actions])), 24), max(map(len, names))
        for number, action in enumerate(self.actions, 1):
            name = names[table.to_act or 0]
            table.play(action)
            after = table.snapshot()
            note = game.narrate(before, action, after)
            lines.append(f"{number:>3} {name:<{name_width}}  {action:<{width}}  {note}".rstrip())
            before = after
        if table.over:
            row = table._row()
            winner = "nobody" if table.winner is None else names[table.winner]
            scores = ", ".join(f"{row[f'score_{seat}']:g}" for seat in range(len(names)))
            how = "" if row["end"] in ("win", "draw") else f" ({row['end']})"
            length = f"{game.outline.length_unit}: {row['length']:g}"
            lines.append(f"{winner} wins{how}; {length}; scores: {scores}")
        return "\n".join(lines)


def replay_game(
    plan: Plan,
    cell: Cell,
    deal: int,
    row: dict[str, Any],
    experiment: Experiment | None,
    using: Any,
) -> Replay:
    game, bots = _same_code(plan, cell, experiment, using)
    stored = plan.settings[cell.setting]
    # Knobs that the game has gained since take their defaults.
    setting = game.setting({k: v for k, v in stored.items() if k in game.knobs}) | stored
    luck = branch(cell_luck(plan, cell), deal)
    table = game.table(setting, luck)
    actions = [action for _, action in game.moves(table, bots)]
    again = table._row()
    if changed := [name for name in row if again.get(name) != row[name]]:
        raise InputError(
            f"Game {cell.first_id + deal} went differently this time: {changed[0]} was "
            f"{row[changed[0]]} and is now {again.get(changed[0])}. A bot or game must take all "
            "its luck from its rng, and keep nothing between games."
        )
    return Replay(game, setting, luck, actions, lineup=cell.lineup, seed=plan.seed, deal=deal)


def _same_code(
    plan: Plan, cell: Cell, experiment: Experiment | None, using: Any
) -> tuple[Rulebook, list[Bot]]:
    """The game and bots that played the row, or an error that names what has changed."""
    if experiment and not using:
        return experiment.game, list(experiment.lineup(cell))
    offered = [using] if isinstance(using, str) or callable(using) else list(using)
    offered = [user_code.load(one, None)[0] if _is_file(one) else one for one in offered]
    name = plan.outline.name
    own_game = next((one for one in offered if isinstance(one, type)), None)
    if own_game is None and name not in games.NAMES and not experiment:
        raise _not_given("game", name)
    game = games.rulebook(own_game or (experiment.game if experiment else name))
    _same_version(f"The rules of {name} have", plan.outline.version, game.outline.version)
    own_bots = {bot.name: bot for bot in (game.bot(o) for o in offered if o is not own_game)}
    bots = []
    for bot_label in cell.lineup:
        stored = plan.bots[bot_label]
        bot = own_bots.get(stored["name"]) or game.bots.get(stored["name"])
        if bot is None or bot.kind != stored["kind"]:
            raise _not_given("bot", stored["name"])
        _same_version(f"The bot {bot.name} has", stored["version"], bot.version)
        bots.append(bot.varied(read_label(bot_label)[1], game.mechanics))
    return game, bots


def _is_file(thing: Any) -> bool:
    return isinstance(thing, str) and user_code.is_reference(thing)


def _not_given(kind: str, name: str) -> InputError:
    return InputError(
        f"The {kind} {name} is not built in, and a stored run never runs code. Pass it in: "
        f"replay(game_id, using=[{name}]), or --using file.py:{name}."
    )


def _same_version(what: str, stored: str, now: str) -> None:
    if stored != now:
        raise InputError(
            f"{what} changed since this run (version {stored}, now {now}), so it cannot be "
            "replayed. Its rows and summaries still open."
        )
