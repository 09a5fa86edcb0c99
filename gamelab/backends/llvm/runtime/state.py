"""A compiled game in play: the other side of each method of `backends/llvm/state.py`."""

from types import SimpleNamespace
from typing import Any

from gamelab.backends.llvm import values as v
from gamelab.backends.llvm.runtime import output, pcg
from gamelab.backends.llvm.runtime.containers import digest, items_of
from gamelab.backends.llvm.runtime.heap import deep_copy, register, set_register, swept
from gamelab.backends.python import turns
from gamelab.backends.python.copying import fresh
from gamelab.backends.python.turns import check_turn, meant, tidied
from gamelab.engine.rng import BOTS, DECK, NOISE
from gamelab.engine.state import NOBODY
from gamelab.jit.compiler import pure
from gamelab.kit.factions import give, record
from gamelab.kit.views import noticed
from gamelab.players.tokens import sampled, tokens_of

GAME: Any = SimpleNamespace()  # stands for the game that is being compiled: see `glue.py`
_GARBAGE = 1 << 15  # words, which are let pile up while they fit the processor's cache

Denied = Any  # the game's `CardMoves` and the names that are denied; or an empty tuple


class Seated:
    """What a bot that is a function keeps for one game."""

    def __init__(self, seed: Any, seat: int) -> None:
        self.seat, self.rng = seat, pcg.generator(seed, BOTS + seat)
        self.memory: dict[Any, Any] = {}


class State:
    """All of it lies on the heap above its `floor`, and its copy lies above that."""

    def __init__(self, game: Any, seed: Any, floor: int) -> None:
        self.game, self.seed, self.floor, self.copy_floor = deep_copy(game), seed, floor, 0
        self.seats, self.moves, self.limit = len(game.scores), 0, floor + _GARBAGE
        self.first_mark = pcg.mark(pcg.reseed(self.game.rng, seed, DECK))
        self.players: list[Any] = [None] * self.seats
        self.playout_rng: Any = None
        self.listed: Any = None
        self.counts = False

    def check_turn(self) -> None:
        check_turn(self.game, self.game._outcome is not None, self.seats)

    def function_move(self, bot: tuple[int, tuple[Any, ...]], denied: Denied) -> Any:
        game, seat = self.game, int(self.game.to_act)
        if self.players[seat] is None:
            self.players[seat] = Seated(self.seed, seat)
        player = self.players[seat]
        if bot[0] == GAME.random and GAME.picks_offers and not denied:
            offers = items_of(turns.offers(game))
            move = _any_offer(offers, player.rng)
            # Of two moves that read the same, a bot gets the first. Numbers tell them apart.
            return move if _has_only_numbers(move) else meant(move, GAME.moves(offers))
        legal = _listed(game)
        actions = _allowed(game, legal, denied)
        move = GAME.call_bot(game, bot[0], bot[1], player, actions)
        if GAME.judges:
            move = tidied(move) if game.is_legal(tidied(move)) else meant(move, legal)
        else:
            move = meant(move, legal)
        if move is None:
            raise ValueError("the move is not legal")
        if len(actions) < len(legal) and GAME.uses(game, move, denied):
            return actions[player.rng.integers(len(actions))]
        return move

    def random_move(self, denied: Denied) -> str:
        if self.playout_rng is None:
            self.playout_rng = pcg.generator(self.seed, NOISE)
        if GAME.picks_offers and not denied:
            return _any_offer(items_of(turns.offers(self.game)), self.playout_rng)
        moves = _allowed(self.game, _listed(self.game), denied)
        return moves[self.playout_rng.integers(len(moves))]

    def tokens(self, count: int, bits: int) -> int:
        game, seat = self.game, int(self.game.to_act)
        if len(self.listed) > count:
            self.listed = sampled(self.listed, count, pcg.generator(pcg.kept(bits), BOTS))
        if GAME.is_derived:
            view = noticed(game, seat)
        else:
            view = game.view(seat)
        return output.address_of_items(tokens_of(view, seat, self.seats, self.listed))

    def copy(self, bits: int) -> "State":
        self.drop_copy()
        floor = self.copy_floor = register(v.TOP)
        copy = State(self.game, pcg.kept(bits), floor)
        turns.unobserved(copy.game)
        return copy

    def drop_copy(self) -> None:
        if self.copy_floor:
            set_register(v.TOP, self.copy_floor)
        self.copy_floor = 0

    def winners(self) -> int:
        """A bit for each."""
        return sum(1 << seat for seat in self.game._outcome[0]) if self.game._outcome else 0

    def keep_result(self) -> int:
        numbers = GAME.numbers(self.game, self.game.length or self.moves, self.seats)
        return output.write_row(self.game._outcome[0], self.game._outcome[1], numbers)


def _listed(game: Any) -> list[str]:
    moves = GAME.moves(turns.offers(game))
    if GAME.sorts:
        return sorted(moves)
    return moves


def _any_offer(offers: Any, rng: Any) -> Any:
    """As a move. The others need not be looked up."""
    return GAME.moves([offers[rng.integers(len(offers))]])[0]


@pure
def _has_only_numbers(move: Any) -> bool:
    return all(type(one) is int for one in move.arguments)


def _allowed(game: Any, legal: list[str], denied: Denied) -> list[str]:
    if not denied:
        return legal
    return [one for one in legal if not GAME.uses(game, one, denied)] or legal


def look(game: Any, seat: int) -> Any:
    if GAME.views_are_copies:
        return game.view(seat)
    return fresh(game.view(seat))


def _kept(state: State, level: int) -> int:
    """After a change: collect its garbage if need be, and give the seat to act."""
    if register(v.TOP) > state.limit:
        state = swept(state, state.floor)
        state.limit = _GARBAGE + 4 * register(v.TOP) - 3 * state.floor
    set_register(v.STATES + level, state)
    if state.counts:
        set_register(v.COUNTED, state.game)
    set_register(v.LAPS, 0)
    seat = state.game.to_act
    return NOBODY if seat is None else int(seat)


def _load(bits: int, counts: int) -> int:
    output.note_stack()
    set_register(v.TOP, floor := register(v.FLOOR))
    state = State(register(v.POSITION), pcg.kept(bits), floor)
    state.counts = counts != 0
    set_register(v.COUNTED, state.game if counts else None)
    return _kept(state, 0)


def _start(state: State) -> int:
    turns.start(state.game)
    if GAME.faction and state.counts:
        record(state.game, GAME.factions(state.game), GAME.faction, GAME.opponents)
    state.check_turn()
    return _kept(state, 0)


def enter(job: int, level: int, first: Any, second: Any) -> Any:
    if job == v.LOAD:
        return _load(first, second)
    state = register(v.STATES + level)
    game = state.game
    if job == v.PLAY:
        turns.play(game, first)
        state.moves += 1
        state.check_turn()
        return _kept(state, level)
    if job == v.FUNCTION_MOVE:
        return state.function_move(first, second)
    if job == v.RANDOM_MOVE:
        return state.random_move(second)
    if job == v.LEGAL_MOVES:
        state.listed = _allowed(game, _listed(game), first)
        return len(state.listed)
    if job == v.MOVE:
        return state.listed[first]
    if job == v.LUCK_MARK:
        return pcg.mark(game.rng)
    if job == v.DREW_NO_LUCK:
        return int(pcg.mark(game.rng) == state.first_mark)
    if job == v.KEY:
        return digest((game.to_act, look(game, game.to_act), _listed(game)))
    if job == v.TOKENS:
        return state.tokens(first, second)
    if job == v.DETERMINIZE:
        (copy := state.copy(first)).game.redeal(second)
        return _kept(copy, level + 1)
    if job == v.RESHUFFLE:
        copy = state.copy(first)
        if GAME.reshuffles:
            copy.game.box_.reshuffle()
        return _kept(copy, level + 1)
    if job == v.WINNERS:
        return state.winners()
    if job == v.SCORE:
        return output.finite(game.scores[first])
    if job == v.START:
        return _start(state)
    if GAME.faction and job == v.GIVE_FACTION:
        return give(GAME.factions(game), first)
    if job == v.KEEP:
        return state.keep_result()
    return state.drop_copy()
