"""Choices in the middle of a move: `self.ask` and `self.later`. This code also runs compiled."""

from numbers import Integral
from types import FunctionType, MethodType
from typing import Any

from gamelab.inputs.errors import brief
from gamelab.jit.compiler import pure
from gamelab.kit.piles import Cards
from gamelab.kit.verbs import Move, Verbs

DONE = Move("done")  # every other answer has an argument
DONE.verb, DONE.arguments = "done", ()


class Step:
    """A method of the game's, to call once the questions before it are answered."""

    def __init__(self, game: Any, method: Any, given: tuple[Any, ...]) -> None:
        _check_method(game, method, "later takes a method of the game, as in self.later(self.draw)")
        self.method, self.given = method, given


class Question:
    def __init__(
        self, game: Any, seats: Any, verb: Any, choices: Any, least: int, most: int
    ) -> None:
        _check_method(game, verb, "ask takes a verb of the game, as in self.ask(0, self.drop, ...)")
        self.is_sealed = type(seats) is not int and not isinstance(seats, Integral)
        self.asked = list(seats) if self.is_sealed else [seats]
        for seat in self.asked:
            if not 0 <= seat < len(game.scores) or self.asked.count(seat) > 1:
                raise ValueError(f"ask was given the seat {seat} twice, or there is no such seat")
        if least > most > 0:
            raise ValueError(f"ask was given least={least} and most={most}. Raise most")
        self.verb_name = _verb_name(game.box_.kit.verbs, verb.__name__)
        if type(choices) is MethodType or type(choices) is FunctionType:
            _check_method(game, choices, "ask chooses from a pile, a list or a method of the game")
        elif type(choices) is not Cards:
            choices = list(choices)
        self.choices, self.least, self.most = choices, max(least, 0), most
        self.made: list[list[Move]] = [[] for _ in self.asked]  # by each of those seats
        self.asking = 0  # the place among them of the one to answer
        self.unchosen: Any = None  # what that one has left, once the question has come up

    def source(self, seat: int) -> Any:
        """The pile, list or method that a seat chooses from."""
        choices = self.choices
        is_by_seat = type(choices) is list and choices and type(choices[0]) is Cards
        return choices[seat] if is_by_seat else choices

    def _read(self, seat: int) -> list[Any]:
        source = self.source(seat)
        if type(source) is not Cards:
            return list(source(seat) if type(source) is MethodType else source)
        if not source.seers >> seat & 1:
            source.peek(seat)
        return source.cards.copy()

    def open_choices(self) -> list[Any]:
        """Those of the seat to answer. A card may have gone since the question came up."""
        if len(self.made[self.asking]) >= self.most:
            return []
        now = self._read(self.asked[self.asking])
        if self.unchosen is None:
            self.unchosen = now
            return list(dict.fromkeys(now))
        return [one for one in dict.fromkeys(self.unchosen) if one in now]

    def next_seat(self) -> None:
        self.asking, self.unchosen = self.asking + 1, None

    def chosen(self) -> list[Any]:
        return [move.arguments[0] for moves in self.made for move in moves]

    def forget(self, place: int, seat: int, game: Any) -> None:
        """Have another seat's part in it fit a world that `seat` has dealt again."""
        other = self.asked[place]
        source = self.source(other)
        if self.is_sealed:
            self.made[place] = [] if place == self.asking else self._at_random(other, game)
        if place != self.asking or self.unchosen is None:
            return
        if self.is_sealed or (type(source) is Cards and not source.seers >> seat & 1):
            self.unchosen = self._read(other)
        elif type(source) is MethodType:
            chosen = self.chosen()
            self.unchosen = [one for one in self._read(other) if one not in chosen]

    def _at_random(self, seat: int, game: Any) -> list[Move]:
        left, moves = self._read(seat), []
        most = min(self.most, len(left))
        for _ in range(game.rng.integers(min(self.least, most), most + 1) if most > 0 else 0):
            choice = left.pop(game.rng.integers(len(left)))
            moves.append(_move(game.box_.kit.verbs, (self.verb_name, choice)))
        return moves


class Questions:
    """Those of one game in play. Between moves, the last that is `waiting` is open."""

    def __init__(self) -> None:
        self.waiting: list[Any] = []  # questions and steps, the next one last
        self.raised: list[Any] = []  # since the last was taken up, in order
        self.offers: list[Any] = []  # the open question's moves
        self.whose_turn = 0
        self.last_answers: list[Any] = []

    def go_on(self, game: Any) -> None:
        """As far as the next question that has something to choose."""
        waiting = self.waiting
        while game._outcome is None:  # noqa: SLF001
            while self.raised:
                waiting.append(self.raised.pop())
            if not waiting:
                return
            first, self.whose_turn = waiting[-1], game.to_act
            if type(first) is Step:
                game.box_.mover = game.to_act
                call(waiting.pop().method, first.given)
            elif first.asking == len(first.asked) and first.is_sealed:
                self._unseal(game, first)
            elif first.asking == len(first.asked):
                self.last_answers = waiting.pop().chosen()
            elif self._offer(first):
                game.to_act = first.asked[first.asking]
                return
            else:
                first.next_seat()
        self.waiting, self.raised = [], []

    def ask_again(self, game: Any) -> None:
        """After a setup has changed what there is to choose from."""
        if self.waiting:
            self.waiting[-1].unchosen, game.to_act = None, self.whose_turn
            self.go_on(game)

    def _offer(self, question: Question) -> bool:
        """Whether there is anything to choose."""
        choices = question.open_choices()
        self.offers = [(question.verb_name, choice) for choice in choices]
        if len(question.made[question.asking]) >= question.least or not choices:
            self.offers.append(DONE)
        return len(choices) > 0

    def take_answer(self, game: Any, move: Move) -> None:
        question = self.waiting[-1]
        if not move.arguments:
            question.next_seat()
        else:
            question.made[question.asking].append(move)
            question.unchosen.remove(move.arguments[0])
            if not question.is_sealed:
                game.play(move)
            if len(question.made[question.asking]) == question.most:
                question.next_seat()
        game.to_act = self.whose_turn

    def _unseal(self, game: Any, question: Question) -> None:
        question.is_sealed, self.last_answers = False, question.chosen()
        for place in range(len(question.asked)):
            for move in question.made[place]:
                if game._outcome is None:  # noqa: SLF001
                    game.to_act = game.box_.mover = question.asked[place]
                    game.play(move)
        game.to_act, game.box_.unsealed = self.whose_turn, True

    def hide_from(self, seat: int, game: Any) -> None:
        """After the piles are dealt again. The others' sealed answers are picked at random."""
        for one in self.waiting:
            for place in range(0 if type(one) is Step else min(one.asking + 1, len(one.asked))):
                if one.asked[place] != seat:
                    one.forget(place, seat, game)
        if self.waiting:
            self._offer(self.waiting[-1])

    def shown_to(self, seat: int) -> dict[str, Any] | None:
        if not self.waiting or type(question := self.waiting[-1]) is Step:
            return None
        own = question.made[question.asked.index(seat)] if seat in question.asked else []
        return {
            "verb": question.verb_name,
            "least": question.least,
            "most": question.most,
            "sealed": question.is_sealed,
            "turn": self.whose_turn,
            "answered": len(own),
            "answers": [move.arguments[0] for move in own],
        }


def questions_of(game: Any) -> Questions:
    """They are made when first needed, so that a game which never asks compiles none of this."""
    if game.box_ is None:
        raise TypeError("to ask a question, a game needs a method that is marked @gl.verb")
    if game.box_.questions is None:
        game.box_.questions = Questions()
    return game.box_.questions


def call(method: Any, given: tuple[Any, ...]) -> None:
    method(*given)


def _check_method(game: Any, method: Any, usage: str) -> None:
    if type(method) is not MethodType or method.__self__ is not game:
        raise TypeError(f"{usage}, not {brief(method)}")


@pure
def _verb_name(verbs: Verbs, name: str) -> str:
    if name not in verbs.methods:
        raise TypeError(f"ask takes a verb, so put @gl.verb above {name}")
    return name


@pure
def _move(verbs: Verbs, offer: tuple[str, Any]) -> Move:
    return verbs.move(offer)
