"""Laying out a position given as `setup=`."""

import itertools
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np

from gamelab.backends.kernels.notation import checked_list
from gamelab.engine.cards import NAMES, card_set, names, rank, read_cards
from gamelab.engine.knobs import Setting
from gamelab.engine.rules import is_replaced
from gamelab.engine.setups import NO_SETUP, SETUP
from gamelab.engine.state import NOBODY
from gamelab.engine.table import Data
from gamelab.games.lien import rules, state
from gamelab.games.lien.knobs import Knobs, deck_of
from gamelab.games.lien.piles import FACES, lay, refill_deck
from gamelab.games.lien.state import State
from gamelab.inputs.errors import InputError, checked_keys, find, whole
from gamelab.jit.machine import count_bits, members, wipe

_TABLE_KEYS = ("to_act", "turn", "winner", "phase", "deck", "discards", "seats", "deal")
_SEAT_KEYS = ("stack", "take_pile", "hand", "hold", "board", "face_raise", "guards", "raises")
_MOST = 10**9


def set_up(table: State, knobs: Knobs, setup: object) -> None:
    setup = checked_keys(setup, _TABLE_KEYS, "setup")
    if setup.get("deal", False) is not False:
        return _deal_again(table, knobs, _given(knobs, setup))
    named: list[int] = []

    def place(cards: object) -> list[int]:
        read = _in_play(knobs, cards)
        named.extend(read)
        return read

    seats = checked_list(setup.get("seats", []), "seats", 2)
    for seat in range(2):
        given = seats[seat] if seat < len(seats) else {}
        chips = knobs.chips + (knobs.guest_bonus if seat == state.GUEST else 0)
        given = {"stack": chips, **checked_keys(given, _SEAT_KEYS, f"setup's seat {seat}")}
        _seat(table.seats[seat], knobs, given, place)
    table.discards = card_set(place(setup.get("discards", [])))
    top = place(setup.get("deck", []))
    _check_once_each(named)
    faces = [rank(card) for player in table.seats for card in members(player.board)]
    if len(set(faces)) < len(faces):
        raise InputError("setup: only one face of each rank can be on the table.")
    refill_deck(table, int(knobs.deck) & ~card_set(named))
    table.deck[table.deck_size : table.deck_size + len(top)] = top[::-1]
    table.deck_size += len(top)
    _count_hands(table)
    _turn(table, knobs, setup)


def fill_knobs(setting: Setting, knobs: Knobs) -> None:
    knobs.deck = deck_of(setting)
    values = np.reshape([rules.value(knobs, card) for card in range(52)], (13, 4))
    knobs.values_rise = bool((np.diff(values, axis=0) > 0).all())
    lengths = range(2, knobs.max_chain + 1)
    knobs.hand_chains = any(rules.helds_allowed(knobs, length, 0) for length in lengths)
    usual_limits = knobs.max_chain == Knobs.max_chain.default and knobs.min_held == 1
    knobs.usual_chains = usual_limits and not is_replaced(
        knobs, rules.chain_total, rules.may_chain, rules.card_value
    )
    if (setup := setting.get(SETUP, NO_SETUP).data or {}).get("deal") is True:
        knobs.given[:] = _given(knobs, setup)


def names_only_hands(setup: Mapping[str, Any]) -> bool:
    seats = setup.get("seats")
    return (
        set(setup) - {"deal"} == {"seats"}
        and isinstance(seats, list | tuple)
        and all(isinstance(one, Mapping) and set(one) <= {"hand"} for one in seats)
    )


def _in_play(knobs: Knobs, cards: object) -> list[int]:
    read = read_cards(cards, InputError)
    if gone := names(card_set(read) & ~int(knobs.deck)):
        raise InputError(f"setup uses {gone[0]}, which is removed from the deck.")
    return read


def _check_once_each(cards: Iterable[int]) -> None:
    if twice := [card for card, times in Counter(cards).items() if times > 1]:
        raise InputError(f"setup puts {NAMES[twice[0]]} in two places.")


def _given(knobs: Knobs, setup: Mapping[str, Any]) -> list[int]:
    """The cards that each hand is to be dealt."""
    if setup["deal"] is not True or not names_only_hands(setup):
        raise InputError("setup's deal is true or false, and goes with the seats' hands alone.")
    seats = checked_list(setup["seats"], "seats", 2)
    hands = [_in_play(knobs, one.get("hand", [])) for one in seats]
    _check_once_each(itertools.chain(*hands))
    if max(map(len, hands), default=0) > knobs.start_hand:
        raise InputError(
            f"setup names more cards than start_hand, {knobs.start_hand}. For a position with "
            "just those cards, add deal = false."
        )
    return [*map(card_set, hands), 0, 0][:2]


def _deal_again(table: State, knobs: Knobs, given: list[int]) -> None:
    """The shuffle is still there, past the deck's end."""
    for seat in range(2):
        wipe(table.seats[seat])
        wipe(table.result.seats[seat])
    table.turn, table.deck_size = 0, count_bits(knobs.deck)
    rules.deal(table, knobs, given)


def _count_hands(table: Any) -> None:
    """The cards that were dealt before the setup are no part of this sitting."""
    for player, counts in zip(table.seats, table.result.seats, strict=True):
        wipe(counts)
        counts.dealt = player.hand
        counts.drawn[list(members(player.hand | player.hold))] = 1


def _seat(player: Any, knobs: Knobs, given: Data, place: Callable[[object], list[int]]) -> None:
    for name in ("stack", "take_pile", "face_raise"):
        player[name] = whole(f"setup's {name}", given.get(name, 0), 0, _MOST)
    for name in ("hand", "hold", "board"):
        player[name] = card_set(place(given.get(name, [])))
    if player.board & ~FACES:
        raise InputError("setup: only jacks, queens and kings stand on a board.")
    if count_bits(player.hold) > knobs.hold_size:
        raise InputError(f"setup: a hold has more cards than hold_size, {knobs.hold_size}.")
    for name in ("guards", "raises"):
        for stack in checked_list(given.get(name, []), name, state.MAX_LAID):
            stack = checked_keys(stack, ("cards", "value"), f"each of setup's {name}")
            cards = place(stack.get("cards", []))
            value = stack.get("value", rules.value(knobs, cards[0]) if len(cards) == 1 else None)
            value = whole(f"the value of each of setup's {name}", value, 0, _MOST)
            lay(player[name], card_set(cards), value)


def _turn(table: State, knobs: Knobs, setup: Mapping[str, Any]) -> None:
    ended = setup.get("winner") is not None or setup.get("to_act", 0) is None
    named = setup.get("phase", "over" if ended else "action")
    phase = state.PHASES.index(find("phase", named, state.PHASES))
    if ended and phase != state.OVER:
        raise InputError("setup: a sitting with a winner, or nobody to act, has the phase over.")
    turn = whole("setup's turn", setup.get("turn", 1 + (setup.get("to_act") == 1)), 1, _MOST)
    table.turn, table.phase = turn, phase
    if phase == state.OVER:
        winner = setup.get("winner")
        winner = NOBODY if winner is None else whole("setup's winner", winner, 0, 1)
        rules.finish(table, winner, state.WALKED if winner == NOBODY else state.BROKE)
        return
    table.to_act = whole("setup's to_act", setup.get("to_act", (turn - 1) % 2), 0, 1)
    if not all(rules.chips(player) for player in table.seats):
        raise InputError("setup: a player with no chips is broke, so the sitting is over.")
    if phase == state.DISCARD and count_bits(table.seats[table.to_act].hand) <= knobs.hand_limit:
        raise InputError("setup: the discard phase needs a hand over the limit.")
    if phase == state.BREAK_THROUGH:
        rules.act_again(table, knobs)
    if phase == state.START and not knobs.may_walk:
        rules.open_turn(table, knobs)
