"""A user's game at the table: what is told of it, and the choice of factions."""

import io
import re
import sys
from pathlib import Path

import pytest

import gamelab as gl
from gamelab import cli

sys.path.append(str(Path(__file__).parents[2] / "examples"))
from bouquet import Bouquet
from kite_fight import KiteFight
from lighthouse import Lighthouse
from night_market import NightMarket
from own_games import uncompiled

Kites = uncompiled(KiteFight)


def test_scores_have_names_purchases_are_told_and_buttons_have_prices(screen):
    table = gl.play(uncompiled(NightMarket), seed=1, knobs={"nights": 6})
    shown, priced = screen(table), 0
    while not table.over:
        for move, button in zip(table.legal_actions(), shown.buttons, strict=False):
            cost = f" (cost {move.arguments[0].cost})" if move.verb == "buy" else ""
            assert button.description == move + cost
            priced += bool(cost)
        if table.view()["night"] == 3:  # all through the turn, and not only in the log
            assert "from the market to their discard" in str(table._scene.layout()[0])
        table._scene.enter(shown.buttons[len(table.legal_actions()) - 1].description)
        table._draw()
    bought = [move[4:] for seat, move in table._sitting.saved.moves if seat and "buy" in move]
    log = "\n".join(table._scene.log())
    told = re.findall(r"showman: ([\w ]+) from the market to their discard — ends night", log)
    assert told == bought and len(bought) > 3 and priced > 3
    assert "You {}, showman {}".format(*table.view()["scores"]) in table._scene.text()
    rows = re.findall(r'gl-name">(\w+)<.*?>score<.*?gl-value">(\d+)', shown.html)
    assert rows == [
        ("showman", str(table.view()["scores"][1])),
        ("You", str(table.view()["scores"][0])),
    ]


def test_sealed_picks_are_each_told_of_their_own_seat_and_only_once_all_are_in():
    table = gl.play(uncompiled(Bouquet), seed=1, seat=1)
    assert table._scene.log() == ["florist (seat 0) moved."]
    table.play(table.legal_actions()[0])
    for seat in (0, 2):
        (card,) = table.view()["vase"][seat]
        assert f"florist (seat {seat}): {card} from their hand to their vase" in table._scene.log()


def test_a_list_is_named_by_seat_only_if_the_game_indexes_it_by_seat():
    class Race(gl.Game):
        def start(self):
            self.laps, self.fuel, self.dice = [0, 0], [9, 9], [3, 5]

        def legal_actions(self):
            return ["drive"]

        def play(self, action):
            me, rival = self.to_act, 1 - self.to_act
            self.laps[me] += self.dice[0]
            self.fuel[self.to_act] -= 1
            self.to_act = rival

    scene = gl.play(Race, seat=1)._scene
    facts = dict(scene.facts())
    assert (facts["laps"], facts["fuel"]) == ("random 3, You 0", "random 8, You 9")
    assert facts["dice"] == [3, 5] and scene.log() == ["random: drive"]


def test_a_move_that_is_only_text_has_its_cards_price_too():
    Path("wares.csv").write_text("name,Price\nOil,2\nOil Lamp,7\n")

    class Shop(Guess):
        wares = gl.CsvKnob("wares.csv", key="name")

        def legal_actions(self):
            return [*(f"buy {ware}" for ware in self.wares), "leave"]

    prompt = "Your move: buy Oil (price 2), buy Oil Lamp (price 7), leave"
    assert gl.play(Shop)._scene.prompt() == prompt


class Stash(gl.Game):
    """Seat 0 hides a card, in a way that seat 1 must not be able to tell."""

    hand = gl.Pile(each_seat=True, seen_by="owner")
    stash = gl.Pile(each_seat=True, seen_by="owner")

    def start(self):
        self.hand[0].add(["ruby", "glass"], shown=True)

    def legal_actions(self):
        return [(verb, card) for verb in ("hide", "bluff") for card in self.hand[0]]

    @gl.verb
    def hide(self, card):
        self.hand[0].move(card, self.stash[0])
        self.to_act = 1

    bluff = hide


class Guess(gl.Game):
    def start(self):
        pass

    def legal_actions(self):
        return ["heads", "tails"]

    def play(self, action):
        self._called, self.to_act = action, 1


@pytest.mark.parametrize(
    ("game", "moves"),
    [(Stash, ["hide ruby", "hide glass", "bluff ruby"]), (Guess, ["heads", "tails"])],
)
def test_a_secret_move_is_not_told(game, moves):
    for move in moves:
        table = gl.play(game, against=lambda *_, move=move: move, seat=1)
        assert [line[-7:] for line in table._scene.log()] == [" moved."]


def test_a_player_hears_that_they_are_locked_up_and_have_lost_and_sees_the_roles(screen):
    def hounding(view, actions, rng):
        return next((move for move in actions if move in ("accuse 0", "tend douse")), actions[-1])

    table = gl.play(uncompiled(Lighthouse), against=hounding, knobs={"gales": 8}, seed=1)
    while not table.over:
        table.play(table.legal_actions()[0])
    page = screen(table).html
    assert re.search(r'gl-name">Seat 0 \(you\), a keeper, is locked up', page)
    assert re.search(r'gl-outcome">You lose: [^<]* win \(wrecked\)\.<', page)
    assert (page.count('gl-named">keeper'), page.count('gl-named">wrecker')) == (5, 2)
    assert "The ship is wrecked" in table._scene.log()


def test_factions_are_chosen_by_clicks_until_the_first_move_and_are_kept(screen, play_out):
    table = gl.play(Kites, faction="moth", seat=1, seed=1)
    shown, path = screen(table), table.path
    assert table.view()["kite"][1] == "Moth" != table.view()["kite"][0]
    shown.click("Moth")  # in the first row, which is the bot's
    assert "fierce plays Moth · You play Moth" in shown.html and "You · Moth" in shown.html
    play_out(table, moves=1)._draw()
    assert "gl-alarm" not in shown.html and "change who plays" not in shown.html
    with pytest.raises(gl.InputError, match="was begun with factions Moth/Moth, not Moth/Hawk"):
        gl.play(Kites, faction="Hawk", resume=True)
    again = gl.play(Kites, faction="Moth", resume=True)
    assert again.view() == table.view() and list(path.parent.iterdir()) == [path]
    play_out(again)
    play_out(gl.play(Kites, faction=["Carp", "Hawk"], seed=2))
    run = gl.load(path.parent)
    assert list(run.sittings["faction"]) == ["Moth", "Carp"] and not run.plan.varied
    assert len(run.summary("win_rate", by="kite")) == 3
    replay = run.replay(run.games["game_id"][0], using=Kites)
    assert "fierce as Moth, seat 1 person as Moth" in str(replay)
    replay.export("match.json")
    assert gl.verify("match.json", game=Kites).ok


def test_factions_are_chosen_in_a_terminal(monkeypatch, capsys):
    typed = "faction Mouse\nfaction carp, moth\nrest\nfaction Hawk\nquit\n"
    monkeypatch.setattr("sys.stdin", io.StringIO(typed))
    game = f"{Path(__file__)}:Kites"
    assert cli.main(["play", game, "--faction", "any", "--faction", "Hawk", "--seed", "1"]) == 0
    said = "fierce plays Hawk.*Unknown faction 'Mouse'.*You play Carp · fierce plays Moth.*before"
    assert re.search(said, capsys.readouterr().out, re.DOTALL)


@pytest.mark.parametrize(
    ("game", "faction", "message"),
    [
        (Kites, "Hwak", "Did you mean 'Hawk'"),
        (Kites, ["Hawk"] * 3, "3 factions were named"),
        (Guess, "Hawk", "guess has no factions"),
    ],
)
def test_a_wrong_faction_is_refused_and_nothing_is_saved(game, faction, message, tmp_path):
    with pytest.raises(gl.InputError, match=message):
        gl.play(game, faction=faction)
    assert not list(tmp_path.iterdir())
