"""Lien's knobs."""

from pathlib import Path
from typing import Annotated

from gamelab.engine.cards import (
    FULL_DECK,
    RANKS,
    card_set,
    names,
    of_rank,
    only,
    read_card,
    read_cards,
)
from gamelab.engine.knobs import FollowingKnob, Knob, Setting
from gamelab.engine.records import Record
from gamelab.inputs.errors import InputError, listed

MOST = 10**15  # that a rule may give, which leaves room to add many up


class CardsKnob(Knob[str]):
    """Some cards, or whole ranks, as a list or as text."""

    @property
    def allowed(self) -> str:
        return "cards or ranks, such as KS 2"

    def check(self, value: object, folder: Path | None = None) -> str:
        words = value.replace(",", " ").split() if isinstance(value, str) else listed(value)
        cards = 0
        for word in (str(word).upper() for word in words if str(word).lower() != "none"):
            if word in RANKS:
                cards |= of_rank(RANKS.index(word) + 1)
            else:
                cards |= only(read_card(word, InputError))
        return " ".join(names(cards)) or "none"


class Knobs(Record):
    chips = Knob(50, low=1, high=100_000, doc="Each starting stack.")
    draw_size = Knob(1, low=0, high=10, doc="Cards drawn a turn.")
    hand_limit = Knob(7, low=0, high=52, doc="Discard down to this.")
    hold_size = Knob(3, low=0, high=10, doc="Most cards held face down.")
    face_values = Knob(
        (3, 4, 5), low=0, high=100, doc="What a standing jack, queen and king do."
    ).worded("jack", "queen", "king")
    heart_draw = Knob(2, low=0, high=10, doc="Cards that a heart draws with nothing to win back.")
    start_hand = Knob(5, low=0, high=26, doc="Cards dealt. It may exceed the hand limit.")
    guest_first_draw = Knob(False, doc="The guest draws on the first turn too.")
    guest_bonus = Knob(0, low=-99_999, high=100_000, doc="Extra starting chips for the guest.")
    faces_enter_from_chains = Knob(False, doc="First draft: faces in a chain come into play.")
    fold_raises = Knob(False, doc="First draft: a diamond played onto raises absorbs them.")
    may_pass = Knob(True, doc="A break-through may be passed. The first draft had no pass.")
    may_walk = Knob(False, doc="Offer walking away at the start of each turn.")
    turn_cap = Knob(1000, low=1, high=20_000, doc="Both players' turns; then nobody has won.")
    comeback_gap = FollowingKnob(
        lambda setting: -(-2 * setting["chips"] // 5),
        "2/5 of chips",
        low=1,
        high=300_000,
        doc="How far behind counts for the comeback rate.",
    )
    max_chain = Knob(
        52, low=1, high=52, doc="Most cards in a chain. 52 is no limit, and 1 no chains."
    )
    min_held = Knob(1, low=0, high=10, doc="Held cards that a chain must use.")
    removed = CardsKnob("none", doc="Cards left out of the deck.")

    deck: int  # the cards in play
    given: Annotated[list[int], 2]  # cards that a setup puts in each starting hand
    usual_chains: bool  # longer is bigger, and one held card is enough, which bots can rely on
    hand_chains: bool  # some chain needs no held card
    values_rise: bool  # in every suit, with rank


def deck_of(setting: Setting) -> int:
    removed = setting["removed"].replace("none", "")
    return FULL_DECK & ~card_set(read_cards(removed, InputError))


def check(setting: Setting) -> None:
    if (cards := deck_of(setting).bit_count()) < max(2 * setting["start_hand"], 1):
        raise InputError(
            f"removed leaves {cards} cards, too few for two hands of {setting['start_hand']}."
        )
    if setting["chips"] + setting["guest_bonus"] < 1:
        raise InputError(
            f"guest_bonus {setting['guest_bonus']} leaves the guest no chips. With chips at "
            f"{setting['chips']}, it must be at least {1 - setting['chips']}."
        )
