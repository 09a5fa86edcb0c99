"""Choices in the middle of a move: `self.ask` and `self.later`."""

import random

import pytest
from bouquet import Bouquet
from kite_fight import KiteFight
from own_games import uncompiled
from toys import features_of

import gamelab as gl
from gamelab.games import rulebook


class Asking(gl.Game):
    """`effect` is made by the first move. `story` has what was done, and by whom."""

    seats = 3
    deck = gl.Pile(seen_by="nobody")
    heap = gl.Pile(seen_by="nobody")
    row = gl.Pile()
    hand = gl.Pile(each_seat=True, seen_by="owner")

    def start(self):
        self.story = []
        for seat, cards in enumerate(["AAB", "CDE", "F"]):
            self.hand[seat].add(list(cards), shown=True)

    def legal_actions(self):
        return ["go", "end"]

    @gl.verb
    def go(self):
        self.effect()

    @gl.verb
    def end(self):
        self.finish(None)

    @gl.verb
    def drop(self, card):
        self.story.append((self.to_act, card))
        self.hand[self.to_act].move(card, self.row)

    @gl.verb
    def bury(self, card):
        self.hand[self.to_act].move(card, self.heap)

    @gl.verb
    def point(self, thing):
        pass

    def tell(self, *words):
        self.story.append((self.to_act, *words, self.answers))


def game_with(effect, **members):
    return type("Changed", (Asking,), {"effect": effect} | members)


def asked(effect, **members):
    table = gl.start(game_with(effect, **members))
    table.play("go")
    return table


def answer(table, *moves):
    """Who made each move, and what they had to choose from."""
    met = []
    for move in moves:
        met.append((table.to_act, "/".join(one.split()[-1] for one in table.legal_actions())))
        table.play(move)
    return met


def test_questions_wait_in_order_and_the_turn_comes_back():
    def effect(self):
        self.ask(1, self.drop, self.hand[1], least=2, most=2)
        self.ask(0, self.drop, self.hand[0], least=0, most=3)
        self.later(self.tell, "draw")

    table = asked(effect)
    with pytest.raises(gl.IllegalAction, match="drop C, drop D, drop E"):
        table.play("done")
    met = answer(table, "drop D", "drop C", "drop A", "done", "go")
    assert met == [(1, "C/D/E"), (1, "C/E"), (0, "A/B/done"), (0, "A/B/done"), (0, "go/end")]
    assert table.game.story == [(1, "D"), (1, "C"), (0, "A"), (0, "draw", ["A"])]


def test_a_question_ends_when_nothing_is_left_and_nothing_is_chosen_twice():
    def effect(self):
        self.ask(1, self.drop, self.hand[1], least=-1, most=-1)
        self.ask(2, self.drop, self.hand, least=2, most=2)
        self.ask(2, self.drop, self.hand[2])
        self.later(self.tell)
        self.ask(0, self.point, self.hand[0], least=3, most=3)
        self.ask(1, self.point, [7, 8], least=2, most=2)

    table = asked(effect)
    met = answer(table, "drop F", "point B", "point A", "point A", "point 8", "point 7")
    assert met == [(2, "F"), (0, "A/B"), (0, "A"), (0, "A"), (1, "7/8"), (1, "7")]
    assert table.game.story == [(2, "F"), (0, [])]


def test_what_an_answer_raises_comes_first_and_finish_drops_the_rest():
    def effect(self):
        self.ask(1, self.point, [0, 2], least=2, most=2)
        self.later(self.tell)
        self.later(self.end)
        self.ask(1, self.drop, self.hand)

    def point(self, seat):
        self.ask(seat, self.drop, self.hand)

    table = asked(effect, point=point)
    met = answer(table, "point 2", "drop F", "point 0", "drop B")
    assert [seat for seat, _ in met] == [1, 2, 1, 0]
    assert table.over and table.game.story[-1] == (0, [2, 0])


def test_sealed_answers_are_hidden_until_all_are_in_and_run_in_the_order_given():
    def effect(self):
        self.ask([1, 0], self.drop, self.hand, least=1, most=2)
        self.later(self.tell)

    table = asked(effect)
    before = table.view(0)
    answer(table, "drop E", "done")
    assert table.view(0) == before | {"to_act": 0} and table.game.story == []
    assert table.view(1)["question"]["answers"] == ["E"]
    imagined = set()
    for luck in range(60):
        answer(world := table.determinized(0, luck), "drop B", "done")
        imagined.add("".join(sorted(world.game.row)))
    assert imagined == {"BC", "BD", "BE", "BCD", "BCE", "BDE"}
    assert answer(table, "drop B", "drop A") == [(0, "A/B"), (0, "A/done")]
    assert table.game.story == [(1, "E"), (0, "B"), (0, "A"), (0, ["E", "B", "A"])]
    assert "question" not in table.view(0)


def test_a_seat_is_shown_a_pile_that_it_chooses_from():
    def effect(self):
        self.hand[1].move_all(self.deck)
        self.deck.shuffle()
        self.ask(2, self.point, self.deck)

    table = asked(effect)
    assert sorted(table.view(2)["deck"]) == list("CDE") and table.view(0)["deck"] == [None] * 3


def test_a_setup_changes_what_the_first_question_offers():
    game = uncompiled(Bouquet)
    table = gl.start(game, knobs={"players": 2}, setup={"hand": [["Rose"], ["Iris"]]})
    assert answer(table, "pick Rose", "pick Iris") == [(0, "Rose"), (1, "Iris")]


def test_a_games_own_names_replace_the_helpers():
    class Fish(gl.Game):
        def start(self):
            self.answers, self.later = ["no"], 3

        def legal_actions(self):
            return [("ask", 7)]

        @gl.verb
        def ask(self, rank):
            self.scores[0] = rank + self.later + len(self.answers)
            self.finish(0)

    assert gl.start(Fish).view(0)["answers"] == ["no"]
    assert gl.sweep(Fish, deals=1, progress=False).seats.score[0] == 11


@pytest.mark.parametrize(
    ("effect", "complaint"),
    [
        (lambda self: self.ask(0, self.tell, [1]), "put @gl.verb above tell"),
        (lambda self: self.ask(0, "drop", [1]), "ask takes a verb of the game"),
        (lambda self: self.ask(3, self.point, [1]), "seat 3 twice, or there is no such seat"),
        (lambda self: self.ask(0, self.point, [1], least=2), "least=2 and most=1"),
        (lambda self: self.ask(0, self.point, lambda seat: [1]), "a method of the game"),
        (lambda self: self.later(self.tell()), "later takes a method of the game"),
    ],
)
def test_a_slip_in_asking_is_named_with_its_line(effect, complaint):
    with pytest.raises(gl.PlayError, match=f"{complaint}.*test_questions.py, line"):
        gl.sweep(game_with(effect, legal_actions=lambda self: ["go"]), deals=1, progress=False)


def test_a_generator_that_is_kept_is_refused():
    def flow(self):
        yield 1

    def effect(self):
        self.steps = self.flow()

    complaint = r"generator in steps \(test_questions.py, line \d+, in flow\).*self\.ask"
    with pytest.raises(gl.InputError, match=complaint):
        gl.sweep(game_with(effect, flow=flow), deals=1, progress=False)
    with pytest.raises(gl.InputError, match=complaint):
        asked(effect, flow=flow).copy()


def dealt(self):
    self.story = []
    self.deck.add(list("AABBCCDE"))
    self.deck.shuffle()
    self.deck.deal(self.hand, 2)


def waiting_list(self):
    self.ask(0, self.point, "AB")
    self.ask(1, self.drop, list(self.hand[1]))
    self.later(self.end)


def waiting_argument(self):
    self.ask(0, self.point, "ABC")
    self.later(self.guess, self.hand[1][0])


@pytest.mark.parametrize(
    ("effect", "complaint"),
    [(waiting_list, "the list that changed asks a seat to drop"), (waiting_argument, "of later")],
)
def test_search_is_refused_a_secret_that_waits_in_a_question(effect, complaint):
    def guess(self, card):
        self.finish(0 if self.answers == [card] else 1)

    game = game_with(effect, start=dealt, guess=guess, legal_actions=lambda self: ["go"])
    with pytest.raises(gl.InputError, match=complaint):
        gl.sweep(game, bots="search", deals=1, progress=False)


def random_game(seed):
    """Its effect is some questions and steps, picked by the seed."""

    def effect(self):
        rng = random.Random(seed)
        for _ in range(4):
            seats = rng.choice([0, 1, 2, [0, 1, 2], [2, 0], [1, 0]])
            most, verb = rng.randint(1, 2), rng.choice([self.drop, self.bury, self.point])
            self.ask(seats, verb, self.hand, least=rng.choice([0, most]), most=most)
            self.later(rng.choice([self.pass_on, self.top_up, self.take_back]))
        self.later(self.judge)

    def take_back(self):
        self.heap.shuffle()
        self.heap.deal(self.hand)

    members = {
        "pass_on": lambda self: self.hand.rotate(1),
        "top_up": lambda self: self.deck.deal(self.hand),
        "judge": lambda self: self.finish([seat for seat in range(3) if "A" in self.hand[seat]]),
        "legal_actions": lambda self: ["go"],
    }
    return rulebook(game_with(effect, start=dealt, take_back=take_back, **members))


def played_out(world):
    while not world.over:
        world.play(world.legal_actions()[0])
    return world.snapshot()


def test_nothing_that_a_seat_has_not_seen_changes_what_it_imagines():
    repeats = 0
    for seed in range(10):
        rules, imagined = random_game(seed), {}
        for luck in range(16):
            table, rng, history = rules.table({}, luck % 8), random.Random(luck), []
            while not table.over:
                history.append(table.view(0))
                actions = table.legal_actions()
                if table.to_act == 0:
                    world = table.determinized(0, 7)
                    assert (world.view(0), world.legal_actions()) == (history[-1], actions)
                    found = played_out(world), features_of(table, 0)
                    repeats += repr(history) in imagined
                    assert imagined.setdefault(repr(history), found) == found, seed
                table.play(rng.choice(actions) if table.to_act else actions[0])
    assert repeats > 100


def test_search_makes_the_same_move_whatever_a_rival_has_sealed():
    rules = rulebook(uncompiled(Bouquet))
    setting, moves = rules.setting({"players": 2, "days": 1, "hand_size": 4}), set()
    for sealed in rules.table(setting, 3).legal_actions():
        (table := rules.table(setting, 3)).play(sealed)
        moves.add(rules.player(rules.bot("search(budget=8)"), table, 1)())
    assert len(moves) == 1


def test_a_game_of_questions_is_stored_and_replayed(tmp_path):
    game, knobs = uncompiled(KiteFight), {"rounds": 3}
    run = gl.sweep(game, knobs=knobs, bots=["random"], deals=3, progress=False, out=tmp_path / "r")
    replays = [run.replay(game_id) for game_id in run.games.game_id]
    assert any("trash" in str(replay) or "keep" in str(replay) for replay in replays)
    for number, replay in enumerate(replays):
        replay.export(path := tmp_path / f"{number}.json")
        assert gl.verify(path, game=game).ok
