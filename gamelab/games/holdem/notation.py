"""Hold'em's moves, positions and refusals as text and plain data."""

from collections.abc import Mapping
from typing import Any

from gamelab.backends.kernels.notation import Notation, seat_or_none, turn_and_winner
from gamelab.engine.cards import NAMES, read_cards
from gamelab.engine.state import NOBODY
from gamelab.engine.table import Data
from gamelab.games.arena import for_each_seat, read_amount
from gamelab.games.holdem import rules
from gamelab.games.holdem.detail import WORDS as DETAIL_WORDS
from gamelab.games.holdem.knobs import MAX_CHIPS
from gamelab.games.holdem.layout import BOARD, PLACES, UNKNOWN, board_size, card_at, placed
from gamelab.games.holdem.state import REMEMBERED_MOVES, STREETS, WORDS, State, View
from gamelab.inputs.errors import IllegalAction, InputError, checked_keys, whole
from gamelab.jit.machine import wipe

_MOVES = {word: move for move, word in WORDS.items()}


class HoldemNotation(Notation):
    words = DETAIL_WORDS

    def read_move(self, text: str) -> int:
        match text.lower().split():
            case [word] if word in _MOVES:
                return _MOVES[word]
            case ["raise", total]:
                return read_amount(total, 10**12)
        raise IllegalAction(
            "that is not a move. Write fold, check, call or raise N, where N is your total on "
            "this street. An opening bet is a raise too."
        )

    def write_move(self, move: int) -> str:
        return WORDS.get(move, f"raise {move}")

    def explain(self, refusal: int, move: int, state: State) -> str:
        hand, seat = state.hand, state.to_act
        return {
            rules.FREE_CHECK: "checking is free, so there is nothing to fold to.",
            rules.NOTHING_TO_CALL: "there is no bet to call. Check instead.",
            rules.FACING_A_BET: f"it is {rules.to_call(hand, seat)} to call, so you cannot check.",
            rules.COVERED: "calling takes your whole stack, so you cannot raise.",
            rules.RIVAL_ALL_IN: "the other seat is all in, so no raise could be matched.",
            rules.TOO_SMALL: f"the least raise is to {rules.least_raise(hand, self.knobs, seat)}.",
            rules.TOO_BIG: f"the greatest raise is all in, to {rules.all_in(hand, seat)}.",
        }[refusal]

    def view(self, view: View) -> Data:
        hand, seat = view.hand, int(view.seat)
        return {
            "seat": seat,
            **turn_and_winner(view.to_act, view.winner),
            "hole": _cards(view.cards, 2 * seat, 2),
            "to_call": int(rules.to_call(hand, seat)),
            **self._hand(hand, view.cards),
            "last_hand": _settled(view.last_hand) if view.last_hand.number else None,
        }

    def snapshot(self, state: State) -> Data:
        """`settled` is the hands that the last move ended: several, if blinds put a seat all in."""
        hidden = BOARD + board_size(int(state.hand.street))
        return {
            **turn_and_winner(state.to_act, state.result.winner),
            "hole": _holes(state.cards),
            **self._hand(state.hand, state.cards),
            "to_come": _cards(state.cards, hidden, PLACES - hidden),
            "settled": [_settled(hand) for hand in state.settled[: state.settled_count]],
        }

    def blinds(self, hand: int) -> list[int]:
        return [int(blind(self.knobs, hand)) for blind in (rules.small_blind, rules.big_blind)]

    def _hand(self, hand: Any, layout: int) -> Data:
        number, street, _, pot, stacks, bets, _, _, moves, log = hand.item()
        entries = [
            int(log[place % REMEMBERED_MOVES])
            for place in range(max(0, moves - REMEMBERED_MOVES), moves)
        ]
        return {
            "board": _cards(layout, BOARD, board_size(street)),
            "street": STREETS[street],
            "pot": pot,
            "bets": bets.tolist(),
            "stacks": stacks.tolist(),
            "button": rules.button(number),
            "hand": number,
            "hands": self.setting["hands"],
            "blinds": self.blinds(number),
            "actions": [
                {"street": STREETS[e >> 1 & 3], "seat": e & 1, "action": self.write_move(e >> 3)}
                for e in entries
            ],
        }

    def set_up(self, state: State, setup: object) -> None:
        """Lay out the first hand."""
        setup = checked_keys(setup, ("stacks", "hole", "board"), "setup")
        stacks = for_each_seat(setup.get("stacks", [self.knobs.chips] * 2), "stacks")
        known = _layout(setup)
        # With stacks shorter than the blinds, the match may already have been played out.
        rng = state.rng.state
        wipe(state)
        state.rng.state, state.result.winner = rng, NOBODY
        for seat, stack in enumerate(stacks):
            state.hand.stacks[seat] = whole("a stack in setup", stack, 1, 2 * MAX_CHIPS)
        rules.open_hand(state, self.knobs, known)
        rules.move_on(state, self.knobs)


def _layout(setup: Mapping[str, object]) -> int:
    """The cards that are named. The rest are dealt at random."""
    places: dict[int, int] = {}
    holes = for_each_seat(setup.get("hole", [[], []]), "hole")
    parts = [(holes[0], 0, 2), (holes[1], 2, 2), (setup.get("board", []), BOARD, 5)]
    for given, first, most in parts:
        cards = read_cards(given, InputError)
        if len(cards) > most:
            part = "the board" if first == BOARD else "a seat's hole"
            raise InputError(f"setup: {part} is {most} cards, not {len(cards)}.")
        for place, card in enumerate(cards, first):
            if card in places.values():
                raise InputError(f"setup puts {NAMES[card]} in two places.")
            places[place] = card
    return sum(placed(card, place) for place, card in places.items())


def _cards(layout: int, first: int, count: int) -> list[str]:
    cards = (card_at(int(layout), place) for place in range(first, first + count))
    return [NAMES[card] for card in cards if card != UNKNOWN]


def _holes(layout: int) -> list[list[str]]:
    return [_cards(layout, 2 * seat, 2) for seat in range(2)]


def _settled(hand: Any) -> Data:
    number, layout, street, folded, winner, won, stacks = hand.item()
    return {
        "hand": number,
        "hole": _holes(layout),
        "board": _cards(layout, BOARD, board_size(street)),
        "showdown": not folded,
        "winner": seat_or_none(winner),
        "won": won,
        "stacks": stacks.tolist(),
    }
