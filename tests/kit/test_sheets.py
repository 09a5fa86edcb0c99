"""Sheets of cards, their cells as knobs, and knobs that are lists."""

import copy
import csv
import io
import pickle
from pathlib import Path

import pandas as pd
import pyarrow.parquet as pq
import pytest

import gamelab as gl
from gamelab.cli import main
from gamelab.inputs.errors import Caution

CARDS = """Name,Cost,Victory Points,Kind,Count
Well,2,1.5,land,3
Forge,4,-,tool,2
St. Ives,3,2,land,1
Rat,0,,,-
"""
GAME = '''
import gamelab as gl

class Shop(gl.Game):
    """Draw a card, and score its cost and the price of its place."""

    seats = 1
    cards = gl.CsvKnob("cards.csv", key="name")
    prices = gl.Knob([10, 20, 30], low=0, high=99)
    stalls = gl.Knob(["mill", "well"])
    size = gl.Knob(2, choices=[2, 4, 8])
    counts = ["forge", "points", "price", "letters"]
    metrics = {name + "_is": gl.mean(name) for name in counts}

    def start(self):
        self.card = self.cards.deck[self.rng.integers(len(self.cards.deck))]
        self.forge, self.price = self.cards["Forge"].cost, sum(self.prices) * self.size
        self.points = sum(card.victory_points or 0 for card in self.cards)
        self.letters = len("".join(self.stalls))

    def legal_actions(self):
        return [f"buy {self.card}"]

    def play(self, action):
        self.scores[0] = self.card.cost
        self.finish(0)
'''
SHOP = "game/shop.py:Shop"


@pytest.fixture(autouse=True)
def shop(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("game").mkdir()
    Path("game/shop.py").write_text(GAME)
    save(CARDS)


def save(text, path="game/cards.csv"):
    Path(path).write_text(text, "utf-8")
    return path


def cards(**knobs):
    return gl.start(SHOP, knobs=knobs).game.cards


def read(text, /, **options):
    knob = gl.CsvKnob(**options)
    return knob.in_game(knob.check(save(text, "own.csv")))


def sweep(game=SHOP, **options):
    return gl.sweep(game, **{"deals": 6, "jobs": 1, "progress": False} | options)


def means(run, metric):
    return list(run.summary(metric)["estimate"])


def rearranged(rows=slice(None), columns=slice(None)):
    header, *body = csv.reader(io.StringIO(CARDS))
    return "".join(",".join(line[columns]) + "\n" for line in [header, *body[rows]])


def test_a_card_is_its_name_with_its_columns():
    sheet = cards()
    assert list(sheet) == ["Well", "Forge", "St. Ives", "Rat"] and len(sheet) == 4
    columns = {"name": "Forge", "cost": 4, "victory_points": None, "kind": "tool", "count": 2}
    assert vars(sheet["Forge"]) == columns and sheet["forge"].count == 2
    assert [type(card.victory_points) for card in sheet] == [float, type(None), int, type(None)]
    assert sheet.deck == ("Well",) * 3 + ("Forge",) * 2 + ("St. Ives",)
    assert "Rat" in sheet and "Cat" not in sheet and sheet.numbers("cost") == (2, 4, 3, 0)
    with pytest.raises(gl.InputError, match=r"'Forg' in cards.csv. Did you mean 'Forge'"):
        sheet["Forg"]
    with pytest.raises(gl.InputError, match=r"\(Forge\), victory_points: the cell is empty"):
        sheet.numbers("victory points")


def test_a_card_is_shared_and_never_changes():
    forge = cards()["Forge"]
    assert copy.copy(forge) is forge and copy.deepcopy([forge])[0] is forge
    assert vars(pickle.loads(pickle.dumps(forge))) == vars(forge)
    with pytest.raises(AttributeError, match=r"Forge\.cost cannot be changed"):
        forge.cost = 1


@pytest.mark.parametrize(
    "text", ["name,qty\nOtter,3\nHeron,1\n", "name,kind\nOtter,beast\nHeron,bird\n",
             "cost,animal\n3,Otter\n,Heron\n"]
)  # fmt: skip
def test_names_are_found_without_a_key(text):
    assert list(read(text)) == ["Otter", "Heron"]


def test_switches_text_columns_and_a_named_column_of_copies():
    text = "id,rank,wild,count,qty\n007,2,FALSE,5,1\n008,K,true,5,2\n"
    sheet = read(text, key="ID", text="rank", copies="qty")
    assert [(card.rank, card.wild) for card in sheet] == [("2", False), ("K", True)]
    assert sheet.deck == ("007", "008", "008")
    with pytest.raises(gl.InputError, match="count or qty could be the number of copies"):
        read(text, key="id", text="rank")


def test_a_workbook_gives_the_same_cards():
    pd.read_csv(io.StringIO(CARDS)).to_excel("cards.xlsx", index=False)
    assert list(map(vars, cards(cards="cards.xlsx"))) == list(map(vars, cards()))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("Forge,4", "Forge,4g", r"cards.csv, line 3 \(Forge\), cost: '4g' is not a number"),
        ("tool", "#REF!", r"line 3 \(Forge\), kind: the cell shows a spreadsheet's error"),
        ("tool,2", "tool,2.5", r"line 3 \(Forge\), count must be a whole number from 0"),
        ("Forge", "", "line 3: the row has no name"),
        ("Forge", "well", "line 3: 'well' is also the name at cards.csv, line 2"),
        ("Forge", "Total", "line 3: 'Total' looks like a total"),
        ("Name", "Card", "It has no 'name'"),
    ],
)
def test_a_bad_cell_is_named_by_row_and_column(old, new, message):
    save(CARDS.replace(old, new))
    with pytest.raises(gl.InputError, match=message):
        sweep()


def test_a_heading_among_the_rows_is_pointed_out():
    with pytest.warns(Caution, match="line 6: 'EVENTS' has only a name"):
        read(CARDS + "EVENTS\n", key="name")


def test_prices_are_numbers_and_a_word_spelt_two_ways_is_pointed_out():
    text = "name;cost;kind\nOld\u00a0Mill;3,50 €;dry\u00a0land\nWell;2 €;wet\nPond;-;Wet\n"
    with pytest.warns(Caution, match=r"line 4 \(Pond\), kind: a game tells 'Wet' from 'wet'"):
        sheet = read(text, key="name")
    assert [card.cost for card in sheet] == [3.5, 2, None] and sheet["Old Mill"].kind == "dry land"


def test_sorting_the_columns_changes_nothing():
    vary = {"cards.Forge.cost": [3, 4]}
    before = sweep(vary=vary, out="run")
    save(rearranged(columns=slice(None, None, -1)))
    after = sweep(vary=vary)
    assert after.games.equals(before.games) and after.seats.equals(before.seats)
    assert after.plan.schema.version == before.plan.schema.version
    assert len(sweep(vary=vary, out="run", deals=8)) == 16


def test_sorting_the_rows_mislabels_nothing():
    before = {card: vars(card) for card in cards()}
    sweep(out="run")
    save(rearranged(rows=slice(None, None, -1)))
    assert {card: vars(card) for card in cards()} == before
    assert [card.cost for card in cards()] == list(cards().numbers("cost")) == [0, 3, 4, 2]
    assert means(sweep(vary={"cards.Forge.cost": [7, 9]}), "forge_is") == [7, 9]
    with pytest.raises(gl.InputError, match=r"the contents of cards \(cards.csv\) have changed"):
        sweep(out="run", deals=8)


def test_the_default_file_is_beside_the_game_or_here_and_is_read_again_when_edited():
    scope = {"__name__": "shop", "__file__": str(Path("game/shop.py").absolute())}
    exec(GAME, scope)
    save(CARDS.replace("Forge,4", "Forge,9"), "cards.csv")
    assert means(sweep(scope["Shop"]), "forge_is") == [4]
    save(CARDS.replace("Forge,4", "Forge,5"))
    assert means(sweep(scope["Shop"]), "forge_is") == [5]
    Path("game/cards.csv").unlink()
    assert means(sweep(scope["Shop"]), "forge_is") == [9]
    Path("cards.csv").rename("other.csv")
    assert means(sweep(scope["Shop"], knobs={"cards": "other.csv"}), "forge_is") == [9]
    with pytest.raises(gl.InputError, match=r"There is no file .*game.cards\.csv"):
        sweep(scope["Shop"])


def test_a_cell_is_swept_stored_replayed_and_verified_without_the_file():
    plain = sweep(out="run")
    vary = {"CARDS.forge.Cost": [4, 6.5], "cards.St. Ives.victory points": [None, 2]}
    run = sweep(vary=vary, out="run")
    assert run.plan.varied == ("cards.Forge.cost", "cards.St. Ives.victory_points")
    assert means(run, "forge_is") == [4, 4, 6.5, 6.5] and means(run, "points_is") == [1.5, 3.5] * 2
    assert set(plain.games.game_id) < set(run.games.game_id)
    blank = run.summary("points_is", where={"cards.St. Ives.victory_points": None})
    assert list(blank["estimate"]) == [1.5, 1.5]
    pieces = [pq.read_table(path).to_pandas() for path in Path("run/games").glob("*.parquet")]
    assert set(pd.concat(pieces)["cards.Forge.cost"].dropna()) == {4, 6.5}
    Path("game/cards.csv").unlink()
    stored = gl.load("run")
    dear = stored.games[stored.games["cards.Forge.cost"] == 6.5].game_id.iloc[0]
    replay = stored.replay(dear, using=SHOP)
    assert "cards.Forge.cost=6.5" in str(replay)
    replay.export("match.json")
    assert gl.verify("match.json", game=SHOP).ok


def test_a_cell_is_of_the_sheet_that_is_played():
    save(CARDS.replace("Forge,4", "Forge,8") + "Anvil,1,1,tool,1\n", "new.csv")
    candidates = {
        "old": {},
        "new": {"cards": "new.csv", "cards.Anvil.victory_points": 5},
        "cheap": {"cards.Forge.cost": 1},
    }
    run = sweep(candidates=candidates, out="run")
    assert means(run, "forge_is") == [4, 8, 1] and means(run, "points_is") == [3.5, 8.5, 3.5]
    both = sweep(vary={"cards": ["game/cards.csv", "new.csv"]}, knobs={"cards.Forge.cost": 2})
    assert means(both, "forge_is") == [2, 2] and means(both, "points_is") == [3.5, 4.5]


def test_cells_of_text_and_of_copies():
    sheet = cards(**{"cards.Rat.kind": "pest", "cards.Rat.count": "2", "cards.Well.count": "-"})
    assert sheet["Rat"].kind == "pest" and sheet.deck == (
        "Forge",
        "Forge",
        "St. Ives",
        "Rat",
        "Rat",
    )


@pytest.mark.parametrize(
    ("knobs", "message"),
    [
        ({"cards.Forg.cost": 1}, "Unknown row 'Forg' in cards.csv. Did you mean 'Forge'"),
        ({"cards.Forge.cots": 1}, "Unknown column 'cots' in cards.csv. Did you mean 'cost'"),
        ({"cards.cost": 1}, "Name a row and a column, as cards.Well.cost"),
        ({"cards.Forge.name": "Kiln"}, "name names the rows"),
        ({"cards.Forge.cost": "dear"}, "cards.Forge.cost: 'dear' is not a number"),
        ({"cards.Forge.kind": 3}, "cards.Forge.kind must be text"),
        ({"cards.Forge.count": -1}, "cards.Forge.count must be a whole number from 0"),
        ({"cards.Forge.cost": 1, "cards.forge.cost": 2}, "cards.Forge.cost is set twice"),
        ({"prices.3": 1}, r"\[10, 20, 30\] has prices.0 to prices.2"),
        ({"prices.0": 100}, "prices.0 must be a whole number from 0 to 99"),
        ({"prices": [1, 2.5]}, "prices must be a whole number from 0 to 99"),
        ({"prices": 5}, "prices must be a list, such as"),
        ({"stalls": ["mill", 3]}, "stalls must be text"),
        ({"size": 3}, "Unknown value of size 3. Choose from: 2, 4, 8"),
    ],
)
def test_a_wrong_knob_is_explained(knobs, message):
    with pytest.raises(gl.InputError, match=message):
        sweep(knobs=knobs)


def test_numeric_choices_and_lists_of_names_and_of_any_length():
    assert means(sweep(vary={"size": [2, "4", 8.0]}), "price_is") == [120, 240, 480]
    assert means(sweep(vary={"prices": [[], [1, 2, 3, 3]]}, out="run"), "price_is") == [0, 18]
    run = sweep(vary={"stalls": [["mill", "well"], "mill, wall, inn", []]})
    assert means(run, "letters_is") == [8, 11, 0]
    assert list(run.summary("letters_is", where={"stalls": ["mill", "well"]})["estimate"]) == [8]
    moved = run.compare("letters_is", baseline={"stalls": ["mill", "well"]})
    assert list(moved["estimate"]) == [0, 3, -8]


def test_one_place_of_a_list():
    assert means(sweep(vary={"prices[1]": [0, 5]}), "price_is") == [80, 90]
    assert means(sweep(vary={"prices.3": [1]}, knobs={"prices": [0] * 4}), "price_is") == [2]
    assert means(sweep(vary={"stalls.0": ["inn"]}), "letters_is") == [7]


def test_a_compiled_games_list_has_places_and_keeps_its_length():
    by_place, whole, usual = (
        sweep("lien", knobs=knobs, bots=["builder"], deals=30).games.drop(columns="game_id")
        for knobs in ({"face_values.2": 40}, {"face_values": [3, 4, 40]}, {})
    )
    assert by_place.equals(whole) and not by_place.equals(usual)
    with pytest.raises(gl.InputError, match="face_values must be a list of 3 whole numbers"):
        sweep("lien", knobs={"face_values": [3, 4]})


def test_an_experiment_file_names_cells_with_dots(capsys):
    Path("game/shop.toml").write_text(
        'game = "shop.py:Shop"\ndeals = 3\nout = "run"\n[vary]\n'
        "cards.Forge.cost = { from = 5, to = 6 }\n[knobs]\nprices.0 = 0\n"
        'cards."St. Ives".victory_points = 10\n'
    )
    assert not main(["run", "game/shop.toml", "--report", "report.html"])
    run = gl.load("game/run")
    assert means(run, "forge_is") == [5, 6] and "cards.Forge.cost" in capsys.readouterr().out
    assert means(run, "price_is") == [100] * 2 and means(run, "points_is") == [11.5] * 2


def test_the_tuner_moves_the_cell_that_is_needed_by_the_least():
    vary = {
        "cards.Forge.cost": range(10),
        "cards.Forge.victory_points": [1, 2],
        "stalls": [["inn"]],
        "prices": [[1]],
    }
    found = gl.tune(SHOP, vary=vary, targets={"forge_is": (5.5, 9)}, deals=12, progress=False)
    assert found.changes == {"cards.Forge.cost": 6}
    assert means(sweep(knobs=found.best), "forge_is") == [6]


def test_sensitivity_takes_a_whole_column():
    def moves(vary):
        table = gl.sensitivity(SHOP, vary=vary, metrics="forge_is", deals=4, progress=False)
        return {(row.knob[6:-5], row.value): row.estimate for row in table.itertuples()}

    still = [("Well", 1), ("Well", 3), ("St. Ives", 2), ("St. Ives", 4), ("Rat", 1)]
    assert moves("cards.cost") == dict.fromkeys(still, 0) | {("Forge", 3): -1, ("Forge", 5): 1}
    assert moves({"cards.cost": iter([2])}) == {("Forge", 2): -2, ("St. Ives", 2): 0, ("Rat", 2): 0}


def test_the_explorer_gives_named_cells_sliders():
    ranges = {"cards.cost": (0, 8), "cards.Rat.victory_points": (0, 3)}
    panel = gl.explore(SHOP, ranges=ranges, metrics=["forge_is"], deals=4)
    moves = {"cards.Forge.cost": 7, "cards.Rat.victory_points": 2, "size": 8, "stalls": "inn/well"}
    for name, value in moves.items():
        panel._controls[name].parts[0].value = value
    if worker := panel._worker:
        worker.join()
    assert panel.knobs == moves | {"stalls": ("inn", "well")}
    assert means(panel.run, "forge_is") == [7] and means(panel.run, "points_is") == [5.5]
    panel._reset(None)
    if worker := panel._worker:
        worker.join()
    assert panel.knobs == {} and panel._controls["cards.Forge.cost"].parts[0].value == 4
    panel.close()


def test_the_learner_learns_afresh_for_a_cell_an_edited_sheet_and_an_edited_default():
    picking = """
import gamelab as gl

class Pick(gl.Game):
    seats = 1
    cards = gl.CsvKnob("cards.csv", key="name")
    price = gl.Knob(4)

    def start(self):
        pass

    def legal_actions(self):
        return list(self.cards)

    def play(self, action):
        self.finish(0 if self.cards[action].cost == self.price else None)
"""

    def wins(source, **options):
        game = save(source, "game/pick.py") + ":Pick"
        return means(
            sweep(game, bots=["learner(practice=600, trainings=1)"], **options), "win_rate"
        )

    swapped = {"cards.Forge.cost": 2, "cards.Well.cost": 4}
    assert wins(picking, candidates={"usual": {}, "swapped": swapped}) == [1, 1]
    assert wins(picking.replace("Knob(4)", "Knob(3)")) == [1]
    save(CARDS.replace("Forge,4", "Forge,0").replace("Rat,0", "Rat,4"))
    assert wins(picking) == [1]
