import ast
import linecache
import re
import runpy
import subprocess
import sys
import warnings
from pathlib import Path
from types import SimpleNamespace

import pytest
from bouquet import Bouquet
from idioms import LEFT_TO_PYTHON, NAMES, Idioms
from kite_fight import KiteFight
from lighthouse import Lighthouse
from night_market import NightMarket
from own_games import uncompiled
from pandas.testing import assert_frame_equal

import gamelab as gl
from gamelab.backends import stepping
from gamelab.backends.llvm.rulebook import CompiledRulebook
from gamelab.backends.python.rulebook import PlainRulebook
from gamelab.games import rulebook
from gamelab.inputs.errors import Caution
from gamelab.players import trainings

EXAMPLES = Path(__file__).parents[3] / "examples"
LEARNER = "learner(practice=400, trainings=2)"


def sweep(game, **options):
    return gl.sweep(game, **{"deals": 20, "progress": False, "jobs": 1} | options)


def both_ways(game, bots, deals, knobs=None):
    """Each side's rows. The compiled side may not fall back on Python."""
    compiled = rulebook(game)
    rows = []
    for rules in (compiled, PlainRulebook(game, compiled.schema.version)):
        setting, lineup = rules.setting(knobs), [rules.bot(bot) for bot in bots]
        assert rules.runs_compiled(lineup) == (rules is compiled)
        lineup = [trainings.trained(rules, bot, setting) for bot in lineup]
        with warnings.catch_warnings(action="error", category=Caution):
            batch = rules.play_deals(setting, lineup, 11, range(3, 3 + deals))
        assert not batch.fault and len(batch) == deals
        rows.append([batch.row(n) for n in range(deals)])
    return rows


@pytest.fixture(autouse=True)
def nothing_remembered(monkeypatch):
    """Or the plain side would be handed the compiled side's training."""

    class Forgetful(dict):
        def __setitem__(self, key, value):
            pass

    monkeypatch.setattr(trainings, "_recent", Forgetful())
    no_disk = SimpleNamespace(SHARED_HASH="", read=lambda key: None, write=lambda key, data: None)
    monkeypatch.setattr(trainings, "cache", no_disk)


def test_everyday_python_means_the_same_compiled():
    compiled, plain = both_ways(Idioms, ["remembering", "random"], 60)
    for ours, pythons in zip(compiled, plain, strict=True):
        assert [entry[0] for entry in ours["gave"]] == sorted(NAMES)
        assert ours == pythons


@pytest.mark.parametrize(
    "game, bots, deals, knobs",
    [
        (NightMarket, ["showman", "random"], 25, {"cards.Drummer.cost": 1}),
        (NightMarket, ["showman(without=Drummer)", "showman(saves_until=9)"], 10, None),
        (NightMarket, ["search(budget=9)", "search(budget=4, playout=showman)"], 2, {"nights": 2}),
        (NightMarket, [LEARNER, f"search(budget=3, playout={LEARNER})"], 3, {"nights": 2}),
        (Lighthouse, ["wary"] * 8 + ["random"], 25, {"players": 9}),
        (Lighthouse, ["search(budget=6)", LEARNER, *["wary"] * 3], 3, {"players": 5, "ships": 2}),
        (Bouquet, ["search(budget=6)", "florist", "random"], 2, {"days": 1, "hand_size": 5}),
        pytest.param(KiteFight, ["search(budget=4)", "fierce"], 4, None, marks=pytest.mark.slow),
        (Idioms, ["search(budget=9)", LEARNER], 3, None),
        (Idioms, ["random(without=hit)", "random"], 9, None),
    ],
)
def test_every_kind_of_bot_plays_the_same_compiled(game, bots, deals, knobs):
    compiled, plain = both_ways(game, bots, deals, knobs)
    assert compiled == plain and compiled[0] != compiled[1]


@pytest.mark.parametrize("game, bot", [(NightMarket, "showman"), (Lighthouse, "random")])
def test_playing_on_from_a_position_is_the_same_compiled(game, bot, monkeypatch):
    rules = rulebook(game)
    setting = rules.setting()
    bots = [rules.bot(bot)] * rules.seats(setting)
    end, moves = rules.play_deal(setting, bots, 0, 0)
    table, tables = rules.table(setting, end.seed), []
    for move in moves:
        tables.append(table.copy())
        table.play(move)
    given = tables[3::9], bots, range(len(tables[3::9])), 5
    plain = PlainRulebook(game, rules.schema.version).wins_from(*given)
    monkeypatch.setattr(rules, "_stepper", None)
    assert rules.wins_from(*given).tolist() == plain.tolist()


def test_a_sweep_gives_the_same_tables_compiled_plain_and_with_a_plain_bot(tmp_path):
    def first(view, actions, rng):
        return actions[0]

    options = {"lineups": [("wary",), (first,)], "vary": {"players": [5, 6]}, "deals": 8}
    sweep(Lighthouse, jobs=2, out=tmp_path, **options)
    compiled, plain = gl.load(tmp_path), sweep(uncompiled(Lighthouse), **options)
    assert_frame_equal(compiled.seats, plain.seats)
    assert_frame_equal(*(run.summary("locked_up", by="role") for run in (compiled, plain)))


@pytest.mark.parametrize(
    ("game", "knobs"), [(NightMarket, {"nights": 2}), (Lighthouse, {"ships": 2}), (Idioms, None)]
)
def test_search_thinks_compiled_against_a_plain_bot_and_plays_the_same(game, knobs, monkeypatch):
    def first(view, actions, rng):
        return actions[0]

    options = {"lineups": [("search(budget=6)", first)], "knobs": knobs, "deals": 3}
    plain = sweep(uncompiled(game), **options)
    sweep(game, **options)  # for the net's own games in Python
    monkeypatch.setattr(stepping, "tree_in_python", None)
    assert_frame_equal(sweep(game, **options).seats, plain.seats)


def test_a_sweep_larger_than_the_machines_room_for_rows_loses_none():
    rules = rulebook(NightMarket)
    play = lambda deals: rules.play_deals(rules.setting(), [rules.bot("random")] * 2, 0, deals)  # noqa: E731
    whole = play(range(3000))
    assert len(whole) == 3000 and whole.row(2999) == play(range(2999, 3000)).row(0)


def test_a_new_process_finds_the_code_on_disk():
    sweep(Lighthouse)
    code = "import gamelab as gl; print(len(gl.sweep('lighthouse.py:Lighthouse', deals=7)))"
    done = subprocess.run(
        [sys.executable, "-c", code], cwd=EXAMPLES, capture_output=True, text=True
    )
    assert done.stdout.split()[-1] == "7" and "Compiling" not in done.stderr


@pytest.mark.parametrize(
    "fault, complaint",
    [
        ("index", r"IndexError: list index out of range \(idioms.py, line \d+, in play"),
        ("endless", r"idioms.py, line \d+: .*a loop does not end"),
        ("deep", "RecursionError"),
    ],
)
def test_an_error_in_compiled_play_names_the_users_line(fault, complaint):
    with pytest.raises(gl.PlayError, match=complaint):
        sweep(Idioms, knobs={"fault": fault})


@pytest.mark.parametrize("fault", LEFT_TO_PYTHON)
def test_a_game_that_compiled_code_cannot_finish_is_played_in_python(fault):
    rules = CompiledRulebook(Idioms, rulebook(Idioms).schema.version)
    with pytest.warns(Caution, match=f'played in Python.*idioms.py, line \\d+: "{fault}"') as said:
        compiled = sweep(rules, knobs={"fault": fault}, bots=["random"], deals=12)
    plain = sweep(PlainRulebook(Idioms, "1"), knobs={"fault": fault}, bots=["random"], deals=12)
    assert len(said) == 1 and 0 < compiled.seats.score.astype(bool).sum() < 12
    assert_frame_equal(compiled.seats, plain.seats)
    assert_frame_equal(*(run.summary("gave", by=["idiom", "value"]) for run in (compiled, plain)))


TEMPLATE = """import collections, random
import numpy as np
import gamelab as gl
SEEN = collections.deque()
@gl.compiled
class Mine(gl.Game):
    def start(self):
        {}
    def legal_actions(self):
        return ["go"]
    def play(self, action):
        self.finish(0)
"""


@pytest.mark.parametrize(
    "line, advice",
    [
        ("self.die = random.randint(1, 6)", "Take all luck from the game's rng"),
        ("self.board = np.zeros(9)", "Use lists and loops"),
        ("self.tally = collections.defaultdict(int)", r"a dict with \.get"),
        ("self.dice = self.rng.integers(1, 7, size=3)", "list comprehension"),
        ("SEEN.append(1)", "SEEN holds deque.*could change"),
        ("self.most = max(*[1, 2])", "Write the arguments out"),
        ('getattr(self, "play")("go")', "a dict of values or of methods"),
        ('vars(self)["x"] = 1', "Name the attribute"),
        ("self.__secret = 1", "Use one"),
        ("self.x = undefined", "undefined is not defined"),
    ],
)
def test_what_cannot_compile_is_explained_at_the_users_line(line, advice, tmp_path):
    (tmp_path / "mine.py").write_text(TEMPLATE.format(line))
    game = runpy.run_path(str(tmp_path / "mine.py"))["Mine"]
    place = re.escape(f"Mine does not compile (mine.py, line 8: {line})")
    with pytest.raises(gl.InputError, match=f"{place}.*{advice}"):
        sweep(game)


@pytest.mark.parametrize("game", [NightMarket, Lighthouse])
def test_the_examples_are_sound_short_and_copied_out(game, workspace):
    findings = gl.check_game(game, deals=2, knobs={"nights": 3} if game is NightMarket else None)
    assert findings.ok and not findings.skipped, findings
    copy = workspace / "examples" / f"{game.__module__}.py"
    assert len(copy.read_text("utf-8").splitlines()) < 120


@pytest.mark.parametrize("name", ["bouquet", "kite_fight"])
def test_the_examples_of_questions_are_short_and_copied_out(name, workspace):
    copy = workspace / "examples" / f"{name}.py"
    assert len(copy.read_text("utf-8").splitlines()) < 130 and copy.with_suffix(".csv").exists()


@gl.compiled
class Wide(gl.Game):
    width = gl.Knob(600)

    def start(self):
        self.parts = [0.1, 1, 0.3]

    def legal_actions(self):
        return [str(number) for number in range(self.width)]

    def play(self, action):
        self.scores[0], self.scores[1] = int(action), sum(self.parts)
        self.finish(int(action) % 2)


@pytest.mark.parametrize(
    "bot, width", [("learner(practice=40, trainings=1)", 600), ("search(budget=9)", 5000)]
)
def test_very_many_moves_and_a_sum_of_mixed_numbers_play_the_same_compiled(bot, width):
    compiled, plain = both_ways(Wide, [bot, bot], 3, {"width": width})
    assert compiled == plain and compiled[0] != compiled[1]


def test_recording_is_the_same_compiled(monkeypatch):
    run = sweep(
        NightMarket, lineups=[("search(budget=4)", "showman")], knobs={"nights": 2}, deals=2
    )
    with monkeypatch.context() as patch:
        patch.setattr(CompiledRulebook, "_stepper", None)
        moves = run.moves()
    monkeypatch.setattr(CompiledRulebook, "compiled_runner", lambda *given: None)
    assert_frame_equal(moves, run.moves())


def test_a_cell_that_imports_math_and_calls_it_compiles():
    scope, text = {"__name__": "__main__"}, TEMPLATE.format("self.scores[0] = math.floor(2.5)")
    name = "<cell with an import>"
    linecache.cache[name] = 1, None, (text := f"import math\n{text}").splitlines(True), name
    for statement in ast.parse(text).body:  # as IPython does
        exec(compile(ast.Module([statement], []), name, "exec"), scope)
    assert sweep(scope["Mine"]).seats.score[0] == 2
