from pathlib import Path

import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import gamelab as gl
from gamelab.inputs.errors import Caution

pytestmark = pytest.mark.filterwarnings("ignore:Do not rely", "ignore:A split on")


def hasty(view, actions, rng):
    """Always rows."""
    return "row"


class Regatta(gl.Game):
    """The first boat past the post wins. Rowing is twice as quick as drifting."""

    players = gl.Knob(2, low=2, high=4)
    post = gl.Knob(12, low=1, high=99)
    tide = gl.Knob(False)
    seats = "players"
    boat = gl.Faction(["Gig", "Punt", "Skiff", "Yawl"])
    bots = [hasty]
    length_unit = "strokes"

    def start(self):
        pass

    def view(self, seat):
        return {"seat": seat}

    def legal_actions(self):
        return ["row", "drift"]

    def play(self, action):
        me = self.to_act
        self.count("called", me, call=action)
        self.scores[me] += self.rng.integers(1, 7 if action == "row" else 3)
        self.to_act = (me + 1) % self.players
        if self.scores[me] >= self.post:
            self.finish(me)


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def opened(text, game=Regatta, **options):
    Path("club.csv").write_text(text, "utf-8")
    return gl.playtests("club.csv", game, **options)


def as_sheet(run):
    """The bots' games, as if people had noted them."""
    games = run.games
    seats = [name[-1] for name in games if name.startswith("bot_")]
    names = {
        f"Seat {s}": games[f"bot_{s}"].where(games[f"bot_{s}"].isna(), f"Pat {s}") for s in seats
    }
    sheet = pd.DataFrame(names | {"Winner": games["winner"], "Length": games["length"]})
    return sheet.assign(**{name: games[name] for name in run.plan.varied}).to_csv(index=False)


@pytest.mark.parametrize(
    "text",
    [
        "Player 1,Player 2,Winner,Length,Score 1,Score 2\nAnn,Bo,Bo,7,9,12\nBo,Ann,draw,8,5,5",
        "seat 0,seat 1,winner,length,score_0,score_1\nAnn,Bo,1,7,9,12\nbo,ANN,-,8,5,5",
        "Seat 1;Seat 2;Won by;Strokes;Points 1;Points 2\nAnn;Bo;2;7;9;12\nBo;Ann;tie;8,0;5;5",
        "#,P1,Score,P2,Score,Winner(s),Length (strokes)\n1,Ann,9,Bo,12,P2,7\n2,Bo,5,Ann,5,none,8",
        "Player,Score,Player,Score,Result,Length,Notes\nAnn,9,Bo,12,bo,7,fun\nBo,5,Ann,5,Draw,8,",
        "Winner,Player 2 score,Player2,Player1,Player 1's score,Game length\n"
        "seat 1,12,Bo,Ann,9,7\n\nnobody,5,Ann,Bo,5,8",
    ],
)
@pytest.mark.filterwarnings("error::gamelab.inputs.errors.Caution")
def test_a_sheet_is_read_however_it_is_kept(text):
    people = opened(text)
    games = people.games.sort_values("length")
    assert games[["bot_0", "bot_1", "length"]].to_numpy().tolist() == [
        ["Ann", "Bo", 7],
        ["Bo", "Ann", 8],
    ]
    assert games["winner"].fillna(-1).tolist() == [1, -1]
    assert people.seats.groupby("bot")["score"].sum().to_dict() == {"Ann": 14, "Bo": 17}


FULL = (
    "Player 1,Player 2,Player 3,Winner,Length,Boat 1,Boat 2,Boat 3,Called 1,Called 2,Post,Tide\n"
    'Ann,Bo,,Ann,6,gig,Punt,,"row, row, drift",3,,yes\n'
    "Bo,Ann,,Punt,?,Gig,Punt,,,,,yes\n"
    "Ann,Bo,Cy,Ann & Cy,11,,,,,,20,\n"
)


def test_knobs_factions_counts_and_gaps():
    people, pool = opened(FULL, knobs={"post": 15}), ["players", "post", "tide"]
    lengths = people.summary("mean_length")
    assert lengths[[*pool, "estimate", "n"]].to_numpy().tolist() == [
        [2, 15, True, 6, 1],
        [3, 20, False, 11, 1],
    ]
    wins = people.summary("win_rate", by="bot", pool=pool).set_index("bot")["estimate"]
    assert wins.to_dict() == {"Ann": 1, "Bo": 0, "Cy": 1}
    boats = people.summary("win_rate", by=["boat", "opponent_boat"])
    assert boats[["boat", "estimate", "n"]].to_numpy().tolist() == [
        ["Gig", 0.5, 2],
        ["Punt", 0.5, 2],
    ]
    calls = people.summary("called", by="call").set_index("call")["estimate"]
    assert calls.to_dict() == {"drift": 0.5, "not noted": 1.5, "row": 1}
    assert "mean_score" not in set(people.summary()["metric"])
    with pytest.raises(gl.InputError, match="needs score here, and no game records that"):
        people.summary("mean_score")
    with pytest.raises(gl.InputError, match="on paper has no moves"):
        people.replay(people.games["game_id"][0])


@pytest.mark.parametrize(
    ("old", "new", "why"),
    [
        (",Punt,?", ",Anne,?", "line 3, column Winner: Unknown winner 'Anne'. Did you mean 'Ann'"),
        (",Punt,?", ",,?", "line 3, column Winner: name the winner"),
        (",Punt,?", ",7,?", "line 3, column Winner: Unknown winner '7'"),
        ("Ann,6", "Ann,six", "line 2, column Length: length: 'six' is not a number"),
        ("Ann,6", "Ann,-6", "line 2, column Length: a length cannot be -6"),
        ("gig", "Gigg", "line 2, column Boat 1: Unknown boat 'Gigg'"),
        ("gig,Punt,", "gig,Punt,Yawl", "line 2, column Boat 3: it holds 'Yawl', but no player"),
        ("Ann,Bo,Cy", "Ann,,Cy", "line 4, column Player 2: the cell is empty"),
        (",20,", ",200,", "line 4, column Post: post must be a whole number from 1 to 99"),
        ("Ann,Bo,,Ann", "Ann,Ann,,Ann", "line 2, column Winner: Ann is in two seats"),
        ("Post,", "Strokes,", "columns Length and Strokes hold the same thing"),
        ("Boat 3", "Boat 4", "column Boat 4 fits no player's seat"),
        ("Winner", "Champion", "the header needs the columns winner"),
        ("Player", "Rower", "needs a column for each player"),
    ],
)
def test_a_bad_cell_is_named_by_row_and_column(old, new, why):
    with pytest.raises(gl.InputError, match=why):
        opened(FULL.replace(old, new))


def test_nothing_is_left_out_in_silence():
    with pytest.warns(Caution) as said:
        people = opened(
            "Date,Player 1,Player 2,Winner,Length (minutes),Fun\n1 May,Ann,Bo,Ann,40,5\n"
            "#2 May,Ann,Bo,Ann,40,5\n3 May,,,,,\nTotal,,,1,40,\n# 4 May,Bo,Ann,Ann,,\n"
        )
    said = " ".join(str(one.message) for one in said)
    for part in ("Length (minutes), Fun", "line 4 has no", "line 5 is taken for a sum", "line 6"):
        assert part in said
    assert len(people) == 2 and list(people.sittings["Fun"]) == ["5", "5"]


def test_a_workbook_has_a_sheet_for_each_night():
    night = pd.DataFrame({"Player 1": ["Ann"], "Player 2": ["Bo"], "Winner": ["Bo"]})
    with pd.ExcelWriter("club.xlsx") as book:
        for name in ("May", "June"):
            night.to_excel(book, sheet_name=name, index=False)
        pd.DataFrame({"Winner": ["Bo"], "Wins": [2]}).to_excel(book, sheet_name="Table")
    with pytest.warns(Caution, match="sheet Table has no column for each player"):
        assert len(gl.playtests("club.xlsx", Regatta)) == 2
    assert len(gl.playtests("club.xlsx#June", Regatta)) == 1


def test_bots_games_copied_to_paper_give_the_same_figures_and_find_their_bot():
    run = gl.sweep(
        Regatta, vary={"post": [8, 30]}, bots=["hasty"], deals=20, seed=5, progress=False
    )
    people, figures = opened(as_sheet(run)), ["post", "estimate", "low", "high", "n"]
    for metric in ("first_seat_win_rate", "mean_length", "median_length"):
        assert_frame_equal(people.summary(metric)[figures], run.summary(metric)[figures])
    with pytest.warns(Caution, match="not compared with search"):
        both = people.beside(deals=150, progress=False)
    assert both.nearest == "hasty" and len(both) == 40 + 2 * 2 * 150
    lengths = both.differences.query("metric == 'mean_length'").set_index("bot")
    assert lengths["verdict"]["random"] == "lower" and lengths["verdict"]["hasty"] == "unsure"
    assert lengths["more_games"]["hasty"] > 0 == lengths["more_games"]["random"]
    page = Path(gl.report(both, "both.html")).read_text("utf-8")
    for said in ("People play most like hasty.", "lower than with random", "more games would"):
        assert said in str(both) and said in page


def test_as_many_more_games_as_it_asks_for_settle_the_question():
    def first_seat(times):
        rows = ("Ann,Bo,Ann\n" * 7 + "Ann,Bo,Bo\n" * 3) * times
        return opened("Player 1,Player 2,Winner\n" + rows).questions().iloc[0]

    now = first_seat(1)
    assert (now["target"], now["verdict"]) == ("45% to 55%", "unsure")
    needed = -(-(10 + now["more_games"]) // 10)
    assert first_seat(needed)["verdict"] == "missed" != first_seat(needed // 2)["verdict"]


def test_the_blank_sheets_take_lien_and_noble_flood(workspace):
    def filled(name, game, *rows):
        path = Path("data/playtests", f"{name}.csv")
        with pytest.raises(gl.InputError, match="no games yet"):
            gl.playtests(path, game)
        path.write_text(path.read_text("utf-8") + "\n".join(rows), "utf-8")
        return gl.playtests(path, game)

    lien = filled("lien", "lien", ",Ann,Bo,host,12.5,0,100,30,22,2,4,2c 3D,none")
    figures = lien.summary().set_index("metric")["estimate"]
    assert list(figures[["guest_win_rate", "comeback_rate", "chain_win_rate"]]) == [0, 0.5, 1]
    assert "dead_card_rate" not in figures
    dead = lien.summary(gl.mean("dead"), by="card").query("estimate > 0")
    assert list(dead["card"]) == ["2C", "3D"]
    assert list(lien.questions()["metric"]) == ["median_length", "guest_win_rate"]
    flood = filled("noble_flood", "noble_flood", ",A,B,C,,,,C,4,1,2,9", ",A,B,,,,,A,5,7,-2")
    assert flood.summary("mean_score").set_index("players")["estimate"].to_dict() == {2: 2.5, 3: 4}
    assert "Playtests of noble" in Path(gl.report(flood, "flood.html")).read_text("utf-8")
    assert len(filled("your_game", Regatta, ",Ann,Bo,,,Ann")) == 1


class Pairs(Regatta):
    players = gl.Knob(4, low=4, high=4)
    teams = 2


class Crew(Regatta):
    zero_sum = False


def test_one_partner_stands_for_a_team_and_a_crew_wins_or_loses_as_one():
    Path("pairs.csv").write_text("P1,P2,P3,P4,Winner\nAl,Bo,Cy,Di,Di\nAl,Bo,Cy,Di,Al & Cy\n")
    assert list(gl.playtests("pairs.csv", Pairs).sittings["winner"]) == ["Bo + Di", "Al + Cy"]
    Path("crew.csv").write_text("P1,P2,Result\nAl,Bo,Won\nAl,Bo,lost\nAl,Bo,all\n")
    assert list(gl.playtests("crew.csv", Crew).seats["won"]) == [1, 1, 0, 0, 1, 1]
    with pytest.raises(gl.InputError, match="2, column Result"):
        gl.playtests("crew.csv", Regatta)
