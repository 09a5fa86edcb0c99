"""A sheet gives the deck that its designer sees, or says why it cannot."""

import warnings
import zipfile
from datetime import date
from pathlib import Path

import openpyxl
import pytest
from odf import opendocument, table, text

import gamelab as gl

pytestmark = pytest.mark.filterwarnings("error::gamelab.inputs.errors.Caution")
ROWS = [["name", "cost", "copies"], ["Well", 1, 4], ["Mill", 2, None], ["Forge", 3, 2]]
KEYS = pytest.mark.parametrize("key", ["name", ""])


@pytest.fixture(autouse=True)
def _in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def read(path, **options):
    knob = gl.CsvKnob(**options)
    return knob.in_game(knob.check(path))


def csv(lines):
    Path("cards.csv").write_text(lines, "utf-8")
    return "cards.csv"


def xlsx(rows, merged=(), hidden=(), edits=()):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for cells in merged:
        book.active.merge_cells(cells)
    for row in hidden:
        book.active.row_dimensions[row].hidden = True
    book.save("plain.xlsx")
    with zipfile.ZipFile("plain.xlsx") as old, zipfile.ZipFile("cards.xlsx", "w") as new:
        for name in old.namelist():
            part = old.read(name).decode().replace("<v></v>", "<v />").replace("<v/>", "<v />")
            for before, after in edits:
                part = part.replace(before, after)
            new.writestr(name, part)
    return "cards.xlsx"


def ods(cells, row=None):
    """`ROWS`, where `cells` gives the attributes, and what is shown, of some by row and column."""
    sheet = table.Table(name="Cards")
    for down, values in enumerate(ROWS):
        sheet.addElement(line := table.TableRow(**(row if row and down == 3 else {})))
        for across, value in enumerate(values):
            own = {"valuetype": "float", "value": value} if type(value) is int else {}
            own = {"shown": value} | own | cells.get((down, across), {})
            shown = own.pop("shown")
            line.addElement(cell := table.TableCell(**own))
            if shown is not None:
                cell.addElement(text.P(text=str(shown)))
    (book := opendocument.OpenDocumentSpreadsheet()).spreadsheet.addElement(sheet)
    book.save("cards.ods")
    return "cards.ods"


def with_mill(cell):
    return [*ROWS[:2], ["Mill", 2, cell], ROWS[3]]


@KEYS
def test_a_merged_cell_is_in_every_row_and_column_that_it_covers(key):
    assert len(read(xlsx(ROWS, ["C2:C3"]), key=key).deck) == 10
    assert len(read(ods({(1, 2): {"numberrowsspanned": 2}}), key=key).deck) == 10
    assert read(xlsx(ROWS, ["B3:C3"]), key=key)["Mill"].copies == 2


def test_a_merged_title_or_heading_is_no_card():
    rows = [["My deck"], *with_mill(4), ["TOOLS"], ["Saw", 1, 1]]
    with pytest.warns(UserWarning) as said:
        assert len(read(xlsx(rows, ["A1:C1", "A6:C6"]), key="name")) == 4
    assert "row 6: 'TOOLS' is taken for a heading" in str(said[0].message)


def test_a_formula_gives_its_saved_value_and_is_refused_with_none():
    rows = with_mill("=2*2")
    assert len(read(xlsx(rows, edits=[("<v />", "<v>4</v>")]), key="name").deck) == 10
    zero = ("<v />", "<v>0</v>")
    assert len(read(xlsx(rows, edits=[zero, ('OnLoad="1"', 'OnLoad="0"')]), key="name").deck) == 6
    unsaved = {(2, 2): {"formula": "of:=2*2"}}
    for save in (lambda: xlsx(rows), lambda: xlsx(rows, edits=[zero]), lambda: ods(unsaved)):
        with pytest.raises(gl.InputError, match="row 3, copies: the formula has no saved value"):
            read(save())
    blank = [('<c r="B2">', '<c r="B2" t="str">')]
    path = xlsx([["name", "cost"], ["Well", '=""'], ["Mill", 2]], edits=blank)
    assert read(path, key="name")["Well"].cost is None


def test_an_ods_cell_is_read_by_its_value_unless_it_shows_an_error():
    true = {"valuetype": "boolean", "booleanvalue": "true", "shown": "WAHR"}
    cells = {(row, 1): true for row in (1, 2, 3)} | {(2, 2): {"shown": 0}}
    assert read(ods(cells), key="name")["Mill"].cost is True
    error = {"valuetype": "float", "value": 0, "formula": "of:=1/0", "shown": "#DIV/0!"}
    with pytest.raises(gl.InputError, match="a spreadsheet's error"):
        read(ods({(2, 2): error}), key="name")


def test_hidden_rows_and_empty_copies_are_pointed_out():
    for path in (
        xlsx(with_mill(4), hidden=[4]),
        ods({(2, 2): {"shown": 4}}, {"visibility": "filter"}),
    ):
        with pytest.warns(UserWarning, match="row 4: 'Forge' is hidden, and is still used"):
            assert len(read(path, key="name").deck) == 10
    with pytest.warns(UserWarning, match=r"\(Mill\): copies is empty, so the deck has none"):
        read(xlsx(ROWS), key="name")


@KEYS
@pytest.mark.parametrize(
    "header",
    [
        "# copies",
        "# of Cards",
        "Card Quantity",
        "No. in deck",
        "Qty.",
        "Copies (base)",
        "NumCopies",
    ],
)
def test_copies_are_found_under_other_headers_in_any_column(header, key):
    for lines in (f"name,{header}\nWell,4\nMill,3\n", f"{header},name\n4,Well\n3,Mill\n"):
        assert len(read(csv(lines), key=key).deck) == 7


@pytest.mark.parametrize("header", ["cost", "discount", "Card #", "turn count", "#"])
def test_a_sheet_with_no_copies_has_one_of_each_without_a_word(header):
    assert len(read(csv(f"name,{header}\nWell,1\nMill,2\n"), key="name").deck) == 2


@pytest.mark.parametrize("header", ["amount", "max copies", "wood quantity"])
def test_a_header_that_may_mean_copies_is_pointed_out(header):
    path = csv(f"name,{header}\nWell,4\nMill,3\n")
    with pytest.warns(UserWarning, match="the deck has one of each card"):
        assert len(read(path, key="name").deck) == 2
    assert len(read(path, copies=None).deck) == 2 and len(read(path, copies=header).deck) == 7


@KEYS
def test_faces_of_a_die_are_not_read_as_a_decimal(key):
    faces = [["name", "rolls"], ["Wheat", 1], ["Cafe", "9,10"]]
    for path in (csv('name,rolls\nWheat,1\nCafe,"9,10"\n'), xlsx(faces)):
        with pytest.raises(gl.InputError, match="rolls: '9,10' could be one number or two"):
            read(path, key=key)["Cafe"]
        assert read(path, text="rolls")["Cafe"].rolls == "9,10"
    among_text = csv('name,rolls\nCafe,"9,10"\nA,any\nB,"1,2,3"\n')
    assert read(among_text, key=key)["Cafe"].rolls == "9,10"
    for decimals in ("name;cost\nWell;1\nCafe;9,1\n", 'name,cost\nWell,"0,25"\nCafe,"9,1"\n'):
        assert read(csv(decimals), key=key)["Cafe"].cost == 9.1


def test_ranges_that_became_dates_are_refused_and_a_column_of_dates_is_pointed_out():
    rows = [["name", "players"], ["Fox", date(2024, 2, 4)]]
    for path in (xlsx([*rows, ["Owl", "4+"]]), csv("name,players\nFox,4-Feb\nOwl,5-Mar\n")):
        with pytest.raises(gl.InputError, match=r"\(Fox\), players: .* is a date"):
            read(path, key="name")
    with pytest.warns(UserWarning, match="is a date"):
        read(xlsx(rows), key="name")
    assert read(xlsx(rows), text="players")["Fox"].players.startswith("2024-02-04")


def test_a_number_is_as_the_spreadsheet_shows_it():
    costs = [50 * 1.1, 0.1 + 0.2, 100.1 - 100, 1 / 3, 10**12 + 1]
    path = csv("name,cost\n" + "".join(f"c{n},{cost!r}\n" for n, cost in enumerate(costs)))
    assert [card.cost for card in read(path)] == [55, 0.3, 0.1, 1 / 3, 10**12 + 1]
    with pytest.raises(gl.InputError, match=r"'1\.500' could be 1\.5 or 1500"):
        read(csv("name;cost\nWell;1.500\nMill;20\n"), key="name")


def test_a_colour_starts_a_row_and_not_a_comment():
    colours = ["#FF8800", "#cc0000", "#fff", "#Ff88aA"]
    rows = [["colour", "value"], *([colour, 1] for colour in colours), ["#Ace", 1]]
    for path in (csv("".join(f"{a},{b}\n" for a, b in rows)), xlsx(rows)):
        with pytest.warns(UserWarning, match="'#Ace.*starts with #"):
            assert list(read(path)) == colours
    with pytest.raises(gl.InputError, match="'#ace' could be a colour"):
        read(csv("name,cost\nking,1\n#ace,2\njack,3\n"), key="name")


def test_openpyxl_says_nothing_of_what_it_would_remove():
    extension = '<extLst><ext uri="{CCE6A557-97BC-4b89-ADB6-D9C93CAAB3DF}"/></extLst></worksheet>'
    path = xlsx(with_mill(4), edits=[("</worksheet>", extension)])
    with warnings.catch_warnings(record=True, action="always") as said:
        read(path)
    assert not said


def test_a_sheet_in_knobs_is_looked_for_beside_the_game_too():
    Path("game").mkdir()
    Path("game/cards.csv").write_text("name,cost\nWell,1\n")
    knob = eval("gl.CsvKnob()", {"gl": gl, "__file__": "game/rules.py"})
    assert knob.in_game(knob.check("cards.csv"))["Well"].cost == 1
    assert knob.in_game(knob.check(csv("name,cost\nWell,2\n")))["Well"].cost == 2


@pytest.mark.parametrize("form", ["%Y-%m-%d", "%m/%d/%Y", "%d.%m.%Y", "%b %d %Y"])
def test_a_series_with_its_newest_date_first_is_refused(form):
    rows = [f"{date(2024, 1 + n // 20, 1 + n % 20):{form}},{n}\n" for n in range(30)]
    assert gl.start("forecast", knobs={"series": csv("day,price\n" + "".join(rows))})
    with pytest.raises(gl.InputError, match="newest date first"):
        gl.start("forecast", knobs={"series": csv("day,price\n" + "".join(rows[::-1]))})


def test_no_is_false_in_a_column_of_yes_and_no_and_is_still_text():
    sheet = read(csv("name,wild,reply\nWell,Yes,no\nMill,no,maybe\nForge,,no\n"), key="name")
    assert [card for card in sheet if card.wild] == ["Well"] and sheet["Mill"].wild == "no"
    assert all(card.reply for card in sheet)


@KEYS
def test_cards_that_share_a_name_are_told_apart_by_what_differs(key):
    lines = (
        "name,text,suit,cost\nGuard,Look at a hand,red,1\nGuard,Take a card,blue,2\n"
        "King,-,red,5\nSpy,-,red,1\nSpy,-,red,2\n"
    )
    sheet = read(path := csv(lines), key=key)
    assert list(sheet) == ["Guard (red)", "Guard (blue)", "King", "Spy (cost 1)", "Spy (cost 2)"]
    assert sheet["Guard (blue)"].name == "Guard"
    knob = gl.CsvKnob(key=key)
    edited = knob.in_game(knob.edited(knob.check(path), {"Spy (cost 1).cost": 9}))
    assert [card.cost for card in edited] == [1, 2, 5, 9, 2] and list(edited) == list(sheet)


@KEYS
def test_a_row_for_each_copy_is_one_card(key):
    sheet = read(csv("name,cost\nGuard,1\nKing,5\nGuard,1\n"), key=key)
    assert len(sheet) == 2 and sheet.deck == ("Guard", "Guard", "King")
    assert sheet["Guard"].copies == 2
    with pytest.warns(UserWarning, match="line 3 is the same card as .* line 2"):
        assert len(read(csv("name,qty\nGuard,2\nGuard,3\n"), key=key).deck) == 5


@pytest.mark.parametrize("options", [{}, {"key": None}, {"copies": None}])
def test_cards_with_no_names_are_numbered(options):
    for lines in ("gem,pips\nred,0\nred,1\nblue,1\n", "gem,shape\nred,oval\nred,kite\nblue,kite\n"):
        sheet = read(csv(lines), **options)
        assert [(card, card.gem) for card in sheet.deck[1:]] == [
            ("card 2", "red"),
            ("card 3", "blue"),
        ]


def test_two_columns_that_could_be_the_names_are_not_guessed_at():
    path = csv("title,text,cost\nWell,Draw,1\nMill,Gain,2\n")
    with pytest.raises(gl.InputError, match=r"key=\.\.\..*text or title.*key=None"):
        list(read(path))


@KEYS
def test_a_cost_of_x_stays_text_among_numbers(key):
    path = csv("name,cost\nFlurry,X\nJab,1\nHook,2.5\nEcho,*\n")
    assert [card.cost for card in read(path, key=key)] == ["X", 1, 2.5, "*"]
    with pytest.raises(gl.InputError, match="X"):
        read(path, key=key).numbers("cost")
    knob = gl.CsvKnob(key=key)
    assert [cell.default for cell in knob.parts("cost", knob.check(path))] == [1, 2.5]
    assert knob.part("Flurry.cost", knob.check(path)).check("3") == 3


@KEYS
@pytest.mark.parametrize(
    ("rows", "said"),
    [
        ([*with_mill(4), [], [None, None, 10]], "row 6 is taken for a sum"),
        ([*with_mill(4), ["Total", None, 10], ["Average", 2]], "is taken for a sum"),
        ([*with_mill(4), [None, "Total:", 10]], "row 5 is taken for a sum"),
        ([ROWS[0], [*ROWS[1], None, "cheap", 2], *with_mill(4)[2:]], "'cheap' is beside"),
        (
            [[*ROWS[0], None, "kind", "count"], [*ROWS[1], None, "land", 2], *with_mill(4)[2:]],
            "'kind' is beside",
        ),
        ([*with_mill(4), [None] * 4 + ["all", 10]], "'all' is beside"),
    ],
)
def test_sums_under_the_cards_and_tallies_beside_them_are_left_out_aloud(rows, said, key):
    with pytest.warns(UserWarning, match=said):
        sheet = read(xlsx(rows), key=key)
    assert len(sheet.deck) == 10 and set(vars(sheet["Mill"])) == set(ROWS[0])


def test_a_row_with_no_name_that_is_no_sum_is_refused_and_a_spacer_is_no_tally():
    with pytest.raises(gl.InputError, match="row 5: the row has no name"):
        read(xlsx([*with_mill(4), [None, 2, 3]]), key="name")
    assert read(csv("name,,cost,qty\nWell,,1,4\nMill,,2,3\n"), key="name")["Mill"].qty == 3


@KEYS
@pytest.mark.parametrize(
    ("header", "merged"),
    [
        ([[None, "Costs", None, "Gives"], ["name", "wood", "clay", "wood", "clay", "qty"]], []),
        (
            [["name", "Costs", None, "Gives", None, "qty"], [None, "wood", "clay", "wood", "clay"]],
            ["A1:A2", "B1:C1", "D1:E1", "F1:F2"],
        ),
    ],
)
def test_a_header_may_take_two_rows(header, merged, key):
    sheet = read(xlsx([*header, ["Fox", 1, 2, 3, 4, 2], ["Owl", 0, 0, 0, 0, 1]], merged), key=key)
    fox = sheet["Fox"]
    assert (fox.costs_wood, fox.costs_clay, fox.gives_wood, fox.gives_clay) == (1, 2, 3, 4)
    assert len(sheet.deck) == 3


@KEYS
def test_a_deck_list_gives_its_cards(key):
    lines = "Deck\n4 Spark\n// Beasts\n2x Ember, the Hound\n\nHill x3\n"
    assert [(card, card.copies) for card in read(csv(lines), key=key)] == [
        ("Spark", 4),
        ("Ember, the Hound", 2),
        ("Hill", 3),
    ]
    with pytest.warns(UserWarning, match="line 7: the sideboard"):
        assert len(read(csv(lines + "Sideboard\n2 Moat\n"), key=key).deck) == 9
    with pytest.raises(gl.InputError, match="line 7: 'Moat' has no number of copies"):
        read(csv(lines + "Moat\n"), key=key)
    with pytest.raises(gl.InputError, match="header"):
        read(csv("1 May,30\n2 May,31\n"), key=key)


def test_a_column_is_reached_by_any_spelling_and_a_wrong_one_lists_them():
    knob = gl.CsvKnob(key="name")
    content = knob.check(csv("name,costCoins,Est. Value,class\nWell,1,2,land\n"))
    well = knob.in_game(content)["Well"]
    assert (well.cost_coins, well.costCoins, well.est_value, well.class_) == (1, 1, 2, "land")
    assert knob.part("Well.est_value", content).default == 2
    with pytest.raises(AttributeError, match=r"'worth' of the card Well.*costcoins, est_value"):
        _ = well.worth
