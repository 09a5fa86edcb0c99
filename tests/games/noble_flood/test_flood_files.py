import pytest

import gamelab as gl
from gamelab.games.noble_flood import GAME

HEADER = "contract,points,cards,numbers,from_numbers,suits,from_suits,where"
MINE = (
    f"{HEADER}\nred_run,7,3,run,,any,H D,line\ntwo_suits,4,3+2,any,not 1 slot,alike,,path\npair,9\n"
)


def read(value):
    return GAME.knob("contracts").check(value).data


@pytest.fixture
def saved(tmp_path):
    def save(text, encoding="utf-8"):
        (tmp_path / "mine.csv").write_bytes(text.encode(encoding))
        return tmp_path / "mine.csv"

    return save


def test_the_built_in_sets():
    assert [len(read(name)) for name in ("base", "all", "retired")] == [38, 43, 14]


def test_a_file_adds_to_a_set_and_amends_it_with_no_compile(saved):
    gl.sweep("noble_flood", deals=1, progress=False)
    compiled = set(GAME.program.entries)
    knobs = {"contracts": ["base", saved(MINE)]}
    run = gl.sweep("noble_flood", knobs=knobs, deals=50, progress=False)
    scores = gl.score_contracts(run).set_index("contract")
    assert len(scores) == 40 and 0 < scores.loc["red_run", "chance"] < 1
    assert {row["contract"]: row["points"] for row in read(knobs["contracts"])}["pair"] == 9
    assert set(GAME.program.entries) == compiled
    assert gl.contract_holds("red_run", [], ["3H 2D 9S 4H"], knobs=knobs)


def test_an_edited_file_is_read_again(saved):
    before = read(saved(MINE))
    assert read(saved(MINE.replace("red_run,7", "red_run,8"))) != before


@pytest.mark.parametrize(
    ("change", "encoding"),
    [
        (lambda text: text.replace("\n", "\r\n"), "utf-8-sig"),
        (lambda text: text.replace(",", ";").replace(";7;", ";7,0;"), "cp1252"),
        (lambda text: text.replace(",", "\t"), "utf-16"),
        (str.upper, "utf-8"),
        (lambda text: "My contracts\n\n" + text.replace("\n", "\n,,,\n"), "utf-8"),
        (lambda text: text.replace("contract,", "ID,").replace("from_n", "From N"), "utf-8"),
        (lambda text: text.replace("where", "where,comment").replace("H D", "♦ hearts"), "utf-8"),
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(saved, change, encoding):
    expected = read(saved(MINE))
    assert read(saved(change(MINE), encoding)) == expected


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("x,5,3,alike,,any,,lane", "Did you mean 'line'"),
        ("x,11,3,alike", "points must be a whole number from 1 to 10"),
        ("x,five,3,alike", "not a number"),
        ("x,5,three,alike", "cards must be a count"),
        ("x,5,3+2,run", "groups such as 3"),
        ("x,5,3,any,,run", "value of suits"),
        ("x,5,5,any,,different", "needs 5 different suits"),
        ("x,5,3,different,2 slots", "needs 3 different numbers"),
        ("x,5,3,run,2 4 6", "no run of 3"),
        ("x,5,3,alike,top", "needs numbers to be run"),
        ("x,5,3,alike,some", "cannot read 'some' in from_numbers"),
        ("x,5,8,any,,any,,line", "at most 7 cards"),
        ("pear,5", "Did you mean 'pair'"),
        ("pair,5", "listed twice"),
        (",5,3", "one word"),
    ],
)
def test_a_bad_line_is_named_with_its_cause(saved, line, cause):
    with pytest.raises(gl.InputError, match=f"mine.csv, line 5.*{cause}"):
        read(saved(MINE + line))


MORE = "contract,cards,from_numbers,where,sum,display_name,wording\n"


@pytest.mark.parametrize(
    "spellings",
    [
        ["exactly 15", "15", "15.0", "=15"],
        ["at least 20", "20+", ">= 20", "20 or more", "Over 19", "≥20"],
        ["at most 6", "<=6", "6 or less", "under 7"],
        ["10 to 12", "10-12", "10 – 12"],
    ],
)
def test_a_sum_is_read_as_people_type_it(saved, spellings):
    assert {read(saved(f"{MORE}x,3,,,{one}"))[0]["sum"] for one in spellings} == {spellings[0]}


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("x,3,,,lots", "cannot read 'lots' in sum"),
        ("x,3,,,12 to 10", "cannot read"),
        ("x,3,A 2,,7", "add up to 3 to 6, never exactly 7"),
        ("x,6,,,30", "at most 5 cards"),
        ("x,no 7", "write none here and 7 in from_numbers"),
        ("x,none", "what must be absent"),
        ("x,none,7,path", "anywhere or corners"),
        ("x,none,7,,7", "takes no sum"),
        ("x,5,,block", "4, 6 or 9 cards"),
        ("x,5,,corners", "at most 4 cards"),
        ("pair,,,,,,Any pair of {number 1}s.", "must show every number slot"),
        ("pair,,,,,,{numbers} of {suit}", "suit slot that it lacks"),
        ("pair,,,,," + "x" * 41, "room for 40 letters"),
    ],
)
def test_a_bad_sum_absence_shape_or_wording_is_named_with_its_cause(saved, line, cause):
    with pytest.raises(gl.InputError, match=f"mine.csv, line 2.*{cause}"):
        read(saved(MORE + line))


def test_a_column_of_names_is_still_not_used_but_points_to_display_name(saved):
    with pytest.warns(UserWarning, match="Did you mean 'display_name'"):
        assert read(saved("contract,name\npair,Twins")) == read("pair")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "is empty"),
        (HEADER, "1 to 128 contracts, not 0"),
        (MINE.replace("where", "were"), "Did you mean 'where'"),
        (MINE.replace("contract", "name"), "has no 'contract'"),
        (HEADER + "".join(f"\nc{n},5,1" for n in range(129)), "not 129"),
    ],
)
def test_a_bad_file_is_refused(saved, text, cause):
    with pytest.raises(gl.InputError, match=cause):
        read(saved(text))


@pytest.mark.parametrize(
    ("value", "cause"),
    [("bass", "Did you mean 'base'"), ("no.csv", "no file"), (3, "must be a set"), ([], "not 0")],
)
def test_a_bad_value_of_the_knob_is_refused(value, cause):
    with pytest.raises(gl.InputError, match=cause):
        read(value)
