"""The rules of the code map."""

import ast
import re
import subprocess
import sys
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

import gamelab as gl
from gamelab import games
from gamelab.engine.metrics import PAYOUT, SHARED_METRICS
from gamelab.jit.cache import REACHABLE

PACKAGE = Path(gl.__file__).parent
CODE_MAP = (PACKAGE.parent / "docs" / "code-map.md").read_text("utf-8")
LAYERS = [
    *("inputs", "jit", "engine", "players", "kit", "backends", "games", "runs", "analysis"),
    *("tools", "charts", "reports", "reviews", "sittings", "explorer", "studies"),
]
IMPORTERS = {"import_module", "__import__", "resolve_name", "find_spec"}


def name_of(path):
    return ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts).removesuffix(
        ".__init__"
    )


TREES = {name_of(path): ast.parse(path.read_text("utf-8")) for path in PACKAGE.rglob("*.py")}
TREES["gamelab"].body += ast.parse((PACKAGE / "__init__.pyi").read_text()).body


def texts(tree):
    """Its strings, less those that only document it."""
    said = {node.value for node in ast.walk(tree) if isinstance(node, ast.Expr)}
    for node in ast.walk(tree):
        if isinstance(node, ast.Constant) and isinstance(node.value, str) and node not in said:
            yield node.value


def imports(tree):
    """Wherever they stand: in functions, under TYPE_CHECKING, and in strings."""
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom):
            module = ".".join(filter(None, ["gamelab" * bool(node.level), node.module]))
            yield from (f"{module}.{alias.name}" for alias in node.names)
        elif isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
    for text in texts(tree):
        if named := re.fullmatch(r"(gamelab(\.\w+)+)\.?(:\w+)?", text):
            yield named[1]


def modules_imported(tree):
    for name in imports(tree):
        if name.split(".")[0] == "gamelab":
            while name not in TREES:
                name = name.rpartition(".")[0]
            yield name


GRAPH = {name: set(modules_imported(tree)) - {name} for name, tree in TREES.items()}
GRAPH["gamelab.games"] |= {f"gamelab.games.{name}" for name in games.NAMES}


def folder(module):
    return [*module.split("."), ""][1]


def layer(module):
    return LAYERS.index(folder(module)) if folder(module) in LAYERS else len(LAYERS)


def test_the_folders_are_those_of_the_code_map():
    assert {path.parent.name for path in PACKAGE.glob("*/__init__.py")} == set(LAYERS)
    assert re.findall(r"(?m)^\| `(\w+)/` \|", CODE_MAP) == LAYERS
    assert not set(LAYERS) & set(gl.__all__)


def test_a_folder_imports_only_those_above_it():
    assert not [(a, b) for a, targets in GRAPH.items() for b in targets if layer(b) > layer(a)]


def test_no_import_goes_in_a_circle():
    TopologicalSorter(GRAPH).prepare()


@pytest.mark.parametrize(
    "code",
    [
        "import_module('gamelab.plot')",
        "import_module(f'gamelab.plot.{name}')",
        "register(chart='gamelab.plot:sweep')",
        "def late():\n    from gamelab import plot",
    ],
)
def test_hidden_imports_are_seen(code):
    assert list(modules_imported(ast.parse(code))) == ["gamelab.plot"]


def test_only_the_lists_of_games_and_studies_import_by_a_computed_name():
    importers = {
        name
        for name, tree in TREES.items()
        if any(found.rpartition(".")[2] in IMPORTERS for found in imports(tree))
        or any(
            getattr(node, "id", getattr(node, "attr", "")) in IMPORTERS for node in ast.walk(tree)
        )
    }
    users = {
        "gamelab.engine.dependencies",
        "gamelab.inputs.helper_modules",
    }  # of users' own modules
    # A built-in game's rulebook is pickled as its own name.
    assert importers == {
        "gamelab.games",
        "gamelab.engine.registry",
        "gamelab.backends.kernels.declared",  # for the files of a game
        "gamelab.backends.kernels.rulebook",
        "gamelab.engine.packing",  # for one constant of the standard library
        *users,
    }


def test_analysis_and_charts_play_no_games():
    for name, targets in GRAPH.items():
        if folder(name) in ("analysis", "charts"):
            playing = {"gamelab.runs.playing", "gamelab.runs.workers"}
            assert not [one for one in targets if folder(one) == "tools" or one in playing], name


def test_only_jit_imports_numba():
    users = {
        folder(name)
        for name, tree in TREES.items()
        if any(found.split(".")[0] in ("numba", "llvmlite") for found in imports(tree))
    }
    assert users == {"jit"}


def test_the_cache_is_keyed_on_all_that_a_game_can_import():
    assert list(REACHABLE) == LAYERS[: LAYERS.index("games")]
    for name, targets in GRAPH.items():
        for game in games.NAMES:
            if any(target.startswith(f"gamelab.games.{game}") for target in targets):
                own = name.startswith(f"gamelab.games.{game}")
                assert own or name == "gamelab.games" or layer(name) >= layer("gamelab.studies")


def test_generic_code_names_no_game_and_no_games_metric():
    rulebooks = [games.rulebook(name) for name in games.NAMES]
    metrics = {name for rules in rulebooks for name in rules.schema.metrics}
    words = {*games.NAMES, "hold'em", "chips", "builder"} | metrics - {*SHARED_METRICS, PAYOUT}
    for name, tree in TREES.items():
        if folder(name) in set(LAYERS) - {"games", "studies"} | {"cli"}:
            used = {word for text in texts(tree) for word in re.findall(r"[\w']+", text.lower())}
            assert not used & words, name


def test_the_tests_folders_mirror_the_packages():
    tests = PACKAGE.parent / "tests"
    folders = {path.parent.relative_to(tests) for path in tests.rglob("test_*.py")}
    others = {one.as_posix() for one in folders if not (PACKAGE / one).is_dir()}
    assert others == {"released", "games/arena"}  # whose games share `games/arena.py`


def test_nothing_reads_bytecode():
    assert not [name for name, tree in TREES.items() if {"dis", "opcode"} & {*imports(tree)}]


def test_the_code_map_defines_few_terms():
    assert 0 < len(re.findall(r"\*\*.+?\*\*", CODE_MAP)) <= 40


def test_no_module_imports_an_underscore():
    for name, tree in TREES.items():
        assert not [one for one in imports(tree) if re.search(r"\._[a-z]", one, re.I)], name


def test_forecast_needs_nothing_private():
    for name, tree in TREES.items():
        if name.startswith("gamelab.games.forecast"):
            shared = [one for one in imports(tree) if re.match(r"gamelab\.(?!games)", one)]
            assert {one.rpartition(".")[2] for one in shared} <= {*gl.__all__, "rule"}


def test_a_sweep_and_its_table_load_no_charting():
    program = (
        "import sys, gamelab as gl; assert 'numba' not in sys.modules;"
        "gl.sweep('dilemma', deals=2, progress=False).summary();"
        "assert not {'matplotlib', 'scipy.stats', 'ipywidgets'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", program], cwd=PACKAGE.parent, check=True)
