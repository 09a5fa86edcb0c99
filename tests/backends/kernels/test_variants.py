import random
import subprocess
import sys
from pathlib import Path

import loose
import pytest
from pandas.testing import assert_frame_equal

import gamelab as gl
from gamelab import games

QUIET = {"progress": False, "jobs": 1}
DONATION = """
import gamelab as gl

def payoff(knobs, mine, theirs):
    return GIFT * (1 - theirs) - (1 - mine)

mine = gl.variant("dilemma", "mine", rules={"payoff": payoff})
"""


def rows(run, game):
    own = set(run.plan.settings[0]) - set(games.rulebook(game).knobs)
    return run.seats.drop(columns=["game_id", *own], errors="ignore")


@pytest.mark.parametrize(
    ("game", "variant"),
    [("lien", loose.lien), ("liars_dice", loose.dice), ("holdem", loose.holdem)],
)
def test_a_variant_that_restates_the_rules_gives_the_games_own_rows(game, variant):
    own, usual = (gl.sweep(one, deals=30, **QUIET) for one in (variant, game))
    assert_frame_equal(rows(own, game), rows(usual, game))


@pytest.mark.slow
def test_the_code_that_describe_shows_is_the_usual_rule():
    forecast = gl.variant("forecast", "again", rules={"miss": loose.described("forecast")["miss"]})
    placements = {"placement": ["first", "second", "all"]}
    for game, variant, vary in (
        ("noble_flood", loose.flood, placements),
        ("forecast", forecast, None),
    ):
        own, usual = (
            gl.sweep(one, vary=vary, bots=["random"], deals=20, **QUIET) for one in (variant, game)
        )
        assert_frame_equal(rows(own, game), rows(usual, game))


def test_noble_floods_cards_go_where_the_variant_says():
    def places(card, wild=None):
        setup = {"map": ["5H . 7S"], "wildcard": wild, "seats": [{"hand": card}]}
        moves = gl.start(loose.flood, knobs={"changed": True}, setup=setup).legal_actions()
        return {"".join(move.split()[2:]) for move in moves if move.startswith("place")}

    by_five, between, by_seven = {"33", "42", "53"}, {"44"}, {"35", "46", "55"}
    assert places("6D") == by_five | between | by_seven
    assert places("4D") == by_five | between
    assert places("6H") == by_seven
    assert places("5D") == places("2C") == set()
    assert places("6H", wild="H") == by_seven  # the wild five has every suit
    assert places("2C", wild="2") == by_five | between | by_seven


@pytest.mark.slow
def test_noble_floods_points_and_penalty_are_the_variants():
    seats = [
        {"hand": "4D", "contracts": [{"id": "pair", "slots": [3, 7]}]},
        {"hand": [], "contracts": [{"id": "one_number", "slots": [9]}]},
    ]
    setup = {"map": ["7H 7S 3H"], "wildcard": "9", "seats": seats}
    scores = {}
    for changed in (False, True):
        table = gl.start(loose.flood, knobs={"players": 2, "changed": changed}, setup=setup)
        table.play(table.legal_actions()[0])
        scores[changed] = [seat["score"] for seat in table.snapshot()["seats"]]
    # A pair is printed 3 and asks for two cards; one number is printed 2 and asks for one.
    assert scores == {False: [3, -5], True: [302, -2001]}


def test_the_smaller_miss_by_the_variants_rule_wins_a_forecast():
    def miss(knobs, prediction, truth):
        return truth - prediction if prediction <= truth else knobs.over * (prediction - truth)

    bust = gl.variant("forecast", "bust", rules={"miss": miss}, knobs={"over": gl.Knob(10)})
    for game, winner in (("forecast", 0), (bust, 1)):
        table = gl.start(game, knobs={"rounds": 1}, setup={"future": [50]})
        table.play("predict 51")
        table.play("predict 45")
        assert table.winner == winner


@pytest.mark.parametrize(
    ("variant", "vary"),
    [
        (loose.dice, {"exact": [False, True], "opposites": [False, True]}),
        (loose.holdem, {"climb": [1, 9]}),
        (loose.flood, {"changed": [True]}),
        (loose.donation, {"gift": [0.5, 4.0]}),
    ],
)
def test_every_bot_plays_by_the_rules_in_force_and_its_games_replay(variant, vary):
    run = gl.sweep(variant, vary=vary, deals=5, **QUIET)
    for game in random.Random(0).sample(list(run.games["game_id"]), 5):
        assert run.replay(game).actions


def test_the_payoffs_and_the_blinds_are_the_variants():
    run = gl.sweep(
        loose.donation,
        knobs={"noise": 0},
        lineups=[["cooperator", "defector"]],
        deals=2,
        duplicate=False,
        **QUIET,
    )
    length = run.games["length"][0]
    assert list(run.seats["score"][:2]) == [-length, 3 * length]
    table = gl.start(loose.holdem, knobs={"climb": 2})
    first = table.snapshot()["blinds"]
    table.play("fold")
    assert table.snapshot()["blinds"] == [3 * blind for blind in first]


def test_a_wild_face_counts_as_every_face():
    table = gl.start("liars_dice", knobs={"wild_face": 6}, setup={"dice": [[6, 2], [6, 3]]})
    table.play(next(action for action in table.legal_actions() if action.split()[1:] == ["3", "2"]))
    table.play("liar")
    assert table.snapshot()["last_call"]["showing"] == 3


def test_a_variant_may_count_any_die():
    setup = {"dice": [[5, 2], [5, 3]]}
    table = gl.start(loose.dice, knobs={"opposites": True}, setup=setup)
    table.play(next(action for action in table.legal_actions() if action.split()[1:] == ["3", "2"]))
    table.play("liar")
    assert table.snapshot()["last_call"]["showing"] == 3


def test_a_file_of_it_runs_from_toml_and_its_version_follows_its_code(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("mine.py").write_text(DONATION.replace("GIFT", "3"))
    Path("mine.toml").write_text('game = "mine.py:mine"\nbots = ["pavlov"]\ndeals = 4')
    run = gl.sweep_file("mine.toml", out="run", **QUIET)
    stored, game = gl.load("run"), run.games["game_id"][0]
    assert_frame_equal(stored.seats, run.seats)
    stored.replay(game, using="mine.py:mine").export("match.json")
    assert gl.verify("match.json", game="mine.py:mine").ok
    assert len(gl.sweep_file("mine.toml", out="run", deals=6, **QUIET)) > len(run)
    Path("mine.py").write_text(DONATION.replace("GIFT", "40"))
    with pytest.raises(gl.InputError, match="version of the rules"):
        gl.sweep_file("mine.toml", out="run", deals=8, **QUIET)


def test_the_tuner_turns_a_variants_own_knob():
    found = gl.tune(
        loose.donation,
        vary={"gift": [2.0, 3.0, 9.0]},
        targets={"mean_score": (800, 10**4)},
        bots=["cooperator"],
        deals=50,
        **QUIET,
    )
    assert found.changes == {"gift": 9.0}


def unknown_name(knobs, rounds):
    return knobs.barr * rounds


def text(knobs, rounds):
    return "high"


def chance(knobs, rounds):
    return random.random()


@pytest.mark.parametrize(
    ("rules", "cause"),
    [
        ({"barr": text}, "Did you mean 'bar'"),
        ({"bar": 3}, r"bar\(knobs, rounds\) must be a function"),
        ({"bar": lambda knobs: 1}, r"bar\(knobs, rounds\) takes those arguments"),
        ({"bar": lambda rounds, knobs: 1}, "takes those arguments"),
        ({"bar": chance}, "may not draw random numbers"),
        ({"bar": unknown_name}, r"test_variants.py, line \d+.*barr"),
        ({"bar": text}, r"rule bar"),
        ({"bar": lambda knobs, rounds: 1 / (rounds - rounds)}, r"rule bar \(test_variants.py"),
    ],
)
def test_a_bad_rule_is_named(rules, cause):
    with pytest.raises((gl.InputError, gl.PlayError), match=cause):
        gl.sweep(gl.variant("dilemma", "bad", rules=rules), bots=["pavlov"], deals=2, **QUIET)


def test_a_new_process_loads_a_variant_from_disk():
    call = "gl.sweep(loose.donation, bots=['pavlov'], deals=2, progress=False).seats.to_csv()"
    here = eval(call)
    there = subprocess.run(
        [sys.executable, "-c", f"import gamelab as gl, loose; print({call}, end='')"],
        cwd=Path(loose.__file__).parent,
        capture_output=True,
        text=True,
        check=True,
    )
    assert there.stdout == here and "Compiling" not in there.stderr
