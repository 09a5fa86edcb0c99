"""The chance of winning, the measures of drama, and their charts."""

import numpy as np
import pytest
from small_games import Tosses

import gamelab as gl
from gamelab import games
from gamelab.inputs.errors import Caution
from gamelab.runs import leads


def sweep(game, **options):
    return gl.sweep(game, progress=False, **options)


def drama(run, **options):
    return gl.drama(run, progress=False, **options).set_index("metric")


@pytest.fixture(scope="module")
def tosses():
    return sweep(Tosses, deals=400)


class TopCard(gl.Game):
    """The top card of a deck that nobody sees names the winner. Scores point the other way."""

    def start(self):
        self.deck, self.waited = [0, 1], 0
        self.rng.shuffle(self.deck)

    def legal_actions(self):
        return ["wait"]

    def view(self, seat):
        return {}

    def play(self, action):
        self.scores[self.deck[1]] += 1
        self.waited += 1
        if self.waited == 2:
            self.finish(self.deck[0])


class Redealt(TopCard):
    def redeal(self, seat):
        self.rng.shuffle(self.deck)


class Solitaire(Redealt):
    seats = 1

    def play(self, action):
        self.finish(0 if self.deck[0] else None)


def both(*first):
    return [[chance, 1 - chance] for chance in first]


@pytest.mark.parametrize(
    ("chances", "by_hand"),
    [
        # 55% is too slight to take the lead, and the first 90% does not last.
        (both(0.5, 0.3, 0.55, 0.2, 0.9, 0.8, 0.95, 1, 1), (1, 0.6, 2 / 8, 0.7, True)),
        (both(0.6, 0.4, 0.6, 0), (3, 0.2, 0, 0.6, True)),
        ([[0.7, 0.1], [0.2, 0.5], [0, 0]], (1, 0, 0, 0.5, False)),
        # Partners do not take the lead from each other.
        ([one * 2 for one in both(0.7, 0.2, 0.95, 1)], (2, 0.6, 1 / 3, 0.75, True)),
        ([[0.5, 0.4, 0.1], [0.3, 0.6, 0.1], [0.1, 0.3, 0.6], [0, 0, 1]], (1, 0.5, 0, 0.5, True)),
    ],
)
def test_the_measures_of_exact_chances_are_those_worked_by_hand(chances, by_hand):
    chances = np.array(chances, float)
    found = leads.lead_counts(lambda at, _: chances[at], chances[-1], len(chances) - 1, 1)
    assert found == pytest.approx(by_hand)


def test_three_tosses_give_the_values_worked_by_hand(tosses):
    """After one toss the chances are 75% to 25%. Half of games are then settled by the second,
    with a third of the moves left. The rest go back to even, and swing 50% on the last toss; half
    of those are won by the seat that was 50% behind, which is the only lead change."""
    found = drama(tosses, deals=400, playouts=4096)  # fewer leave the bias in docs/benchmarks.md
    assert list(found.reset_index()) == list(tosses.summary())
    by_hand = {"lead_changes": 1 / 4, "drama": 1 / 8, "decisiveness": 1 / 6, "biggest_swing": 3 / 8}
    for name, value in by_hand.items():
        assert found["low"][name] < value < found["high"][name], name
    assert (found["high"] - found["low"]).max() < 0.1


def test_noise_makes_few_lead_changes_in_a_game_that_stays_level():
    """Forty moves do nothing, and the last is a toss. Taken as they come, estimates from as many
    playouts as this costs would show a lead change every few games."""
    rng, spent = np.random.default_rng(0), []

    def noisy(positions, playouts):
        spent.append(len(positions) * playouts)
        return np.array(both(*rng.binomial(playouts, 0.5, len(positions)) / playouts)).reshape(
            -1, 2
        )

    found = [leads.lead_counts(noisy, np.array([1.0, 0]), 41, 256) for _ in range(200)]
    changes, _, _, swing, _ = np.mean(found, axis=0)
    assert changes < 0.03 and swing == pytest.approx(0.5, abs=0.01)
    each = sum(spent) // 200 // 41
    taken = (np.vstack([noisy(range(41), each), [1, 0]]) for _ in range(200))
    plain = [leads.lead_counts(lambda at, _, c=c: c[at], c[-1], 41, 1)[0] for c in taken]
    assert np.mean(plain) > 0.2


def test_playouts_do_not_see_the_deck_or_go_by_the_score():
    run = sweep(Redealt, deals=12)
    found = drama(run, playouts=128)["estimate"]
    assert found["decisiveness"] == 0 and found["biggest_swing"] == pytest.approx(0.5, abs=0.05)
    chance, score = (
        gl.plot.timeline(run, lead).lines[0].get_ydata() for lead in ("chance", "score")
    )
    assert chance[10] == pytest.approx(0.5, abs=0.12) and chance[-1] == 1
    assert list(score) == [0] * 10 + [-1] * 10


class Cups(TopCard):
    """Each seat sees its own card, so an onlooker sees both."""

    def view(self, seat):
        return {"card": self.deck[seat]}


def test_what_some_seat_sees_needs_no_redeal():
    assert drama(sweep(Cups, deals=12), playouts=8)["estimate"]["decisiveness"] == 1


def test_what_playouts_cannot_allow_for_is_said():
    def mindful(view, actions, rng, memory):
        return "wait"

    with pytest.warns(Caution, match="no memory"):
        drama(sweep(Redealt, bots=[mindful], deals=12), playouts=8)
    with pytest.raises(gl.InputError, match="would foresee the result"):
        drama(sweep(TopCard, deals=12), playouts=8)


def test_alone_the_game_itself_is_the_other_side():
    assert drama(sweep(Solitaire, deals=12), playouts=8)["n"]["drama"] == 12


@pytest.mark.parametrize("name", sorted(set(games.NAMES) - {"forecast"}))
def test_a_reshuffle_changes_nothing_that_a_seat_has_seen_and_what_is_to_come(name):
    game = games.rulebook(name)
    table, bots = game.table(game.setting(), 5), [game.usual_playout] * game.seats(game.setting())
    table.play(game.player(bots[0], table, table.to_act)())
    worlds = [table.reshuffled(luck) for luck in range(6)]
    for seat in range(table.seats):
        assert all(world.view(seat) == table.view(seat) for world in worlds)
    if name == "liars_dice":  # its next dice are not rolled until a call
        for world in worlds:
            world.play("liar")
    assert len({str(world.snapshot()) for world in worlds}) > 2


def test_liens_chances_come_true_as_often_as_they_say():
    game, wins, chances = games.rulebook("lien"), [], []
    bots = [game.bot("builder")] * 2
    for luck in range(400):
        end, moves = game.play_deal(game.setting(), bots, 0, luck)
        (table := game.table(game.setting(), end.seed)).play(moves[0])
        chances.append(game.wins_from([table], bots, [-1 - luck], 40)[0, 0] / 40)
        wins.append(end.winner == 0)
    wins, chances = np.array(wins), np.array(chances)
    for part in (chances < 0.4, chances > 0.7):
        assert 50 < part.sum() < 200
        error = np.sqrt((chances * (1 - chances))[part].sum()) / part.sum()
        assert abs(wins[part].mean() - chances[part].mean()) < 3 * error


def test_a_stored_run_gives_the_same_figures_and_a_learners_trainings_count(tmp_path):
    lineups = [("learner(practice=200, trainings=1)", "builder")]
    run = sweep("lien", lineups=lineups, deals=12, out=tmp_path)
    with pytest.warns(Caution, match="leaves out the luck of training"):
        found = drama(run, playouts=8)
    assert found.equals(drama(gl.load(tmp_path), playouts=8, jobs=1))


def test_the_measures_are_targets_for_a_scorecard_and_the_tuner(tosses):
    targets = {
        "drama": {"band": (0.02, 0.25), "deals": 60},
        "biggest_swing": {"band": (None, 0.3), "deals": 60},
        "mean_length": (2, 4),
    }
    assert list(tosses.scorecard(targets)["verdict"]) == ["met", "missed", "met"]
    # By hand, three tosses' biggest swing is 3/8 and one toss's is 1/2. Eleven's is under 0.3.
    targets = {"biggest_swing": (None, 0.33), "mean_length": (None, 12)}
    vary = {"tosses": [1, 3, 11, 41]}
    found = gl.tune(Tosses, vary=vary, targets=targets, deals=40, progress=False)
    assert found.best == {"tosses": 11}
    assert found.tried.set_index("tosses")["biggest_swing"].isna()[41]  # it was never watched


def test_the_chart_of_moves_shows_each_bots_shares():
    run = sweep("lien", bots=["builder", "taker"], deals=20)
    ax = gl.plot.moves(run, "job", where={"seat": 1, "won": False})
    assert [tick.get_text() for tick in ax.get_yticklabels()] == ["builder", "taker"]
    moves = run.moves().query("seat == 1 and not won and bot == 'builder' and turn == 1")
    bottom, first_bar = ax.get_legend().get_texts()[-1].get_text().strip(), ax.patches[0]
    share = (moves["job"] == bottom).mean()
    assert share and first_bar.get_height() == pytest.approx(0.8 * share)


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda run: gl.drama("lien"), "needs a run"),
        (lambda run: run.summary("drama"), r"gl.drama\(run\)"),
        (lambda run: run.scorecard({"drama": {"band": (0, 1), "deals": 0}}), "deals of drama"),
        (lambda run: run.scorecard({"mean_length": {"band": (0, 1), "deals": 9}}), "key 'deals'"),
        (lambda run: gl.drama(run, playouts=2), "playouts"),
        (lambda run: gl.drama(run, by="bott"), "bott"),
        (lambda run: gl.drama(run, where={"end": "wim"}), "Did you mean 'win'"),
        (lambda run: gl.plot.timeline(run, "score", where={"length": 4}), "such a game"),
        (lambda run: gl.plot.moves(run, "knid"), "kind"),
        (lambda run: gl.plot.moves(run, where={"length": 4}), "such a move"),
        (lambda run: gl.plot.timeline(run, "points"), "chance"),
    ],
)
def test_bad_input_is_named(tosses, ask, message):
    with pytest.raises(gl.InputError, match=message):
        ask(tosses)
