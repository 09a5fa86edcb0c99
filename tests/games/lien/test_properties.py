import json
import random
from itertools import pairwise, permutations

import pytest
from hypothesis import given
from hypothesis import strategies as st

import gamelab as gl
from gamelab import games
from gamelab.engine.cards import NAMES, card_set
from gamelab.games.lien.chains import ONE_OR_MORE, longest_chain, lowest_chain
from gamelab.games.lien.rules import follows

random_knobs = st.fixed_dictionaries(
    {
        "chips": st.integers(5, 80),
        "draw_size": st.integers(0, 3),
        "hand_limit": st.integers(0, 7),
        "hold_size": st.integers(0, 3),
        "face_values": st.lists(st.integers(0, 9), min_size=3, max_size=3),
        "heart_draw": st.integers(0, 3),
        "start_hand": st.integers(0, 8),
        "guest_bonus": st.integers(-4, 9),
        "turn_cap": st.integers(1, 40),
    }
    | dict.fromkeys(
        ["guest_first_draw", "faces_enter_from_chains", "fold_raises", "may_pass", "may_walk"],
        st.booleans(),
    )
)


def every_card(position):
    cards = position["deck"] + position["discards"]
    for seat in position["seats"]:
        cards += seat["hand"] + seat["hold"] + seat["board"]
        cards += [card for stack in seat["guards"] + seat["raises"] for card in stack["cards"]]
    return cards


@given(random_knobs, st.integers(0, 10**6))
def test_chips_and_cards_are_kept_and_every_listed_action_plays(knobs, seed):
    table, luck = gl.start("lien", seed=seed, knobs=knobs), random.Random(seed)
    while True:
        position = json.loads(json.dumps(table.snapshot()))
        chips = sum(seat["stack"] + seat["take_pile"] for seat in position["seats"])
        assert chips == 2 * knobs["chips"] + knobs["guest_bonus"]
        assert sorted(every_card(position)) == sorted(NAMES)
        assert gl.start("lien", knobs=knobs, setup=position).snapshot() == position
        if table.over:
            break
        actions = table.legal_actions()
        for action in actions if len(actions) < 300 else luck.sample(actions, 300):
            table.copy().play(action)
        table.play(luck.choice([action for action in actions if action != "walk"]))


@given(random_knobs)
def test_every_bot_plays_legally_under_any_knobs(knobs):
    bots = [*games.rulebook("lien").default_bots, "random", "search(budget=5)"]
    run = gl.sweep("lien", knobs=knobs, bots=bots, deals=5, jobs=1, progress=False)
    chips = run.seats.groupby("game_id")["score"].sum()
    assert set(chips) == {2 * knobs["chips"] + knobs["guest_bonus"]}


def test_huge_hands_finish():
    knobs = {"start_hand": 26, "hand_limit": 52, "hold_size": 10, "draw_size": 10, "chips": 5000}
    assert gl.sweep("lien", knobs=knobs, deals=10, progress=False).finished


def all_chains(lead, pool):
    """By plain search over lines of cards, which the game's own search must agree with."""
    found, open_ends = set(), [(lead, 1 << lead)]
    while open_ends:
        last, cards = end = open_ends.pop()
        if end not in found:
            found.add(end)
            for card in pool:
                if not cards >> card & 1 and follows(last, card):
                    open_ends.append((card, cards | 1 << card))
    return {cards for _, cards in found} - {1 << lead}


@pytest.mark.parametrize(("ranks", "rare"), [(3, 1), (5, 1), (8, 1), (13, 1), (6, 0.25)])
def test_the_chain_search_agrees_with_brute_force(ranks, rare):
    luck = random.Random(ranks)
    for _ in range(120):
        deck = [card for card in range(4 * ranks) if card % 4 < 2 or luck.random() < rare]
        pool = luck.sample(deck, luck.randint(2, 11))
        lead, hold = pool[0], card_set(luck.sample(pool, luck.randint(1, 2)))
        chains = [cards for cards in all_chains(lead, pool) if cards & hold]
        best = min(chains, key=lambda cards: (-cards.bit_count(), cards), default=0)
        assert longest_chain(lead, card_set(pool), hold) == best
        length = luck.randint(2, min(len(pool), 4))
        lowest = min((cards for cards in chains if cards.bit_count() == length), default=0)
        assert lowest_chain(lead, card_set(pool), hold, length, ONE_OR_MORE, 1000) == lowest


def test_a_chain_may_return_to_one_suit_again_and_again():
    line = "AH AS 2S 2D 3D 3S 4S 4C 5C 5S 6S 6H 7H".split()  # noqa: SIM905
    assert all(a[-1] == b[-1] or a[:-1] == b[:-1] for a, b in pairwise(line))
    setup = {"seats": [{"hand": line[1:], "hold": line[:1]}, {"take_pile": 20}]}
    table = gl.start("lien", setup=setup)
    table.play(f"chain {' '.join(line)}")
    assert table.snapshot()["seats"][0]["stack"] == 63


def test_every_order_that_chains_has_one_result():
    results = set()
    for rest in permutations(["5S", "7S", "KS"]):
        table = gl.start("lien", setup={"seats": [{"hand": list(rest), "hold": ["9S"]}]})
        table.play(f"chain 9S {' '.join(rest)}")
        results.add(json.dumps(table.snapshot()))
    assert len(results) == 1
