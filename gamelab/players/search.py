"""The search bot, written once for every game: information-set tree search.

Each playout imagines what is hidden, goes down the tree, and lets a playout bot finish. At the
root the worse half of the moves is dropped, round by round. It is given only a view, so it cannot
peek. Where nothing is hidden and no luck is drawn, results are proven and backed up.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from gamelab.engine.bots import Bot
from gamelab.engine.knobs import Knob
from gamelab.engine.luck import branch, random_bits, shuffle
from gamelab.jit.compiler import Kernel, kernel
from gamelab.jit.machine import highest_bit
from gamelab.jit.runaway import Runaway, asked_to_stop
from gamelab.players import tree as trees
from gamelab.players.aims import SCORE
from gamelab.players.tree import MAX_BUDGET, MAX_DEPTH, MAX_EDGES, NONE, is_lost, is_won

MAX_PLAYOUT = 100_000
MAX_UNFINISHED = 10  # playouts in a row, before the game is taken never to end
NEVER_ENDS = f"search's playouts do not end within {MAX_PLAYOUT:,} moves. Give the game a turn cap"

SETTLED, OVER = -1, -2  # in place of a seat to act: the playout has gone far enough
_WORLDS_WON = 40  # in a row, for a move to count as a win in one
_ASKED = 8  # times that the playout bot is asked what it would do
_HEAD_START = 3.5  # of a move that it always picks: this many standard deviations, in one playout


def search_bot(budget: int, version: object) -> Bot:
    return Bot(
        "search",
        None,
        "search",
        f"2.{version}",
        "Samples what it cannot see, and plays its moves out. search(playout=bot) says how.",
        {"budget": Knob(budget, low=1, high=MAX_BUDGET, doc="Playouts for each decision.")},
    )


@dataclass
class Worlds:
    """How a kind of game is imagined and played. Each takes (chair, desk) first."""

    imagine: Kernel  # (luck) -> whether the searcher sees everything: a new world from its view
    make: Kernel  # (move) -> whether no luck was drawn
    to_act: Kernel  # -> a seat, SETTLED or OVER
    has_won: Kernel  # -> whether the searcher has, once it is OVER
    appraise: Kernel  # fill the tree's `worths`
    suggest: Kernel  # -> the playout bot's move
    key: Kernel  # -> a hash of what the seat to act sees
    list_moves: Kernel  # -> how many it has put in `desk.moves`
    sees_all: Kernel  # -> whether the seat to act does
    winning_move: Kernel  # (count) -> the place in `desk.moves` of one that surely wins, or NONE


def searching(worlds: Worlds, ready: Callable[[Kernel], Kernel]) -> Kernel:
    """Gives (chair, desk, seat, aim) -> move. `ready` makes a function a kernel, or leaves it."""
    imagine, make, to_act, has_won = worlds.imagine, worlds.make, worlds.to_act, worlds.has_won
    appraise, suggest, key_of = worlds.appraise, worlds.suggest, worlds.key
    list_moves, sees_all, winning_move = worlds.list_moves, worlds.sees_all, worlds.winning_move

    @ready
    def grow(chair: Any, desk: Any, node: int) -> None:
        tree, count = desk.tree, list_moves(chair, desk)
        if tree.edges + count > MAX_EDGES:
            return
        tree.first_edge[node], tree.edge_count[node] = tree.edges, count
        for place in range(count):
            trees.add_edge(tree, desk.moves[place])
        tree.sees_all[node] = sees_all(chair, desk)
        place = winning_move(chair, desk, count) if tree.sees_all[node] else NONE
        if place != NONE and tree.aim != SCORE:
            edge = tree.first_edge[node] + place
            tree.proven[edge], tree.means[edge] = True, 1.0

    @ready
    def play_out(chair: Any, desk: Any, seat: int, edge: int, luck: int) -> None:
        tree = desk.tree
        open_here, move = imagine(chair, desk, luck), tree.moves[edge]
        tree.depth, tree.best[0] = 0, False
        for _ in range(MAX_PLAYOUT):
            no_luck = make(chair, desk, move)
            if edge != NONE:
                tree.path[tree.depth], tree.movers[tree.depth] = edge, seat
                tree.certain[tree.depth] = open_here and no_luck
                tree.depth += 1
            seat = to_act(chair, desk)
            if seat < 0:
                appraise(chair, desk)
                tree.unfinished = 0
                trees.back_up(tree, seat == OVER and edge != NONE)
                return
            node = NONE
            if edge != NONE and tree.depth < MAX_DEPTH:
                node = trees.node_met_before(tree, key_of(chair, desk))
            if node != NONE and not tree.edge_count[node]:
                grow(chair, desk, node)
            move, edge = suggest(chair, desk), NONE
            if node != NONE and tree.edge_count[node]:
                edge, open_here = trees.edge_to_follow(tree, node, move), tree.sees_all[node] != 0
                move = move if edge == NONE else tree.moves[edge]
        tree.unfinished += 1
        if tree.unfinished >= MAX_UNFINISHED or asked_to_stop():
            raise Runaway(NEVER_ENDS)

    @ready
    def wins_in_one(chair: Any, desk: Any, move: Any, luck: int) -> bool:
        for world in range(_WORLDS_WON):
            open_here = imagine(chair, desk, branch(luck, world))
            no_luck = make(chair, desk, move)
            if to_act(chair, desk) != OVER or not has_won(chair, desk):
                return False
            if open_here and no_luck:
                break
        return True

    def choose(chair: Any, desk: Any, seat: int, aim: int) -> Any:
        tree, luck, left = desk.tree, random_bits(chair.mind.rng), chair.mind.budget
        trees.plant(tree, aim, left)
        imagine(chair, desk, luck)
        total = list_moves(chair, desk)
        # So that a tie, or a budget too small to try them all, favours no kind of move.
        shuffle(chair.mind.rng, desk.moves, total)
        for edge in range(total):
            trees.add_edge(tree, desk.moves[edge])
            tree.order[edge] = edge
        if total == 1:
            return tree.moves[0]
        for _ in range(_ASKED):
            move = suggest(chair, desk)
            for edge in range(total):
                tree.suggested[edge] += tree.moves[edge] == move
        for edge in range(total if aim != SCORE else 0):
            if wins_in_one(chair, desk, tree.moves[edge], luck):
                return tree.moves[edge]
        _best_first(tree, total, total)
        count, world = min(total, left), 0
        while count > 1 and left >= count:
            for _ in range(max(1, left // ((highest_bit(count - 1) + 1) * count))):
                # Every move meets the same worlds, so luck cancels between them.
                world += 1
                for place in range(count):
                    edge = tree.order[place]
                    if not tree.proven[edge]:
                        play_out(chair, desk, seat, edge, branch(luck, -world - 1))
                        left -= 1
                    if is_won(tree, edge):
                        return tree.moves[edge]
            _best_first(tree, count, total)
            count = (count + 1) // 2
        return tree.moves[tree.order[0]]

    return choose


@kernel
def _promise(tree: Any, edge: int) -> float:
    """Its mean, and a head start for the playout bot's choice, which luck must not undo."""
    if tree.proven[edge]:
        return tree.means[edge]
    mean = tree.worth_total / max(tree.playouts, 1)
    spread = max(tree.worth_squares / max(tree.playouts, 1) - mean * mean, 1e-18) ** 0.5
    share = tree.suggested[edge] / _ASKED
    return tree.means[edge] + _HEAD_START * spread * share * share * share / max(
        tree.visits[edge], 1
    )


@kernel
def _best_first(tree: Any, count: int, total: int) -> None:
    """Sort the `count` moves in the running. One that is proven lost gives way to any other."""
    order = tree.order
    for end in range(1, total):
        at = end
        while at > 0:
            later, earlier = order[at], order[at - 1]
            if is_lost(tree, later) != is_lost(tree, earlier):
                better = is_lost(tree, earlier)
            else:
                better = end < count and _promise(tree, later) > _promise(tree, earlier)
            if not better:
                break
            order[at], order[at - 1] = earlier, later
            at -= 1
