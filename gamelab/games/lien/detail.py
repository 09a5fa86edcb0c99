"""What a table of moves says of each one, beyond its text."""

from gamelab.engine.cards import HEARTS, SPADES, SUITS, suit
from gamelab.engine.recording import NO_CATEGORY
from gamelab.engine.records import Record
from gamelab.games.lien import rules, state
from gamelab.games.lien.knobs import Knobs
from gamelab.games.lien.piles import ACES, FACES, players
from gamelab.games.lien.state import CHAIN, PLAY, State
from gamelab.jit.compiler import kernel
from gamelab.jit.machine import count_bits

# A suit's job has the suit's number. A move that plays no card goes by its verb.
JOBS = ("raise", "win back", "guard", "take", "stand a face", "answer a face", "draw", *state.VERBS)
STANDS, ANSWERS, DRAWS, BY_VERB = range(4, 8)
WORDS = {"job": JOBS, "suit": SUITS, "phase": state.PHASES}


class Detail(Record):
    job: int
    suit: int  # of the card, or of a chain's lead
    chain_length: int
    total: int  # that the suit's job was done for
    landed: int  # of a take, after the soak; or the chips won back
    phase: int
    hand: int  # cards, before the move
    held: int


@kernel
def describe(table: State, knobs: Knobs, move: int, detail: Detail) -> None:
    me, rival = players(table, table.to_act)
    verb, lead, cards = state.verb_of(move), state.lead_of(move), state.cards_of(move)
    detail.phase, detail.hand, detail.held = table.phase, count_bits(me.hand), count_bits(me.hold)
    detail.suit = suit(lead) if verb < state.PASS or verb == CHAIN else NO_CATEGORY
    if verb != PLAY and verb != CHAIN:
        detail.job = BY_VERB + verb
    elif verb == PLAY and cards & FACES:
        detail.job = STANDS
    elif verb == PLAY and cards & ACES and rival.board:
        detail.job = ANSWERS
    else:
        detail.job, detail.total = suit(lead), rules.worth(knobs, me, lead, count_bits(cards))
        detail.chain_length = count_bits(cards) if verb == CHAIN else 0
        if suit(lead) == SPADES:
            detail.landed = rules.soak(table, knobs, rival, detail.total)
        elif suit(lead) == HEARTS:
            detail.landed = rules.won_back(rival, detail.total)
            detail.job = HEARTS if rival.take_pile else DRAWS


@kernel
def score(table: State, knobs: Knobs, seat: int) -> float:
    return rules.chips(table.seats[seat])
