"""What a table of moves says of each one, beyond its text."""

from gamelab.engine.recording import NO_CATEGORY
from gamelab.engine.records import Record
from gamelab.games.noble_flood.knobs import Knobs
from gamelab.games.noble_flood.rules import count_owned
from gamelab.games.noble_flood.state import DISCARD, PLACE, TAKE, State, subject_of, verb_of
from gamelab.jit.compiler import kernel


class Detail(Record):
    round_number: int
    contract: int  # that is taken
    points: int  # for meeting it
    card: int  # that is placed or discarded
    contracts_held: int  # before the move


@kernel
def describe(game: State, knobs: Knobs, move: int, detail: Detail) -> None:
    verb, subject = verb_of(move), subject_of(move)
    detail.round_number = game.public.rounds + 1
    detail.contract = subject if verb == TAKE else NO_CATEGORY
    detail.points = knobs.terms[subject].points if verb == TAKE else 0
    detail.card = subject if verb == PLACE or verb == DISCARD else NO_CATEGORY
    detail.contracts_held = count_owned(game.public.row, game.to_act)


@kernel
def score(game: State, knobs: Knobs, seat: int) -> float:
    return game.public.scores[seat]
