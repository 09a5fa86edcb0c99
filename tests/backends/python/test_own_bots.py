import functools
import subprocess
import sys

import pandas as pd
import pytest

import gamelab as gl


def sweep(game="lien", **options):
    return gl.sweep(game, **{"deals": 6, "progress": False} | options)


def first(view, actions, rng):
    return actions[0]


def dicey(view, actions, rng, lean=0.5):
    return actions[0] if rng.random() < lean else actions[rng.integers(len(actions))]


def in_a_cell(scope, source):
    exec(compile(source, "<cell>", "exec"), scope)
    return scope


def test_a_python_bot_gives_the_same_rows_with_any_jobs_and_replays():
    one, two = (sweep(bots=[dicey, "taker"], jobs=jobs) for jobs in (1, 2))
    pd.testing.assert_frame_equal(one.games, two.games)
    assert one.replay(one.games["game_id"][0]).actions
    assert one.games["length"].nunique() > 3


def test_a_python_twin_of_a_built_in_plays_the_same_games():
    def defector(view, actions, rng):
        return "defect"

    own, built_in = (sweep("dilemma", lineups=[(bot, "random")]) for bot in (defector, "defector"))
    pd.testing.assert_frame_equal(own.seats, built_in.seats)


def test_keywords_are_parameters():
    swept = sweep(lineups=[(dicey, "taker")], vary={"dicey.lean": [0, 1]}).games
    fixed = sweep(lineups=[(functools.partial(dicey, lean=1.0), "taker")]).games
    assert set(fixed["bot_0"]) == {"dicey(lean=1.0)"}
    never, always = (swept[swept["dicey.lean"] == lean]["length"].tolist() for lean in (0, 1))
    assert fixed["length"].tolist() == always != never


def test_partials_of_one_function_are_variants_of_one_bot():
    run = sweep(bots=[functools.partial(dicey, lean=lean) for lean in (0, 1)], deals=1)
    assert set(run.seats["bot"]) == {"dicey(lean=0.0)", "dicey(lean=1.0)"}


def test_a_bot_in_a_file_is_read_afresh_from_toml(tmp_path):
    (tmp_path / "x.toml").write_text('game = "dilemma"\nbots = ["mine.py:steady"]\ndeals = 3\n')
    rates = []
    for move in ("cooperate", "defect"):
        (tmp_path / "mine.py").write_text(f"def steady(view, actions, rng): return {move!r}\n")
        run = gl.sweep_file(tmp_path / "x.toml", jobs=2, progress=False, knobs={"noise": 0})
        rates.append(run.summary("defection_rate")["estimate"].item())
    assert rates == [0, 1]


def test_memory_and_objects_are_new_for_each_seat_and_game():
    def counting(view, actions, rng, memory):
        memory["moves"] = memory.get("moves", 0) + 1
        return "defect" if memory["moves"] <= 3 else "cooperate"

    class Counter:
        moves = 0

        def __call__(self, view, actions, rng):
            self.moves += 1
            return "defect" if self.moves <= 3 else "cooperate"

    knobs = {"noise": 0, "min_rounds": 10, "max_rounds": 10}
    assert set(sweep("dilemma", bots=[counting, Counter()], knobs=knobs).seats["score"]) == {3 + 21}


@pytest.mark.parametrize("jobs", [1, 2])
@pytest.mark.parametrize(
    ("mistake", "error", "cause"),
    [("1 / 0", gl.PlayError, "ZeroDivisionError"), ("'play ZZ'", gl.IllegalAction, "not a card")],
)
def test_a_faulty_bot_stops_the_run_by_name_and_the_rest_is_kept(
    mistake, error, cause, jobs, tmp_path
):
    source = (
        f"def clumsy(view, actions, rng): return {mistake} if view['turn'] > 25 else actions[0]"
    )
    clumsy = in_a_cell({}, source)["clumsy"]
    with pytest.raises(error, match=cause) as caught:
        sweep(lineups=[("taker", "taker"), ("taker", clumsy)], deals=60, jobs=jobs, out=tmp_path)
    caught.match(r"clumsy, in seat 1, .* in game \d{8,} \(deal \d+")
    caught.match(r"Position: .*'turn': 26")
    with pytest.warns(UserWarning, match="unfinished"):
        assert len(gl.load(tmp_path)) == len(caught.value.run)
    assert len(caught.value.run) or jobs > 1  # where the fault may be the first thing to come home


def test_a_bot_cannot_change_the_game_through_its_view():
    def vandal(view, actions, rng):
        view["seats"][0]["stack"] = 10**6
        move = actions[0]
        actions.clear()
        return move

    assert set(sweep(bots=[vandal]).seats.groupby("game_id")["score"].sum()) == {100}


def test_a_denied_python_bot_cannot_slip_in_an_unlisted_move():
    def raiser(view, actions, rng):
        return (
            "raise 77"
            if any(a.startswith("raise") for a in actions) or "fold" in actions
            else "check"
        )

    lineups = [(gl.without(raiser, "raise"), "caller")]
    run = sweep("holdem", lineups=lineups, knobs={"hands": 1})
    assert not [
        a for game in run.games["game_id"] for a in run.replay(game).actions if "raise" in a
    ]


@pytest.mark.parametrize(
    ("bots", "message"),
    [
        (
            [lambda view, actions, rng: actions[0], lambda view, actions, rng: actions[-1]],
            "Two different",
        ),
        ([lambda view: 0], r"must take \(view, actions, rng\)"),
        ([7], "a name or a function"),
        (["nowhere.py:bot"], "no file"),
    ],
)
def test_a_bad_bot_is_refused(bots, message):
    with pytest.raises(gl.InputError, match=message):
        sweep(bots=bots)


@pytest.mark.parametrize("decorator", ["", "@gl.compiled"])
def test_editing_a_bots_helper_in_a_cell_takes_effect(decorator):
    scope = in_a_cell(
        {"gl": gl, "__name__": "__main__"},
        f"{decorator}\ndef mine(view, actions, rng): return choose()",
    )
    rates = []
    for move in ("cooperate", "defect"):
        in_a_cell(scope, f"def choose(): return {move!r}")
        run = sweep("dilemma", bots=[scope["mine"]], knobs={"noise": 0}, jobs=2)
        rates.append(run.summary("defection_rate")["estimate"].item())
    assert rates == [0, 1]


def test_a_compiled_bot_takes_parameters_and_text_moves():
    @gl.compiled
    def passer(view, actions, rng, chance=0.0):
        if "pass" in actions and rng.random() < chance:
            return "pass"
        return rng.choice(actions)

    run = sweep(bots=[passer], vary={"passer.chance": [0, 1]}, deals=200)
    never, always = run.summary("pass_rate")["estimate"]
    assert never < 0.8 and always == 1
    assert run.replay(run.games["game_id"][0]).actions


def test_a_faulty_compiled_bot_is_named():
    @gl.compiled
    def reckless(view, actions, rng, wild=False):
        return -5 if wild else actions[999]

    with pytest.raises(gl.PlayError, match=r"reckless, in seat 1.*IndexError"):
        sweep("dilemma", lineups=[("random", reckless)])
    with pytest.raises(gl.IllegalAction, match=r"reckless, in seat 0"):
        sweep("dilemma", lineups=[(reckless, "random")], knobs={"reckless.wild": True})


def test_a_bot_that_will_not_compile_says_where():
    @gl.compiled
    def confused(view, actions, rng):
        return view.no_such_field

    with pytest.raises(
        gl.InputError, match=r"(?s)confused does not compile \(test_own_bots.*no_such_field"
    ):
        sweep("dilemma", bots=[confused])


def test_a_stored_run_replays_only_with_the_same_code(tmp_path):
    game_id = sweep(bots=[first], out=tmp_path).games["game_id"][0]
    loaded = gl.load(tmp_path)
    with pytest.raises(gl.InputError, match="first is not built in"):
        loaded.replay(game_id)
    assert loaded.replay(game_id, using=[first]).actions
    edited = in_a_cell({}, "def first(view, actions, rng): return actions[-1]")["first"]
    with pytest.raises(gl.InputError, match="The bot first has changed"):
        loaded.replay(game_id, using=[edited])


def test_a_bot_with_a_slice_reaches_other_processes():
    def second(view, actions, rng):
        return actions[:2][-1]

    assert sweep(bots=[second], jobs=2).finished


def test_the_standard_library_is_not_the_users_wherever_sysconfig_says_it_is(tmp_path):
    (tmp_path / "opt").symlink_to(sys.base_prefix)  # as with Homebrew
    program = (
        f"import sys; sys.base_prefix = sys.base_exec_prefix = {str(tmp_path / 'opt')!r}\n"
        "sys.modules.pop('sysconfig', None)\n"
        "import enum; from gamelab.inputs.ownership import is_users_file\n"
        "assert not is_users_file(enum.__file__)"
    )
    subprocess.run([sys.executable, "-c", program], check=True)


class Stroll(gl.Game):
    def start(self):
        pass

    def legal_actions(self):
        return ["visit well", "visit mine", "rest"]

    def play(self, action):
        self.length += 1
        if self.length == 12:
            self.finish(None)


@pytest.mark.parametrize("game", [Stroll, gl.compiled(type("Quick", (Stroll,), {}))])
def test_a_bot_can_be_denied_a_move_or_its_kind(game):
    def made(name):
        run = sweep(game, bots=[gl.without("random", name)])
        return set(run.moves(5)["move"])

    assert made("visit well") == {"visit mine", "rest"} and made("visit") == {"rest"}
    with pytest.raises(gl.InputError, match="Did you mean 'visit well'"):
        made("visit wel")
