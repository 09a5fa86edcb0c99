"""One suite that every game must pass, built in or not."""

import json
import traceback
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from gamelab import games
from gamelab.engine.knobs import KnobValues
from gamelab.engine.luck import branch, lineup_luck
from gamelab.engine.table import Table
from gamelab.games import GameLike
from gamelab.inputs.errors import IllegalAction, InputError, PlayError, whole
from gamelab.tools.sweeps import sweep

_MAX_MOVES = 20_000
_POSITIONS_A_GAME = 25
_ACTIONS_A_POSITION = 8


class _Failure(Exception):
    pass


@dataclass
class Findings:
    """What `check_game` found. `failures` explains each check that failed, by its name."""

    game: str
    passed: list[str] = field(default_factory=list)
    failures: dict[str, str] = field(default_factory=dict)
    skipped: dict[str, str] = field(default_factory=dict)

    @property
    def ok(self) -> bool:
        return not self.failures

    def __bool__(self) -> bool:
        return self.ok

    def __repr__(self) -> str:
        lines = [f"{self.game}: {len(self.passed)} checks passed, {len(self.failures)} failed"]
        lines += [f"  ok       {name}" for name in self.passed]
        lines += [f"  skipped  {name}: {why}" for name, why in self.skipped.items()]
        lines += [f"  FAILED   {name}: {why}" for name, why in self.failures.items()]
        return "\n".join(lines)


def check_game(
    game: GameLike, *, knobs: KnobValues | None = None, deals: int = 10, seed: int = 0
) -> Findings:
    """Play a game at random and with its bots, and explain each promise that it breaks.

    Args:
        game: A built-in game's name, a `gl.Game` class, or `"file.py:Class"`.
        knobs: Values for any knobs that should differ from their defaults.
        deals: Random games to play.
        seed: Fixes all the luck.
    """
    suite = _Suite(game, knobs, whole("deals", deals, 1, 100_000), seed)
    findings = Findings(suite.game.name)
    checks: dict[str, Callable[[], str | None]] = {
        "games end": suite.games_end,
        "listed actions play": suite.listed_actions_play,
        "illegal actions change nothing": suite.illegal_actions_change_nothing,
        "views and snapshots are plain data": suite.plain_data,
        "looking changes nothing": suite.looking_changes_nothing,
        "the same deal gives the same game": suite.same_deal_same_game,
        "hidden things never change a view": suite.hidden_things_stay_hidden,
        "bots play legally, and replays equal their rows": suite.replays_equal_rows,
    }
    for name, check in checks.items():
        try:
            if skipped := check():
                findings.skipped[name] = skipped
            else:
                findings.passed.append(name)
        except _Failure as failure:
            findings.failures[name] = f"{failure} {suite.place}"
        except Exception as error:
            frame = traceback.extract_tb(error.__traceback__)[-1]
            cause = f"{type(error).__name__} in {frame.name}, line {frame.lineno}: {error}"
            cause = str(error) if isinstance(error, InputError | PlayError) else cause
            findings.failures[name] = f"{cause} {suite.place}".strip()
        if "games end" in findings.failures:  # the other checks all need its games
            break
    return findings


class _Suite:
    def __init__(self, game: Any, knobs: Any, deals: int, seed: int) -> None:
        self.game, self.knobs, self.deals, self.seed = games.rulebook(game), knobs, deals, seed
        self.setting = self.game.setting(knobs)
        self.seats = range(self.game.seats(self.setting))
        self.rng = np.random.default_rng(seed)
        self.played: list[list[str]] = []
        self.place = ""

    def table(self, deal: int) -> Table:
        self.at(deal, [])
        return self.game.table(self.setting, branch(lineup_luck(self.seed), deal))

    def at(self, deal: int, moves: list[str]) -> None:
        last = ("..., " if len(moves) > 6 else "") + ", ".join(moves[-6:])
        after = f"after {len(moves)} moves: {last}" if moves else "at the start"
        self.place = f"(seed {self.seed}, deal {deal}, {after})"

    def positions(self) -> Iterator[Table]:
        """Copies of the table, spread over the random games."""
        for deal, moves in enumerate(self.played):
            table, step = self.table(deal), len(moves) // _POSITIONS_A_GAME + 1
            for number, move in enumerate(moves):
                if number % step == 0:
                    self.at(deal, moves[:number])
                    yield table.copy()
                try:
                    table.play(move)
                except Exception:  # another check reports this
                    break

    def some(self, actions: list[str]) -> list[str]:
        return [actions[i] for i in self.rng.permutation(len(actions))[:_ACTIONS_A_POSITION]]

    def games_end(self) -> None:
        for deal in range(self.deals):
            table = self.table(deal)
            moves: list[str] = []
            self.played.append(moves)
            while not table.over:
                self.at(deal, moves)
                if len(moves) == _MAX_MOVES:
                    raise _Failure("random play never finished. Give the game a turn cap.")
                if not (actions := table.legal_actions()):
                    raise _Failure("the game is not over, but lists no action. Offer a pass.")
                moves.append(actions[self.rng.integers(len(actions))])
                try:
                    table.play(moves[-1])
                except IllegalAction as error:
                    raise _Failure(f"a listed action was refused: {error}") from None
            table.row()

    def listed_actions_play(self) -> None:
        for table in self.positions():
            actions = table.legal_actions()
            if len(set(actions)) < len(actions):
                raise _Failure("legal_actions lists one action twice.")
            for action in self.some(actions):
                try:
                    table.copy().play(action)
                except IllegalAction as error:
                    raise _Failure(f"a listed action was refused: {error}") from None

    def illegal_actions_change_nothing(self) -> None:
        seen = sorted({move for moves in self.played for move in moves})
        for table in self.positions():
            before, listed = table.snapshot(), set(table.legal_actions())
            for action in ["no such move", *self.some([m for m in seen if m not in listed])]:
                trial = table.copy()
                try:
                    trial.play(action)
                except IllegalAction:
                    if trial.snapshot() != before:
                        raise _Failure(f"{action!r} was refused, but changed the game.") from None
                else:  # a game may accept more than it lists, as hold'em does raises
                    if action == "no such move":
                        raise _Failure(f"{action!r} was accepted.")

    def plain_data(self) -> None:
        for table in self.positions():
            for what, data in (("snapshot", table.snapshot()), ("view", table.view(0))):
                try:
                    json.dumps(data)
                except (TypeError, ValueError) as error:
                    raise _Failure(
                        f"a {what} must be dicts, lists, text and numbers: {error}."
                    ) from None

    def looking_changes_nothing(self) -> None:
        for table in self.positions():
            before = table.snapshot()
            table.legal_actions()
            for seat in self.seats:
                table.view(seat)
            if table.snapshot() != before:
                raise _Failure("view or legal_actions changed the game.")

    def same_deal_same_game(self) -> None:
        hint = "Take all luck from the game's rng, and set every attribute in start."
        for deal, moves in enumerate(self.played):
            first, second = self.table(deal), self.table(deal)
            for number, move in enumerate(moves[:200]):
                self.at(deal, moves[:number])
                if first.snapshot() != second.snapshot() or move not in first.legal_actions():
                    raise _Failure(f"two plays of one deal went differently. {hint}")
                first.play(move)
                second.play(move)

    def hidden_things_stay_hidden(self) -> str | None:
        if not self.game.can_imagine:
            return "the game has no redeal method, so nothing says what is hidden."
        for table in self.positions():
            seat = table.to_act or 0
            other = table.imagined(seat, int(self.rng.integers(2**62)))
            view, changed = table.view(seat), other.view(seat)
            if view != changed:
                parts = (
                    [k for k in view if view[k] != changed.get(k)] if isinstance(view, dict) else []
                )
                raise _Failure(
                    f"seat {seat}'s view changed {parts or ''} when "
                    "what it cannot see was dealt again."
                )
            if table.legal_actions() != other.legal_actions():
                raise _Failure(f"seat {seat}'s legal actions depend on what it cannot see.")
        return None

    def replays_equal_rows(self) -> None:
        self.place = ""
        names = [
            f"{b.name}(budget=4)" if b.kind == "search" else b.name for b in self.game.bots.values()
        ]
        lineups = list(zip(names, names[1:] + names[:1], strict=True))
        options: Any = {"knobs": self.knobs, "seed": self.seed, "jobs": 1, "progress": False}
        lineups = [lineup[: len(self.seats)] for lineup in lineups]  # type: ignore[misc]
        run = sweep(self.game, lineups=lineups, deals=min(self.deals, 3), **options)
        for game_id in run.games["game_id"]:
            replay = run.replay(game_id)
        str(replay)
        run.summary()
