"""The moves open to a player: all of them, a short list, and the mechanics that each one uses."""

from gamelab.backends.kernels.table import MAX_LISTED
from gamelab.engine.cards import SPADES, only, suit
from gamelab.engine.state import LEGAL, offer
from gamelab.games.lien import state
from gamelab.games.lien.best_chains import best_chain, may_try_a_chain
from gamelab.games.lien.chains import connected
from gamelab.games.lien.knobs import Knobs
from gamelab.games.lien.piles import ACES, FACES
from gamelab.games.lien.rules import may_aim, refusal
from gamelab.games.lien.state import CHAIN, HOLD, PLAY, View, chain_move, move_of
from gamelab.jit.compiler import inlined, kernel
from gamelab.jit.machine import count_bits, lowest_bit, members

# A suit's bit is 1 << suit.
MECHANICS = {
    "diamonds": "Leading with a diamond, or standing a diamond face.",
    "hearts": "Leading with a heart, or standing a heart face.",
    "clubs": "Leading with a club, or standing a club face.",
    "spades": "Leading with a spade, or standing a spade face.",
    "hold": "Holding a card face down, without which there are no chains.",
    "chains": "Cashing a chain.",
    "faces": "Standing a face on the board.",
    "aces": "Discarding a face with an ace.",
    "aiming": "Aiming a take at a face.",
    "break_through": "Using the extra action of a break-through.",
}
HOLDING, CHAINING, STANDING, ACING, AIMING, BREAKING = (1 << (SPADES + n) for n in range(1, 7))


@kernel
def uses(view: View, knobs: Knobs, move: int) -> int:
    verb, cards = state.verb_of(move), state.cards_of(move)
    used = BREAKING if view.phase == state.BREAK_THROUGH and verb != state.PASS else 0
    if verb != PLAY and verb != CHAIN:
        return used | (HOLDING if verb == HOLD else 0)
    if state.aim_of(move) != state.NO_AIM:
        if verb == PLAY and cards & ACES:
            return used | ACING
        used |= AIMING
    if verb == CHAIN:
        used |= CHAINING
    elif cards & FACES:
        used |= STANDING
    return used | 1 << suit(state.lead_of(move))


@kernel
def _offer_aims(view: View, knobs: Knobs, moves: list[int], count: int, move: int) -> int:
    """Offer a move as it is, and aimed at each face, wherever the rules allow it."""
    faces, option = view.rival.board if may_aim(move) else 0, move
    while True:
        if refusal(knobs, view.me, view.rival, view.phase, option) == LEGAL:
            count = offer(moves, count, option)
        if not faces:
            return count
        option = state.aimed(move, lowest_bit(faces))
        faces &= faces - 1


@kernel
def _all_but_chains(view: View, knobs: Knobs, moves: list[int]) -> int:
    count = 0
    for verb in (PLAY, HOLD, state.DROP):
        for card in members(view.me.hand):
            count = _offer_aims(view, knobs, moves, count, move_of(verb, card))
    return _offer_aims(view, knobs, moves, count, move_of(state.PASS, 0))


@inlined
def _leads(view: View, knobs: Knobs) -> int:
    may = view.phase != state.DISCARD and may_try_a_chain(knobs, view.me)
    return view.me.hand | view.me.hold if may else 0


@kernel
def legal(view: View, knobs: Knobs, moves: list[int]) -> int:
    if view.phase == state.START:
        return offer(moves, offer(moves, 0, move_of(state.STAY, 0)), move_of(state.WALK, 0))
    count = _all_but_chains(view, knobs, moves)
    for lead in members(_leads(view, knobs)):
        others = connected(only(lead), view.me.hand | view.me.hold) & ~only(lead)
        cards = others
        while cards and count <= MAX_LISTED:
            count = _offer_aims(view, knobs, moves, count, chain_move(lead, cards | only(lead)))
            cards = (cards - 1) & others
            while count_bits(cards) >= knobs.max_chain:  # every set down to here is too long
                cards &= cards - 1
    return count


@kernel
def candidates(view: View, knobs: Knobs, moves: list[int]) -> int:
    """Every move, but of the chains only the biggest from each lead; and never walking away."""
    if view.phase == state.START:
        return offer(moves, 0, move_of(state.STAY, 0))
    count = _all_but_chains(view, knobs, moves)
    pool = _leads(view, knobs)
    for lead in members(pool):
        cards = best_chain(knobs, view.me, lead, connected(only(lead), pool), 2)
        if cards:
            count = _offer_aims(view, knobs, moves, count, chain_move(lead, cards))
    return count
