"""What the learner is told of a match."""

from gamelab.games.dilemma.knobs import Knobs
from gamelab.games.dilemma.rules import bar, payoff, points
from gamelab.games.dilemma.state import COOPERATE, DEFECT, Mind, View
from gamelab.jit.compiler import kernel
from gamelab.jit.machine import count_bits
from gamelab.players.notes import Notes, note, note_which


@kernel
def note_position(view: View, knobs: Knobs, mind: Mind, notes: Notes) -> None:
    rounds, me, rival = view.rounds, view.me, view.rival
    mine = points(knobs, rounds, view.both_defected, me, rival)
    theirs = points(knobs, rounds, view.both_defected, rival, me)
    unit = abs(payoff(knobs, DEFECT, COOPERATE) - payoff(knobs, COOPERATE, DEFECT)) + 1e-9
    war = payoff(knobs, DEFECT, DEFECT) * (knobs.max_rounds - rounds)
    note_which(notes, (me.recent & 3) * 4 + (rival.recent & 3), 16)
    note(notes, count_bits(me.recent & 255) / 4)
    note(notes, count_bits(rival.recent & 255) / 4)
    note(notes, 2 * rounds / knobs.max_rounds)
    note(notes, 1.0 * (rounds + 1 >= knobs.min_rounds))
    note(notes, max(min((mine - theirs) / unit / 2, 3.0), -3.0))
    for total, by in ((max(mine, theirs), rounds), (max(mine, theirs) + war, knobs.max_rounds)):
        note(notes, max(min((total - bar(knobs, by)) / unit / 4, 3.0), -3.0))


@kernel
def note_move(view: View, knobs: Knobs, mind: Mind, move: int, notes: Notes) -> int:
    note(notes, 1.0)
    return move
