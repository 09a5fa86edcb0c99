import pytest

import gamelab as gl
from gamelab import games

LIEN = games.rulebook("lien")


def choice(bot, guest, host=None, **position):
    seats = [
        {k: v.split() if isinstance(v, str) else v for k, v in (s or {}).items()}
        for s in (guest, host)
    ]
    table = gl.start("lien", setup={"seats": seats, **position})
    return LIEN.player(LIEN.bot(bot), table, 0)()


GUARDED = {"guards": [{"cards": ["10C"], "value": 10}]}


@pytest.mark.parametrize(
    ("bot", "guest", "host", "expected"),
    [
        ("taker", {"hand": "9S 5S KH", "hold": "5D"}, {}, "chain 9S 5S 5D"),
        ("taker", {"hand": "9S KH"}, GUARDED, "play KH"),
        ("taker", {"hand": "10S 5S", "hold": "2H"}, {}, "play 10S"),
        ("taker", {"hand": "3H 6H 9H"}, {"take_pile": 5}, "play 6H"),
        ("turtle", {"hand": "9S 4C 2H"}, {"take_pile": 5}, "play 2H"),
        ("turtle", {"hand": "9S 4C 2H"}, {}, "play 4C"),
        ("turtle(guard_to=10)", {"hand": "9S 4C"} | GUARDED, {}, "play 9S"),
        ("builder", {"hand": "9S 4S 2D", "hold": "8C"}, {}, "hold 9S"),
        ("builder", {"hand": "9S 4S", "hold": "4C"}, {}, "chain 9S 4S 4C"),
        ("builder(chain=4)", {"hand": "9S 4S", "hold": "4C"}, {}, "hold 9S"),
        ("builder", {"hand": "2D 5H 5C KD", "hold": "9H"}, {}, "hold 5H"),
        ("builder(without=hold)", {"hand": "9S KD"}, {}, "play KD"),
        ("board", {"hand": "AD KD"}, {"board": "JS QH"}, "play AD at QH"),
        ("board", {"hand": "6S 10S KD", "hold": "6H"}, {"board": "JH"}, "chain 6S 6H at JH"),
        ("board", {"hand": "QD KD", "board": "KS"}, {}, "play QD"),
    ],
)
def test_a_style_does_the_first_thing_on_its_list(bot, guest, host, expected):
    assert choice(bot, guest, host) == expected


def test_the_lowest_card_is_discarded_aces_last():
    assert choice("taker", {"hand": "AS 2S 2C 2H 5D 6D 7D 8D"}, phase="discard") == "discard 2H"


def test_a_denied_mechanic_is_not_used():
    lineups = [
        (gl.without(bot, "break_through"), gl.without(bot, "hold")) for bot in ("taker", "random")
    ]
    seats = gl.sweep("lien", lineups=lineups, deals=200, progress=False).seats
    guests, hosts = seats[seats["seat"] == 0], seats[seats["seat"] == 1]
    assert guests["passes"].sum() == guests["break_throughs"].sum() > 0
    assert hosts["longest_chain"].max() == 0 < guests["longest_chain"].max()


def test_search_beats_each_style():
    lineups = [
        pair for style in LIEN.default_bots for pair in (("search", style), (style, "search"))
    ]
    run = gl.sweep("lien", lineups=lineups, deals=30, progress=False)
    assert (run.summary("win_rate", by="opponent", where={"bot": "search"})["low"] > 0.5).all()
    assert run.summary("win_rate", where={"bot": "search"})["low"].item() > 0.62


def test_search_cannot_see_the_hidden_cards():
    guest = {"hand": "9S 4S 7C 2D", "hold": "4H"}
    worlds = [
        ({"hand": "KS QS", "hold": "JS 10S"}, ["AS"]),
        ({"hand": "2H 3C", "hold": "5D 6H"}, ["KS"]),
    ]
    assert len({choice("search", guest, host, deck=deck) for host, deck in worlds}) == 1


def test_card_counts_are_those_of_the_moves():
    run = gl.sweep(
        "lien", lineups=[("builder", "turtle")], knobs={"draw_size": 2}, deals=5, progress=False
    )
    actions = [action for game in run.games["game_id"] for action in run.replay(game).actions]
    table = run.summary("dead_card_rate", by="card")
    dead = dict(zip(table["card"], (table["estimate"] * table["n"]).fillna(0).round(), strict=True))
    assert dead == {card: actions.count(f"discard {card}") for card in dead}
    assert run.summary("dead_card_rate")["estimate"].item() == pytest.approx(
        sum(dead.values()) / table["n"].sum()
    )
    unplayed = run.summary("unplayed_rate", by="suit")
    whole = (unplayed["estimate"] * unplayed["n"]).sum() / unplayed["n"].sum()
    assert run.summary("unplayed_rate")["estimate"].item() == pytest.approx(whole)
    assert whole > sum(dead.values()) / table["n"].sum() > 0
