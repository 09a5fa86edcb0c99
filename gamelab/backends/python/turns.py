"""The steps of a turn at a `gl.Game`. This code runs both plain and compiled."""

# ruff: noqa: SLF001

from typing import Any

from gamelab.inputs.errors import brief
from gamelab.jit.compiler import pure
from gamelab.kit.game import Game


def offers(game: Game) -> Any:
    """The moves of the open question, or else the game's own."""
    box = game.box_
    if box is not None and box.questions is not None and box.questions.waiting:
        return box.questions.offers
    return game.legal_actions()


def start(game: Game) -> None:
    game.start()
    if game.box_ is not None and game.box_.questions is not None:
        game.box_.questions.go_on(game)
    if game._observer is not None:
        game._observer.moved(game)


def play(game: Game, move: str) -> None:
    observer = game._observer
    _play(game, move if observer is None else observer.choose(game, move))
    if observer is not None:
        observer.moved(game)


def unobserved(copy: Game) -> None:
    """What a bot imagines is no part of an experiment."""
    if copy._observer is not None:
        copy._observer = None
        if copy.box_ is not None:
            copy.box_.observer = None


def _play(game: Game, move: str) -> None:
    if (box := game.box_) is None:
        return game.play(move)
    box.mover, box.unsealed = game.to_act, False
    if box.questions is not None and box.questions.waiting:
        box.questions.take_answer(game, move)
    else:
        game.play(move)
    if box.questions is not None:
        box.questions.go_on(game)


def check_turn(game: Game, is_finished: bool, seats: int) -> None:
    if game.box_ is not None and game.box_.unshuffled:
        game.box_.check_shuffled()
    if is_finished:
        game.to_act = None  # the turn may have been passed on after finish
    elif game.to_act is None:
        raise ValueError("to_act is None, but finish was not called")
    elif not (type(game.to_act) is int and 0 <= game.to_act < seats):
        _check_seat(game.to_act, seats)


@pure
def _check_seat(seat: object, seats: int) -> None:
    if seat not in range(seats):
        raise ValueError(f"to_act is {brief(seat)}, which is not one of {seats} seats")


def meant(action: str, legal: list[str]) -> str | None:
    """The one listed move that it spells, whatever its spaces and capitals."""
    for one in legal:
        if one == action:
            return one
    alike = [one for one in legal if tidied(one).lower() == tidied(action).lower()]
    return alike[0] if len(alike) == 1 else None


@pure
def tidied(action: str) -> str:
    return " ".join(action.split())
