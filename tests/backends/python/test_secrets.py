"""Each way for a bot to see a hidden card is closed, or refused before play."""

from collections import defaultdict, namedtuple
from dataclasses import dataclass, field

import pytest

import gamelab as gl
from gamelab.backends.python.rulebook import PlainRulebook
from gamelab.games import rulebook

CARDS = list("ABCDEF")
SEARCH, LEARNER = "search(budget=12)", "learner(practice=100, trainings=1)"


def sweep(game, *lineup, **options):
    options = {"deals": 2, "jobs": 1, "progress": False} | options
    return gl.sweep(game, lineups=[lineup], **options)


def leak(game, **knobs):
    rules = rulebook(game)
    return rules.leak(rules.setting(knobs))


class Guess(gl.Game):
    """Seat 0 names the card in seat 1's hand."""

    deck = gl.Pile(seen_by="nobody")
    hand = gl.Pile(each_seat=True, seen_by="owner")
    shown = gl.Pile()
    vote = gl.Secret()

    def start(self):
        self.deck.add(CARDS)
        self.deck.shuffle()
        self.deck.deal(self.hand)
        self.prepare()

    def prepare(self):
        pass

    def legal_actions(self):
        return CARDS

    def play(self, action):
        self.finish(0 if action in self.hand[1] else 1)


def guess_with(prepare, **members):
    return type("Changed", (Guess,), {"prepare": prepare, **members})


@dataclass
class Player:
    hand: object
    others: list = field(default_factory=list)


def reader(view, actions, rng):
    """It reaches the other hand two ways, and names its card if either shows it."""
    own, other, third = view["players"]
    if None in own.hand:
        raise ValueError("it cannot see its own hand")
    return other.hand[0] or third.others[0].hand[1] or actions[rng.integers(6)]


@gl.compiled
class Passing(Guess):
    """Each hand is seen by one seat, passed on, and drawn to. Then players hold them."""

    seats, bots = 3, [reader]
    slip = gl.Knob(False)

    def prepare(self):
        self.hand = self.hand[-1:] + self.hand[:-1]
        self.hand[1].move_all(self.deck)
        self.deck.shuffle()
        self.deck.deal(self.hand)
        self.deck.draw(self.hand[1])
        self.hand[2].shuffle()
        self.players = [Player(hand) for hand in self.hand]
        for seat in range(3):
            self.players[seat].others.append(self.players[seat - 1])
        if self.slip:
            self.deck = list(self.deck)


def test_a_hand_that_is_passed_is_seen_by_its_new_owner_and_remembered_by_the_old():
    table = gl.start(guess_with(Guess.prepare, seats=3))
    game, (first, second, third) = table.game, (hand[0] for hand in table.game.hand)
    game.hand = [*game.hand[1:], game.hand[0]]
    game.deck.deal(game.hand)
    assert table.view(0)["hand"] == [[second, game.hand[0][1]], [None, None], [first, None]]
    assert {table.determinized(0, seed).game.hand[1][0] for seed in range(30)} > {third}


def test_compiled_code_keeps_passed_hands_and_piles_in_objects_as_python_does(monkeypatch):
    compiled, rows = rulebook(Passing), []
    monkeypatch.setattr(compiled, "_note_stop", None)  # it may not fall back on Python
    for rules in (compiled, PlainRulebook(Passing, compiled.schema.version)):
        batch = rules.play_deals(rules.setting(), [rules.bot("reader")] * 3, 0, range(300))
        assert not batch.fault
        rows.append(batch.columns["winner"].tolist())
    assert rows[0] == rows[1] and compiled.runs_compiled([compiled.bot("reader")])
    assert rows[0].count(0) / 300 == pytest.approx(2 / 6, abs=0.09)
    with pytest.raises(gl.PlayError, match=r"cannot be replaced.*line \d+, in prepare"):
        sweep(Passing, "random", knobs={"slip": True})


@pytest.mark.parametrize(
    "name, value",
    [
        ("deck", lambda game: list(game.deck)),
        ("deck", lambda game: game.shown),
        ("hand", lambda game: [list(hand) for hand in game.hand]),
        ("hand", lambda game: (game.hand[0], game.hand[0])),
        ("vote", lambda game: ["yes", "no"]),
    ],
)
def test_a_hidden_pile_cannot_be_replaced_by_what_others_would_see(name, value):
    with pytest.raises(gl.PlayError, match=r"cannot be replaced.*move_all"):
        sweep(guess_with(lambda game: setattr(game, name, value(game))), "random")


def test_piles_that_the_same_seats_see_may_change_places():
    game = gl.start(guess_with(Guess.prepare, spare=gl.Pile(seen_by="nobody"))).game
    game.deck, game.spare, game.shown = game.spare, game.deck, []
    assert (len(game.deck), len(game.spare), game.shown) == (0, 4, [])


Holder = namedtuple("Holder", "pile")


@pytest.mark.parametrize(
    "hold, take",
    [
        (Player, lambda held: held.hand),
        (Holder, lambda held: held.pile),
        (lambda pile: defaultdict(list, a=[Player(pile)]), lambda held: held["a"][0].hand),
    ],
)
def test_a_pile_or_secret_inside_anything_stays_hidden(hold, take):
    def prepare(game):
        game.vote.choose(1, "yes", ["yes", "no"])
        game.held = [hold(game.hand[1]), hold(game.vote), hold(game)]

    table = gl.start(guess_with(prepare))
    hand, vote, game = map(take, table.view(0)["held"])
    assert (hand, vote, game.hand[1]) == ([None], [None, None], [None])
    assert [*map(take, table.view(1)["held"][:2])] == [list(table.game.hand[1]), [None, "yes"]]
    assert take(table.noticed(0)["held"][0]) == [None]


def first(view, actions, rng):
    return actions[0]


class Draft(Guess):
    """Hands go round by an offset, so each stays with its first owner."""

    peeks = gl.Knob(False)

    def prepare(self):
        self.deck.add(list("GHIJ"))
        self.deck.shuffle()
        self.deck.deal(self.hand, 2)
        self.turn = 0

    def held(self):
        return self.hand[(self.to_act + self.turn // 2) % 2]

    def legal_actions(self):
        return self.held().kinds()

    def play(self, action):
        self.held().move(action, self.shown)
        self.turn, self.to_act = self.turn + 1, 1 - self.to_act
        if self.peeks:
            self.held().peek(self.to_act)
        if self.turn == 6:
            self.finish(0)


def test_hands_may_not_be_passed_by_an_offset_that_leaves_their_owners():
    with pytest.raises(gl.InputError, match=r"cannot see and others can.*To pass hands"):
        sweep(Draft, first)
    assert sweep(Draft, first, knobs={"peeks": True}).finished
    assert sweep(Fetch, first).finished


def test_a_written_view_may_not_show_a_hidden_pile_to_all():
    def prepare(game):
        game.players = [Player(hand) for hand in game.hand]

    careless = guess_with(prepare, view=lambda game, seat: {"players": game.players})
    with pytest.raises(gl.InputError, match=r"shows every seat all of hand\[0\].*line \d+"):
        sweep(careless, first)
    hanabi = guess_with(
        prepare,
        hand=gl.Pile(each_seat=True, seen_by="nobody"),
        view=lambda game, seat: {"partner": game.hand[1 - seat]},
    )
    assert sweep(hanabi, first).finished


def adding(pile, count, shown=False):
    def prepare(game):
        pile(game).add(game.rng.choice(list("UVWXYZ"), count, replace=False).tolist(), shown)
        pile(game).shuffle()

    return guess_with(prepare)


@pytest.mark.parametrize("bot", [SEARCH, LEARNER])
@pytest.mark.parametrize("pile", [lambda game: game.hand[1], lambda game: game.deck])
def test_cards_that_vary_unseen_may_not_be_added(pile, bot):
    with pytest.raises(gl.InputError, match=r"which cards changed adds to.*shown=True"):
        sweep(adding(pile, 2), bot)


def test_cards_that_are_shown_or_never_vary_may_be_added():
    assert not leak(adding(lambda game: game.deck, 2, shown=True))
    assert not leak(adding(lambda game: game.deck, 6))


class Sealed(Guess):
    """Seat 1 seals a choice, and seat 0 guesses it."""

    among = gl.Knob("hand", choices=["hand", "all", "shown"])

    def prepare(self):
        self.to_act = 1
        self.deck.draw(self.hand[1] if self.among == "hand" else self.shown, 2)

    def legal_actions(self):
        own = {"hand": self.hand[1].kinds(), "all": CARDS, "shown": list(self.shown)}
        return own[self.among] if self.to_act else CARDS

    def play(self, action):
        if not self.to_act:
            return self.finish(int(action != self.vote[1]))
        self.vote.choose(1, action, self.legal_actions())
        self.to_act = 0


def test_a_sealed_choice_may_be_among_only_what_others_know():
    with pytest.raises(gl.InputError, match=r"vote\[1\] is chosen among.*move it to a gl.Pile"):
        sweep(Sealed, SEARCH, vary={"among": ["all", "hand"]})
    assert not leak(Sealed, among="all") and not leak(Sealed, among="shown")


class Late(gl.Game):
    """A public die is rolled at every move, and a secret comes at just one."""

    when = gl.Knob(30, low=0, high=900)
    how = gl.Knob("rolled", choices=["rolled", "chosen", "drawn", "seldom", "unless_quit"])
    mended = gl.Knob(False)
    deck = gl.Pile(seen_by="nobody")

    def roll(self):
        return int(self.rng.integers(6))

    def start(self):
        self.deck.add(range(6))
        self.deck.shuffle()
        self.turn, self.die, self._player = 0, 0, Player(None)

    def legal_actions(self):
        is_early = self.how == "unless_quit" and self.turn < self.when
        return ["0", "quit"] if is_early else list("012345")

    def play(self, action):
        if action == "quit":
            return self.finish(None)
        self.die = self.roll()
        if self.turn == self.when and (self.how != "seldom" or self.die == 0):
            secrets = {"chosen": int(action), "drawn": self.deck[-1]}
            self._player.hand = secrets[self.how] if self.how in secrets else self.roll()
        elif self.turn == self.when + 3:
            self.finish(self.to_act if int(action) == self._player.hand else None)
        self.turn, self.to_act = self.turn + 1, (self.turn + 1) % 2

    def redeal(self, seat):
        super().redeal(seat)
        if self.mended and self._player.hand is not None:
            self._player.hand = self.roll()


@pytest.mark.parametrize(
    "how, when",
    [
        ("rolled", 30),
        ("rolled", 350),
        ("chosen", 60),
        ("drawn", 60),
        ("seldom", 30),
        ("unless_quit", 30),
    ],
)
def test_a_secret_is_found_however_late_it_comes(how, when):
    assert "late's _player.hand, which seat" in leak(Late, how=how, when=when)
    assert not leak(Late, how=how, when=when, mended=True)


def test_every_setting_is_checked_before_any_is_played():
    with pytest.raises(gl.InputError, match="search would see") as caught:
        sweep(Late, SEARCH, vary={"mended": [True, False]}, knobs={"when": 2})
    assert not len(getattr(caught.value, "run", ()))


def test_a_secret_that_changes_only_the_score_is_found():
    class Purse(gl.Game):
        objective = "score"

        def start(self):
            self._coins = int(self.rng.integers(6))

        def legal_actions(self):
            return list("012345")

        def play(self, action):
            self.scores[0] = int(int(action) == self._coins)
            self.finish(None)

    assert "_coins" in leak(Purse)


class Fetch(Guess):
    looks = gl.Knob(False)

    def prepare(self):
        if self.looks:
            self.deck.peek(0)

    def legal_actions(self):
        return sorted(self.deck)


def test_search_is_refused_moves_that_depend_on_unseen_cards():
    with pytest.raises(gl.InputError, match=r"cannot see \(.*in legal_actions\).*peek\(seat\)"):
        sweep(Fetch, SEARCH)
    assert sweep(Fetch, SEARCH, knobs={"looks": True}).finished
