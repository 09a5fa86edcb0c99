"""Search's tree. A node is an information set: all the worlds that look alike to the seat to act.

Its parts are flat lists, so that the same code runs compiled on a record and in Python on lists.
"""

from collections import defaultdict
from types import SimpleNamespace
from typing import Annotated, Any

from gamelab.engine.interface import Move
from gamelab.engine.records import Record, fields_of
from gamelab.engine.state import MAX_SEATS
from gamelab.jit.compiler import inlined, kernel
from gamelab.players.utility import SCORE, TIE_BREAK

MAX_BUDGET = 100_000
MAX_DEPTH = 256
MAX_EDGES = 1 << 19
_SLOTS = 1 << 18  # twice the nodes that the largest budget can make, or more
NONE = -1

_EXPLORING = 2.0
_UNSUGGESTED = 0.2  # the share of exploring that goes to all moves alike


class Tree(Record):
    objective: int
    slots: int  # in use for this decision
    edges: int
    depth: int
    unfinished: int  # playouts in a row that were cut short
    # Of every playout's utility to the seat that is searching.
    playouts: int
    utility_total: float
    utility_squares: float
    lowest: float
    highest: float
    utilities: Annotated[list[float], MAX_SEATS]  # of this playout, to each seat

    # Nodes, by slot. One has no edges until it is met again.
    keys: Annotated[list[int], _SLOTS]
    first_edge: Annotated[list[int], _SLOTS]
    edge_count: Annotated[list[int], _SLOTS]
    sees_all: Annotated[list[bool], _SLOTS]

    # Edges. The root's come first.
    moves: Annotated[list[int], MAX_EDGES]
    visits: Annotated[list[int], MAX_EDGES]
    means: Annotated[list[float], MAX_EDGES]  # utility, to the seat that moves
    suggested: Annotated[list[int], MAX_EDGES]  # times, by the playout bot
    proven: Annotated[list[bool], MAX_EDGES]
    order: Annotated[list[int], MAX_EDGES]  # the root's, best first

    # This playout's steps in the tree.
    path: Annotated[list[int], MAX_DEPTH]
    movers: Annotated[list[int], MAX_DEPTH]
    certain: Annotated[list[bool], MAX_DEPTH]  # nothing was hidden, and no luck was drawn
    best: Annotated[list[bool], MAX_DEPTH]  # every other move is proven no better


def tree_in_python() -> Any:
    fields = fields_of(Tree).items()
    return SimpleNamespace(
        **{n: 0 if kind in (int, float) else defaultdict(int) for n, kind in fields}
    )


@kernel
def reset(tree: Tree, objective: int, budget: int) -> None:
    tree.objective, tree.slots, tree.edges = objective, 2 * budget + 3, 0
    tree.unfinished = tree.playouts = 0
    tree.utility_total = tree.utility_squares = 0.0
    tree.lowest, tree.highest = 1e300, -1e300
    for slot in range(tree.slots):
        tree.keys[slot] = 0


@kernel
def add_edge(tree: Tree, move: Move) -> None:
    edge = tree.edges
    tree.moves[edge], tree.means[edge], tree.proven[edge] = move, 0.0, False
    tree.visits[edge] = tree.suggested[edge] = 0
    tree.edges += 1


@kernel
def node_met_before(tree: Tree, key: int) -> int:
    """Or NONE, though next time it will have been."""
    key = key or 1
    slot = key % tree.slots
    while tree.keys[slot] and tree.keys[slot] != key:
        slot = (slot + 1) % tree.slots
    if tree.keys[slot]:
        return slot
    tree.keys[slot], tree.edge_count[slot] = key, 0
    return NONE


@inlined
def is_won(tree: Tree, edge: int) -> bool:
    return tree.proven[edge] and tree.objective != SCORE and tree.means[edge] > 1 - TIE_BREAK


@inlined
def is_lost(tree: Tree, edge: int) -> bool:
    """Of a move at the root. Where no playout has done more than score, nothing is."""
    hopeful = tree.highest > TIE_BREAK or tree.highest == tree.lowest
    return (
        tree.proven[edge] and tree.objective != SCORE and tree.means[edge] < TIE_BREAK and hopeful
    )


@kernel
def edge_to_follow(tree: Tree, node: int, suggestion: Move) -> int:
    """A proven win; or the best so far, with a bonus for being little tried and often suggested.

    NONE if the playout bot suggests a move that the tree lacks.
    """
    first, count = tree.first_edge[node], tree.edge_count[node]
    visits, total, asked, unproven, listed = 0, 0.0, 0, 0, False
    for edge in range(first, first + count):
        if is_won(tree, edge):
            tree.best[tree.depth] = True
            return edge
        if tree.moves[edge] == suggestion:
            tree.suggested[edge], listed = tree.suggested[edge] + 1, True
        visits, total = visits + tree.visits[edge], total + tree.visits[edge] * tree.means[edge]
        asked, unproven = asked + tree.suggested[edge], unproven + (not tree.proven[edge])
    tree.best[tree.depth] = unproven == 0
    if unproven and not listed:
        return NONE
    exploration = _EXPLORING * max(tree.highest - tree.lowest, 1e-9) * (visits + 1) ** 0.5
    chosen, most = first, -1e300
    for edge in range(first, first + count):
        priority = tree.means[edge] if tree.visits[edge] else total / max(visits, 1)
        if not tree.proven[edge]:
            share = (1 - _UNSUGGESTED) * tree.suggested[edge] / asked + _UNSUGGESTED / count
            priority += exploration * share / (1 + tree.visits[edge])
        if priority > most:
            chosen, most = edge, priority
    return chosen


@kernel
def back_up(tree: Tree, proven: bool) -> None:
    """`proven` if the last step in the tree ended the game."""
    own = tree.utilities[tree.movers[0]]
    tree.playouts += 1
    tree.utility_total, tree.utility_squares = (
        tree.utility_total + own,
        tree.utility_squares + own * own,
    )
    tree.lowest, tree.highest = min(tree.lowest, own), max(tree.highest, own)
    for step in range(tree.depth - 1, -1, -1):
        edge, utility = tree.path[step], tree.utilities[tree.movers[step]]
        proven = proven and tree.certain[step] != 0
        tree.visits[edge] += 1
        if proven:
            tree.means[edge], tree.proven[edge] = utility, True
        elif not tree.proven[edge]:
            tree.means[edge] += (utility - tree.means[edge]) / tree.visits[edge]
        proven = proven and (tree.best[step] != 0 or is_won(tree, edge))
