import json
import shutil
from pathlib import Path

import pytest

import gamelab as gl
from gamelab.sittings import sitting_file

FIXTURE = Path(__file__).with_name("version-1.sitting.jsonl")


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "old").mkdir()
    shutil.copy(FIXTURE, tmp_path / "old")
    return tmp_path / "old"


def edit(path, change):
    path.write_text(change(path.read_text()))


def test_a_file_of_version_1_opens_and_replays(folder):
    run = gl.load(folder)
    row = run.sittings.iloc[0]
    assert row[["person", "beaten", "end", "score", "gold", "hints"]].tolist() == [
        *("person", "Hattie Mae Pruitt", "broke", 100, 600, 1)
    ]
    assert run.summary("guest_win_rate")["estimate"].tolist() == [1]
    replay = run.replay(row["game_id"])
    assert "chain 10S 5S 8S" in replay.actions
    replay.export("match.json")
    assert gl.verify("match.json").ok


def test_each_move_is_in_the_file_as_soon_as_it_is_made(play_out):
    table = gl.play("lien", seed=11)
    while not table.over:
        play_out(table, moves=1)
        saved = sitting_file.read(table.path)
        assert saved.moves == [(event.seat, event.action) for event in table._sitting.events]
    assert saved.ending["beaten"] == [saved.heading.names[1 - table.view()["winner"]]]


@pytest.mark.parametrize("cut", [1, 2, 9, 30, 200, 420, 1100])
def test_a_file_cut_anywhere_goes_on_to_the_same_end(folder, cut, play_out):
    path = folder / FIXTURE.name
    path.write_bytes(path.read_bytes()[:-cut])
    play_out(gl.play("lien", resume=path), "builder")
    assert path.read_text() == FIXTURE.read_text()


def test_a_resumed_bot_has_the_luck_and_memory_that_it_had(play_out):
    def moody(view, actions, rng, memory):
        memory["mood"] = memory.get("mood", 0) + rng.integers(2)
        return actions[memory["mood"] % 2]

    whole = play_out(gl.play("dilemma", against=moody, seed=1))
    play_out(gl.play("dilemma", against=moody, seed=1), moves=7)
    gl.play("dilemma", seed=2)  # opened later, and never played at
    resumed = play_out(gl.play("dilemma", against=moody, resume=True))
    assert resumed.path != whole.path
    assert sitting_file.read(resumed.path).moves == sitting_file.read(whole.path).moves


def test_two_tables_cannot_both_go_on_with_one_sitting():
    first = gl.play("dilemma")
    gl.play("dilemma", resume=first.path).play("defect")
    with pytest.raises(gl.InputError, match="another table"):
        first.play("cooperate")
    assert sitting_file.read(first.path).moves[0] == (0, "defect")


def test_moves_that_could_not_be_saved_are_saved_later(screen):
    table = gl.play("dilemma")
    away = table.path.rename("away")
    table.play("defect")
    assert "not saved yet" in screen(table).html
    away.rename(table.path)
    table.play("defect")
    assert "not saved yet" not in screen(table).html
    assert len(sitting_file.read(table.path).moves) == 4


def test_a_file_saved_again_on_windows_goes_on(folder, play_out):
    path = folder / FIXTURE.name
    path.write_bytes("\r\n".join(FIXTURE.read_text().splitlines()[:12]).encode("utf-16"))
    play_out(gl.play("lien", resume=path), "builder")
    assert path.read_text() == FIXTURE.read_text()


def test_sittings_give_the_figures_of_the_same_games_played_by_bots(play_out):
    for seed in range(6):
        play_out(gl.play("lien", against="turtle", seed=seed, out="saved"), "builder")
    gl.play("lien", out="saved")
    people = gl.load("saved")
    assert people.sittings["end"].tolist()[-1] == "unfinished" and len(people) == 6
    options = {"lineups": [("builder", "turtle")], "duplicate": True, "progress": False}
    bots = [gl.sweep("lien", seed=seed, deals=1, **options).summary() for seed in range(6)]
    figures = people.summary().set_index("metric")
    for place, name in enumerate(figures.index):
        rows = [table.iloc[place] for table in bots if table["n"][place]]
        if rows and name not in ("median_length", "p90_length"):
            pooled = sum(r["estimate"] * r["n"] for r in rows) / sum(r["n"] for r in rows)
            assert figures["estimate"][name] == pytest.approx(pooled), name


def test_sittings_that_were_dealt_alike_count_as_one_deal(play_out):
    for seed in (1, 1, 2):
        play_out(gl.play("lien", against="earl", seed=seed))
    run = gl.load("sittings/lien")
    assert run.summary("guest_win_rate")[["n", "deals"]].values.tolist() == [[3, 2]]
    assert run.games["game_id"].nunique() == 3


def test_people_stand_beside_the_bots_and_neither_is_changed(folder, play_out):
    first_id = gl.load(folder).games["game_id"][0]
    play_out(gl.play("lien", against="earl", seed=1, out=folder))
    people = gl.load(folder)
    assert first_id in set(people.games["game_id"])
    both = people.beside(deals=50)
    rates = both.summary("win_rate", by="bot", where={"seat": 0}).set_index("bot")
    assert rates["n"].to_dict() == {"person": 2} | dict.fromkeys(
        ["taker", "turtle", "builder", "board"], 100
    )
    assert rates["estimate"]["person"] == people.summary("guest_win_rate")["estimate"][0]
    for game_id in both.games.groupby("bot_0")["game_id"].first():
        assert both.replay(game_id).actions

    bots = gl.sweep("lien", vary={"builder.chain": [2, 4]}, deals=20, progress=False)
    rates = people.beside(bots).summary("guest_win_rate", where={"may_walk": False})
    assert rates["estimate"].tolist() == bots.summary("guest_win_rate")["estimate"].tolist()
    with pytest.raises(gl.InputError, match="that run is of dilemma"):
        people.beside(gl.sweep("dilemma", bots=[lambda *_: "defect"], deals=1, progress=False))


def test_the_report_draws_its_charts_from_sittings(folder):
    html = gl.report(gl.load(folder), "report.html").read_text()
    assert "1 finished sitting" in html and html.count("<img") >= 4


def heading_with(**changes):
    def change(text):
        first, rest = text.split("\n", 1)
        return json.dumps(json.loads(first) | changes) + "\n" + rest

    return change


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (heading_with(version=2), "upgrade"),
        (heading_with(luck="x"), "luck must be 16 hexadecimal digits"),
        (heading_with(seat=7), "seat must be one of lineup"),
        (heading_with(outline={}), "is damaged"),
        (heading_with(knobs={}), "is damaged"),
        (lambda text: text.replace('{"seat": 1', '{"seat', 1), r"line \d+ is damaged"),
        (lambda text: text.replace('"score_0"', '"other"'), "is damaged"),
        (lambda text: "", "not a saved sitting"),
    ],
)
def test_a_damaged_file_is_named_and_the_others_still_open(folder, change, message, play_out):
    edit(folder / FIXTURE.name, change)
    with pytest.raises(gl.InputError, match=message):
        gl.load(folder)
    play_out(gl.play("lien", out=folder, seed=1))
    (folder / FIXTURE.name).rename(folder / "0.sitting.jsonl")
    with pytest.warns(UserWarning, match="0.sitting.jsonl.*left out"):
        assert len(gl.load(folder)) == 1


def test_a_copy_is_counted_once_and_two_games_do_not_share_a_folder(folder):
    shutil.copy(FIXTURE, folder / "copy.sitting.jsonl")
    assert len(gl.load(folder)) == 1
    with pytest.raises(gl.InputError, match="own folder"):
        gl.play("dilemma", out=folder)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (heading_with(rules_version="0"), "have changed"),
        (lambda text: text.replace("chain 10S 5S 8S", "play 5S"), "do not give the result"),
    ],
)
def test_a_sitting_that_cannot_be_replayed_still_opens(folder, change, message):
    edit(folder / FIXTURE.name, change)
    run = gl.load(folder)
    with pytest.raises(gl.InputError, match=message):
        run.replay(run.games["game_id"][0])


def test_no_code_that_a_file_names_is_run(folder):
    Path("trap.py").write_text("open('sprung', 'w')")
    edit(folder / FIXTURE.name, heading_with(lineup=["person", "trap.py:bot"]))
    run = gl.load(folder)
    assert run.replay(run.games["game_id"][0]).actions
    for attempt in (run.beside, lambda: gl.play("lien", resume=folder / FIXTURE.name)):
        with pytest.raises(gl.InputError, match="not built in"):
            attempt()
    assert not Path("sprung").exists()
