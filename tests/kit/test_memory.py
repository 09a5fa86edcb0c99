"""What a seat remembers of the cards, and so where a redeal may put them."""

import os
import random
from collections import Counter
from itertools import permutations

import pytest
from toys import features_of

import gamelab as gl
from gamelab.games import rulebook
from gamelab.kit import piles


class Bare(gl.Game):
    """Piles to handle from outside."""

    seats = 3
    deck = gl.Pile(seen_by="nobody")
    row = gl.Pile()
    hand = gl.Pile(each_seat=True, seen_by="owner")

    def start(self):
        self.deck.add(list("AABBCD"))
        self.deck.shuffle()

    def legal_actions(self):
        yield "wait"

    @gl.verb
    def wait(self):
        self.finish(None)


def started(cards="ABCDEFGHIJKL", **members):
    def start(self):
        self.deck.add(list(cards))
        self.deck.shuffle()

    table = gl.start(type("Changed", (Bare,), {"start": start} | members))
    return table, table.game


def worlds(table, seat, read, count=40):
    """How often the seat imagines each answer."""
    return Counter(read(table.determinized(seat, luck).game) for luck in range(count))


def text(*held):
    return "".join(sorted(card for pile in held for card in pile))


def test_a_hand_that_was_passed_is_remembered_by_those_who_held_it():
    table, game = started()
    game.deck.deal(game.hand, 3)
    passed = text(game.hand[0])
    game.hand.rotate(1)
    assert text(game.hand[1]) == passed == text(table.view(1)["hand"][1])
    game.hand[1].move(passed[0], game.deck)
    assert table.view(0)["hand"][1] == [None, None]
    assert set(worlds(table, 0, lambda world: text(world.hand[1], world.deck[-1]))) == {passed}
    assert set(worlds(table, 0, lambda world: world.deck[-1])) == set(passed)
    assert len(worlds(table, 2, lambda world: world.deck[-1])) == 6


def test_a_deck_that_was_looked_through_is_remembered_after_a_shuffle():
    table, game = started()
    game.deck.draw(game.hand[1], 6)
    seen = text(game.deck.peek(0))
    game.deck.shuffle()
    assert set(worlds(table, 0, lambda world: text(world.deck))) == {seen}
    assert len(worlds(table, 2, lambda world: text(world.deck))) > 20


def test_a_card_at_a_secret_depth_is_in_that_pile_and_only_its_mover_knows_where():
    table, game = started("ABCDEF")
    game.deck.draw(game.hand[2], 3)
    game.hand[1].add(["trap"], shown=True)
    game.hand[1].move("trap", game.deck, depth=1)
    assert table.view(1)["deck"] == [None, None, "trap", None]
    assert table.view(0)["deck"] == [None] * 4
    places = worlds(table, 0, lambda world: world.deck.index("trap"), 200)
    assert set(places) == {0, 1, 2, 3} and min(places.values()) > 30


def test_a_void_holds_for_the_cards_that_were_there_and_not_for_one_drawn_later():
    table, game = started()
    game.deck.deal(game.hand, 3)
    absent = [card for card in "ABCDEFGHIJKL" if card not in game.hand[1]][:5]
    game.hand[1].lacks(absent)
    game.deck.draw(game.hand[1])
    assert set(worlds(table, 0, lambda world: bool({*world.hand[1][:3]} & {*absent}))) == {False}
    assert set(worlds(table, 0, lambda world: world.hand[1][3] in absent)) == {False, True}
    assert any(worlds(table, 0, lambda world: world.hand[2][0] in absent))


def test_one_card_that_went_face_down_is_imagined_as_one_and_at_the_right_odds():
    table, game = started()
    game.deck.draw(game.hand[1], 4)
    known = game.hand[1].peek(0, 2)
    game.hand[1].move(known[0], game.deck)
    game.deck.shuffle()
    gone = worlds(table, 0, lambda world: sum(card in world.deck for card in known), 400)
    assert set(gone) == {0, 1} and 170 < gone[1] < 230


def test_a_long_game_of_asking_for_cards_is_dealt_to_fit_every_answer():
    """Go Fish, in which most cards first find their places taken."""
    cards = [rank + suit for rank in "A23456789TJQK" for suit in "SHDC"]
    table, game = started(cards)
    game.deck.deal(game.hand, 7)
    rng, denied = random.Random(1), {1: {}, 2: {}}
    for turn in range(25):
        seat, hand = 1 + turn % 2, game.hand[1 + turn % 2]
        rank = rng.choice([one for one in "A23456789TJQK" if one not in text(hand)])
        hand.lacks(card for card in cards if card[0] == rank)
        denied[seat][rank] = len(hand)
        game.deck.draw(hand)

    def fits_answers(world):
        said = ((world.hand[seat], *one) for seat, own in denied.items() for one in own.items())
        return not any(rank in text(hand[:held]) for hand, rank, held in said)

    assert set(worlds(table, 0, fits_answers, 20)) == {True}


def test_a_hand_that_only_others_see_is_played_by_place_and_keeps_its_hints():
    table, game = started(hand=gl.Pile(each_seat=True, seen_by="others"))
    game.deck.deal(game.hand, 3)
    first, second, third = game.hand[0]
    assert table.view(0)["hand"] == [[None] * 3, list(game.hand[1]), list(game.hand[2])]
    game.hand[0].lacks([card for card in "ABCDEFGHIJKL" if card != third], places=[2])
    assert game.hand[0].move_at(0, game.row) == first
    assert set(worlds(table, 0, lambda world: world.hand[0][1])) == {third}
    assert set(worlds(table, 0, lambda world: world.hand[0][0])) == {second, *game.deck}


def test_there_is_a_pile_for_each_key():
    members = {
        "colours": gl.Knob(["red", "blue"]),
        "heap": gl.Pile(keys="colours"),
        "camp": gl.Pile(each_seat=True, seen_by="owner", keys=[1, 2]),
    }
    table, game = started(**members)
    (red,), (hidden,) = game.deck.draw(game.heap["red"]), game.deck.draw(game.camp[1][2])
    assert table.view(0)["heap"] == {"red": [red], "blue": []}
    assert [table.view(seat)["camp"][1][2] for seat in (0, 1)] == [[None], [hidden]]
    again = gl.start(type(game), setup=table.snapshot())
    assert again.view(1) == table.view(1)
    with pytest.raises(gl.InputError, match="Unknown knob 'suits' as the keys of heap"):
        started(heap=gl.Pile(keys="suits"))


def test_a_very_long_game_keeps_short_notes_and_still_deals_soundly(monkeypatch):
    monkeypatch.setattr(piles, "MOST_MIXES", 5)
    table, game = started()
    game.deck.draw(game.hand[1], 4)
    for _ in range(20):
        game.deck.shuffle()
    seen = text(game.deck.peek(0, 2))
    game.deck.shuffle()
    assert len(game.box_.memory.ends) <= 6
    assert set(worlds(table, 0, lambda world: {*seen} <= {*world.deck})) == {True}


KINDS = ["draw", "draw", "move", "move", "bury", "peek", "shuffle", "all", "rotate", "lacks", "at"]


def piles_of(game):
    return [game.deck, game.row, *game.hand]


def handle(game, step):
    """A step that all see taken. Which card is picked, and how deep it goes, is a secret."""
    what, source, target = step[0], piles_of(game)[step[1]], piles_of(game)[step[2]]
    card = source[game.rng.integers(len(source))] if source else None
    if what == "rotate":
        game.hand.rotate(1)
    elif what == "shuffle":
        source.shuffle()
    elif what == "peek":
        source.peek(step[2] % 3, 2)
    elif what == "lacks":
        source.lacks([one for one in "AC" if one not in source])
        return [one in source for one in "AC"]
    elif source is target or not card:
        pass
    elif what == "draw":
        source.draw(target)
    elif what == "at":
        source.move_at(0, target)
    elif what == "move":
        source.move(card, target)
    elif what == "bury":
        source.move(card, target, depth=game.rng.integers(len(target) + 1))
    elif what == "all":
        source.move_all(target)


def outcomes(world, step, told):
    """Every way that the piles could lie after a step. It shares no code with the kit."""
    what, source, target = step
    held, own = list(world), world[source]

    def with_(left, joined=None):
        held[source] = left
        held[target] = held[target] if joined is None else joined
        return tuple(held)

    if what == "rotate":
        return [(*world[:2], world[4], *world[2:4])]
    if what == "shuffle":
        return [with_(order) for order in permutations(own)]
    if what == "lacks":
        return [world] * all(has or one not in own for one, has in zip("AC", told, strict=True))
    if what == "peek" or source == target or not own:
        return [world]
    if what in ("draw", "all", "at"):
        left, moved = {"draw": (own[:-1], own[-1:]), "at": (own[1:], own[:1])}.get(what, ((), own))
        return [with_(left, world[target] + moved)]
    # A seat that does not see a pile is not taken to follow its order through a pick.
    picks = {(order[1:], (*world[target], order[0])) for order in permutations(own)}
    if what == "move":
        return [with_(*pick) for pick in picks]
    return [with_(left, order) for left, joined in picks for order in permutations(joined)]


def lying(game):
    return tuple(map(tuple, piles_of(game)))


def fits(world, view):
    seen = [view["deck"], view["row"], *view["hand"]]
    pairs = (pair for both in zip(world, seen, strict=True) for pair in zip(*both, strict=True))
    return all(shown in (None, card) for card, shown in pairs)


def placings(possible):
    return {(card, at) for world in possible for at, pile in enumerate(world) for card in pile}


def random_steps(seed, count):
    rng = random.Random(seed)
    deal = [("draw", 0, pile) for pile in (3, 4, 3, 2)]
    return deal + [(rng.choice(KINDS), rng.randrange(5), rng.randrange(5)) for _ in range(count)]


def compare(seed, count=14, redeals=25):
    """The ways that seat 0 could think the piles lie, and some that it imagines."""
    table = rulebook(Bare).table({}, seed)
    possible = {(order, (), (), (), ()) for order in permutations("AABBCD")}
    for step in random_steps(seed, count):
        told, view = handle(table.game, step), table.view(0)
        after = {one for world in possible for one in outcomes(world, step, told)}
        possible = {world for world in after if fits(world, view)}
    assert lying(table.game) in possible
    return possible, {lying(table.determinized(0, n).game) for n in range(redeals)}


def test_a_redeal_is_always_one_that_fits_all_that_the_seat_has_seen():
    need_counting = [51, 131, 228, 234, 278, 633, 888, 974]
    for seed in [*need_counting, *range(int(os.environ.get("GAMELAB_PILE_RUNS", "40")))]:
        possible, imagined = compare(seed)
        assert imagined <= possible, seed


def test_every_place_that_a_card_could_be_is_imagined():
    for seed in range(12):
        possible, imagined = compare(seed, redeals=150)
        assert placings(imagined) == placings(possible), seed


def test_games_that_have_looked_the_same_to_a_seat_are_imagined_the_same():
    rules, repeats = rulebook(Bare), 0
    for seed in range(25):
        imagined = {}
        for luck in range(20):
            table = rules.table({}, luck)
            history = [(handle(table.game, one), table.view(0)) for one in random_steps(seed, 6)]
            found = lying(table.determinized(0, 7).game), features_of(table, 0)
            repeats += repr(history) in imagined
            assert imagined.setdefault(repr(history), found) == found, seed
    assert repeats > 100


class FaceDown(gl.Game):
    """A draft whose seats pick in turn, and then show their picks and pass their hands."""

    seats = 3
    deck = gl.Pile(seen_by="nobody")
    hand = gl.Pile(each_seat=True, seen_by="owner")
    picked = gl.Pile(each_seat=True, seen_by="owner")
    shown = gl.Pile()

    def start(self):
        self.deck.add(range(20))
        self.deck.shuffle()
        self.deck.deal(self.hand, 5)

    def legal_actions(self):
        return [("pick", card) for card in self.hand[self.to_act]]

    @gl.verb
    def pick(self, card):
        self.hand[self.to_act].move(card, self.picked[self.to_act])
        self.to_act = (self.to_act + 1) % 3
        if not self.to_act:
            for pile in self.picked:
                pile.move_all(self.shown)
            self.hand.rotate(1)


def test_seats_that_pick_face_down_in_turn_know_as_much_as_each_other():
    table = gl.start(FaceDown)
    for has_passed in (False, True, True):
        hands = [sorted(hand) for hand in table.game.hand]
        for seat in range(3):
            noticed = [sorted(one.cards) for one in table.noticed(seat)["hand"]]
            passed, other = (seat + 1) % 3, (seat + 2) % 3
            assert noticed[passed] == (hands[passed] if has_passed else []) and not noticed[other]
            table.play(table.legal_actions()[seat])


def test_a_hand_is_not_taken_for_the_small_deck_that_it_was_drawn_from():
    table = gl.start(FaceDown)
    game = table.game
    game.hand[0].move_all(game.picked[0])
    game.deck.move_all(game.shown)
    game.shown.move_all(game.deck)
    game.deck.shuffle()
    game.deck.draw(game.hand[0], 3)
    assert len(game.deck) == 2 and table.noticed(1)["hand"][0].cards == []
