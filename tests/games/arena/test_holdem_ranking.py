import random

import numba
import numpy as np
import pytest
from pokerkit import StandardHighHand

from gamelab.engine.cards import NAMES, card_set, read_cards
from gamelab.games.holdem.ranking import KINDS, kind_of, strength


def cards(text):
    return card_set(read_cards(text, ValueError))


@numba.njit
def over_every_board(deck, first, second, kinds, outcomes):
    """Count the kinds of hand that `first` makes, and its results against any `second`."""
    for a in range(len(deck)):
        for b in range(a):
            for c in range(b):
                for d in range(c):
                    for e in range(d):
                        board = deck[a] | deck[b] | deck[c] | deck[d] | deck[e]
                        mine = strength(board | first)
                        kinds[kind_of(mine)] += 1
                        if second:
                            outcomes[1 + np.sign(mine - strength(board | second))] += 1


def test_all_133_million_hands_have_the_known_kinds(exact):
    deck, kinds = 1 << np.arange(52), np.zeros(9, int)
    for top in range(52):
        for second in range(top):
            over_every_board(deck[:second], deck[top] | deck[second], 0, kinds, np.zeros(3, int))
    found = {kind.replace(" ", "_"): count for kind, count in zip(KINDS, kinds, strict=True)}
    assert found | {"total": kinds.sum()} == exact["7 cards"]


@pytest.mark.parametrize("case", ["AS AH v KD KC", "AS KS v QD QC"])
def test_two_hands_over_every_board(case, exact):
    first, second = map(cards, case.split(" v "))
    deck = np.array([1 << card for card in range(52) if not (first | second) >> card & 1])
    outcomes = np.zeros(3, int)
    over_every_board(deck, first, second, np.zeros(9, int), outcomes)
    lost, tied, won = outcomes
    assert exact[case] == {
        "boards_won": won,
        "boards_lost": lost,
        "boards_tied": tied,
        "equity": pytest.approx((won + tied / 2) / outcomes.sum(), abs=1e-12),
    }


def test_hands_are_in_pokerkits_order():
    """Decks of few ranks or few suits make the rare kinds common."""
    rng, hands = random.Random(1), []
    for _ in range(900):
        ranks, suits = rng.choice([(13, 4), (4, 4), (6, 4), (7, 2), (13, 2)])
        low = rng.randrange(13)
        deck = [(low + rank) % 13 * 4 + suit for rank in range(ranks) for suit in range(suits)]
        hand = rng.sample(deck, rng.choice([5, 6, 7, 7, 7]))
        text = "".join(NAMES[c][:-1].replace("10", "T") + NAMES[c][-1].lower() for c in hand)
        hands.append((strength(card_set(hand)), StandardHighHand.from_game(text).entry.index))
    assert {kind_of(ours) for ours, _ in hands} == set(range(9))
    ours, theirs = (np.unique(side, return_inverse=True)[1] for side in zip(*hands, strict=True))
    assert ours.tolist() == theirs.tolist()
