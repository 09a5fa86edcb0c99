"""The search bot: information-set Monte Carlo tree search (Cowling, Powley and Whitehouse, 2012).

Each playout determinizes what is hidden, goes down the tree, and lets a playout bot finish. The
root's moves are narrowed by sequential halving. Where nothing is hidden and no luck is drawn,
results are proven and backed up. A free move is made only if it gains: see `free_moves.py`.
"""

from gamelab.engine.bots import Bot, options_of
from gamelab.engine.interface import Denied, Move, State
from gamelab.engine.knobs import Knob, Setting
from gamelab.engine.playing import ENDLESS_PLAYOUTS, HIDDEN, MAX_PLAYOUT, winning_move
from gamelab.engine.records import Record
from gamelab.engine.rng import child_seed, random_bits, shuffle
from gamelab.engine.rulebook import Rulebook
from gamelab.engine.state import NOBODY, BaseAgentState
from gamelab.jit.compiler import kernel
from gamelab.jit.machine import highest_bit
from gamelab.jit.runaway import Runaway, asked_to_stop
from gamelab.players import tree as trees
from gamelab.players.free_moves import is_stalling
from gamelab.players.tree import MAX_BUDGET, MAX_DEPTH, MAX_EDGES, NONE, Tree, is_lost, is_won
from gamelab.players.utility import SCORE, objective_of

MAX_UNFINISHED = 10  # playouts in a row, before the game is taken never to end

_WORLDS_WON = 40  # in a row, for a move to count as a win in one
_ASKED = 8  # times that the playout bot is asked what it would do
_HEAD_START = 3.5  # of a move that it always picks: this many standard deviations, in one playout


class Options(Record):
    """A knob here is an option of the bot's label, which `choose` can read in every backend."""

    budget = Knob(1, low=1, high=MAX_BUDGET, doc="Playouts for each decision.")

    objective: int


def search_bot(budget: int, version: object, built_in: bool) -> Bot:
    doc = "Samples what it cannot see, and plays its moves out. search(playout=bot) says how."
    own = 2 if built_in else 3  # the two differ only over free moves, which no built-in game has
    options = options_of(Options, budget=budget)
    return Bot("search", None, "search", f"{own}.{version}", doc, options)


def configure(options: Options, game: Rulebook, bot: Bot, setting: Setting) -> None:
    """Fill in what its label does not say."""
    options.objective = objective_of(game, setting)


@kernel
def choose(state: State, agent: BaseAgentState, options: Options, tree: Tree) -> Move:
    seed = random_bits(agent.rng)
    trees.reset(tree, options.objective, options.budget)
    world = _world(state, seed)
    total = world.legal_moves(agent.denied)
    for edge in range(total):
        trees.add_edge(tree, world.move(edge))
    # So that a tie, or a budget too small to try them all, favours no kind of move.
    shuffle(agent.rng, tree.moves, total)
    best = _best_edge(state, world, agent.denied, tree, seed, options.budget)
    move, is_proven_win = tree.moves[best], is_won(tree, best)
    if total > 1 and is_stalling(state, agent.denied, move, seed):
        _keep_moves_that_gain(state, agent.denied, tree, total, best, seed, options.budget)
        if tree.edges:
            best = _best_edge(state, _world(state, seed), agent.denied, tree, seed, options.budget)
            if is_won(tree, best) or not is_proven_win:
                move = tree.moves[best]
    state.drop_copy()
    return move


@kernel
def _keep_moves_that_gain(
    state: State, denied: Denied, tree: Tree, total: int, stalling: int, seed: int, budget: int
) -> None:
    """Start the tree again, with none of the root's moves that only stall."""
    trees.reset(tree, tree.objective, budget)
    for edge in range(total):
        if edge != stalling and not is_stalling(state, denied, tree.moves[edge], seed):
            trees.add_edge(tree, tree.moves[edge])


@kernel
def _world(state: State, seed: int) -> State:
    world = state.determinize(state.to_act(), seed)
    world.seat_playout_bots()
    return world


@kernel
def _best_edge(state: State, world: State, denied: Denied, tree: Tree, seed: int, left: int) -> int:
    """`world` is the state's copy, in which to ask the playout bot."""
    total = tree.edges
    if total == 1:
        return 0
    for _ in range(_ASKED):
        move = world.bot_move()
        for edge in range(total):
            tree.suggested[edge] += tree.moves[edge] == move
    for edge in range(total):
        tree.order[edge] = edge
        if tree.objective != SCORE and _wins_in_every_world(state, tree.moves[edge], seed):
            return edge
    _best_first(tree, total, total)
    count, worlds = min(total, left), 0
    while count > 1 and left >= count:
        for _ in range(max(1, left // ((highest_bit(count - 1) + 1) * count))):
            # Every move meets the same worlds, so luck cancels between them.
            worlds += 1
            for place in range(count):
                edge = tree.order[place]
                if not tree.proven[edge]:
                    _play_out(_world(state, child_seed(seed, -worlds - 1)), denied, tree, edge)
                    left -= 1
                if is_won(tree, edge):
                    return edge
        _best_first(tree, count, total)
        count = (count + 1) // 2
    return tree.order[0]


@kernel
def _wins_in_every_world(state: State, move: Move, seed: int) -> bool:
    seat = state.to_act()
    for number in range(_WORLDS_WON):
        world = state.determinize(seat, child_seed(seed, number))
        sees_all = world.drew_no_luck()
        is_certain = world.play_without_luck(move) and sees_all
        if not world.has_won(seat):
            return False
        if is_certain:
            break
    return True


@kernel
def _play_out(world: State, denied: Denied, tree: Tree, edge: int) -> None:
    searcher = seat = world.to_act()
    sees_all, move = world.drew_no_luck(), tree.moves[edge]
    tree.depth, tree.best[0] = 0, False
    for _ in range(MAX_PLAYOUT):
        if edge == NONE:
            world.play(move)
        else:
            tree.path[tree.depth], tree.movers[tree.depth] = edge, seat
            tree.certain[tree.depth] = world.play_without_luck(move) and sees_all
            tree.depth += 1
        seat = world.to_act()
        if seat == NOBODY or world.at_horizon():
            for each in range(world.seats):
                tree.utilities[each] = world.evaluate(each)
            tree.unfinished = 0
            trees.back_up(tree, seat == NOBODY and edge != NONE)
            return
        node = NONE
        if edge != NONE and tree.depth < MAX_DEPTH:
            node = trees.node_met_before(tree, world.observation_key())
        if node != NONE and not tree.edge_count[node]:
            _expand(world, denied if seat == searcher else 0, tree, node)
        move, edge = world.bot_move(), NONE
        if node != NONE and tree.edge_count[node]:
            edge, sees_all = trees.edge_to_follow(tree, node, move), tree.sees_all[node] != 0
            move = move if edge == NONE else tree.moves[edge]
    tree.unfinished += 1
    if asked_to_stop():
        raise Runaway(ENDLESS_PLAYOUTS)
    if tree.unfinished >= MAX_UNFINISHED:
        world.give_up(True)


@kernel
def _expand(world: State, denied: Denied, tree: Tree, node: int) -> None:
    count = world.legal_moves(denied)
    if tree.edges + count > MAX_EDGES:
        return
    tree.first_edge[node], tree.edge_count[node] = tree.edges, count
    for place in range(count):
        trees.add_edge(tree, world.move(place))
    winning = winning_move(world, count, NONE, False)
    tree.sees_all[node] = winning != HIDDEN
    if winning >= 0 and tree.objective != SCORE:
        edge = tree.first_edge[node] + winning
        tree.proven[edge], tree.means[edge] = True, 1.0


@kernel
def _priority(tree: Tree, edge: int) -> float:
    """Its mean, and a head start for the playout bot's choice, which luck must not undo."""
    if tree.proven[edge]:
        return tree.means[edge]
    mean = tree.utility_total / max(tree.playouts, 1)
    spread = max(tree.utility_squares / max(tree.playouts, 1) - mean * mean, 1e-18) ** 0.5
    share = tree.suggested[edge] / _ASKED
    head_start = _HEAD_START * spread * share * share * share
    return tree.means[edge] + head_start / max(tree.visits[edge], 1)


@kernel
def _best_first(tree: Tree, count: int, total: int) -> None:
    """Sort the `count` moves in the running. One that is proven lost gives way to any other."""
    order = tree.order
    for end in range(1, total):
        at = end
        while at > 0:
            later, earlier = order[at], order[at - 1]
            if is_lost(tree, later) != is_lost(tree, earlier):
                better = is_lost(tree, earlier)
            else:
                better = end < count and _priority(tree, later) > _priority(tree, earlier)
            if not better:
                break
            order[at], order[at - 1] = earlier, later
            at -= 1
