import json
from pathlib import Path

import pytest

import gamelab as gl
from gamelab.games import NAMES, rulebook
from gamelab.runs.match_file import Match
from gamelab.runs.replay import Replay

# Written by format version 1. Every later version must still verify them.
KEPT = sorted(Path(__file__).with_name("match_files").glob("*.json"))


def first_replay(game, **options):
    run = gl.sweep(game, bots=rulebook(game).default_bots[:1], deals=2, seed=7, **options)
    return run.replay(run.games.game_id[1])


@pytest.fixture
def edited(tmp_path):
    """Verifies the kept match of liar's dice, with some fields changed."""
    match = json.loads(next(path for path in KEPT if path.stem == "liars_dice").read_text())

    def verify(**changes):
        changes = {k: v(match[k]) if callable(v) else v for k, v in changes.items()}
        (tmp_path / "match.json").write_text(json.dumps(match | changes))
        return gl.verify(tmp_path / "match.json")

    return verify


@pytest.mark.parametrize("name", ["holdem", "dilemma", "liars_dice"])
def test_kept_files_still_verify(name):
    verdict = gl.verify(next(path for path in KEPT if path.stem == name))
    assert verdict.ok and "is verified" in str(verdict)


@pytest.mark.parametrize("duplicate", [False, True])
@pytest.mark.parametrize("game", NAMES)
def test_every_game_exports_and_verifies(game, duplicate, tmp_path):
    replay, path = first_replay(game, duplicate=duplicate), tmp_path / "new" / "match.json"
    replay.export(path)
    match = json.loads(path.read_text())
    assert (match["game"], match["seed"], match["deal"]) == (game, 7, 1)
    assert match["moves"] == replay.actions
    assert gl.verify(path).ok


def test_a_file_needs_no_bot_and_keeps_its_knobs(tmp_path):
    def sly(view, actions, rng):
        return actions[view["rounds"] % 2]

    lineups, vary = [(sly, "generous")], {"generous.forgive": [0.5], "noise": [0.3]}
    run = gl.sweep("dilemma", lineups=lineups, vary=vary, deals=1)
    run.replay(run.games.game_id[0]).export(tmp_path / "match.json")
    assert json.loads((tmp_path / "match.json").read_text())["knobs"]["noise"] == 0.3
    assert gl.verify(tmp_path / "match.json").ok


def test_an_unfinished_game_with_luck_of_its_own_says_so(tmp_path):
    rules = rulebook("liars_dice")
    replay = Replay(Match(rules, rules.setting(), -5, ["bid 1 1"], ["a", "b"], seed=0, deal=0))
    replay.export(tmp_path / "match.json")
    verdict = gl.verify(tmp_path / "match.json")
    assert verdict.ok and "no known seed" in str(verdict) and "unfinished" in str(verdict)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"moves": lambda m: [m[0], m[0], "nonsense"]}, "move 2, by seat 1, is illegal: bid"),
        ({"moves": lambda m: [*m, "liar"]}, "the game is over"),
        ({"moves": lambda m: m[:3]}, "move 4 is missing"),
        ({"result": lambda r: r | {"winner": 1 - r["winner"]}}, "they give winner"),
        ({"result": lambda r: r | {"scores": [2, 2]}}, "the file says [2, 2]"),
        ({"result": lambda r: r | {"length": 1}}, "they give length"),
        ({"result": None}, "gives no result"),
        ({"knobs": {"games_to_win": 3}}, "is missing"),
        ({"seed": 12345}, "give other luck"),
        ({"deal": 10**30}, "give other luck"),
        ({"luck": "0" * 16}, "give other luck"),
    ],
)
def test_a_changed_file_fails_and_says_where(edited, changes, cause):
    verdict = edited(**changes)
    assert not verdict.ok and not verdict and cause in str(verdict)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"format": "other"}, "not a match file"),
        ({"version": 2, "moves": 5}, "newer gamelab"),
        ({"rules_version": "0"}, "version 0 of the rules"),
        ({"moves": "liar"}, "moves must be a list of text"),
        ({"moves": [1]}, "moves must be a list of text"),
        ({"luck": "xyz"}, "16 hexadecimal digits"),
        ({"seed": True}, "seed must be a whole number"),
        ({"result": {"winner": 0}}, "result must be"),
        ({"lineup": ["odds"]}, "must name 2 seats"),
        ({"knobs": {"dice": 0}}, "dice must be"),
        ({"knobs": {"dyce": 5}}, "Did you mean 'dice'"),
    ],
)
def test_a_malformed_file_is_bad_input(edited, changes, cause):
    with pytest.raises(gl.InputError, match=cause):
        edited(**changes)


@pytest.mark.parametrize("text", ["", "{", "[]", "[" * 10**5, '{"seed": 1, "seed": 2}'], ids=len)
def test_other_text_is_not_a_match_file(text, tmp_path):
    (tmp_path / "match.json").write_text(text)
    with pytest.raises(gl.InputError, match="not a match file"):
        gl.verify(tmp_path / "match.json")


def test_code_that_a_file_names_is_never_run(edited, tmp_path):
    code = tmp_path / "mine.py"
    code.write_text(f"open({str(tmp_path / 'ran')!r}, 'w').close()\nthing = 1\n")
    with pytest.raises(gl.InputError, match="never runs code"):
        edited(game=f"{code}:thing")
    assert edited(lineup=[f"{code}:thing", "odds"], seed=None).ok
    assert not (tmp_path / "ran").exists()


def test_the_game_passed_in_must_be_the_files():
    with pytest.raises(gl.InputError, match="match of 'dilemma', not of holdem"):
        gl.verify(KEPT[0], game="holdem")


def test_a_file_saved_on_windows_verifies(tmp_path):
    (tmp_path / "match.json").write_text(KEPT[0].read_text(), "utf-8-sig", newline="\r\n")
    assert gl.verify(tmp_path / "match.json").ok


def test_exports_that_cannot_be_made_name_the_cause(tmp_path):
    with pytest.raises(gl.InputError, match="format for poker hands"):
        first_replay("dilemma").export(tmp_path / "match.phhs")
    with pytest.raises(gl.InputError, match="Cannot write"):
        first_replay("dilemma").export(tmp_path)
