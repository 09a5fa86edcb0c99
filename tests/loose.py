"""Variants whose knobs reach many rule sets, so that few need compiling."""

import gamelab as gl


def chain_total(knobs, value, raises, length):
    if knobs.total == "added":
        return value + raises + knobs.step * (length - 1)
    if knobs.total == "humped":
        return (value + raises) * (1 + (length * knobs.step) % 4)
    return (value + raises) * length + knobs.slip


def card_value(knobs, rank, suit):
    if knobs.worth == "upside_down":
        return 14 - rank + (suit == "spades")
    return min(rank, 10) if knobs.worth == "capped" else rank


def may_chain(knobs, length, held):
    return knobs.lengths >> min(length, 7) & 1 == 1 and knobs.helds >> min(held, 3) & 1 == 1


lien = gl.variant(
    "lien",
    "loose",
    rules={"chain_total": chain_total, "card_value": card_value, "may_chain": may_chain},
    knobs={
        "total": gl.Knob("times", choices=["times", "added", "humped"]),
        "worth": gl.Knob("rank", choices=["rank", "capped", "upside_down"]),
        "step": gl.Knob(3, low=0, high=9),
        "slip": gl.Knob(0, low=-1000, high=0),
        "lengths": gl.Knob(255, low=0, high=255),
        "helds": gl.Knob(14, low=0, high=15),
    },
)


def payoff(knobs, mine, theirs):
    return knobs.gift * (1 - theirs) - (1 - mine)


def bar(knobs, rounds):
    return 0


donation = gl.variant(
    "dilemma", "donation", rules={"payoff": payoff, "bar": bar}, knobs={"gift": gl.Knob(3.0)}
)


def caller_loses(knobs, quantity, showing):
    return showing == quantity if knobs.exact else showing >= quantity


def die_counts(knobs, die, face):
    return die == face or (knobs.opposites and die + face == 7)


dice = gl.variant(
    "liars_dice",
    "odd dice",
    rules={"caller_loses": caller_loses, "die_counts": die_counts},
    knobs={"exact": gl.Knob(False), "opposites": gl.Knob(False)},
)


def small_blind(knobs, hand):
    return knobs.small_blind * (1 + knobs.climb * (hand - 1))


def big_blind(knobs, hand):
    return knobs.big_blind * (1 + knobs.climb * (hand - 1))


holdem = gl.variant(
    "holdem",
    "climbing",
    rules={"small_blind": small_blind, "big_blind": big_blind},
    knobs={"climb": gl.Knob(0, low=0, high=9)},
)


def described(game):
    """The usual rules, from the code that `gl.describe` shows."""
    exec(gl.describe(game).rules, code := {})
    return code


shown = described("noble_flood")
usual_place, usual_won, usual_lost = shown["may_place"], shown["points_won"], shown["points_lost"]


def may_place(knobs, neighbours, same_suit, same_number, near):
    if knobs.changed:  # a new suit, and a number one away from some neighbour's
        return same_suit == 0 and near > same_number
    return usual_place(knobs, neighbours, same_suit, same_number, near)


def points_won(knobs, points, cards):
    return 100 * points + cards if knobs.changed else usual_won(knobs, points, cards)


def points_lost(knobs, points, cards):
    return 1000 * points + cards if knobs.changed else usual_lost(knobs, points, cards)


flood = gl.variant(
    "noble_flood",
    "steps",
    rules={"may_place": may_place, "points_won": points_won, "points_lost": points_lost},
    knobs={"changed": gl.Knob(False)},
)
