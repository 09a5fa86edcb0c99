"""What a move did, with its arithmetic. The figures come from the rules, run on a copy."""

from collections.abc import Iterator

from gamelab.backends.kernels.table import KernelTable
from gamelab.engine.cards import HEARTS, NAMES, SPADES, names, of_suit, only, rank, suit
from gamelab.engine.recording import Told
from gamelab.engine.records import blank, copy_of
from gamelab.games.lien import rules, state
from gamelab.games.lien.detail import ANSWERS, JOBS, STANDS, Detail, describe
from gamelab.games.lien.piles import less, players
from gamelab.jit.machine import members

SEATS = ("guest", "host")


def opening(table: KernelTable) -> list[str]:
    hands = "; ".join(
        f"{name} has {seat['stack']} chips and {' '.join(seat['hand']) or 'no cards'}"
        for name, seat in zip(SEATS, table.snapshot()["seats"], strict=True)
    )
    return [hands, "chips are shown as stack+take pile"]


def narrate(before: KernelTable, action: str, after: KernelTable) -> Told:
    """A move runs on to the next decision, so the next turn's board and draw are told apart."""
    job, table = made(before, action)
    parts = [job, *_changes(before, table)] if job else []
    if job and after.state.phase == state.BREAK_THROUGH:
        parts.append("breaks through")
    told, seat = Told("; ".join(parts)), table.state.to_act
    if opens_a_turn(table, after):
        told.below = [
            f"{SEATS[seat]}'s {face} acts: {'; '.join([job, *_changes(earlier, table)])}"
            for face, job, earlier in board_acts(table)
        ]
        if drawn := less(after.state.seats[seat].hand, table.state.seats[seat].hand):
            told.next_up = f"draws {' '.join(names(drawn))}"
    return told


def made(before: KernelTable, action: str) -> tuple[str, KernelTable]:
    """The job that a move's cards do, and the table once it is done but no other turn begun."""
    move, table = before.notation.read_move(action), before.copy()
    if (verb := state.verb_of(move)) != state.STAY:
        pausing = copy_of(before.knobs)[0]
        pausing.may_walk = True  # which stops the rules at the start of the next turn
        rules.play(table.state, pausing, move)
    return _job(before, move) if verb in (state.PLAY, state.CHAIN) else "", table


def opens_a_turn(paused: KernelTable, after: KernelTable) -> bool:
    return bool(paused.state.phase == state.START and after.state.phase != state.START)


def _job(before: KernelTable, move: int) -> str:
    knobs, lead, detail = before.knobs, state.lead_of(move), blank(Detail)
    describe(before.copy().state, knobs, move, detail)
    if detail.job == STANDS:
        return f"stands, worth {rules.face_value(knobs, rank(lead), suit(lead))}"
    if detail.job == ANSWERS:
        return "answers a face"
    me = before.state.seats[before.state.to_act]
    own, raised = rules.value(knobs, lead), rules.raises_for(knobs, me, lead)
    sums, length = f"{own} + {raised} raised" if raised else str(own), detail.chain_length
    if length and detail.total == (own + raised) * length:
        sums = f"({sums}) x {length}" if raised else f"{sums} x {length}"
    elif length:  # a variant's own sum
        sums += f" leading {length} cards"
    if raised or length:
        sums += f" = {detail.total}"
    aim = state.aim_of(move)
    needed = f", of {rules.value(knobs, aim)} needed" if aim != state.NO_AIM else ""
    return f"{JOBS[suit(lead)]} {sums}{_landing(lead, detail.total, detail.landed)}{needed}"


def _landing(card: int, total: int, landed: int) -> str:
    if suit(card) == SPADES and landed < total:
        return f", less {total - landed} soaked: {landed} lands"
    if suit(card) == HEARTS and landed < total:
        return f", but the take pile has {f'only {landed}' if landed else 'nothing'}"
    return ""


def board_acts(table: KernelTable) -> Iterator[tuple[str, str, KernelTable]]:
    """Let the board of the player to act do so: each face, its job, and the table before it."""
    knobs = table.knobs
    me, rival = players(table.state, table.state.to_act)
    for face in members(int(me.board) & (of_suit(SPADES) | of_suit(HEARTS))):
        if not rules.chips(rival):
            break
        me.board, total = only(face), rules.face_value(knobs, rank(face), suit(face))
        before, trial = table.copy(), table.copy().state
        if suit(face) == SPADES:
            landed = rules.soak(trial, knobs, trial.seats[1 - trial.to_act], total)
        else:
            landed = rules.won_back(rival, total)
        rules.board_acts(table.state, knobs, me, rival)
        yield NAMES[face], f"{JOBS[suit(face)]} {total}{_landing(face, total, landed)}", before


def _changes(before: KernelTable, after: KernelTable) -> list[str]:
    old, new, parts = before.state.seats, after.state.seats, []
    for name, was, now in zip(SEATS, old, new, strict=True):
        if drawn := less(now.hand, was.hand):
            parts.append(f"draws {' '.join(names(drawn))}")
        parts += [f"{name} loses {card}" for card in names(less(was.board, now.board))]
        if was.guards.total and now.guards.total != was.guards.total:
            parts.append(f"{name}'s guards now {now.guards.total}")
        if was.raises.total and now.raises.total > was.raises.total:
            parts.append(f"{name}'s raises now {now.raises.total}")
    return parts if _chips(old) == _chips(new) else [*parts, f"chips: {_chips(new)}"]


def _chips(seats: list[state.Seat]) -> str:
    pairs = zip(SEATS, seats, strict=True)
    return ", ".join(f"{name} {seat.stack}+{seat.take_pile}" for name, seat in pairs)
