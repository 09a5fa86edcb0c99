"""What editors and type checkers see of the public names."""

import re
import runpy
import subprocess
import sys
from pathlib import Path

import pytest

import gamelab as gl

DOCS = Path(__file__).parent.parent / "docs"
SCRIPT = """import gamelab as gl

class Race(gl.Game):
    goal = gl.Knob(10)

    def far(self) -> bool:
        return self.goal + 1 > 20

run = gl.sweep(Race, vary={"goal": range(3)}, bots=["random"], deals=10)
gl.plot.sweep(run, "win_rate", by="bot").set_title("mine")
gl.sweep("lien", dealz=10)
gl.sweep_file("a.toml", sede=1)
run.summary(levle=0.9)
gl.plot.bars(run, lvl=0.9)
gl.start("lien").play(3)
gl.swep
"""


@pytest.fixture(scope="module")
def api():
    return runpy.run_path(str(DOCS / "api.py"))


def test_the_reference_is_current(api):
    assert api["page"]() == (DOCS / "api.md").read_text("utf-8"), "run python docs/refresh.py"


def test_every_argument_has_a_real_type_and_is_explained(api):
    public = dict(api["public"]())
    assert {f"gl.{name}" for name in gl.__all__} - set(public) == {"gl.plot"}
    for name, thing in public.items():
        given = api["parameters"](name, thing)
        assert [one.name for one in given] == list(api["explained"](thing)), name
        types = [one.annotation for one in given] + [thing.returns] if thing.is_function else []
        assert all(kind and not re.search(r"\bAny\b", str(kind)) for kind in types), name


def test_mypy_catches_slips_in_a_users_script(tmp_path):
    (tmp_path / "mine.py").write_text(SCRIPT)
    # From the project's folder, whose cache has already read pandas and matplotlib.
    command = [sys.executable, "-m", "mypy", tmp_path / "mine.py"]
    said = subprocess.run(command, cwd=DOCS.parent, capture_output=True, text=True).stdout
    assert re.findall(r"(?m)([\w.]+):(\d+): error", said) == [
        ("mine.py", str(n)) for n in range(11, 17)
    ]
    assert 'Unexpected keyword argument "dealz" for "sweep"; did you mean "deals"?' in said
