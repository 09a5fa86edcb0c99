"""Lien's moves, positions and refusals as text and plain data."""

from functools import lru_cache
from itertools import pairwise
from typing import Any

from gamelab.backends.kernels.notation import Notation, seat_or_none
from gamelab.engine.cards import NAMES, card_set, names, only, read_card
from gamelab.engine.rules import is_replaced
from gamelab.engine.table import Data
from gamelab.games.lien import positions, rules
from gamelab.games.lien.chains import is_chain, matching
from gamelab.games.lien.detail import WORDS
from gamelab.games.lien.state import (
    BREAK_THROUGH,
    CHAIN,
    DROP,
    HOLD,
    NO_AIM,
    PASS,
    PHASES,
    PLAY,
    VERBS,
    State,
    View,
    aim_of,
    aimed,
    cards_of,
    chain_move,
    lead_of,
    move_of,
    verb_of,
)
from gamelab.inputs.errors import IllegalAction
from gamelab.jit.machine import count_bits, members

_FORMS = "play 9S, play 9S at KH, hold 4H, chain 9S 9H 4H, discard 2D, pass, walk or stay"


class LienNotation(Notation):
    words = WORDS

    def read_move(self, text: str) -> int:
        return _read_move(text)

    def write_move(self, move: int) -> str:
        return _write_move(move)

    def explain(self, refusal: int, move: int, state: State) -> str:
        me, card = state.seats[state.to_act], NAMES[lead_of(move)]
        faces = ", ".join(names(state.seats[1 - state.to_act].board))
        length, held = (count_bits(cards_of(move) & cards) for cards in (-1, int(me.hold)))
        missing = ", ".join(names(cards_of(move) & ~int(me.hand | me.hold)))
        return {
            rules.WALK_OR_STAY: "at the start of a turn, choose walk or stay.",
            rules.MUST_DISCARD: f"first discard down to the hand limit of {self.knobs.hand_limit}.",
            rules.NOT_NOW: "a card is discarded only when the hand is over the limit."
            if verb_of(move) == DROP
            else "walking away is offered only at the start of a turn, with may_walk.",
            rules.MUST_ACT: "with may_pass off, a break-through action must be used."
            if state.phase == BREAK_THROUGH
            else "only a break-through action may be passed while there is something legal to do.",
            rules.NOT_IN_HAND: f"{card} is held, and leaves the hold only in a chain."
            if me.hold & cards_of(move)
            else f"{card} is not in your hand.",
            rules.HOLD_FULL: f"the hold is full: it takes {self.knobs.hold_size} cards.",
            rules.NOT_YOURS: f"{missing}: not in your hand or hold.",
            rules.NEEDS_HELD_CARD: f"a chain must use at least {self.knobs.min_held} held cards.",
            rules.TOO_LONG: f"a chain has at most {self.knobs.max_chain} cards.",
            rules.NOT_ALLOWED: f"may_chain allows no chain of {length} cards with {held} held."
            if is_replaced(self.knobs, rules.may_chain)
            else "a chain must use at least one held card.",
            rules.NOT_A_CHAIN: "each card must match the one before it, by suit or by rank.",
            rules.ACE_MUST_AIM: f"an ace played alone must be aimed at a face: {faces}.",
            rules.CANNOT_AIM: "only a take or a lone ace is aimed; a face alone goes to the board.",
            rules.NO_SUCH_FACE: "that face is not on the other player's board.",
        }[refusal]

    def snapshot(self, state: State) -> Data:
        return _heading(state, state.result.winner) | {
            "deck": [NAMES[card] for card in state.deck[: state.deck_size][::-1]],
            "discards": names(state.discards),
            "seats": [_seat(player) for player in state.seats],
        }

    def view(self, view: View) -> Data:
        hidden = {"hand": int(view.rival_hand_size), "hold": int(view.rival_hold_size)}
        seats = [_seat(view.me), _seat(view.rival) | hidden]
        return _heading(view, view.winner) | {
            "seat": int(view.seat),
            "deck": int(view.deck_size),
            "discards": names(view.discards),
            "seats": seats[::-1] if view.seat else seats,
        }

    def set_up(self, state: State, setup: object) -> None:
        positions.set_up(state, self.knobs, setup)

    @staticmethod
    def full_setup(setup: Data) -> Data:
        """Hands alone would be a game with nearly no cards, so the rest of each is dealt."""
        return {"deal": True} | setup if positions.names_only_hands(setup) else setup

    def kernels_set_up(self, setup: Data) -> bool:
        return setup.get("deal") is True


def _heading(record: State | View, winner: int) -> Data:
    turn = {"to_act": seat_or_none(record.to_act), "turn": int(record.turn)}
    return turn | {"winner": seat_or_none(winner), "phase": PHASES[record.phase]}


def _seat(player: Any) -> Data:
    stack, take_pile, hand, hold, board, face_raise, guards, raises = player.item()
    return {
        "stack": stack,
        "take_pile": take_pile,
        "hand": names(hand),
        "hold": names(hold),
        "board": names(board),
        "face_raise": face_raise,
        "guards": _laid(*guards),
        "raises": _laid(*raises),
    }


def _laid(count: int, total: int, cards: Any, values: Any) -> list[Data]:
    return [{"cards": names(cards[place]), "value": int(values[place])} for place in range(count)]


@lru_cache(maxsize=2**16)
def _read_move(text: str) -> int:
    word, *words = text.lower().replace(",", " ").split() or [""]
    if not word or word not in VERBS:
        raise IllegalAction(f"that is not a move. Write one like {_FORMS}.")
    verb, aim = VERBS.index(word), NO_AIM
    if verb in (PLAY, CHAIN) and words[-2:-1] == ["at"]:
        words, aim = words[:-2], read_card(words[-1], IllegalAction)
        if aim <= NO_AIM:
            raise IllegalAction(f"{NAMES[aim]} is not a face, so nothing can be aimed at it.")
    if "at" in words:
        raise IllegalAction("only a play or a chain is aimed, at one face: play 9S at KH.")
    cards = [read_card(card, IllegalAction) for card in words]
    if verb == CHAIN:
        return aimed(_read_chain(cards), aim)
    if len(cards) != (verb < PASS):
        raise IllegalAction(f"{word} takes {'one card' if verb < PASS else 'no cards'}.")
    return aimed(move_of(verb, cards[0] if cards else 0), aim)


def _read_chain(cards: list[int]) -> int:
    if len(cards) < 2:
        raise IllegalAction("a chain is two or more cards.")
    if len(set(cards)) < len(cards):
        raise IllegalAction("a card can be in a chain only once.")
    for before, card in pairwise(cards):
        if not rules.follows(before, card):
            raise IllegalAction(f"{NAMES[card]} matches {NAMES[before]} in neither suit nor rank.")
    return chain_move(cards[0], card_set(cards))


@lru_cache(maxsize=2**16)
def _write_move(move: int) -> str:
    verb, lead, aim = verb_of(move), lead_of(move), aim_of(move)
    if not 0 < verb < len(VERBS) or lead > 51 or aim > 51 or move < 0:
        return f"move number {move}"
    words = [VERBS[verb]]
    if verb == CHAIN:
        rest = cards_of(move) & ~only(lead)
        words += [NAMES[card] for card in _line(lead, rest) or (lead, *members(rest))]
    elif verb in (PLAY, HOLD, DROP):
        words.append(NAMES[lead])
    return " ".join(words if aim == NO_AIM else [*words, "at", NAMES[aim]])


def _line(lead: int, rest: int) -> tuple[int, ...]:
    """An order in which the cards chain, or nothing."""
    line = [lead]
    while rest:
        options = members(rest & matching(only(line[-1])))
        card = next((c for c in options if rest == only(c) or is_chain(c, rest)), None)
        if card is None:
            return ()
        line.append(card)
        rest -= only(card)
    return tuple(line)
