import pytest

import gamelab as gl
from gamelab import games


@pytest.mark.parametrize("game", games.NAMES)
def test_every_game_passes_the_whole_suite(game):
    findings = gl.check_game(game, deals=3)
    assert findings.ok, findings
    assert not findings.skipped


@pytest.mark.parametrize("game", games.NAMES)
def test_search_beats_the_weakest_play(game):
    weak = "random" if "random" in games.rulebook(game).bots else "mean"
    run = gl.sweep(game, lineups=[("search", weak)], deals=40, progress=False)
    wins = run.summary("win_rate", by="seat")["estimate"]
    assert wins[0] > wins[1:].max()


@pytest.mark.parametrize("bot", ["search(budget=30)", "learner(practice=2000)"])
@pytest.mark.parametrize("game", games.NAMES)
def test_hidden_things_never_change_a_strong_bots_move(game, bot):
    rules = games.rulebook(game)
    strong, table, redealt = rules.bot(bot), gl.start(game, seed=2), 0
    for number in range(12):
        if table.over:
            break
        seat = table.to_act
        other = table.determinized(seat, number)
        redealt += other.snapshot() != table.snapshot()
        move = rules.player(strong, table, seat)()
        assert rules.player(strong, other, seat)() == move
        table.play(move)
    assert redealt
