import pytest

import gamelab as gl


@pytest.fixture
def line(tmp_path):
    path = tmp_path / "line.csv"
    path.write_text("day,price,volume\n" + "".join(f"d{n},{2 * n},7\n" for n in range(40)))
    return {"series": path, "column": "price"}


def test_the_trend_wins_every_round_on_a_straight_line(line):
    run = gl.sweep("forecast", knobs=line, lineups=[("last", "trend")], deals=30, progress=False)
    assert run.summary("mean_score", by="bot")["estimate"].tolist() == [0, 5]
    assert run.summary("mean_error", by="bot")["estimate"].tolist() == pytest.approx([2, 0])
    assert run.summary("mean_payout", by="bot")["estimate"].tolist() == [-1, 1]


def test_the_deal_picks_any_starting_point_that_fits(line):
    starts = {gl.start("forecast", knobs=line, deal=n).view(0)["values"][0] for n in range(200)}
    assert starts == set(range(0, 32, 2))


def test_a_seat_sees_neither_later_values_nor_the_pending_prediction():
    def second_seats_view(future, prediction):
        table = gl.start("forecast", setup={"future": future})
        table.play(f"predict {prediction}")
        return table.view(1), table.legal_actions()

    assert second_seats_view([1, 2, 3, 4, 5], 7) == second_seats_view([9, 9, 9, 9, 9], -3.5)


def test_equally_close_predictions_win_nothing():
    table = gl.start("forecast", knobs={"rounds": 1}, setup={"future": [0.2]})
    for move in ("predict nan", "predict", "guess 3", "predict 1e999"):
        with pytest.raises(gl.IllegalAction, match="finite number"):
            table.play(move)
    table.play("predict 0.1")
    table.play("predict 0.3")
    assert (table.over, table.winner) == (True, None)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"column": ""}, "columns price, volume. Name one"),
        ({"column": "prise"}, "Did you mean 'price'"),
        ({"column": "day"}, "day holds no numbers"),
        ({"window": 36}, "has 40 values"),
        ({"series": None}, "no series"),
    ],
)
def test_a_series_that_cannot_be_played_is_refused(line, change, message):
    with pytest.raises(gl.InputError, match=message):
        gl.sweep("forecast", knobs=line | change, deals=1)


def test_a_stored_run_replays_without_its_file(line, tmp_path):
    run = gl.sweep("forecast", knobs=line, deals=2, out=tmp_path / "run", progress=False)
    line["series"].unlink()
    assert len(gl.load(tmp_path / "run").replay(run.games["game_id"][0]).actions) == 10
