"""What the learner is told of a user's game."""

import pytest
from toys import features_of

import gamelab as gl
from gamelab.players.buffer import WHOLE


def of_move(table, move):
    """Less the feature for the whole position, which changes with anything."""
    found = features_of(table)[1 + table.legal_actions().index(move)]
    return [(key, value) for key, value in found if not key & WHOLE]


class Lay(gl.Game):
    deck = gl.Pile(seen_by="nobody")
    hand = gl.Pile(each_seat=True, seen_by="owner")
    laid = gl.Pile(each_seat=True)
    held, down, hidden = [], [], []

    def start(self):
        self.deck.add(self.hidden)
        self.deck.shuffle()
        self.hand[0].add(self.held, shown=True)
        self.laid[0].add(self.down)

    def legal_actions(self):
        return [("lay", card) for card in self.hand[0].kinds()]

    @gl.verb
    def lay(self, card):
        self.finish(0)


def laying(seed=0, **piles):
    return gl.start(type("Lay", (Lay,), piles), seed=seed)


@pytest.mark.parametrize(
    ("card", "lower", "higher", "other_suit"),
    [
        (("red", 5), ("red", 3), ("red", 7), ("blue", 3)),
        ((5, "red"), (3, "red"), (7, "red"), (3, "blue")),
        ("red 5", "red 3", "red 7", "blue 3"),
        ("JH", "9H", "KH", "9S"),
        ((0, 5), (0, 3), (0, 7), (1, 3)),
    ],
)
def test_a_move_knows_how_its_card_stands_in_its_suit(card, lower, higher, other_suit):
    def beside(*down):
        table = laying(held=[card], down=down)
        return of_move(table, table.legal_actions()[0])

    assert beside(other_suit) == beside()
    assert len({tuple(beside(*down)) for down in [(), (lower,), (higher,)]}) == 3


def test_a_move_knows_how_many_of_its_card_are_in_a_pile():
    tables = [laying(held=["Fig"], down=["Fig"] * count + ["Yam"]) for count in range(4)]
    assert len({tuple(of_move(table, "lay Fig")) for table in tables}) == 4


def test_the_order_of_unseen_cards_changes_no_feature():
    tables = [laying(seed, held=[4], hidden=range(5, 30)) for seed in range(4)]
    assert len({tuple(table.snapshot()["deck"]) for table in tables}) == 4
    assert all(features_of(table) == features_of(tables[0]) for table in tables)
    assert features_of(laying(held=[4], hidden=range(6, 31))) != features_of(tables[0])


def test_a_move_has_its_cards_columns_as_they_are_at_each_setting(tmp_path):
    (tmp_path / "cards.csv").write_text("name,cost\nFig,2\nYam,3\n")

    class Shop(Lay):
        cards = gl.CsvKnob(tmp_path / "cards.csv", key="name")

        def start(self):
            self.hand[0].add(self.cards, shown=True)

    usual, dear = (gl.start(Shop, knobs={"cards.Fig.cost": cost}) for cost in (2, 9))
    assert 9 in dict(of_move(dear, "lay Fig")).values()
    assert 9 not in dict(of_move(usual, "lay Fig")).values()


@pytest.mark.parametrize(
    ("held", "named", "other"),
    [
        (lambda n: [n[0], 0, n[1]], 0, 2),
        (lambda n: {"red": n[0], "blue": n[1]}, "red", "blue"),
        (lambda n: [{"life": n[0]}, {}, {"life": n[1]}], 0, 2),
    ],
)
def test_a_move_knows_the_part_of_the_view_that_it_names(held, named, other):
    def hitting(*numbers):
        class Hit(gl.Game):
            def start(self):
                self.targets = held(numbers)

            def legal_actions(self):
                return [f"hit {named}", f"hit {other}"]

            def play(self, action):
                self.finish(0)

        return of_move(gl.start(Hit), f"hit {named}")

    assert hitting(5, 6) == hitting(5, 7) != hitting(7, 7)


def test_any_number_may_be_in_a_view():
    def start(self):
        self.odd = [float("nan"), float("inf"), -(10**30), 0.5]
        self.hand[0].add([1], shown=True)

    position = features_of(laying(start=start))[0]
    assert all(abs(value) < 2e9 for _, value in position)
