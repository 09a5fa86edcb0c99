"""`random` and `search`, for a game, or a playout bot, in plain Python."""

from types import SimpleNamespace
from typing import Any

import numpy as np

from gamelab.engine.bots import Bot
from gamelab.engine.luck import BOTS, NOISE, branch, generator
from gamelab.engine.rulebook import Player, Rulebook
from gamelab.engine.table import Table
from gamelab.players import search
from gamelab.players.aims import aim_of, worth_at
from gamelab.players.tree import NONE, tree_in_python


def random(view: Any, actions: Any, rng: Any) -> Any:
    """Any listed action, each as likely as the next."""
    return actions[rng.integers(len(actions))]


def winning_move(table: Table, moves: list[str]) -> int:
    """The place of one that wins at once, with nothing hidden and no luck; or NONE."""
    seat = table.to_act or 0
    with table.left_as_it_is(checked=False) as restore:
        for place, move in enumerate(moves):
            restore()
            if not (trial := table.imagined(seat, 0)).drew_no_luck():
                break
            trial.make(move)
            if seat in trial.winners and trial.drew_no_luck():
                return place
    return NONE


def searcher(game: Rulebook, bot: Bot, table: Table, seat: int) -> Player:
    """The same search as in compiled games. Its playouts are random, unless it is given a bot."""
    rng = SimpleNamespace(state=branch(table.luck, BOTS + seat))
    chair = SimpleNamespace(mind=SimpleNamespace(rng=rng, **bot.arguments(table.setting)))

    def choose() -> str:
        # In the older style, a NumPy number is written as any other, and so gives the same key.
        with table.left_as_it_is() as restore, np.printoptions(legacy="1.25"):
            desk = _Desk(game, bot, table, seat, restore)
            return _choose(chair, desk, seat, aim_of(game))

    return choose


class _Desk:
    """One decision's imagined worlds."""

    def __init__(self, game: Rulebook, bot: Bot, table: Table, seat: int, restore: Any) -> None:
        self.game, self.bot, self.table, self.seat, self.restore = game, bot, table, seat, restore
        self.tree, self.moves = tree_in_python(), list[str]()

    def imagine(self, luck: int) -> bool:
        self.restore()
        self.world = self.table.imagined(self.seat, luck)
        self.world.luck = luck  # for the playout bots
        self.dice: Any = None
        self.players: dict[int, Player] = {}
        self.in_tree = self.world.drew_no_luck()
        return self.in_tree

    def make(self, move: str) -> bool:
        """Looking at the luck is slow, so it is done only where a key was asked for."""
        before = self.world.luck_mark() if self.in_tree else None
        self.world.make(move)
        self.in_tree = False
        return before is not None and before == self.world.luck_mark()

    def to_act(self) -> int:
        return search.OVER if (seat := self.world.to_act) is None else seat

    def has_won(self) -> bool:
        return self.seat in self.world.winners

    def appraise(self) -> None:
        self.tree.worths = worth_at(self.world, self.tree.aim)

    def _allowed(self) -> list[str]:
        denied = self.bot.without if self.world.to_act == self.seat else ()
        return self.world.allowed(self.world.legal_actions(), denied)

    def suggest(self) -> str:
        if helper := self.bot.helper:
            if (seat := self.to_act()) not in self.players:
                self.players[seat] = self.game.player(helper, self.world, seat)
            move = " ".join(self.players[seat]().split())
            if move not in (legal := self.world.legal_actions()):
                self.world.copy().play(
                    move
                )  # which refuses it, unless it is one of too many to list
            return next((one for one in legal if one.lower() == move.lower()), move)
        self.dice = self.dice or generator(self.world.luck, NOISE)
        return random(None, self._allowed(), self.dice)

    def key(self) -> int:
        self.in_tree, seat = True, self.to_act()
        return hash(repr((seat, self.world.seen(seat), self.world.legal_actions())))

    def list_moves(self) -> int:
        self.moves = self._allowed()
        return len(self.moves)

    def sees_all(self) -> bool:
        return self.world.imagined(self.to_act(), self.world.luck).drew_no_luck()

    def winning_move(self, count: int) -> int:
        return winning_move(self.world, self.moves)


def _on_desk(name: str) -> Any:
    method = getattr(_Desk, name)
    return lambda chair, desk, *others: method(desk, *others)


_choose = search.searching(
    search.Worlds(**{name: _on_desk(name) for name in search.Worlds.__annotations__}), lambda f: f
)
