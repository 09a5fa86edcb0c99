import enum
from collections import Counter
from dataclasses import dataclass

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from toys import features_of

import gamelab as gl


class Bare(gl.Game):
    """Piles to handle from outside."""

    seats = 3
    deck = gl.Pile(seen_by="nobody")
    row = gl.Pile()
    hand = gl.Pile(each_seat=True, seen_by="owner")
    role = gl.Secret(allies=["wolf"])

    def start(self):
        self.deck.add(["A", "B", "B", "C", "D", "E"])
        self.deck.shuffle()

    def legal_actions(self):
        yield "wait"

    @gl.verb
    def wait(self):
        self.finish(None)


def worlds(table, seat, read, count=60):
    """Every answer that the seat thinks possible."""
    return {read(table.determinized(seat, luck).game) for luck in range(count)}


def game_with(**members):
    return type("Changed", (Bare,), members)


def test_a_seat_sees_its_own_hand_and_only_the_size_of_what_is_hidden():
    table = gl.start(Bare)
    game = table.game
    game.deck.deal(game.hand)
    game.deck.draw(game.row)
    view = table.view(1)
    assert view["hand"] == [[None], list(game.hand[1]), [None]]
    assert view["deck"] == [None, None] and view["row"] == list(game.row)
    view["row"].clear()
    assert len(game.row) == 1
    unseen = Counter("ABBCDE") - Counter([*game.hand[1], *game.row])
    assert worlds(table, 1, lambda world: world.hand[0][0]) == set(unseen)


def test_a_peek_is_kept_by_that_seat_alone_until_a_shuffle():
    table = gl.start(Bare)
    game = table.game
    top, second = game.deck.peek(0, 2)
    assert table.view(0)["deck"] == [None] * 4 + [second, top]
    assert table.view(1)["deck"] == [None] * 6
    game.deck.draw(game.hand[2])
    assert table.view(0)["hand"][2] == [top] and table.view(1)["hand"][2] == [None]
    assert worlds(table, 0, lambda world: (world.hand[2][0], world.deck[-1])) == {(top, second)}
    game.deck.shuffle()
    assert table.view(0)["deck"] == [None] * 5 and table.view(0)["hand"][2] == [top]


def test_a_card_taken_in_the_open_is_known_until_one_leaves_face_down():
    table = gl.start(Bare)
    game = table.game
    game.deck.draw(game.hand[1])
    (taken,) = game.deck.draw(game.row)
    game.row.move(taken, game.hand[1])
    assert table.view(0)["hand"][1] == [None, taken]
    game.hand[1].move(game.hand[1][0], game.deck, under=True)
    assert table.view(0)["hand"][1] == [None]
    assert all(worlds(table, 0, lambda world: taken in (world.hand[1][0], world.deck[0])) - {False})
    assert table.view(1)["deck"][0] == game.deck[0]


def test_cards_are_never_imagined_in_a_pile_that_they_cannot_have_reached():
    table = gl.start(Bare)
    game = table.game
    for seat, cards in ((1, ["X", "Y"]), (2, ["P", "Q"])):
        game.hand[seat].add(cards)
        game.hand[seat].shuffle()
    assert worlds(table, 0, lambda world: "".join(world.hand[1])) == {"XY", "YX"}


def test_an_onlooker_keeps_all_that_anyone_knows_and_deals_the_rest_again():
    table = gl.start(Bare)
    table.game.deck.draw(table.game.hand[1])
    table.game.deck.peek(2, 1)
    others = [table.reshuffled(luck) for luck in range(20)]
    assert all(one.view(seat) == table.view(seat) for one in others for seat in range(3))
    assert {one.game.deck[0] for one in others} == set(table.game.deck[:4])


def test_draw_shuffles_the_refill_in_and_stops_when_both_are_empty():
    game = gl.start(Bare).game
    game.deck.draw(game.row, 5)
    drawn = game.deck.draw(game.hand[0], 9, refill=game.row)
    assert sorted(drawn) == list("ABBCDE") and game.hand[0] == drawn
    assert not game.deck and not game.row


def test_allies_know_each_other_and_a_revealed_role_is_known_to_all():
    table = gl.start(game_with(seats=5))
    roles = table.game.role
    roles.deal(["wolf", "wolf", "seer", "sheep", "sheep"])
    wolves, (seer,), sheep = (roles.holders(role) for role in ("wolf", "seer", "sheep"))
    assert table.view(wolves[0])["role"] == [r if r == "wolf" else None for r in roles]
    assert roles.peek(seer, wolves[0]) == "wolf"
    assert worlds(table, seer, lambda world: world.role[wolves[0]]) == {"wolf"}
    assert worlds(table, seer, lambda world: world.role[wolves[1]]) == {"wolf", "sheep"}
    assert table.view(sheep[0])["role"].count(None) == 4
    roles.reveal(seer)
    assert table.view(sheep[0])["role"][seer] == "seer"
    for luck in range(10):
        world = table.determinized(sheep[0], luck)
        pack = world.game.role.holders("wolf")
        assert world.view(pack[0])["role"][pack[1]] == "wolf"


def test_a_choice_is_imagined_as_any_that_it_might_have_been():
    table = gl.start(Bare)
    table.game.role.choose(0, "rock", ["rock", "paper"])
    assert worlds(table, 1, lambda world: tuple(world.role)) == {
        ("rock", None, None),
        ("paper", None, None),
    }


def handle(game, step):
    """A step that all can see being taken. Which card is picked is the picker's secret."""
    piles = [game.deck, game.row, *game.hand]
    what, source, target = step[0], piles[step[1]], piles[step[2]]
    card = source[game.rng.integers(len(source))] if source else None
    if what == "draw" and source is not target:
        source.draw(target)
    elif what == "move" and card:
        source.move(card, target, under=step[3])
    elif what == "reveal" and card:
        source.reveal(card)
    elif what == "peek":
        source.peek(step[2] % 3, 1)
    elif what == "shuffle":
        source.shuffle()
    elif what == "all":
        source.move_all(target)


STEPS = st.tuples(
    st.sampled_from(["draw", "draw", "move", "move", "reveal", "peek", "shuffle", "all"]),
    *[st.integers(0, 4)] * 2,
    st.booleans(),
)


@given(st.lists(STEPS, min_size=2, max_size=6))
def test_games_that_have_looked_the_same_to_a_seat_are_imagined_the_same(steps):
    def start(self):
        self.deck.add(["A", "A", "B", "B", "C"])
        self.deck.shuffle()
        self.deck.deal(self.hand[1:], 2)

    rules = gl.games.rulebook(game_with(start=start))
    determinized = {}
    for luck in range(30):
        table, history = rules.table({}, luck), []
        for step in steps:
            handle(table.game, step)
            history.append(table.view(0))
        world = table.determinized(0, 7)
        assert world.view(0) == history[-1]
        cards = [card for pile in world.game.box_.piles for card in pile]
        assert sorted(cards) == list("AABBC")
        found = world.snapshot(), [world.view(seat) for seat in range(3)], features_of(table, 0)
        assert determinized.setdefault(repr(history), found) == found


def test_twelve_seats_play_in_teams_that_share_a_pile():
    def start(self):
        self.deck.add(range(12))
        self.deck.shuffle()
        self.deck.deal(self.hand)

    def wait(self):
        self.finish(self.teammates(next(s for s in range(12) if 0 in self.hand[s])))

    hand = gl.Pile(each_seat=True, seen_by="team")
    game = game_with(seats=12, teams=3, hand=hand, start=start, wait=wait)
    shown = [seat for seat, cards in enumerate(gl.start(game).view(11)["hand"]) if cards != [None]]
    assert shown == [2, 5, 8, 11]
    run = gl.sweep(game, deals=30, progress=False)
    winners = run.seats[run.seats["won"]].groupby("game_id")["seat"].agg(tuple)
    assert set(winners) == {(0, 3, 6, 9), (1, 4, 7, 10), (2, 5, 8, 11)}


def test_a_setup_fills_piles_by_name():
    table = gl.start(Bare, setup={"deck": ["A", "B"], "hand": [["C"], ["D"], []]})
    assert table.view(0)["hand"] == [["C"], [None], []]
    assert worlds(table, 0, lambda world: world.hand[1][0]) == {"A", "B", "D"}
    with pytest.raises(gl.InputError, match="Z"):
        gl.start(Bare, setup={"deck": ["Z"]})


class Colour(enum.Enum):
    DARK_RED = 1
    BLUE = 2


@dataclass(frozen=True)
class Tile:
    colour: Colour
    pips: int


@dataclass
class Purse:
    coins: np.ndarray


class Tiles(gl.Game):
    bag = gl.Pile(seen_by="nobody")
    hand = gl.Pile(each_seat=True, seen_by="owner")
    laid = gl.Pile()

    def start(self):
        self.bag.add(Tile(colour, pips) for colour in Colour for pips in (1, 2, 3))
        self.bag.shuffle()
        self.bag.deal(self.hand, 2)
        self.purse, self.called = Purse(np.zeros(2)), {Colour.DARK_RED: np.int64(0)}

    def legal_actions(self):
        return [("lay", tile, side) for tile in self.hand[self.to_act].kinds() for side in Colour]

    @gl.verb
    def lay(self, tile, side):
        self.hand[self.to_act].move(tile, self.laid)
        self.purse.coins[self.to_act] += tile.pips * (tile.colour is side)
        self.to_act = 1 - self.to_act
        if len(self.laid) == 4:
            self.finish(self.purse.coins.argmax())


def matcher(view, actions, rng):
    assert view["purse"].coins.shape == (2,) and Colour.DARK_RED in view["called"]
    return next(move for move in actions if move.arguments[0].colour is move.arguments[1])


def test_enums_dataclasses_and_numpy_values_work_everywhere(tmp_path, monkeypatch):
    findings = gl.check_game(Tiles, deals=2)
    assert findings.ok and not findings.skipped, findings
    rivals = ["search(budget=8)", "learner(practice=300, trainings=2)"]
    lineups = [(matcher, rival) for rival in rivals]
    run = gl.sweep(Tiles, lineups=lineups, deals=3, progress=False, out=tmp_path / "run")
    run.replay(run.games["game_id"][0]).export(tmp_path / "match.json")
    assert gl.verify(tmp_path / "match.json", game=Tiles).ok
    monkeypatch.chdir(tmp_path)
    panel = gl.play(Tiles, against=matcher, seat=0)
    text = panel._scene.text()
    assert "DARK RED 0" in text and "coins (0 0)" in text
    panel.play(panel.legal_actions()[0].upper())
    assert len(panel.view()["laid"]) == 2


@pytest.mark.parametrize(
    "slip, complaint",
    [
        (lambda game: game.deck.add(["F"]), "deck, which is hidden.*Shuffle it"),
        (lambda game: game.deck.move("Z", game.row), "deck has no Z"),
        (lambda game: game.row.add([[1]]), "a card is a row of a sheet"),
        (lambda game: game.deck.move("A", game.row, depth=1), "depth is 0 to 0 in row"),
        (lambda game: game.deck.lacks("A"), "deck was said to lack A, but has it"),
        (lambda game: game.deck.peek(3), "seat 3, and there is none"),
        (lambda game: game.role.deal(["wolf"]), "1 values for 3 seats"),
        (lambda game: game.role.choose(0, "x", ["y"]), "not among"),
        (lambda game: game.deck.deal(game.hand[0]), "For one, use draw"),
        (lambda game: game.deck.draw(game.hand), "Cards go to one pile"),
        (lambda game: game.deck.pop(), "changed only by add"),
        (lambda game: game.hand.shuffle(), "so say whose"),
        (lambda game: gl.Pile().add("A"), "on the game's class"),
    ],
)
def test_a_slip_with_a_pile_is_named(slip, complaint):
    with pytest.raises(gl.PlayError, match=complaint):
        gl.sweep(game_with(wait=lambda self: (slip(self), self.finish(0))), deals=1, progress=False)


@pytest.mark.parametrize(
    "offer, complaint",
    [("wiat", "Did you mean 'wait'"), (("wait", 1), "does not fit its verb"), (3, "with a verb")],
)
def test_a_slip_in_listing_moves_is_named(offer, complaint):
    with pytest.raises(gl.PlayError, match=complaint):
        gl.sweep(game_with(legal_actions=lambda self: [offer]), deals=1, progress=False)


def test_a_secret_kept_beside_the_piles_is_kept_from_search():
    def start(self):
        self._answer = int(self.rng.integers(3))

    def wait(self):
        self.finish(self._answer)

    game = game_with(start=start, wait=wait)
    assert "_answer" not in gl.start(game).view(0)
    with pytest.raises(gl.InputError, match="_answer"):
        gl.sweep(game, bots="search", deals=1, progress=False)
