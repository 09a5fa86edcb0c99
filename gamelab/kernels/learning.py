"""The learner in compiled code: choosing a move, and practising."""

from typing import Any

from gamelab.engine.luck import branch
from gamelab.engine.rulebook import ENDLESS, MAX_DECISIONS
from gamelab.engine.state import NOBODY, has_won
from gamelab.jit.compiler import Kernel, kernel
from gamelab.jit.machine import call_at, copy_into
from gamelab.jit.runaway import Runaway, asked_to_stop
from gamelab.kernels.loop import sit
from gamelab.players import brain as net
from gamelab.players import notes as noting


def learner(kernels: Any) -> Kernel:
    note_position, note_move, luck_mark = (
        kernels.note_position,
        kernels.note_move,
        kernels.luck_mark,
    )

    @kernel
    def surely_wins(chair: Any, trial: Any, move: int) -> bool:
        call_at(chair.calls.imagine, (chair.sees, chair.knobs, trial, 0))
        if luck_mark(trial) != trial.luck.state:
            return False
        call_at(chair.calls.play, (trial, chair.knobs, move))
        over = trial.to_act == NOBODY and luck_mark(trial) == trial.luck.state
        return over and has_won(trial.result, chair.sees.seat)

    def choose(chair: Any, desk: Any) -> int:
        count = call_at(chair.calls.short_list, (chair, desk))
        if count == 1:
            return desk.moves[0]
        keeping = chair.notes != 0 and not noting.is_full(noting.notes_at(chair.notes, 0))
        notes = noting.notes_at(chair.notes, 0) if keeping else desk.notes
        noting.begin_position(notes, keeping)
        note_position(chair.sees, chair.knobs, chair.mind, notes)
        noting.end_part(notes, 0)
        first_feature = notes.next_feature
        for place in range(count):
            notes.next_feature = first_feature
            kind = note_move(chair.sees, chair.knobs, chair.mind, desk.moves[place], notes)
            noting.end_part(notes, kind)
        brain = net.brain_at(chair.brains, chair.deal % chair.trainings)
        chosen = net.choose(brain, notes, desk.thoughts, chair.sharpness, chair.mind.rng)
        if chair.calls.imagine and net.is_hopeful(brain, notes, desk.thoughts):
            for place in range(count):
                chosen = place if surely_wins(chair, desk.trial, desk.moves[place]) else chosen
        if keeping:
            noting.keep(notes, chair.sees.seat)
        return desk.moves[chosen]

    return choose


def practice_loop(settled: Kernel, appraise: Kernel) -> Kernel:
    def practise(
        state: Any, chairs: Any, fresh: Any, desk: Any, luck: int, first: int, starts: Any,
        decisions: int,
    ) -> int:  # fmt: skip
        """`fresh` has each line-up's chairs in turn, the first of them a learner's."""
        own, seats, games = fresh[0], len(chairs), 0
        notes, calls, knobs = noting.notes_at(own.notes, 0), own.calls, own.knobs
        while noting.practised(notes, games) < decisions and not noting.is_full(notes):
            deal_luck = branch(luck, first + games)
            if not len(starts):
                call_at(calls.start, (state, knobs, deal_luck))
            elif games < len(starts):
                copy_into(state, starts[games])
            else:
                break
            for seat in range(seats):
                place = ((first + games) * seats + seat) % len(fresh)
                sit(chairs[seat], fresh[place], deal_luck, seat, 0)
            moves, is_new_stage = 0, True
            while state.to_act != NOBODY:
                chair = chairs[state.to_act]
                call_at(calls.observe, (state, knobs, state.to_act, chair.sees))
                if is_new_stage:
                    copy_into(desk.stage, chair.sees)
                if call_at(calls.play, (state, knobs, call_at(chair.bot, (chair, desk)))):
                    raise ValueError("a move was refused")
                is_new_stage = state.to_act == NOBODY or settled(state, desk.stage)
                for seat in range(seats if is_new_stage else 0):
                    noting.conclude(
                        notes, seat, appraise(state, knobs, desk.stage, seat, seats, own.aim)
                    )
                moves += 1
                if moves % 256 == 0 and (moves > MAX_DECISIONS or asked_to_stop()):
                    raise Runaway(ENDLESS)
            games += 1
        return games

    return practise
