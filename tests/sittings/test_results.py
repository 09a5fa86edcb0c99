"""Every result is shown and explained, and stays until the person's next move."""

import html
import random
import re
import sys
from pathlib import Path

import loose
import pytest

import gamelab as gl
from gamelab.engine.cards import NAMES
from gamelab.games.noble_flood.contract_sets import built_in
from gamelab.games.noble_flood.contracts import read_contract
from gamelab.games.noble_flood.maps import read_map
from gamelab.studies.holdem.hands import best_five, name_of
from gamelab.studies.lien.preview import preview
from gamelab.studies.noble_flood.verdicts import Hearing

sys.path.append(str(Path(__file__).parents[2] / "examples"))
from bouquet import Bouquet
from lighthouse import Lighthouse
from night_market import NightMarket
from own_games import uncompiled


def words_of(markup):
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", str(markup))).split())


def results(table):
    return [
        part for part in table._scene.layout() if str(part).startswith('<div class="gl-result"')
    ]


@pytest.mark.parametrize(
    ("contract", "slots", "found", "cards"),
    [
        ("pair_adjacent", [7, 3], 2, "7H 7S"),
        ("pair_adjacent", [1, 3], 1, "3D"),
        ("straight_adjacent", [], 3, "5C 6C 7S"),
        ("variety_suit_row_lack", [], 2, "5C 6C"),
        ({"cards": "none", "from_numbers": "3"}, [], 0, "3D"),
        ({"cards": "2", "where": "corners", "sum": "10"}, [], 2, "7H 3D"),
    ],
)
def test_the_cards_that_decide_a_contract_are_found(contract, slots, found, cards):
    cells = read_map(["7H 7S 9D", ". 6C 5C", ". . 3D"])[0]
    contract = (
        built_in()[contract] if isinstance(contract, str) else read_contract("x", 5, contract)
    )
    setting = {"top_number": 10, "protocol": "rulebook", "map_size": 5}
    verdict = Hearing(contract, slots, cells, setting, False).verdict()
    assert verdict.found == found
    assert {NAMES[cells[cell]] for cell in verdict.cells} == set(cards.split())


def test_noble_flood_keeps_judged_contracts_beside_the_map(play_out, screen):
    table, stuck, ringed = gl.play("noble_flood", knobs={"players": 3}, seed=3), 0, 0
    while table.view()["round"] == 1:
        table._draw()
        view, page = table.view(), screen(table).html
        assert not results(table) and "more contracts to take" in page
        if view["phase"] == "place":
            fitting = {move.split()[1] for move in table.legal_actions() if "place" in move}
            cannot = bool(set(view["seats"][0]["hand"]) - fitting)
            assert ("cannot be placed: its suit must match" in page) == cannot
            stuck, ringed = stuck + cannot, ringed + page.count("gl-marked")
        play_out(table, moves=1)
    assert ringed >= 4 and stuck
    (shown,), judged = results(table), table.view()["last_round"]["contracts"]
    assert judged and "rounds left" in table._scene.text()
    for one, part in zip(judged, str(shown).split('class="gl-hearing"')[1:], strict=True):
        assert one["text"] in words_of(part) and one["id"] not in words_of(part).split()[1:4]
        assert ("The ringed cards meet it" if one["met"] else "The best on the map is") in part
    play_out(table, moves=1)
    assert not results(table)


def test_noble_flood_counts_its_rounds_where_they_are_fixed():
    table = gl.play("noble_flood", knobs={"players": 3, "min_rounds": 4}, against="random")
    assert "Round 1 of 6." in table._scene.text()


def test_holdem_shows_a_showdown_that_the_next_hand_would_hide(screen):
    table = gl.play("holdem", against="caller", seed=0)
    assert "All in, for 2,000" in screen(table).html
    table.play("raise 1990")
    while table.view()["hand"] == 1:
        table.play("check")
    settled = table._sitting.table.snapshot()["settled"]
    assert len(settled) > 1 and "the blinds leave a player all in" in results(table)[1]
    for hand, shown in zip(settled, results(table), strict=True):
        assert shown.count("gl-card ") == 9 and shown.count("gl-marked") == 5
        assert all(name_of(hole + hand["board"]) in shown for hole in hand["hole"])


def test_holdem_calls_an_all_in_an_all_in():
    table = gl.play("holdem", against="caller", seed=0)
    table.play("All-in")
    assert table._scene.log()[:2] == ["You: all in, for 2,000", "caller: call 1,980, all in"]


@pytest.mark.parametrize(
    ("cards", "name"),
    [
        ("AS 9D 7C 4H 3S 2D JC", "ace high"),
        ("9S 9D 7C 4H 3S 2D JC", "a pair of 9s"),
        ("9S 9D 7C 7H 3S 3D JC", "two pair, 9s and 7s"),
        ("KS KD KC 7H 4S 3D JC", "three kings"),
        ("AS 2D 3C 4H 5S 9D JC", "a straight to the 5"),
        ("AS KD QC JH 10S 9D 2C", "a straight to the ace"),
        ("QS 9S 7S 4S 2S AD AC", "a flush, queen high"),
        ("2S 2D 2C AH AS 9D JC", "a full house, 2s over aces"),
        ("8S 8D 8C 8H AS 9D JC", "four 8s"),
        ("9S 8S 7S 6S 5S 10D JC", "a straight flush to the 9"),
    ],
)
def test_a_hand_is_named(cards, name):
    assert name_of(cards.split()) == name_of(best_five(cards.split())) == name


def test_liars_dice_reveals_whether_each_bid_was_true(screen):
    table, verdicts = gl.play("liars_dice", against="odds", knobs={"dice": 2}, seed=2), set()
    while not table.over:
        view = table.view()
        table.play("liar" if view["bids"] else "bid 2 3")
        if table.view()["rounds"] == view["rounds"]:
            assert re.search(
                "You bid two 3s.* odds bids [a-z]+ [1-6]s", words_of(screen(table).html)
            )
            continue
        call, (shown,) = table.view()["last_call"], results(table)
        counting = sum(die in (1, call["bid"][1]) for cup in call["dice"] for die in cup)
        assert shown.count("gl-marked") == call["showing"] <= counting
        assert shown.count("<circle") == sum(map(sum, call["dice"]))
        verdicts.add(true := call["showing"] >= call["bid"][0])
        assert f"the bid was {str(true).lower()}" in shown
    won = sorted(table.view()["games_won"])
    assert len(verdicts) == 2 and f"by {won[1]} games to {won[0]}" in table._scene.outcome()


def test_the_dilemma_tells_of_flips_and_explains_a_forfeit():
    knobs = {"noise": 1, "min_rounds": 2, "max_rounds": 2}
    table = gl.play("dilemma", against="cooperator", knobs=knobs)
    table.play("cooperate")
    said = "noise flipped your move to defect, and cooperator's arrived as defect"
    assert said in words_of(results(table)[0])
    table.play("cooperate")
    assert table._scene.outcome() == (
        "Both forfeit, at 2 to 2: the higher total is below the bar of 4 for 2 rounds. "
        "Noise flipped 2 of your moves and 2 of cooperator's moves."
    )


def test_what_lien_says_will_land_is_what_lands():
    dice, cut = random.Random(1), 0
    for seed in range(12):
        table = gl.start("lien", seed=seed, knobs={"may_walk": True, "chips": 25})
        while not table.over:
            moves = [move for move in table.legal_actions() if move != "walk"]
            move, seat, before = dice.choice(moves), table.to_act, table.snapshot()
            verb, *line = move.split()
            seen = verb in ("play", "chain") and "at" not in line and preview(table, line)
            table.play(move)
            if seen and (said := re.fullmatch(r"(take|win back) (\d+)", seen.brief)):
                chips = [one["seats"][seat] for one in (before, table.snapshot())]
                gain = sum(chips[1][pile] - chips[0][pile] for pile in ("stack", "take_pile"))
                assert gain == int(said[2]), (move, seen)
                cut += ";" in seen.how
    assert cut > 20


def test_a_game_of_piles_is_drawn_as_cards_with_its_secrets_face_down(screen):
    table = gl.play(NightMarket, seed=1)
    page, view = screen(table).html, table.view()
    assert page.count("gl-named") == len(view["hand"][0]) + len(view["market"])
    assert "None" not in page and f"cost {view['market'][0].cost}" in page
    table = gl.play(Lighthouse, seed=1)
    roles = [role for role in table.view()["role"] if role]
    assert len(re.findall('gl-named">(?:keeper|wrecker)', screen(table).html)) == len(roles) < 7


@pytest.mark.parametrize("game", ["lien", loose.donation], ids=["lien", "a variant"])
def test_a_person_sits_against_the_learner_and_resumes(game, play_out):
    table = play_out(gl.play(game, against="learner(practice=300)", seed=1), moves=2)
    again = gl.play(game, resume=True)
    assert again.view() == table.view() and play_out(again).over


def test_running_the_cell_again_offers_the_unfinished_sitting(screen, play_out):
    terms = {"against": "earl", "seed": 3, "seat": "guest", "knobs": {"chips": 40}, "buy_in": 80}
    assert "unfinished" not in screen(gl.play("lien", **terms)).html
    first = play_out(gl.play("lien", **terms), moves=3)
    second = gl.play("lien", **terms)
    unplayed, shown = second.path, screen(second)
    assert "You left a sitting against Earl unfinished" in shown.html
    shown.click("Go on with it")
    assert (second.path, second.view()) == (first.path, first.view())
    assert not unplayed.exists() and "unfinished" not in shown.html
    printed = re.search("Saved as (.*?)<", shown.html)[1]
    play_out(gl.play("lien", against="taker"), moves=1)  # a later one, with other terms
    for resume in (True, printed, str(Path(*Path(printed).parts[1:]))):
        assert gl.play("lien", resume=resume, **terms).path == first.path
    with pytest.raises(gl.InputError, match="was begun with chips 40, not 45"):
        gl.play("lien", resume=printed, **terms | {"knobs": {"chips": 45}})
    with pytest.raises(gl.InputError, match=r"Did you mean 'sittings.*lien'\?"):
        gl.load("sittings")


def test_a_question_is_shown_with_its_choices(screen):
    table = gl.play(uncompiled(Bouquet), seed=1, seat=1)
    shown = screen(table)
    assert "Pick a flower for your vase." in shown.html and "stays sealed" in shown.html
    assert "answered" not in shown.html and "Choose 1." in table._scene.prompt()
    assert table.view()["vase"] == [[], [], []]
    shown.click(pick := table.legal_actions()[0])
    assert table.view()["vase"][1] == list(pick.arguments)
