import re
from pathlib import Path

import matplotlib
import pandas as pd
import pytest
from pypdf import PdfReader

import gamelab as gl
from gamelab.charts import fonts
from gamelab.games.noble_flood.contracts import points_for
from gamelab.games.noble_flood.rules import penalty_for
from gamelab.studies.noble_flood.reporting import page_of

FEW = ["pair", "trio", "flush", "straight", "row_suit", "one_number"]


def sweep(deals=200, **arguments):
    return gl.sweep("noble_flood", seed=1, deals=deals, progress=False, **arguments)


@pytest.fixture(scope="module")
def scores(designers_run):
    return gl.score_contracts(designers_run)


@pytest.fixture
def own_scores(tmp_path):
    (tmp_path / "own.csv").write_text("contract,cards,numbers,where\n=$a$_run,2,run,path\n")
    knobs = {"contracts": [*FEW, tmp_path / "own.csv"], "players": 2, "top_number": 8}
    return gl.score_contracts(sweep(knobs=knobs))


def test_points_round_halves_up_and_penalties_round_up_exactly():
    assert [points_for(p) for p in (0, 1 / 18, 0.06, 0.5, 5 / 6, 1)] == [10, 10, 9, 6, 3, 1]
    assert [penalty_for(points, 0.6) for points in (1, 5, 9, 10)] == [6, 3, 1, 0]
    assert penalty_for(5, 2.2) == 11


def test_scores_sit_beside_the_published_points(scores):
    columns = ["contract", "chance", "low", "high", "points", "penalty", "published_points", "flag"]
    assert list(scores.columns) == [
        *columns,
        "severity",
        "flag_rank",
        "name",
        "present_points",
        "verdict",
    ]
    assert ((scores["points"] - scores["published_points"]).abs() <= 1).sum() == 42
    assert list(scores["penalty"]) == [penalty_for(points, 0.6) for points in scores["points"]]


def test_each_flag_is_raised_exactly_when_it_applies(designers_run, scores):
    def flagged(words):
        return list(scores["flag"].str.contains(words))

    assert flagged("under 10%") == list(scores["chance"] < 0.1)
    assert flagged("over 90%") == list(scores["chance"] > 0.9)
    straddles = scores["low"].map(points_for) != scores["high"].map(points_for)
    assert flagged("straddles") == list(straddles)
    apart = gl.score_contracts(designers_run, pool=[]).groupby("contract", sort=False)["points"]
    assert flagged("players") == list(apart.nunique() > 1)
    assert all(0 < sum(flagged(w)) < 43 for w in ("under", "over", "straddles", "players"))


def test_flags_are_ranked_by_their_worse_fault(designers_run, scores):
    each = gl.score_contracts(designers_run, pool=[])
    ends = each.groupby("contract", sort=False)
    ranked = scores.set_index("contract").sort_values("flag_rank")
    assert ranked["severity"].is_monotonic_decreasing and ranked["flag_rank"].iloc[0] == 1
    rare = ranked.loc["royal_flush_adjacent"]  # it holds on about one map in a hundred
    assert rare["severity"] == pytest.approx(1 - rare["high"] / 0.1) and rare["flag_rank"] <= 3
    swing = ends["low"].max() - ends["high"].min()
    assert ranked.loc["flush_any", "severity"] == swing["flush_any"] > 0.5
    # Scored for its own player count, a contract can only be too rare or too sure.
    outside = (each["high"] < 0.1) | (each["low"] > 0.9)
    assert list(each["flag_rank"].notna()) == list(outside)
    assert list(each.groupby("players")["flag_rank"].min()) == [1] * 4


def test_a_report_opens_with_the_contracts_to_rescore_by_their_own_points(tmp_path):
    (tmp_path / "own.csv").write_text(
        "contract,points,cards,numbers,from_suits,where,display_name,wording\n"
        "any_pair,4,2,alike,,,Twins,Two of a kind.\nred_run,1,3,run,H D,line,Red River,\n"
        "any_card,1,1,,,,,\n"
    )
    scores = gl.score_contracts(sweep(400, knobs={"contracts": ["base", tmp_path / "own.csv"]}))
    own = scores.tail(3)
    assert list(own["present_points"]) == [4, 1, 1] and list(own["points"]) == [1, 9, 1]
    assert list(own["verdict"]) == ["rescore", "rescore", "keep"]
    page = page_of(own)
    assert page.conclusion == [
        "Rescore 2 of the 3 contracts, starting with “Red River” from 1 point to 9.",
        "Of the rest, 1 has fair points.",
    ]
    assert page.findings[0].sentences[1].startswith("“Twins” from 4 points to 1. Two of a kind.")
    assert page_of(own.tail(1)).conclusion == ["Keep all the points."]
    rungs = gl.plot.contracts(own).get_yticklabels()
    assert {r.get_text() for r in rungs if r.get_fontweight() == "bold"} == {"Twins", "Red River"}
    gl.export_contracts(scores, tmp_path / "fair.csv")
    again = gl.score_contracts(sweep(400, knobs={"contracts": tmp_path / "fair.csv"}))
    assert list(again["present_points"]) == list(scores["points"])


def test_a_card_falls_back_on_a_font_that_has_its_characters(tmp_path, monkeypatch, recwarn):
    """A stand-in for Japanese, which no font that comes with matplotlib has."""
    own = sorted(map(str, Path(matplotlib.get_data_path(), "fonts/ttf").glob("STIX*.ttf")))
    monkeypatch.setattr(fonts, "_installed", lambda: own)
    name = "\N{MATHEMATICAL FRAKTUR SMALL B}"
    (tmp_path / "own.csv").write_text(f"contract,cards,wording\nodd,1,{name * 40}\n", "utf-8")
    gl.print_contracts(tmp_path / "own.csv", tmp_path / "c.pdf", playing_cards=False)
    assert not [one for one in recwarn if "missing from" in str(one.message)]


def test_a_name_and_a_wording_reach_the_card_through_scores_and_an_export(tmp_path):
    (tmp_path / "own.csv").write_text(
        "contract,Display Name,cards,from_numbers,sum,wording\n"
        "dry,<Dry> $pell$,none,1 slot,,Keep every {number} off {the} map.\n"
        "pontoon,,3,,21,\ntrio,Triplets,,,,\n"
    )
    scores = gl.score_contracts(sweep(5, knobs={"contracts": ["base", tmp_path / "own.csv"]}))
    gl.export_contracts(scores.iloc[[2, 9, -2, -1]], tmp_path / "scores.csv")
    path = gl.print_contracts(tmp_path / "scores.csv", tmp_path / "c.pdf", playing_cards=False)
    text = " ".join(PdfReader(path).pages[0].extract_text().split())
    assert re.search(r"<Dry> \$pell\$ Keep every (A|\d+) off \{the\} map\.", text)
    assert "Pontoon Three cards, adding up to exactly 21" in text
    assert "Two-Suit Pair" in text and "Triplets" in text and "_" not in text


def test_other_knobs_and_line_ups_are_kept_apart():
    vary = {"players": [2, 3], "penalty": [0.6, 1.0]}
    lineups = [["random"], ["planner", "random"]]
    table = gl.score_contracts(sweep(20, vary=vary, knobs={"contracts": FEW}, lineups=lineups))
    assert table.groupby(["lineup", "penalty_knob"]).size().tolist() == [6] * 4
    harsh = table.query("penalty_knob == 1")
    assert (harsh["penalty"] == 10 - harsh["points"]).all()
    with pytest.raises(gl.InputError, match="more than once"):
        gl.start("noble_flood", knobs={"contracts": table})


def test_a_contract_that_was_never_taken_has_no_points():
    table = gl.score_contracts(sweep(1), metric="contract_success")
    assert list(table["points"].isna()) == list(table["flag"] == "never taken")
    assert table["points"].isna().any()


def test_a_table_and_its_export_play_at_the_new_points(own_scores, tmp_path):
    gl.export_contracts(own_scores, tmp_path / "scores.csv")
    assert "'=$a$_run" in (tmp_path / "scores.csv").read_text()
    assert own_scores["published_points"].isna().tolist() == [False] * 6 + [True]
    for contracts in (own_scores, tmp_path / "scores.csv"):
        setup = {"row": list(own_scores["contract"])}
        table = gl.start("noble_flood", knobs={"players": 2, "contracts": contracts}, setup=setup)
        assert [card["points"] for card in table.view(0)["row"]] == list(own_scores["points"])


def test_a_stored_run_is_scored_without_its_contract_file(tmp_path):
    (tmp_path / "own.csv").write_text("contract,cards,numbers\nlong_run,6,run\n")
    run = sweep(20, knobs={"contracts": ["base", tmp_path / "own.csv"]}, out=tmp_path / "run")
    (tmp_path / "own.csv").unlink()
    pd.testing.assert_frame_equal(
        gl.score_contracts(gl.load(tmp_path / "run")), gl.score_contracts(run)
    )


def test_sharing_maps_and_slots_removes_the_write_ups_paradox():
    run = sweep(10, vary={"players": [2, 6], "protocol": ["rulebook", "designer"]})
    on_the_same_maps = gl.check_contracts(run)
    pairs = set(zip(on_the_same_maps["stricter"], on_the_same_maps["looser"], strict=True))
    assert ("pair_adjacent", "pair") in pairs and ("pair", "pair_adjacent") not in pairs
    assert on_the_same_maps["ok"].all()
    assert not gl.check_contracts(run, metric="contract_success")["ok"].all()


def test_wrong_points_move_and_then_hold_still(own_scores):
    wrong = own_scores.assign(points=1)
    once = gl.settle_contracts(wrong, deals=100, passes=1, progress=False)
    assert not once.still and "not settled" in repr(once)
    settled = gl.settle_contracts(wrong, deals=100, progress=False)
    assert settled.still
    assert list(settled.scores["points"]) == list(settled.history.iloc[:, -2])
    assert settled.history.loc["flush"].iloc[-1] > 7  # as it is for two players, the run's count


def test_only_a_noble_flood_run_is_scored():
    with pytest.raises(gl.InputError, match="run of noble_flood"):
        gl.score_contracts("base")


@pytest.mark.parametrize(("paper", "inches"), [("A4", (8.27, 11.69)), ("letter", (8.5, 11))])
def test_sheets_are_of_their_paper_and_carry_the_cards_text(own_scores, tmp_path, paper, inches):
    pages = PdfReader(gl.print_contracts(own_scores, tmp_path / "c.pdf", paper=paper)).pages
    assert len(pages) == 5  # 7 contracts, the key, and a deck that stops at 8
    size = float(pages[0].mediabox.width) / 72, float(pages[0].mediabox.height) / 72
    assert size == pytest.approx(inches, abs=0.01)
    text = " ".join(pages[0].extract_text().split())
    last = own_scores.iloc[-1]
    assert f"=$a$ run A run of two cards, sharing an edge. +{last.points}" in text


def test_the_seed_fills_the_slots(tmp_path):
    def printed(seed):
        path = gl.print_contracts(FEW[:2], tmp_path / "c.pdf", seed=seed, playing_cards=False)
        return path.read_bytes()

    assert printed(1) == printed(1) != printed(2)


@pytest.mark.parametrize(
    ("name", "options", "cause"), [("c.png", {}, "a .pdf"), ("c.pdf", {"paper": "A5"}, "paper")]
)
def test_bad_printing_options_write_nothing(tmp_path, name, options, cause):
    with pytest.raises(gl.InputError, match=cause):
        gl.print_contracts("base", tmp_path / name, **options)
    assert not list(tmp_path.iterdir())


def test_settling_weighs_the_player_counts_the_same():
    run = sweep(vary={"players": [2, 6]})
    each = gl.score_contracts(run, pool=[]).groupby("contract", sort=False)["chance"].mean()
    settled = gl.settle_contracts(run, bot="random", deals=200, seed=1, passes=1, progress=False)
    assert list(settled.scores["chance"]) == pytest.approx(list(each))
    assert settled.scores.eval("low < chance < high").all()


def test_no_flag_rests_on_an_unsettled_learner(strength):
    strength.is_weak = lambda bot, setting: True
    lineups = [["learner(practice=100, trainings=2)"], ["random"]]
    run = gl.sweep("noble_flood", lineups=lineups, deals=10, jobs=1, progress=False)
    scores = gl.score_contracts(run)
    is_flagged = (scores["flag"] != "").groupby(scores["rests_on"]).any()
    assert is_flagged.to_dict() == {"": True, "unsettled learner": False}
    assert any("unsettled" in text.get_text() for text in gl.plot.contracts(scores).texts)
