"""The learner at a game that is played a move at a time, from Python."""

import threading
from array import array
from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np

from gamelab.engine.bots import Bot
from gamelab.engine.knobs import Setting
from gamelab.engine.luck import BOTS, Stream, branch, generator
from gamelab.engine.records import Record, blank, dtype_of
from gamelab.engine.rulebook import BotFailed, Player, Rulebook
from gamelab.engine.table import Table
from gamelab.inputs.errors import PlayError
from gamelab.inputs.ownership import explained
from gamelab.jit.entry_points import EntryPoint
from gamelab.jit.machine import address_of, records_at
from gamelab.jit.record_types import numba_type
from gamelab.players import brain as net
from gamelab.players import learner
from gamelab.players import notes as noting
from gamelab.players.aims import aim_of, worth_at
from gamelab.players.brain import Thoughts
from gamelab.players.features import END, WORD, description, note_number
from gamelab.players.notes import FEATURES, MOST_MOVES, Notes
from gamelab.players.plain import winning_move
from gamelab.players.tree import NONE


class Head(Record):
    """What compiled code needs of one seat's learner."""

    brain: int  # an address, as `notes` is
    notes: int  # 0, unless it is practising
    seat: int
    sharpness: float
    rng: Stream


class Scratch(Record):
    thoughts: Thoughts
    notes: Notes


class Described(Record):
    what: float
    place: float
    value: float


_described_at = records_at(dtype_of(Described))
_head_at, _scratch_at = records_at(dtype_of(Head)), records_at(dtype_of(Scratch))
_own = threading.local()


def decide(head_address: int, scratch_address: int, parts: int, numbers: int) -> int:
    """Twice the move's place, plus 1 if it is hopeful. Addresses are far quicker to pass in."""
    head, scratch = _head_at(head_address, 0), _scratch_at(scratch_address, 0)
    keeping = head.notes != 0 and not noting.is_full(noting.notes_at(head.notes, 0))
    notes = noting.notes_at(head.notes, 0) if keeping else scratch.notes
    noting.begin_position(notes, keeping)
    for at in range(numbers // 3):
        part = _described_at(parts, at)
        place = int(part.place)
        if part.what == END:
            noting.end_part(notes, place)
        elif part.what == WORD:
            noting.note_as(notes, 1 + place % (FEATURES - 1), 1.0)
        else:
            note_number(notes, place, part.value)
    chosen = net.choose(
        net.brain_at(head.brain, 0), notes, scratch.thoughts, head.sharpness, head.rng
    )
    hopeful = net.is_hopeful(net.brain_at(head.brain, 0), notes, scratch.thoughts)
    if keeping:
        noting.keep(notes, head.seat)
    return 2 * chosen + hopeful


def _scratch() -> int:
    if not hasattr(_own, "address"):
        _own.scratch = blank(Scratch)
        _own.address = address_of(_own.scratch)
    return _own.address


@cache
def ready() -> EntryPoint:
    return learner.compiled(decide, *[numba_type(np.dtype(np.int64))] * 4)


def player(game: Rulebook, bot: Bot, table: Table, seat: int) -> Player:
    """A learner that has been taught, in its seat."""
    brains, step = bot.learned.array, ready().call
    brain = brains.ctypes.data + table.deal % len(brains) * brains.itemsize
    fields = brain, bot.learned.notes_address, seat, learner.sharpness_of(bot, table.setting)
    head = np.array([(*fields, (branch(table.luck, BOTS + seat),))], dtype_of(Head))
    address, looks_ahead = head.ctypes.data, learner.looks_ahead(game, bot, table.setting)

    def choose(_kept_alive: Any = brains) -> str:
        moves = table.allowed(table.legal_actions(), bot.without)
        if len(moves) == 1:
            return moves[0]
        if len(moves) > MOST_MOVES:
            rng = generator(int(head["rng"]["state"][0]), BOTS)
            moves = [moves[place] for place in rng.choice(len(moves), MOST_MOVES, replace=False)]
        parts = array("d", description(table.noticed(seat), seat, table.seats, moves))
        chosen, hopeful = divmod(step(address, _scratch(), *parts.buffer_info()), 2)
        others = moves[:chosen] + moves[chosen + 1 :] if hopeful and looks_ahead else []
        place = winning_move(table, others) if others else NONE
        return moves[chosen] if place == NONE else others[place]

    return choose


def practise(
    game: Rulebook,
    setting: Setting,
    lineups: Sequence[Sequence[Bot]],
    luck: int,
    first: int,
    decisions: int,
) -> int:
    """As `Rulebook.practise`, for any game and bots."""
    notes = next(bot for bot in lineups[0] if bot.is_practising).learned.notes
    deal = first
    while noting.practised(notes, deal - first) < decisions and not noting.is_full(notes):
        table, lineup = game.table(setting, branch(luck, deal)), lineups[deal % len(lineups)]
        try:
            for _ in game.moves(table, lineup, trusted=len(lineups) == 1):
                pass
        except BotFailed as error:
            cause = explained(error.__cause__ or error)
            raise PlayError(f"the bot {lineup[error.args[0]].label} raised {cause}") from error
        for seat, worth in enumerate(worth_at(table, aim_of(game))):
            noting.conclude(notes, seat, worth)
        deal += 1
    return deal - first
