"""Tables of moves, and transcripts' arithmetic."""

import re

import pandas as pd
import pytest
from toys import HighCard

import gamelab as gl
from gamelab import games
from gamelab.backends import base
from gamelab.backends.kernels.rulebook import KernelRulebook

SMALL = {
    "noble_flood": {"knobs": {"players": 3, "contracts": "retired"}},
    "holdem": {"lineups": [("maniac", "random")], "knobs": {"hands": 8}},
    "dilemma": {"lineups": [("generous", "pavlov")], "knobs": {"min_rounds": 5, "max_rounds": 9}},
    "liars_dice": {"lineups": [("odds", "bluffer")], "knobs": {"dice": 2}},
    "lien": {"lineups": [("builder", "board")], "knobs": {"may_walk": True}},
    "forecast": {"lineups": [("trend", "mean")]},
}


def sweep(game, **options):
    return gl.sweep(game, progress=False, **options)


class Steps(gl.Game):
    """Each seat steps twice a turn, for two turns."""

    kind = gl.Knob(1, low=1, high=3)
    players = gl.Knob(2, low=1, high=3)
    seats = "players"

    def start(self):
        self.made = 0

    def legal_actions(self):
        return ["step on"]

    def play(self, action):
        self.scores[self.to_act] += self.kind
        self.made += 1
        self.to_act = self.made // 2 % self.players
        if self.made == 4 * self.players:
            self.finish(0)


@pytest.mark.parametrize("game", games.NAMES)
def test_the_moves_are_those_of_each_replay_and_end_on_its_scores(game, monkeypatch):
    monkeypatch.setattr(base, "_RECORDED_AT_ONCE", 4)  # so that it takes several batches
    run = sweep(game, deals=5, **SMALL[game])
    moves = run.moves(deals=3)
    assert list(moves["game_id"].unique()) == list(run.games["game_id"][:3])
    for game_id, own in moves.groupby("game_id"):
        seats = run.seats[run.seats["game_id"] == game_id].set_index("seat")
        assert list(own["move"]) == run.replay(game_id).actions
        assert list(own["number"]) == list(range(1, len(own) + 1))
        assert list(own.filter(like="score_").iloc[-1]) == list(seats["score"])
        for name in ("bot", "won"):
            assert list(own[name]) == list(seats[name][own["seat"]])
    monkeypatch.setattr(
        KernelRulebook, "compiled_runner", lambda *given: None
    )  # as for a bot in Python
    pd.testing.assert_frame_equal(run.moves(deals=3), moves)


def test_a_turn_is_a_seats_moves_in_a_row_and_knobs_are_columns():
    moves = sweep(Steps, vary={"players": [1, 2], "kind": [3]}, deals=1).moves()
    alone, pair = (own for _, own in moves.groupby("players"))
    assert list(alone["turn"]) == [1, 2, 3, 4] and alone["score_1"].isna().all()
    assert list(pair["turn"]) == [1, 1, 1, 1, 2, 2, 2, 2]
    assert list(pair["score_1"]) == [0, 0, 3, 6, 6, 6, 9, 12]
    assert set(moves["kind"]) == {"step"} and set(moves["kind_knob"]) == {3}


def test_a_stored_run_of_a_compiled_game_needs_its_code(tmp_path):
    run = sweep(HighCard, deals=20, out=tmp_path)
    with pytest.raises(gl.InputError, match=r"using=\[high_card\]"):
        gl.load(tmp_path).moves()
    moves = gl.load(tmp_path).moves(using=HighCard)
    assert list((moves["move"] == "swap").astype(float)) == list(run.seats["swaps"])
    with pytest.raises(gl.InputError, match="deals"):
        run.moves(deals=0)


def test_a_bot_that_plays_differently_the_second_time_is_caught():
    moods = iter(["cooperate"] * 2 + ["defect"] * 2)

    def fickle(view, actions, rng):
        return next(moods)

    knobs = {"min_rounds": 2, "max_rounds": 2}
    run = sweep("dilemma", lineups=[(fickle, "pavlov")], knobs=knobs, deals=1)
    with pytest.raises(gl.InputError, match="went differently this time"):
        run.moves()


def test_liens_detail_and_transcript_show_the_arithmetic():
    def casher(view, actions, rng):
        return "chain 9s 9h 4h" if view["seats"][0]["hand"] else actions[0]

    guest = {"hand": ["9S", "9H"], "hold": ["4H"], "raises": [{"cards": ["6D"], "value": 6}]}
    host = {"board": ["JS", "QC"], "guards": [{"cards": ["7C"], "value": 7}]}
    setup = {"seats": [guest, host], "deck": ["2D", "3D", "5D"]}
    run = sweep("lien", lineups=[(casher, "taker")], setup=setup, knobs={"turn_cap": 2}, deals=1)
    first = run.moves().iloc[0]
    shown = ["move", "kind", "job", "suit", "chain_length", "total", "landed", "score_1"]
    assert list(first[shown]) == ["chain 9S 9H 4H", "chain", "take", "S", 3, 45, 34, 16]
    told = str(run.replay(first["game_id"]))
    assert "take (9 + 6 raised) x 3 = 45, less 11 soaked: 34 lands; host's guards now 0" in told
    assert "\n    host's JS acts: take 3; chips: guest 47+34, host 16+3\n" in told
    assert re.search(r"\n +3 host +draws 2D ", told)


def test_liens_transcript_gives_every_card_drawn_to_its_drawer():
    run = sweep("lien", lineups=[("board", "turtle")], deals=3)
    for game_id, deal in zip(run.games["game_id"], run.games["deal"], strict=True):
        told = str(run.replay(game_id))
        drawn = next(iter(run.blocks.values()))[0].read().row(deal)
        for seat, name in enumerate(["guest", "host"]):
            own = "\n".join(re.findall(rf"(?m)^[ \d]{{4}}{name}.*", told))
            cards = " ".join(re.findall(r"draws((?: \w+[SHCD]\b)+)", own)).split()
            assert len(cards) + 5 == sum(drawn[f"drawn_{seat}"])
