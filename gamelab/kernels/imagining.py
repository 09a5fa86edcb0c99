"""Search's imagined worlds, in compiled code. The rules are called by address, to compile once."""

from typing import Any

from gamelab.engine.luck import BOTS, branch
from gamelab.engine.state import NOBODY, has_won
from gamelab.jit.compiler import Kernel, kernel
from gamelab.jit.machine import call_at, copy_into, records_at, wipe, word_of
from gamelab.players import search
from gamelab.players.tree import NONE


def searcher(kernels: Any, chair_type: Any) -> Kernel:
    settled, appraise_for, luck_mark = kernels.settled, kernels.appraise, kernels.luck_mark
    hides, chair_at, words = kernels.hides, records_at(chair_type), chair_type["sees"].itemsize // 8

    @kernel
    def look(chair: Any, desk: Any) -> Any:
        """The playout bot's chair for the seat to act, with that seat's view."""
        own = desk.chairs[desk.state.to_act]
        call_at(chair.calls.observe, (desk.state, chair.knobs, desk.state.to_act, own.sees))
        return own

    @kernel
    def guess(chair: Any, view: Any, state: Any, luck: int) -> bool:
        call_at(chair.calls.imagine, (view, chair.knobs, state, luck))
        return not hides and luck_mark(state) == state.luck.state

    @kernel
    def imagine(chair: Any, desk: Any, luck: int) -> bool:
        for seat in range(chair.seats):
            mind = desk.chairs[seat].mind
            copy_into(mind, chair_at(chair.helper, 0).mind)
            mind.rng.state = branch(luck, BOTS + seat)
        desk.chairs[chair.sees.seat].mind.denied |= chair.mind.denied
        return guess(chair, chair.sees, desk.state, luck)

    @kernel
    def step(chair: Any, state: Any, move: int) -> bool:
        before = luck_mark(state)
        if call_at(chair.calls.play, (state, chair.knobs, move)):
            raise ValueError("search met a refused move in a playout")
        return luck_mark(state) == before

    @kernel
    def make(chair: Any, desk: Any, move: int) -> bool:
        return step(chair, desk.state, move)

    @kernel
    def to_act(chair: Any, desk: Any) -> int:
        if desk.state.to_act == NOBODY:
            return search.OVER
        return search.SETTLED if settled(desk.state, chair.sees) else desk.state.to_act

    @kernel
    def has_won_it(chair: Any, desk: Any) -> bool:
        return has_won(desk.state.result, chair.sees.seat)

    @kernel
    def appraise(chair: Any, desk: Any) -> None:
        for seat in range(chair.seats):
            desk.tree.worths[seat] = appraise_for(
                desk.state, chair.knobs, chair.sees, seat, chair.seats, chair.aim
            )

    @kernel
    def suggest(chair: Any, desk: Any) -> int:
        own = look(chair, desk)
        return call_at(own.bot, (own, desk))

    @kernel
    def key(chair: Any, desk: Any) -> int:
        wipe(desk.chairs[desk.state.to_act].sees)  # a view may keep leftovers beyond its counts
        view, mixed = look(chair, desk).sees, 0
        for place in range(words):
            mixed = branch(mixed ^ word_of(view, place), 0)
        return mixed

    @kernel
    def list_moves(chair: Any, desk: Any) -> int:
        own = look(chair, desk)
        usual = own.mind.denied
        own.mind.denied = chair.mind.denied if desk.state.to_act == chair.sees.seat else 0
        count = call_at(chair.calls.short_list, (own, desk))
        own.mind.denied = usual
        return count

    @kernel
    def sees_all(chair: Any, desk: Any) -> bool:
        return not hides and guess(chair, look(chair, desk).sees, desk.trial, 0)

    @kernel
    def winning_move(chair: Any, desk: Any, count: int) -> int:
        for place in range(count):
            copy_into(desk.trial, desk.state)
            over = step(chair, desk.trial, desk.moves[place]) and desk.trial.to_act == NOBODY
            if over and has_won(desk.trial.result, desk.state.to_act):
                return place
        return NONE

    worlds = search.Worlds(
        imagine,
        make,
        to_act,
        has_won_it,
        appraise,
        suggest,
        key,
        list_moves,
        sees_all,
        winning_move,
    )
    think = kernel(search.searching(worlds, kernel))

    def choose(chair: Any, desk: Any) -> int:
        for seat in range(chair.seats):
            copy_into(desk.chairs[seat], chair_at(chair.helper, 0))
            desk.chairs[seat].deal = chair.deal
        return think(chair, desk, chair.sees.seat, chair.aim)

    return choose
