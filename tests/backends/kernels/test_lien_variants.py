import random

import loose
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import gamelab as gl
from gamelab import games
from gamelab.engine.cards import NAMES
from gamelab.engine.records import blank
from gamelab.games.lien import plays

random_rules = st.fixed_dictionaries(
    {
        "total": st.sampled_from(["times", "added", "humped"]),
        "worth": st.sampled_from(["rank", "capped", "upside_down"]),
        "step": st.integers(0, 9),
        "lengths": st.integers(0, 255) | st.just(255),
        "helds": st.integers(0, 15),
        "max_chain": st.sampled_from([1, 2, 3, 4, 52]),
        "min_held": st.integers(0, 3),
        "removed": st.lists(st.sampled_from(NAMES), max_size=30, unique=True),
        "hold_size": st.integers(0, 4),
        "draw_size": st.integers(0, 2),
        "start_hand": st.integers(0, 6),
        "turn_cap": st.integers(1, 30),
    }
    | dict.fromkeys(["faces_enter_from_chains", "fold_raises", "may_pass"], st.booleans())
)


def test_with_3_for_each_further_card_the_worked_example_takes_21():
    me = {"hand": ["9S", "9H"], "hold": ["4H"], "raises": [{"cards": ["6D"], "value": 6}]}
    table = gl.start(loose.lien, knobs={"total": "added"}, setup={"seats": [me]})
    table.play("chain 9S 9H 4H")
    assert table.snapshot()["seats"][0]["take_pile"] == 21


@given(random_rules, st.integers(0, 10**6))
def test_chips_and_cards_are_kept_and_every_listed_move_plays(knobs, seed):
    table, luck = gl.start(loose.lien, seed=seed, knobs=knobs), random.Random(seed)
    while True:
        now = table.snapshot()
        cards = now["deck"] + now["discards"]
        for seat in now["seats"]:
            cards += seat["hand"] + seat["hold"] + seat["board"]
            cards += [card for stack in seat["guards"] + seat["raises"] for card in stack["cards"]]
        assert sorted(cards + knobs["removed"]) == sorted(NAMES)
        assert sum(seat["stack"] + seat["take_pile"] for seat in now["seats"]) == 100
        if table.over:
            break
        actions = table.legal_actions()
        for action in luck.sample(actions, min(len(actions), 100)):
            table.copy().play(action)
        table.play(luck.choice(actions))


@pytest.mark.slow
@given(random_rules)
def test_no_bot_is_refused(knobs):
    bots = [*games.rulebook("lien").default_bots, "random", "search(budget=5)"]
    run = gl.sweep(loose.lien, knobs=knobs, bots=bots, deals=5, jobs=1, progress=False)
    assert set(run.seats.groupby("game_id")["score"].sum()) == {100}


@settings(max_examples=150)
@given(random_rules, st.integers(0, 10**6))
def test_bots_and_the_short_list_find_the_biggest_legal_take(knobs, seed):
    cards = random.Random(seed).sample([name for name in NAMES if name[0] in "23456"], 8)
    knobs |= {"removed": [], "hold_size": 3}
    table = gl.start(
        loose.lien, knobs=knobs, setup={"seats": [{"hand": cards[3:], "hold": cards[:3]}]}
    )

    def taken(action):
        (after := table.copy()).play(action)
        return after.snapshot()["seats"][0]["take_pile"]

    most = max(map(taken, table.legal_actions()))
    view, game = table.observe(0), games.rulebook(loose.lien)
    chosen = plays.biggest(view, table.knobs, blank(game.program.dtypes["agent"]).state, 3)
    assert min(plays.amount(view, table.knobs, chosen), 50) == most
    moves = [0] * 1000
    short = moves[: game.kernels.candidates(view, table.knobs, moves)]
    assert max(taken(table.notation.write_move(move)) for move in moves[: len(short)]) == most


@pytest.mark.parametrize(
    ("knobs", "chain", "cause"),
    [
        ({"max_chain": 2}, "9S 9H 4H", "at most 2 cards"),
        ({"min_held": 2}, "9S 9H 4H", "at least 2 held"),
        ({}, "9S 9H", "at least one held"),
    ],
)
def test_a_chain_outside_the_knobs_is_refused_with_the_cause(knobs, chain, cause):
    setup = {"seats": [{"hand": ["9S", "9H"], "hold": ["4H"]}]}
    with pytest.raises(gl.IllegalAction, match=cause):
        gl.start("lien", knobs=knobs, setup=setup).play(f"chain {chain}")
    assert "chain 9S 9H" in gl.start("lien", knobs={"min_held": 0}, setup=setup).legal_actions()


def test_removed_takes_cards_and_ranks_however_they_are_typed():
    for removed in (["2", "KS"], "ks, 2", [2, "KS"]):
        now = gl.start("lien", knobs={"removed": removed}).snapshot()
        dealt = {*now["deck"], *now["seats"][0]["hand"], *now["seats"][1]["hand"]}
        assert set(NAMES) - dealt == {"2C", "2D", "2H", "2S", "KS"}


def test_a_negative_take_names_the_rule_and_its_line():
    with pytest.raises(gl.PlayError, match=r"chain_total \(loose.py, line \d+\) must give a whole"):
        gl.sweep(loose.lien, knobs={"slip": -1000}, deals=5, jobs=1, progress=False)


def test_the_guest_can_start_with_the_king_of_spades():
    run = gl.sweep("lien", setup={"seats": [{"hand": ["KS"]}]}, deals=50, progress=False)
    hands = [
        run.replay(game)._match.new_table().snapshot()["seats"][0]["hand"]
        for game in run.games["game_id"][::37]
    ]
    assert all("KS" in hand and len(hand) == 5 for hand in hands)
    assert len(set(map(tuple, hands))) > 5
    assert run.summary("dealt_win_rate", where={"card": "KS"})["n"].item() == len(run)
