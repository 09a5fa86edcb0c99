"""Laying out a position given as `setup=`. It has a snapshot's keys, and any may be left out."""

from collections.abc import Mapping, Sequence
from typing import Any

from gamelab.backends.kernels.notation import checked_list
from gamelab.engine.cards import NAMES, read_cards
from gamelab.engine.state import NOBODY
from gamelab.games.noble_flood import rules, state
from gamelab.games.noble_flood.contracts import MAX_LINE, Contract, number_from, suit_from
from gamelab.games.noble_flood.knobs import NO_WILDCARD, Knobs
from gamelab.games.noble_flood.maps import Cells, bounds, lay_out, read_map
from gamelab.games.noble_flood.placement import add, list_options
from gamelab.games.noble_flood.slots import fresh_order, order_of
from gamelab.games.noble_flood.state import MAX_ROW, Offers, State
from gamelab.games.noble_flood.views import remove
from gamelab.inputs.errors import InputError, brief, checked_keys, find, whole
from gamelab.jit.machine import wipe

_KEYS = (
    *("to_act", "winner", "phase", "round", "dealer", "wildcard", "picks", "passes"),
    *("idle_rounds", "map", "face_down", "row", "pile", "discards", "seats", "last_round"),
)
_CONTRACT_KEYS = ("id", "slots", "text", "points", "penalty", "seat", "met")
_MOST = 10**6

Part = Mapping[str, Any]  # of a setup, with its keys checked


def read_wildcard(text: object) -> int:
    suit, number = suit_from(text), number_from(text)
    if suit is not None:
        return suit
    if number is None:
        raise InputError(f"{brief(text)} is neither a suit nor a number. Write one like H or 7.")
    return state.WILD_NUMBER + number


def set_up(game: State, knobs: Knobs, contracts: Sequence[Contract], setup: object) -> None:
    setup = checked_keys(setup, _KEYS, "setup")
    seats = checked_list(setup.get("seats", []), "seats", knobs.players)
    seats = [checked_keys(seat, ("score", "hand", "contracts"), "setup's seats") for seat in seats]
    seats += [{}] * (knobs.players - len(seats))
    wipe(game.public)
    _cards(game, knobs, setup, seats)
    _contracts(game, knobs, contracts, setup, seats)
    _turn(game, knobs, setup, seats)


def _framed(rows: object, knobs: Knobs) -> Cells:
    """A map's cards. One written smaller than a view shows it goes in the middle."""
    cells, height, width = read_map(rows)
    if not cells:
        raise InputError("setup's map needs at least one card.")
    if height == width == knobs.frame:
        return cells
    down, across = ((int(knobs.frame) - len(span)) // 2 - span.start for span in bounds(cells))
    return {(row + down, column + across): card for (row, column), card in cells.items()}


def _cards(game: State, knobs: Knobs, setup: Part, seats: list[Part]) -> None:
    """Place the cards that are named, then deal to each hand and start card that is not."""
    layout = game.layout
    wipe(layout)
    rules.gather(game.deck, knobs)

    def named(cards: object) -> list[int]:
        read = read_cards(cards, InputError)
        for card in read:
            if not remove(game.deck, card):
                raise InputError(f"setup uses {NAMES[card]} more often than the deck has it.")
        return read

    def dealt(count: int) -> list[int]:
        if count > game.deck.count:
            raise InputError("setup leaves too few cards to deal the hands that it does not name.")
        return [rules.draw(game.deck, game.rng) for _ in range(count)]

    cells = _framed(setup.get("map", ["? " * knobs.hand_size]), knobs)
    named([NAMES[card] for card in cells.values() if card is not None])
    hidden = [cell for cell in cells if cells[cell] is None]
    checked_list(hidden, "cells face down", MAX_LINE)
    face_down = checked_list(named(setup.get("face_down", [])), "face_down", len(hidden))
    hands = [checked_list(named(seat.get("hand", [])), "hand", MAX_LINE) for seat in seats]
    for card in named(setup.get("discards", [])):
        game.public.discards[card] += 1
    lay_out(layout.map, cells, knobs.map_size)
    for card in reversed(face_down + dealt(len(hidden) - len(face_down))):
        add(layout.start_cards, card)
    for place, seat in enumerate(seats):
        for card in hands[place] if "hand" in seat else dealt(knobs.hand_size):
            add(layout.hands[place], card)


def _contracts(
    game: State, knobs: Knobs, contracts: Sequence[Contract], setup: Part, seats: list[Part]
) -> None:
    public, ids = game.public, [contract.id for contract in contracts]

    def turn_up(row: Offers, given: Any, owner: int, *, judged: bool = False) -> None:
        given = {"id": given} if isinstance(given, str) else given
        given = checked_keys(given, _CONTRACT_KEYS, "each of setup's contracts")
        index = ids.index(find("contract", given.get("id"), ids, "in setup"))
        # With min_rounds, last round's contracts may be back in the pile or the row already.
        may_be_back = knobs.min_rounds and "pile" in setup and judged
        if public.turned_up[index] and not (knobs.min_rounds and judged):
            raise InputError(f"setup has the contract {ids[index]} twice.")
        if row.count == MAX_ROW:
            raise InputError(f"setup has over {MAX_ROW} contracts in one round.")
        public.turned_up[index] |= not may_be_back
        offer = row.offers[row.count]
        offer.contract, offer.owner, offer.met = index, owner, bool(given.get("met"))
        offer.order = fresh_order(game.noise, int(knobs.top_number))
        if "slots" in given:
            offer.order = order_of(contracts[index], given["slots"], knobs.top_number)
        row.count += 1

    for given in checked_list(setup.get("row", []), "row", MAX_ROW):
        turn_up(public.row, given, NOBODY)
    for place, seat in enumerate(seats):
        for given in checked_list(seat.get("contracts", []), "contracts", MAX_ROW):
            turn_up(public.row, given, place)
    if setup.get("last_round") is not None:
        last = checked_keys(setup["last_round"], ("map", "contracts"), "setup's last_round")
        cells = _framed(last.get("map"), knobs)
        if None in cells.values():
            raise InputError("setup's last_round has a finished map, with no card face down.")
        lay_out(public.last_map, cells, knobs.map_size)
        for given in checked_list(last.get("contracts", []), "contracts", MAX_ROW):
            owner = checked_keys(given, _CONTRACT_KEYS, "setup's last_round").get("seat")
            owner = whole("setup's seat", owner, 0, knobs.players - 1)
            turn_up(public.last_taken, given, owner, judged=True)
    if "pile" in setup:
        names = checked_list(setup["pile"], "pile", len(ids))
        pile = [find("contract", name, ids) for name in names]
        for index, name in enumerate(ids):
            if name in pile and public.turned_up[index]:
                raise InputError(f"setup has the contract {name} twice.")
            public.turned_up[index] = name not in pile
    public.pile = len(ids) - sum(map(int, public.turned_up))


def _turn(game: State, knobs: Knobs, setup: Part, seats: list[Part]) -> None:
    public, table, last_seat = game.public, game.layout.map, int(knobs.players) - 1

    def number(name: str, usual: int, low: int, high: int) -> int:
        return whole(f"setup's {name}", setup.get(name, usual), low, high)

    phase = state.PHASES.index(find("phase", setup.get("phase", "place"), state.PHASES))
    public.phase = phase
    public.rounds = number("round", 1, 1, _MOST) - (phase != state.OVER)
    public.dealer = number("dealer", 0, 0, last_seat)
    public.picks = number("picks", 0, 0, _MOST)
    public.passes = number("passes", 0, 0, last_seat + (phase >= state.PLACING))
    public.idle_rounds = number("idle_rounds", 0, 0, rules.MAX_IDLE_ROUNDS)
    for place, seat in enumerate(seats):
        public.scores[place] = whole("setup's score", seat.get("score", 0), -_MOST, _MOST)
    wild = setup.get("wildcard")
    table.wild = state.NO_WILD if wild is None else read_wildcard(wild)
    uncalled = knobs.wildcard == NO_WILDCARD
    if table.wild >= rules.wildcard_count(knobs) or (
        uncalled and (table.wild != state.NO_WILD or phase == state.CALLING)
    ):
        raise InputError("setup has a wildcard, or a call, that these knobs do not allow.")
    if phase == state.OVER:
        end = state.IDLE if public.idle_rounds == rules.MAX_IDLE_ROUNDS else state.OUT_OF_CONTRACTS
        rules.finish(game, knobs, state.ALL_DEALT if rules.all_have_dealt(public, knobs) else end)
        return
    game.to_act = number("to_act", int(public.dealer), 0, last_seat)
    if phase == state.PLACING:
        if not game.layout.hands[game.to_act].count:
            raise InputError("setup: the seat to act has no card to place.")
        list_options(game.layout, knobs, game.to_act)
        return
    if phase == state.PICKING and "row" not in setup:
        rules.fill_row(game, knobs)
    coming = phase == state.CALLING and public.pile and public.row.count < rules.row_size(knobs)
    if not coming and not rules.count_owned(public.row, NOBODY):
        raise InputError("setup leaves no contract to take.")
