"""Laying out a first hand given as `setup=`."""

from typing import Any

from gamelab.engine.cards import NAMES, read_cards
from gamelab.engine.state import NOBODY
from gamelab.games.arena import for_each_seat
from gamelab.games.holdem import rules
from gamelab.games.holdem.knobs import MAX_CHIPS
from gamelab.games.holdem.layout import BOARD, placed
from gamelab.inputs.errors import InputError, checked_keys, whole
from gamelab.jit.machine import wipe


def set_up(match: Any, knobs: Any, setup: Any) -> None:
    setup = checked_keys(setup, ("stacks", "hole", "board"), "setup")
    stacks = for_each_seat(setup.get("stacks", [knobs.chips] * 2), "stacks")
    known = _layout(setup)
    # With stacks shorter than the blinds, the match may already have been played out.
    rng = match.rng.state
    wipe(match)
    match.rng.state, match.result.winner = rng, NOBODY
    match.hand.stacks[:] = [whole("a stack in setup", stack, 1, 2 * MAX_CHIPS) for stack in stacks]
    rules.open_hand(match, knobs, known)
    rules.move_on(match, knobs)


def _layout(setup: Any) -> int:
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
