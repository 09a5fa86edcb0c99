import ast
import subprocess
import sys
from pathlib import Path

import gamelab as gl
from gamelab import games

PACKAGE = Path(gl.__file__).parent
LAYERS = ["engine", "games", "runs", "analysis", "charts", "plot", "studies", "cli", "__main__"]


def imports(path):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.ImportFrom):
            assert not node.level, path
            yield from (f"{node.module}.{alias.name}".split(".") for alias in node.names)
        elif isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)


def own_imports():
    for path in PACKAGE.rglob("*.py"):
        home = path.relative_to(PACKAGE).with_suffix("").parts
        for target in imports(path):
            if target[0] == "gamelab":
                yield home, target[1:]


def test_imports_point_one_way():
    for home, target in own_imports():
        if target:
            assert LAYERS.index(target[0]) <= LAYERS.index(home[0]), (home, target)
        else:
            assert home[0] == "cli" or home[:2] == ("games", "forecast"), home


def test_no_game_imports_another():
    """The cache of compiled code relies on it."""
    for home, target in own_imports():
        if home[0] == "games" and target[:1] == ["games"] and target[1] in games.NAMES:
            assert target[1] == home[1], (home, target)


def test_forecast_needs_nothing_private():
    for home, target in own_imports():
        if home[:2] == ("games", "forecast"):
            assert target[:2] in ([], ["games", "forecast"], ["games", "arena"]), target


def test_every_public_name_exists_and_is_explained():
    for module in (gl, gl.plot):
        for name in module.__all__:
            assert getattr(module, name).__doc__, name


def test_a_sweep_and_its_table_load_no_charting():
    program = (
        "import sys, gamelab as gl; gl.sweep('dilemma', deals=2, progress=False).summary();"
        "assert not {'matplotlib', 'scipy.stats', 'ipywidgets'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", program], cwd=PACKAGE.parent, check=True)
