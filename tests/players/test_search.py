import pytest
from small_games import Noughts, perfect
from toys import Throw

import gamelab as gl
from gamelab.engine.bots import read_label
from gamelab.games import rulebook


def sweep(game, **options):
    return gl.sweep(game, **{"deals": 20, "progress": False, "jobs": 1} | options)


def game_of(actions, play, **members):
    members |= {"legal_actions": lambda self: list(actions), "play": play}
    return type("Toy", (gl.Game,), {"start": lambda self: None, **members})


def test_it_never_loses_noughts_and_crosses_to_perfect_play():
    searcher = "search(budget=10000)"
    run = sweep(Noughts, lineups=[(searcher, perfect), (perfect, searcher)], deals=25)
    assert run.games["winner"].isna().all()


def test_a_small_budget_proves_a_forced_block():
    rules, cells = rulebook(Noughts), [2, 0, 2, 1, 0, 0, 0, 1, 0]
    for seed in range(50):
        table = gl.start(Noughts, seed=seed, setup={"cells": cells, "marks": 4})
        assert rules.player(rules.bot("search(budget=40)"), table, 0)() == "1"


def test_in_plain_python_it_proves_a_win_that_random_playouts_hide():
    """Taking 1 or 2 from 7, only 1 wins. After 2, most moves win, but the best reply does not."""

    def play(self, action):
        self.length += int(action)
        if self.length >= 7:
            return self.finish(self.to_act)
        self.to_act = 1 - self.to_act

    run = sweep(game_of("12", play), bots="search(budget=200)", deals=10)
    assert (run.games["winner"] == 0).all()


def test_it_tries_every_move_for_a_win_in_one():
    wide = game_of([*map(str, range(150))], lambda self, action: self.finish(int(action != "7")))
    assert (sweep(wide, bots="search(budget=5)", deals=3).games["winner"] == 0).all()


def gamble(self, action):
    """The seat ends last, behind two who tie; or it has a 30% win."""
    self.scores = [0, 5, 5] if action == "last" else [0, 0, 0]
    self.finish(None if action == "last" else 0 if self.rng.random() < 0.3 else 1)


def partner(self, action):
    self.finish([0, 2] if action == "help" else [] if action == "wreck" else [1, 3])


def points(self, action):
    self.scores[0] = int(action) + int(self.rng.integers(3))
    self.finish(0 if action == "1" and self.objective == "score" else self.seats - 1 or None)


STRONG = pytest.mark.parametrize(
    "bot", ["search(budget=200)", "learner(practice=3000, trainings=2)"]
)


@STRONG
def test_a_chance_to_win_beats_coming_last_while_others_tie(bot):
    games = sweep(game_of(["last", "gamble"], gamble, seats=3), bots=bot).games
    assert games["winner"].notna().all()


@STRONG
def test_it_wins_with_its_partner(bot):
    run = sweep(game_of(["wreck", "lose", "help"], partner, seats=4), bots=bot)
    assert run.summary("win_rate", by="seat")["estimate"].tolist() == [1, 0, 1, 0]


@STRONG
@pytest.mark.parametrize(
    "members", [{"seats": 1}, {"seats": 2}, {"objective": "score"}], ids=["solo", "lost", "score"]
)
def test_it_plays_for_score_when_that_is_the_aim_or_all_that_is_left(bot, members):
    seats = sweep(game_of("159", points, **members), bots=bot).seats
    assert (seats.query("seat == 0")["score"] >= 9).all()


def test_it_cannot_prove_anything_of_a_move_that_the_other_seat_does_not_see():
    def redeal(self, seat):
        self.thrown = [str(self.rng.choice(self.legal_actions())) for _ in self.thrown]

    rules = rulebook(type("Hidden", (Throw,), {"redeal": redeal}))
    tables = (rules.table(rules.setting(), luck) for luck in range(20))
    assert "dud" not in {rules.player(rules.bot("search(budget=100)"), one, 0)() for one in tables}


def maze(self, action):
    """Seat 0 takes a draw, or needs twelve steps left in a row."""
    self.length += 1
    if action == "right" or self.length == 12:
        self.finish(0 if action == "left" else None if self.length == 1 else 1)


def lefty(view, actions, rng):
    return "left"


def test_its_playouts_can_be_any_bots():
    lineups = [("search(budget=20)", lefty), ("search(budget=20, playout=lefty)", lefty)]
    run = sweep(game_of(["left", "right"], maze), lineups=lineups, deals=5)
    assert run.summary("win_rate", by="bot_0", where={"seat": 0})["estimate"].tolist() == [0, 1]


def cooperative(view, actions, rng):
    return "cooperate"


@pytest.mark.parametrize("playout", ["grudger(patience=2, without=defect)", "cooperative"])
def test_a_stored_run_replays_with_its_playout_bot(playout, tmp_path):
    lineups, knobs = [(f"search(budget=4, playout={playout})", cooperative)], {"min_rounds": 3}
    run = sweep("dilemma", lineups=lineups, knobs=knobs | {"max_rounds": 3}, out=tmp_path, deals=2)
    game_id = run.games["game_id"][1]
    again = gl.load(tmp_path).replay(game_id, using=cooperative)
    assert again.actions == run.replay(game_id).actions
    assert f"playout={playout})" in str(again)


def test_a_label_holds_other_labels():
    label = "search(budget=9, playout=learner(against=builder(chain=4), practice=5))"
    assert read_label(label)[1]["playout"] == "learner(against=builder(chain=4), practice=5)"
    bot = rulebook("lien").bot(gl.without(label, "hold"))
    assert [one.name for one in bot.with_helpers] == ["search", "learner", "builder"]
    assert rulebook("lien").bot(bot.label) == bot


@pytest.mark.parametrize(
    ("label", "cause"),
    [
        ("search(playout=search)", "cannot play its playouts with search"),
        ("search(playout=lerner)", "Unknown bot 'lerner'.*learner"),
        ("search(playouts=learner)", "Unknown parameter 'playouts'.*playout"),
        ("builder(playout=learner)", "Unknown parameter 'playout'"),
        ("learner(trainings=0)", "learner.trainings must be"),
    ],
)
def test_a_bad_label_is_refused(label, cause):
    with pytest.raises(gl.InputError, match=cause):
        sweep("lien", bots=label)
