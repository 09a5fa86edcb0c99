"""`gl.Game`, the class that a user's own game extends, and `gl.compiled`."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from types import FunctionType
from typing import Any, TypeVar, overload

import numpy as np

from gamelab.engine.bots import COMPILED_MARK, EVERY_MOVE_MARK
from gamelab.engine.knobs import Knob
from gamelab.engine.metrics import Metric
from gamelab.engine.table import Data
from gamelab.inputs.errors import InputError, brief
from gamelab.inputs.source import remember_loaded
from gamelab.jit.compiler import pure
from gamelab.kit.components import teammates_of
from gamelab.kit.counting import event_logs
from gamelab.kit.piles import Box
from gamelab.kit.plain_data import as_data
from gamelab.kit.questions import Question, Step, questions_of
from gamelab.kit.views import view_of

T = TypeVar("T")


class Computed:
    """A property that gives way to a game's own attribute of the same name."""

    def __init__(self, fget: Callable[[Any], Any]) -> None:
        self.fget, self.__doc__ = fget, fget.__doc__

    def __get__(self, game: object, owner: type) -> Any:
        return self if game is None else self.fget(game)


class Game:
    """One game in play. Declare knobs as `target = gl.Knob(50)`, and read them as `self.target`.

    Write `start`, `legal_actions`, and `play` or some `@gl.verb` methods. Set `self.to_act` as
    turns pass, take all luck from `self.rng`, and call `self.finish` at the end. Keep what is
    hidden in a `gl.Pile` or a `gl.Secret`, or else write `view` too.
    """

    name: str = ""  # the class's own, unless set
    seats: int | str = 2  # or the name of a knob
    bots: Sequence[Callable[..., Any]] = ()
    counts: Sequence[str] = ()  # attributes to record at the end, each a number
    seat_counts: Sequence[str] = ()  # likewise, each a list with a number for every seat
    metrics: Mapping[str, Metric] = {}
    mechanics: Mapping[str, Callable[[Any, str], bool]] = {}  # does (view, action) use it?
    length_unit: str = "moves"
    zero_sum: bool | None = None  # whether seats are rivals; unless set, the results tell
    objective: str = "win"  # or "score": what bots play for
    teams: int | Sequence[Sequence[int]] | None = None  # how many, seated in turn; or their seats
    box_: Box | None = None  # in play, the piles of a game that has any, or has verbs
    _outcome: tuple[tuple[int, ...], str] | None = None  # the winners and the end, once finished
    _observer: Any = None  # in a card report's games

    # These are ready before `start`.
    rng: np.random.Generator
    to_act: int | None
    scores: list[float]
    length: float  # left at 0, it is the number of moves

    def __init_subclass__(cls, **options: object) -> None:
        super().__init_subclass__(**options)
        remember_loaded(vars(cls).values())  # before any of its files can be edited

    def start(self) -> None:
        """Set the game up, as far as the first decision."""
        raise NotImplementedError

    def legal_actions(self) -> Iterable[str | tuple[object, ...]]:
        """The moves open to `self.to_act`: as text or, with verbs, as `yield "buy", card`."""
        return ()

    def play(self, action: str) -> None:
        """Make a move, which has been checked, and go on to the next decision.

        Unless this is rewritten, it calls the move's verb.

        Args:
            action: A move, as `legal_actions` writes it.
        """
        box: Any = self.box_
        box.kit.verbs.make(self, action)

    def is_legal(self, action: str) -> bool:
        """Write this if moves are too many to list. It may raise IllegalAction to say why not.

        Args:
            action: The move that was asked for.
        """
        return action in self.legal_actions()

    def view(self, seat: int) -> object:
        """What one seat may know. Unless this is rewritten, all but the secrets and hidden cards.

        Args:
            seat: Its number, from 0.
        """
        if self.box_ is not None:
            return view_of(self, seat)
        return {"seat": seat, **self.snapshot()}

    def redeal(self, seat: int) -> None:
        """Deal again, from `self.rng`, all that `seat` cannot see. The search bot needs it.

        Unless this is rewritten, that is the cards and secrets which the seat does not know.

        Args:
            seat: The seat that must not be able to tell.
        """
        if self.box_ is not None:
            self.box_.redeal(seat)
            if self.box_.questions is not None:
                self.box_.questions.hide_from(seat, self)

    def ask(
        self,
        seat: int | Iterable[int],
        verb: Callable[..., object],
        choices: Iterable[object] | Callable[[int], Iterable[object]],
        least: int = 1,
        most: int = 1,
    ) -> None:
        """Have a seat choose, once this move and the questions before this one are over.

        Args:
            seat: Its number. The answers of a list of seats are sealed until the last is in.
            verb: A method marked `@gl.verb`, which is called with each thing that is chosen.
            choices: A pile, each seat's piles, a list, or a method that gives a seat's choices.
            least: How many it must choose, as far as there are any.
            most: How many it may choose, one at a time. The move `done` stops short of that.
        """
        questions_of(self).raised.append(Question(self, seat, verb, choices, least, most))

    def later(self, method: Callable[..., object], *arguments: object) -> None:
        """Call a method once the questions that were asked before it have been answered.

        Args:
            method: One of the game's own, such as `self.end_turn`.
            arguments: What to give it.
        """
        questions_of(self).raised.append(Step(self, method, arguments))

    @Computed
    def answers(self) -> list[object]:
        """What was chosen for the last question to be answered, in order."""
        return questions_of(self).last_answers.copy()

    def teammates(self, seat: int) -> list[int]:
        """The seats of one's team, by `teams`, with its own.

        Args:
            seat: Its number, from 0.
        """
        return teammates_of(self, seat)

    def check(self) -> None:
        """Raise InputError if the knobs cannot be played together."""

    def snapshot(self) -> Data:
        """Everything, as plain data: by default, the attributes that are not knobs."""
        return {
            name: as_data(value, (self,))
            for name, value in vars(self).items()
            if name not in ("rng", "box_")
            and name[0] != "_"
            and not isinstance(getattr(type(self), name, 0), Knob)
        }

    def count(self, name: str, seat: int | None = None, amount: float = 1, **keys: object) -> None:
        """Add to a count, which becomes a metric: `self.count("bought", seat, card="Forge")`.

        Args:
            name: One word, spelt out in the call.
            seat: Whose it is. The default is the whole game's.
            amount: How much to add.
            keys: Text or whole numbers, which `by=` and `where=` then take.
        """
        if event_log := event_logs.get(id(self)):
            event_log.count(name, seat, amount, keys)

    def log(self, text: str) -> None:
        """Say what happened, in transcripts and to everyone at the table.

        Args:
            text: A line, such as "draws two".
        """
        if event_log := event_logs.get(id(self)):
            event_log.lines.append((self.box_.actor() if self.box_ else None, text))

    def finish(self, winner: int | Iterable[int] | None, *, end: str = "") -> None:
        """End the game.

        Args:
            winner: A seat, the seats that share the win, or None.
            end: How it ended, in a word. The default is `win` or `draw`.
        """
        seats = _seats(winner, len(self.scores))
        self.to_act = None
        self._outcome = seats, str(end or ("win" if seats else "draw"))


@pure
def _seats(winner: Any, count: int) -> tuple[int, ...]:
    several = np.iterable(winner) and not isinstance(winner, str | bytes | Mapping)
    seats = list(winner) if several else [] if winner is None else [winner]
    for seat in seats:
        # A flag for each seat would be read as seats 0 and 1.
        if (several and (isinstance(seat, bool | np.bool_) or np.iterable(seat))) or (
            seat not in range(count)
        ):
            raise ValueError(
                f"the winner must be a seat from 0 to {count - 1}, a list of seats or None, "
                f"not {brief(seats if several else winner)}"
            )
    return tuple(sorted(set(map(int, seats))))


def outcome_of(game: Game) -> Any:
    """The winners and the end that `finish` was given, if it has been called."""
    return game._outcome  # noqa: SLF001


@overload
def compiled(code: T, *, every_move: bool = False) -> T: ...
@overload
def compiled(*, every_move: bool) -> Callable[[T], T]: ...
def compiled(code: T | None = None, *, every_move: bool | None = None) -> T | Callable[[T], T]:
    """Insist that a bot, or a `gl.Game`, is compiled, and refuse it if that cannot be done.

    Args:
        code: The function or class.
        every_move: Give a bot of a built-in game every legal move, and not the short list.
    """
    if code is None and every_move is not None:
        return partial(compiled, every_move=every_move)
    if not callable(code):
        raise InputError(f"gl.compiled goes above a function or a gl.Game, not {brief(code)}.")
    if isinstance(code, FunctionType):  # a copy, so that `gl.compiled(bot)` leaves `bot` plain
        parts = code.__code__, code.__globals__, None, code.__defaults__, code.__closure__
        clone = FunctionType(*parts)
        clone.__name__, clone.__doc__ = code.__name__, code.__doc__
        clone.__kwdefaults__ = code.__kwdefaults__
        code = clone  # type: ignore[assignment]
    remember_loaded([code])
    setattr(code, COMPILED_MARK, True)
    if every_move:
        setattr(code, EVERY_MOVE_MARK, True)
    return code
