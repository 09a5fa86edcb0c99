import io
import random
import re

import loose
import pytest
import toys

import gamelab as gl
from gamelab import cli, games
from gamelab.sittings.parts import pretty
from gamelab.sittings.seating import sit_down
from gamelab.sittings.table_config import scene_for

SHORT = {
    "noble_flood": {"players": 2, "contracts": ["pair", "flush", "straight", "trio", "one_number"]},
    "holdem": {"hands": 3},
    "dilemma": {"min_rounds": 4, "max_rounds": 6},
    "liars_dice": {"dice": 2, "games_to_win": 1},
    "lien": {"chips": 20},
}


def lien_at(screen, me, rival=None, game="lien", **knobs):
    table = gl.play(game, against="turtle", knobs={"may_walk": False, **knobs}, seed=1)
    sitting = table._sitting
    sitting.table.notation.set_up(sitting.table.state, {"seats": [me, rival or {}]})
    sitting.view = table.view()
    table._draw()
    return screen(table)


@pytest.mark.parametrize("game", [*games.NAMES, toys.Throw])
def test_random_clicks_finish_every_game_and_the_sitting_replays(game, screen):
    table = gl.play(game, knobs=SHORT.get(game), seat=1, seed=5, out="saved")
    shown, dice = screen(table), random.Random(0)
    while not table.over:
        assert table._scene.prompt() and (table._scene.text() or not table.view())
        buttons = [b for b in shown.buttons if b.tooltip != "walk" and b.description != "Hint"]
        dice.choice(buttons).click()
        assert "gl-alarm" not in shown.html
    assert "gl-outcome" in shown.html and (table._scene.text() or not table.view())
    run = gl.load("saved")
    replay = run.replay(run.games["game_id"][0], using=[] if game in games.NAMES else [game])
    assert replay.actions == [event.action for event in table._sitting.events]
    assert run.games["bot_1"][0] == "person"
    assert len(run.summary()) == len(run.plan.schema.metrics)


def test_the_write_ups_chain_shows_45_before_it_is_cashed(screen):
    raised = [{"cards": ["6D"], "value": 6}]
    shown = lien_at(screen, {"hand": ["9S", "9H", "2C"], "hold": ["4H"], "raises": raised})
    shown.click("9S", "9H")
    assert "take 30" in shown.html and "at least one held card" in shown.html
    shown.click("2C")
    assert "2♣ matches 9♥ in neither suit nor rank" in shown.html
    shown.click("4H")
    assert "(9 + 6 raised) × 3 cards = 45" in shown.html
    assert shown.table.view()["seats"][0]["take_pile"] == 0
    shown.click("Cash the chain: take 45")
    assert shown.table._sitting.events[0].after["seats"][0]["take_pile"] == 45


@pytest.mark.parametrize(("fold_raises", "total"), [(False, 10), (True, 22)])
def test_a_total_follows_the_knobs(screen, fold_raises, total):
    me = {"hand": ["5D"], "hold": ["5C"], "raises": [{"cards": ["6D"], "value": 6}]}
    shown = lien_at(screen, me, fold_raises=fold_raises)
    shown.click("5D", "5C", f"Cash the chain: raise {total}")
    assert shown.table._sitting.events[0].after["seats"][0]["raises"][-1]["value"] == total


def test_a_take_says_what_can_be_soaked(screen):
    rival = {"board": ["JC"], "guards": [{"cards": ["4C"], "value": 4}]}
    shown = lien_at(screen, {"hand": ["10S"]}, rival)
    shown.click("10S")
    assert "they soak 7, so 3 lands" in shown.html
    assert "Aim at J♣ (falls short)" in shown.html and "it needs 11, and 3 lands" in shown.html
    shown.click("Play: take 3")
    assert "you gain 3" in shown.html


def test_a_face_warns_of_the_one_it_replaces_and_the_log_names_those_that_act(screen):
    rival = {"board": ["QS"], "hand": ["9S"]}
    shown = lien_at(screen, {"hand": ["KH", "2D"], "board": ["KS"]}, rival)
    shown.click("KH")
    assert "It replaces your own K♠" in shown.html
    shown.click("play KH")
    log = "\n".join(shown.table._scene.log())
    assert "turtle's QS acts — take 4" in log and "Your KH acts — win back 5" in log
    assert re.search(r"turtle: play \w+ — (take|guard|raise|win back) \d", log)


def test_what_several_faces_do_is_summed_on_a_line_of_its_own(screen):
    shown = lien_at(screen, {"hand": ["2D", "3D"]}, {"board": ["QS", "KS"], "hand": ["9C"]})
    shown.click("2D", "play 2D")
    _, queen, king, total, *_ = shown.table._scene.log()
    assert (queen, king) == ("turtle's QS acts — take 4", "turtle's KS acts — take 5")
    assert total.startswith("In all: you lose 9")


@pytest.mark.parametrize("hint", ["hold 9S", "play 9S at JC", "play 9S"])
def test_after_a_hint_only_its_button_stands_out(screen, hint):
    shown = lien_at(screen, {"hand": ["9S", "2C"]}, {"board": ["JC"]})
    shown.table._sitting.hint = lambda: hint
    shown.click("Hint")
    assert [one.tooltip for one in shown.buttons if "gl-main" in one._dom_classes] == [hint]


@pytest.mark.parametrize(
    ("game", "typed", "move"),
    [
        ("holdem", "Raise to 77", "raise 77"),
        ("holdem", "1,000", "raise 1000"),
        ("holdem", "bet 1,000", "raise 1000"),
        ("holdem", "call 10", "call"),
        ("holdem", "All in, for 2,000", "raise 2000"),
        ("liars_dice", "three 5s", "bid 3 5"),
        ("liars_dice", "bid two sixes", "bid 2 6"),
        ("liars_dice", "10 × 5s", "bid 10 5"),
        ("liars_dice", "bid 3 5", "bid 3 5"),
        ("noble_flood", "call ♥ wild", "call ♥"),
        ("lien", "Walk away with 300 gold", "walk"),
    ],
)
def test_a_move_can_be_typed_as_the_table_words_it(game, typed, move):
    scene = scene_for(sit_down(game, against="random", seed=0))
    for slip in ("raise to 7,7", "call 11", "three", "no 5s", "take"):
        with pytest.raises(gl.IllegalAction):
            scene.enter(slip)
    scene.enter(typed)
    assert scene.sitting.saved.moves[0] == (0, move)


def test_a_contract_goes_by_the_name_on_its_card_which_may_be_anothers_id(screen, play_out):
    knobs = {"players": 2, "contracts": ["flush", "flush_any", "pair_adjacent", "one_number"]}
    table = gl.play("noble_flood", knobs=knobs, against="random", seed=1)
    table.play("call H")
    table._sitting.hint = lambda: "take flush"
    screen(table).click("Hint")
    scene, page = table._scene, re.sub('src=".*?"', "", screen(table).html)
    assert {"take flush", "take flush_any"} <= set(table.legal_actions())
    assert not re.search(
        "flush|[a-z]_[a-z]",
        page[page.index("gl-middle") : page.index("Saved")] + scene.text() + scene.prompt(),
    )
    scene.enter("take flush")
    assert table._sitting.saved.moves[1] == (0, "take flush_any")
    run = gl.load(play_out(table).path.parent)
    told = str(run.replay(run.games["game_id"][0])).partition("\n")[2] + "".join(scene.log())
    assert "take Flush" in told and not re.search("flush|[a-z]_[a-z]", told)


def test_an_ace_is_aimed_and_a_break_through_may_be_passed(screen):
    shown = lien_at(screen, {"hand": ["AH", "2C"]}, {"board": ["KS"]})
    shown.click("AH", "Aim at K♠")
    assert "You broke through" in shown.html
    shown.click("Pass")
    assert "their K♠ is out" in shown.html


def test_a_double_click_makes_one_move(screen):
    shown = screen(gl.play("lien", against="earl", seed=3))
    shown.click("Stay", "7H")
    hold = next(button for button in shown.buttons if button.tooltip == "hold 7H")
    hold.click()
    made = len(shown.table._sitting.events)
    hold.click()
    assert len(shown.table._sitting.events) == made and not shown.table._scene.always_stay


def test_a_click_that_was_on_its_way_does_not_fold_the_next_hand(screen):
    shown = screen(gl.play("holdem", against="maniac", seed=0))
    fold = next(button for button in shown.buttons if button.tooltip == "fold")
    fold.click()
    fold.click()
    assert shown.table._sitting.own_moves == 1 and "fold" in shown.table.legal_actions()


def test_walking_away_cashes_chips_at_the_buy_in_over_50(screen):
    shown = screen(gl.play("lien", against="earl", buy_in=300, seed=3))
    assert "a chip is 6 gold" in shown.html
    shown.click("Stay", "7H", "play 7H")
    me = shown.table.view()["seats"][0]
    gold = 6 * (me["stack"] + me["take_pile"])
    shown.click(f"Walk away with {gold} gold")
    row = gl.load("sittings/lien").sittings.iloc[0]
    assert (row["end"], row["gold"], row["against"]) == ("walk", gold, "Earl")
    assert "You have beaten: nobody yet" in shown.html


@pytest.mark.parametrize(
    ("asked", "name", "style"),
    [
        ("Earl", "Earl", "turtle"),
        ("hattie mae", "Hattie Mae Pruitt", "builder"),
        ("pleasant_hawkins", "Pleasant Hawkins", "board"),
    ],
)
def test_a_challenger_plays_the_style_that_the_write_up_gives(asked, name, style, play_out):
    tables = [play_out(gl.play("lien", against=one, seed=2)) for one in (asked, style)]
    assert tables[0]._sitting.saved.moves == tables[1]._sitting.saved.moves
    assert tables[0]._sitting.names == ["person", name]


def test_a_hint_is_legal_and_changes_nothing_but_the_record(screen):
    shown = screen(gl.play("lien", seed=3))
    shown.click("Stay")
    before = shown.table._sitting.table.snapshot()
    shown.click("Hint")
    assert re.search("Search would choose: (.*?)<", shown.html)[1] in map(
        pretty, shown.table.legal_actions()
    )
    assert shown.table._sitting.table.snapshot() == before
    assert shown.table._sitting.saved.hints == 1


HIDDEN = {
    "lien": lambda s: [*s["deck"], *s["seats"][1]["hand"], *s["seats"][1]["hold"]],
    "holdem": lambda s: [*s["hole"][1], *s["to_come"]],
    "noble_flood": lambda s: [*s["face_down"], *s["seats"][1]["hand"]],
}


@pytest.mark.parametrize("game", HIDDEN)
def test_no_hidden_card_is_sent_to_the_screen(game, screen, play_out):
    # One deal of the cards, so that no card in the log has gone back into hiding.
    knobs = {"lien": {"turn_cap": 16}, "holdem": {"hands": 1}}.get(game) or SHORT[game]
    against = {"lien": "builder", "holdem": "caller"}.get(game)
    table, checked = gl.play(game, against=against, knobs=knobs, seed=4), 0
    while not table.over and table.view().get("round", 1) == 1:
        table._draw()
        html = re.sub('src=".*?"', "", screen(table).html)
        seen = pretty(html + table._scene.text()).replace("\n", "")
        hidden = HIDDEN[game](table._sitting.table.snapshot())
        assert not [card for card in hidden if pretty(card) in seen]
        checked += len(hidden)
        play_out(table, moves=1)
    assert checked >= 10


@pytest.mark.parametrize(
    ("game", "moves"),
    [
        ("dilemma", ["cooperate", "defect"]),
        ("forecast", ["predict 1", "predict 2"]),
        (toys.Throw, ["rock", "paper"]),
    ],
)
def test_a_pending_move_makes_no_difference_to_what_is_shown(game, moves):
    def shown(move):
        scene = scene_for(sit_down(game, against=lambda *_: move, seat=1, seed=1))
        return scene.text(), scene.log(), scene.layout(), scene.prompt()

    assert shown(moves[0]) == shown(moves[1])


def test_the_dilemma_never_says_what_the_other_seat_sent():
    sitting = sit_down("dilemma", against="defector", knobs={"noise": 1}, seed=1)
    sitting.play("defect")
    assert scene_for(sitting).log() == [
        "Round 1: noise flipped your move to cooperate, and defector's arrived as cooperate. "
        "Points: You +3, defector +3."
    ]
    assert "".join(scene_for(sitting).layout()).count("gl-marked") == 1


def test_users_text_stays_text(screen):
    class Marked(toys.Throw):
        name = "<u>game"

        def view(self, seat):
            return {"<u>key": ["<u>value"]}

    shown = screen(gl.play(Marked, name="<u>me"))
    shown.click("rock")
    assert "<u>" not in shown.html.lower() and shown.html.lower().count("&lt;u&gt;") >= 4


def test_a_bot_that_fails_is_named_and_the_sitting_can_go_on_once_it_is_mended(screen):
    def mine(view, actions, rng):
        return "sulk"

    shown = screen(gl.play("dilemma", against=mine))
    shown.click("defect")
    assert "The bot mine made an illegal move: sulk" in shown.html
    with pytest.raises(gl.InputError, match="Resume"):
        shown.table.play("defect")
    with pytest.raises(gl.InputError, match="never runs code"):
        gl.play("dilemma", resume=True)

    def mine(view, actions, rng):
        return "defect"

    assert gl.play("dilemma", against=mine, resume=True).view()["rounds"] == 1


@pytest.mark.parametrize(
    ("game", "options", "message"),
    [
        ("lien", {"against": "Hatty Mae Pruit"}, "Did you mean 'Hattie Mae Pruitt'"),
        ("lien", {"against": ["taker", "turtle"]}, "has 1 other seat"),
        ("lien", {"seat": 2}, "seat must be a whole number from 0 to 1"),
        ("lien", {"seat": "hots"}, "Did you mean 'host'"),
        ("lien", {"buy_in": -5}, "above 0"),
        ("lien", {"name": "Builder"}, "name of a bot"),
        ("lien", {"name": "a\x1b[2J"}, "name must be"),
        ("lien", {"knobs": {"chip": 3}}, "Did you mean 'chips'"),
        ("lien", {"resume": True}, "no unfinished sitting"),
        ("lien", {"resume": "gone.sitting.jsonl"}, "no file"),
        ("lien", {"out": 3}, "out must be a path"),
        ("dilemma", {"buy_in": 300}, "dilemma has no buy-in"),
    ],
)
def test_bad_input_is_refused_and_nothing_is_saved(game, options, message, tmp_path):
    with pytest.raises(gl.InputError, match=message):
        gl.play(game, **options)
    assert not list(tmp_path.iterdir())


@pytest.fixture
def terminal(monkeypatch, capsys):
    def type_in(arguments, *lines):
        monkeypatch.setattr("sys.stdin", io.StringIO("".join(f"{line}\n" for line in lines)))
        assert cli.main(["play", *arguments.split()]) == 0
        return capsys.readouterr().out

    return type_in


def test_a_mistyped_move_is_explained_and_asked_for_again(terminal):
    typed = ["", "paly 7H", "play 7X", "play AS", "total 7H 9H", "help", "moves", "HOLD 7h", ""]
    out = terminal("lien --seed 3 --against earl --knob chips=40", *typed, "total 9H 7H")
    for reason in ("that is not a move", "'7x' is not a card", "AS is not in your hand"):
        assert re.search(f"> .*{reason}.* Try again", out)
    assert "at least one held card" in out and "play 2C, play 7H" in out
    assert "9 × 2 cards = 18" in out
    assert "a chip is 7.5 gold" in out


def test_an_interrupted_sitting_goes_on_from_the_command_that_it_prints(terminal, monkeypatch):
    out = terminal("liars_dice --seed 1 --knob dice=1 --knob games_to_win=1", "quit")
    again = re.search("To go on: gamelab play (.*)", out)[1]
    with monkeypatch.context() as patch:
        patch.setattr("builtins.input", lambda _: (_ for _ in ()).throw(KeyboardInterrupt))
        assert cli.main(["play", *again.split()]) == 130
    assert "Have sat here: person, odds" in terminal(again, "bid 2 6")
    assert len(gl.load("sittings/liars_dice")) == 1


def test_a_variants_total_and_hint_follow_its_rules_and_its_sitting_replays(screen, play_out):
    table = gl.play(
        loose.lien, against="turtle", knobs={"total": "added", "may_walk": False}, out="saved"
    )
    screen(table).click("Hint")
    play_out(table)
    run = gl.load("saved")
    assert run.replay(run.games["game_id"][0], using=loose.lien).actions
    me = {"hand": ["9S", "9H"], "hold": ["4H"], "raises": [{"cards": ["6D"], "value": 6}]}
    shown = lien_at(screen, me, game=loose.lien, total="added")
    shown.click("9S", "9H", "4H")
    assert "leading 3 cards makes 21" in shown.html


@pytest.mark.parametrize("game", games.NAMES)
def test_a_replay_of_every_game_is_stepped_through_and_nothing_is_played_or_saved(
    game, screen, tmp_path
):
    run = gl.sweep(game, bots=games.rulebook(game).default_bots[:1], deals=1, progress=False)
    replay = run.replay(run.games["game_id"][0])
    page = screen(panel := gl.watch(replay, seat=1))
    start = page.html
    page.click("Next", "Next", "Back")
    assert f"Move 1 of {len(replay.actions)}" in page.html
    assert len(page.buttons) == 4 + len(replay.match.lineup) - 1
    panel.go_to(len(replay.actions))
    assert str(replay).splitlines()[-1] in page.html and "gl-alarm" not in page.html
    page.click("Start")
    assert page.html.partition("data-drawn")[0] == start.partition("data-drawn")[0]
    assert not list(tmp_path.iterdir())
    with pytest.raises(gl.InputError, match="needs a replay"):
        gl.watch(run)


def test_a_replay_rings_every_flip_and_keeps_a_sittings_buy_in(screen, play_out):
    knobs = {"noise": 1, "min_rounds": 3, "max_rounds": 3}
    run = gl.sweep("dilemma", knobs=knobs, bots=["pavlov"], deals=1, progress=False)
    page = screen(panel := gl.watch(run.replay(run.games["game_id"][0])))
    for moves, rings in ((6, 6), (4, 2)):  # the other seat's are secret until the end
        panel.go_to(moves)
        assert page.html.count("gl-marked") == rings
    run = gl.load(play_out(gl.play("lien", buy_in=500, seed=1)).path.parent)
    assert screen(gl.watch(run.replay(run.games["game_id"][0]))).html.count("500 gold") == 2


def test_a_sittings_moves_are_tabled_and_judged_beside_the_bots(play_out):
    table = play_out(gl.play("lien", against="builder", name="Ann", seed=11), "builder")
    both = gl.load(table.path.parent).beside(deals=2)
    moves = both.moves()
    own = [event.action for event in table._sitting.events if event.seat == 0]
    assert list(moves["move"][moves["bot"] == "Ann"]) == own
    assert moves["game_id"].nunique() == len(both)
    with pytest.warns(UserWarning, match="in place of people"):
        assert list(gl.drama(both, where={"bot": "Ann"}, playouts=8)["deals"]) == [1] * 4
