"""Noble Flood's moves, positions and refusals as text and plain data."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from gamelab.backends.kernels.notation import Notation, turn_and_winner
from gamelab.engine.cards import NAMES, RANKS, SUITS, read_card
from gamelab.engine.knobs import Setting
from gamelab.engine.state import NOBODY
from gamelab.engine.table import Data
from gamelab.games.noble_flood import positions, rules
from gamelab.games.noble_flood.contract_sets import contracts_in
from gamelab.games.noble_flood.knobs import Knobs
from gamelab.games.noble_flood.maps import write_map
from gamelab.games.noble_flood.slots import slots_of
from gamelab.games.noble_flood.state import (
    CALL,
    MAX_COORDINATE,
    NO_WILD,
    PASS,
    PHASES,
    PLACE,
    TAKE,
    VERBS,
    Map,
    State,
    column_of,
    move_of,
    place_move,
    row_of,
    subject_of,
    verb_of,
)
from gamelab.games.noble_flood.wording import filled, text_of
from gamelab.inputs.errors import IllegalAction, InputError, brief, find

_FORMS = ("", "call H or call 7", "take pair", "pass", "place 7H 2 3", "discard 7H")
_LENGTHS = (0, 1, 1, 0, 3, 1)
_WILDCARDS = (*SUITS, *RANKS)
_DUE = (
    "first the dealer calls a wildcard.",
    "now players take a contract or pass.",
    "now players place a card, or discard one if none can be placed.",
)
_MATCHES = {
    "first": "its suit must match a neighbour, or its number be within 1 of every neighbour",
    "second": "its suit must match a neighbour, or its number match every neighbour",
    "all": "its suit must match every neighbour, or its number must",
}


class FloodNotation(Notation):
    def __init__(self, setting: Setting, knobs: Knobs) -> None:
        super().__init__(setting, knobs)
        self.contracts = contracts_in(setting["contracts"])
        self.ids = [contract.id for contract in self.contracts]
        self.words = {"contract": self.ids, "card": NAMES}
        self._card = lru_cache(maxsize=1024)(self._write_card)

    def read_move(self, text: str) -> int:
        word, *words = text.lower().replace(",", " ").split() or [""]
        if not word or word not in VERBS:
            raise IllegalAction(f"that is not a move. Write one like {', '.join(_FORMS[1:])}.")
        verb = VERBS.index(word)
        if len(words) != _LENGTHS[verb]:
            raise IllegalAction(f"write it like {_FORMS[verb]}.")
        try:
            if verb == CALL:
                return move_of(CALL, positions.read_wildcard(words[0]))
            if verb == TAKE:
                return move_of(TAKE, self.ids.index(find("contract", words[0], self.ids)))
        except InputError as error:
            raise IllegalAction(str(error)) from None
        card = 0 if verb == PASS else read_card(words[0], IllegalAction)
        if verb == PLACE:
            return place_move(card, self._coordinate(words[1]), self._coordinate(words[2]))
        return move_of(verb, card)

    def _coordinate(self, word: str) -> int:
        if word not in map(str, range(MAX_COORDINATE + 1)):
            last = self.knobs.frame - 1
            raise IllegalAction(f"rows and columns run from 0 to {last}, not {brief(word)}.")
        return int(word)

    def write_move(self, move: int) -> str:
        verb, subject = verb_of(move), subject_of(move)
        subjects = {CALL: _WILDCARDS, TAKE: self.ids}.get(verb, NAMES)
        if not 0 < verb < len(VERBS) or subject >= len(subjects):
            return f"move number {move}"
        words = [subjects[subject], row_of(move), column_of(move)][: _LENGTHS[verb]]
        return " ".join(map(str, [VERBS[verb], *words]))

    def explain(self, refusal: int, move: int, state: State) -> str:
        setting, size = self.setting, self.setting["map_size"]
        top, has_numbers = setting["top_number"], setting["wildcard"] == "either"
        allowed = f"a suit or a number up to {top}" if has_numbers else "a suit"
        row = ", ".join(card["id"] for card in self._owned(state.public.row, NOBODY))
        wild = _wildcard(state.layout.map)
        return {
            rules.NOT_NOW: _DUE[state.public.phase],
            rules.NO_SUCH_WILDCARD: f"the wildcard must be {allowed}.",
            rules.NOT_ON_OFFER: f"that contract is not in the row: {row}.",
            rules.DEALER_MUST_TAKE: "the dealer must take at least one contract.",
            rules.NOT_IN_HAND: "that card is not in your hand.",
            rules.MUST_PLACE: "a card is discarded only when none can be placed.",
            rules.NOT_OPEN: "a card goes on an empty cell that shares an edge with the map, "
            f"and the map stays within {size} x {size}.",
            rules.NO_MATCH: (
                "may_place does not allow it there"
                if self.knobs.own_placement
                else _MATCHES[setting["placement"]]
            )
            + (f" ({wild} is wild)." if wild else "."),
        }[refusal]

    def snapshot(self, state: State) -> Data:
        layout, public = state.layout, state.public
        hands = [_names(hand) for hand in layout.hands[: self.knobs.players]]
        return self._seen_by_all(state, state.result.winner, layout.map, hands) | {
            "face_down": [NAMES[card] for card in _cards(layout.start_cards)[::-1]],
            "pile": [name for name, up in zip(self.ids, public.turned_up, strict=False) if not up],
        }

    def view(self, view: Any) -> Data:
        hands = view.hand_sizes[: self.knobs.players].tolist()
        hands[view.seat] = _names(view.hand)
        return self._seen_by_all(view, view.winner, view.map, hands) | {
            "seat": int(view.seat),
            "pile": int(view.public.pile),
        }

    def set_up(self, state: State, setup: object) -> None:
        positions.set_up(state, self.knobs, self.contracts, setup)

    def _seen_by_all(self, record: Any, winner: int, table: Map, hands: Sequence[object]) -> Data:
        public = record.public
        phase = PHASES[public.phase]
        return {
            **turn_and_winner(record.to_act, winner),
            "phase": phase,
            "round": int(public.rounds) + (phase != "over"),
            "dealer": int(public.dealer),
            "wildcard": _wildcard(table),
            "picks": int(public.picks),
            "passes": int(public.passes),
            "idle_rounds": int(public.idle_rounds),
            "map": write_map(table, int(self.knobs.frame)),
            "row": self._owned(public.row, NOBODY),
            "discards": [
                NAMES[c] for c, n in enumerate(public.discards.tolist()) for _ in range(n)
            ],
            "seats": [
                {"score": int(score), "hand": hand, "contracts": self._owned(public.row, seat)}
                for seat, (score, hand) in enumerate(zip(public.scores, hands, strict=False))
            ],
            "last_round": self._last_round(public) if public.last_map.filled else None,
        }

    def _last_round(self, public: Any) -> Data:
        taken = public.last_taken.offers[: public.last_taken.count].tolist()
        return {
            "map": write_map(public.last_map, int(self.knobs.frame)),
            "contracts": [
                self._offer(contract, order) | {"seat": owner, "met": bool(met)}
                for order, contract, owner, met in sorted(taken, key=lambda offer: offer[2])
            ],
        }

    def _owned(self, row: Any, seat: int) -> list[Data]:
        offers = row.offers[: row.count].tolist()
        return [
            self._offer(contract, order) for order, contract, owner, _ in offers if owner == seat
        ]

    def _offer(self, index: int, order: int) -> Data:
        card = self._card(index, order)
        return card | {"slots": list(card["slots"])}

    def _write_card(self, index: int, order: int) -> Data:
        contract = self.contracts[index]
        slots = slots_of(contract, order)
        return {
            "id": contract.id,
            "slots": slots,
            "text": text_of(filled(contract, slots, self.setting["top_number"])),
            "points": int(self.knobs.terms[index].points),
            "penalty": int(self.knobs.terms[index].penalty),
        }


def _wildcard(table: Map) -> str | None:
    return None if table.wild == NO_WILD else _WILDCARDS[table.wild]


def _cards(few: Any) -> list[int]:
    return few.cards[: few.count].tolist()


def _names(hand: Any) -> list[str]:
    return [NAMES[card] for card in sorted(_cards(hand))]
