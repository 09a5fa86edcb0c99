"""`random` and `search`, for games in plain Python."""

from types import SimpleNamespace
from typing import Any

from gamelab.engine.bots import Bot
from gamelab.engine.luck import BOTS, NOISE, branch, generator
from gamelab.engine.rulebook import Player
from gamelab.players import search


def random(view: Any, actions: Any, rng: Any) -> Any:
    """Any listed action, each as likely as the next."""
    return actions[rng.integers(len(actions))]


def searcher(bot: Bot, table: Any, seat: int) -> Player:
    """The same halving as in compiled games, with random playouts."""
    rng = SimpleNamespace(state=branch(table.luck, BOTS + seat))
    chair = SimpleNamespace(mind=SimpleNamespace(rng=rng, **bot.arguments(table.setting)))

    def try_move(chair: Any, desk: Any, move: str, luck: int) -> float:
        desk.shared.restore()
        world, dice = table.imagined(seat, luck), generator(luck, NOISE)
        for _ in range(search.MAX_PLAYOUT):
            world.make(move)
            if world.over:
                desk.unfinished = 0
                return 0.5 if world.winner is None else float(world.winner == seat)
            move = random(None, world.legal_actions(), dice)
        return search.unfinished(desk)

    def choose() -> str:
        legal = table.legal_actions()
        moves = [move for move in legal if not table.uses(move, bot.without)] or legal
        desk = SimpleNamespace(moves=moves, worth=[0.0] * len(moves), unfinished=0)
        with table.left_as_it_is() as desk.shared:
            return search.halving(lambda chair, moves: len(moves), try_move)(chair, desk)

    return choose
