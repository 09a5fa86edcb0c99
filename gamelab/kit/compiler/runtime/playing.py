"""Whole games, with every kind of bot. Each step is as in `kit/plain_table.py` and `players/`."""

from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any

from gamelab.engine.luck import BOTS, DECK, NOISE
from gamelab.engine.rulebook import ENDLESS, MAX_DECISIONS
from gamelab.kit.compiler import values as v
from gamelab.kit.compiler.bench import JOBS
from gamelab.kit.compiler.runtime import luck as dice
from gamelab.kit.compiler.runtime import outside
from gamelab.kit.compiler.runtime.containers import digest
from gamelab.kit.compiler.runtime.heap import deep_copy, lap, register, set_register, swept
from gamelab.kit.copying import fresh
from gamelab.kit.turns import check_turn, meant, tidied
from gamelab.kit.views import noticed
from gamelab.players.features import description
from gamelab.players.notes import MOST_MOVES
from gamelab.players.search import OVER
from gamelab.players.tree import NONE

GAME: Any = SimpleNamespace()  # stands for the game that is being compiled: see `glue.py`
FUNCTION, SEARCH, LEARNER = range(3)
IMAGINE, MAKE, TO_ACT, HAS_WON, APPRAISE, SUGGEST, KEY, LIST, SEES_ALL, WINNING = range(10)
PLAY, PRACTISE = map(JOBS.index, ("play", "practise"))
_GARBAGE = 1 << 15  # words, which are let pile up while they fit the processor's cache


@dataclass(frozen=True)
class Chair:
    """A bot at one setting."""

    kind: int
    without: tuple[str, ...]
    number: int = 0  # of a function, with its
    arguments: tuple[Any, ...] = ()
    budget: int = 0  # of search, with its
    helper: "Chair | None" = None
    brains: tuple[int, ...] = (0,)  # of a learner: addresses, as `notes` is
    notes: int = 0
    sharpness: float = 0.0
    looks_ahead: bool = False


class Seated:
    def __init__(self, chair: Chair, world: "World", seat: int) -> None:
        self.chair, self.seat, self.memory = chair, seat, {}  # type: ignore[var-annotated]
        self.rng = self.head = None
        if chair.kind == FUNCTION:
            self.rng = dice.generator(world.luck, BOTS + seat)
        else:
            brain, luck = (
                chair.brains[world.deal % len(chair.brains)],
                dice.branch(world.luck, BOTS + seat),
            )
            self.head = outside.head(brain, chair.notes, seat, chair.sharpness, luck)


class World:
    """A game that is being played, or imagined. All of it lies above its `floor`."""

    def __init__(self, game: Any, luck: Any, deal: int, floor: int) -> None:
        self.game, self.luck, self.deal, self.floor = deep_copy(game), luck, deal, floor
        self.seats, self.moves, self.limit = len(game.scores), 0, floor + _GARBAGE
        self.first_mark = dice.mark(dice.seed(self.game.rng, luck, DECK))
        self.players: list[Any] = [None] * self.seats
        self.playout_rng = None

    def drew_no_luck(self) -> bool:
        return dice.mark(self.game.rng) == self.first_mark

    def make(self, move: str) -> None:
        self.game.play(move)
        self.moves += 1
        check_turn(self.game, self.game._outcome is not None, self.seats)

    def winners(self) -> Any:
        return self.game._outcome[0] if self.game._outcome else ()

    def move_of(self, chair: Chair) -> str:
        game, seat = self.game, self.game.to_act
        if self.players[seat] is None:
            self.players[seat] = Seated(chair, self, seat)
        if chair.kind == FUNCTION:
            return _function_move(game, self.players[seat])
        if chair.kind == LEARNER:
            return _learner_move(self, self.players[seat])
        return _search_move(self, self.players[seat])


def _tidy(world: World) -> World:
    if register(v.TOP) > world.limit:
        world = swept(world, world.floor)
        world.limit = _GARBAGE + 4 * register(v.TOP) - 3 * world.floor
    return world


def _imagined(world: World, seat: int, bits: int) -> World:
    floor = register(v.TOP)
    twin = World(world.game, dice.kept(bits), world.deal, floor)
    twin.game.redeal(seat)
    return twin


def _listed(game: Any) -> list[str]:
    moves = GAME.moves(game.legal_actions())
    if GAME.sorts:
        moves.sort()
    return moves


def _allowed(game: Any, legal: list[str], denied: tuple[str, ...]) -> list[str]:
    return (
        ([one for one in legal if not GAME.uses(game, one, denied)] or legal) if denied else legal
    )


def look(game: Any, seat: int) -> Any:
    if GAME.views_are_copies:
        return game.view(seat)
    return fresh(game.view(seat))


def _function_move(game: Any, player: Any) -> str:
    legal = _listed(game)
    actions = _allowed(game, legal, player.chair.without)
    move = GAME.ask_bot(game, player, actions.copy())
    if GAME.judges:
        move = tidied(move) if game.is_legal(tidied(move)) else meant(move, legal)
    else:
        move = meant(move, legal)
    if move is None:
        raise ValueError("the move is not legal")
    if len(actions) < len(legal) and GAME.uses(game, move, player.chair.without):
        return actions[player.rng.integers(len(actions))]
    return move


def _winning_move(world: World, moves: list[str]) -> int:
    seat, floor, found = world.game.to_act, register(v.TOP), NONE
    for place, move in enumerate(moves):
        set_register(v.TOP, floor)
        if not (trial := _imagined(world, seat, 0)).drew_no_luck():
            break
        trial.make(move)
        if seat in trial.winners() and trial.drew_no_luck():
            found = place
            break
    set_register(v.TOP, floor)
    return found


def _learner_move(world: World, player: Any) -> str:
    game, seat = world.game, player.seat
    moves = _allowed(game, _listed(game), player.chair.without)
    if len(moves) == 1:
        return moves[0]
    if not 0 < len(moves) <= MOST_MOVES:
        raise ValueError("the learner takes up to 512 moves. Split the move into steps")
    if GAME.is_derived:
        view = noticed(game, seat)
    else:
        view = game.view(seat)
    chosen, hopeful = divmod(
        outside.decide(player.head, description(view, seat, world.seats, moves)), 2
    )
    others = moves[:chosen] + moves[chosen + 1 :] if hopeful and player.chair.looks_ahead else []
    place = _winning_move(world, others) if others else NONE
    return moves[chosen] if place == NONE else others[place]


class Desk:
    """One decision of search's."""

    def __init__(self, real: World, player: Any) -> None:
        self.real, self.seat, self.chair = real, player.seat, player.chair
        self.world, self.in_tree, self.floor = real, False, register(v.TOP)

    def allowed(self) -> list[str]:
        game = self.world.game
        return _allowed(game, _listed(game), self.chair.without if game.to_act == self.seat else ())

    def suggest(self) -> str:
        world = self.world
        if self.chair.helper is not None:
            return world.move_of(self.chair.helper)
        world.playout_rng = world.playout_rng or dice.generator(world.luck, NOISE)
        moves = self.allowed()
        return moves[world.playout_rng.integers(len(moves))]  # type: ignore[attr-defined]

    def answer(self, job: int, word: Any) -> Any:
        if job == IMAGINE:
            set_register(v.TOP, self.floor)
            set_register(v.LAPS, 0)
            self.world = _imagined(self.real, self.seat, word)
            self.in_tree = self.world.drew_no_luck()
            return int(self.in_tree)
        world = self.world = _tidy(self.world)
        game, seat = world.game, world.game.to_act
        if job == MAKE:
            before, watched, self.in_tree = dice.mark(game.rng), self.in_tree, False
            world.make(word)
            return int(watched and before == dice.mark(game.rng))
        if job == TO_ACT:
            return OVER if seat is None else seat
        if job == SUGGEST:
            return self.suggest()
        if job == KEY:
            self.in_tree = True
            return digest((seat, look(game, seat), _listed(game)))
        if job == LIST:
            return outside.offer(self.allowed())
        if job == SEES_ALL:
            return int(_imagined(world, seat, dice.bits_of(world.luck)).drew_no_luck())
        if job == WINNING:
            return _winning_move(world, outside.offered(word))
        if job == HAS_WON:
            return int(self.seat in world.winners())
        return outside.show_result(world.winners(), list(game.scores), world.seats)


def _search_move(world: World, player: Any) -> str:
    set_register(v.SEARCH, desk := Desk(world, player))
    move = outside.think(player.head, player.chair.budget, GAME.aim)
    set_register(v.TOP, desk.floor)
    return move


def _played(
    unstarted: Any, chairs: Any, luck: Any, deal: int, known_as: int, counts: bool
) -> World:
    floor = register(v.TOP)
    world = World(unstarted, dice.branch(luck, deal), known_as, floor)
    set_register(v.REAL, world.game if counts else None)
    set_register(v.LAPS, 0)
    world.game.start()
    check_turn(world.game, world.game._outcome is not None, world.seats)
    return _played_out(world, chairs, counts)


def _played_out(world: World, chairs: Any, counts: bool) -> World:
    while world.game.to_act is not None:
        if world.moves >= MAX_DECISIONS:
            raise RuntimeError(ENDLESS)
        world.make(world.move_of(chairs[world.game.to_act]))
        world = _tidy(world)
        set_register(v.REAL, world.game if counts else None)
        set_register(v.LAPS, 0)
        lap()
    return world


def _play(unstarted: Any, lineups: Any, luck: Any, first: int, deals: int) -> int:
    for deal in range(first, first + deals):
        world = _played(unstarted, lineups[0], luck, deal, deal, True)
        game = world.game
        numbers = GAME.numbers(game, game.length or world.moves, world.seats)
        has_room = outside.write_row(world.winners(), game._outcome[1], numbers)
        set_register(v.TOP, world.floor)
        if not has_room:
            break
    return 0


def _practise(unstarted: Any, lineups: Any, luck: Any, first: int, decisions: int) -> int:
    notes, games = max(chair.notes for chair in lineups[0]), 0
    while outside.conclude(notes, GAME.aim, games) < decisions:
        lineup = lineups[(first + games) % len(lineups)]
        world = _played(unstarted, lineup, luck, first + games, 0, False)
        outside.show_result(world.winners(), list(world.game.scores), world.seats)
        set_register(v.TOP, world.floor)
        games += 1
    return games


def _play_on(game: Any, lineups: Any, luck: Any, deal: int, playouts: int) -> int:
    """As `Rulebook.wins_from`, for one position. Its answer is a row."""
    seats = len(game.scores)
    wins, floor = [0] * (seats + 1), register(v.TOP)
    set_register(v.REAL, None)
    for playout in range(playouts):
        world = World(game, dice.branch(luck, playout), deal, floor)
        if GAME.reshuffles:
            world.game.box_.reshuffle()
        elif GAME.can_imagine:
            world.game.redeal(playout % seats)
        for seat in _played_out(world, lineups[0], False).winners() or (seats,):
            wins[seat] += 1
        set_register(v.TOP, floor)
    return outside.write_row((), "", wins)


def enter(job: int, word: Any) -> Any:
    if job < PLAY:
        return register(v.SEARCH).answer(job, word)
    outside.note_stack()
    unstarted, lineups, luck, first, many = word
    if job == PLAY:
        return _play(unstarted, lineups, luck, first, many)
    if job == PRACTISE:
        return _practise(unstarted, lineups, luck, first, many)
    return _play_on(unstarted, lineups, luck, first, many)
