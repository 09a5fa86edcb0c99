"""What a seat sees of a match, a match determinized from that, and what it is worth."""

from gamelab.games.liars_dice.knobs import Knobs
from gamelab.games.liars_dice.rules import roll
from gamelab.games.liars_dice.state import State, View
from gamelab.jit.compiler import inlined, kernel
from gamelab.jit.machine import copy_into


@inlined
def observe(match: State, knobs: Knobs, seat: int, view: View) -> None:
    view.to_act, view.winner = match.to_act, match.result.winner
    copy_into(view.table, match.table)
    copy_into(view.cup, match.cups[seat])


@kernel
def determinize(view: View, knobs: Knobs, match: State) -> None:
    match.to_act = view.to_act
    copy_into(match.table, view.table)
    copy_into(match.cups[view.seat], view.cup)
    roll(match, knobs, 1 - view.seat)


@kernel
def at_horizon(match: State, view: View) -> bool:
    return match.table.rounds != view.table.rounds


@kernel
def evaluate(
    match: State, knobs: Knobs, view: View, seat: int, seats: int, objective: int
) -> float:
    """All the dice are rolled again after a call, so only who loses this die matters."""
    return 0.0 if match.table.last_call.loser == seat else 1.0
