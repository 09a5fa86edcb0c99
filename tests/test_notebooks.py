import re
from pathlib import Path

import nbformat
import pytest

NOTEBOOKS = sorted((Path(__file__).parent.parent / "notebooks").glob("*.ipynb"))
SLOW = ("lien_balance", "mispriced_card")  # at any size, as they compile games of their own
TUTORIALS = ("tour", "mispriced_card")


def code_cells(path):
    return [cell for cell in nbformat.read(path, as_version=4).cells if cell.cell_type == "code"]


def run_small(path):
    """In this process, not a kernel each, which would spend minutes on imports alone."""
    scope, sizes = {"__name__": "__main__", "display": repr}, 0
    for number, cell in enumerate(code_cells(path)):
        source, cut = re.subn(r"(?m)^(DEALS\w*) = .*", r"\1 = 40", cell.source)
        source = re.sub(r"(?m)^PRACTICE = .*", "PRACTICE = 200", source)
        source = re.sub(r"(?m)^(TRAININGS\w*|BUDGET) = .*", r"\1 = 2", source)
        source = re.sub(r"(?m)^MINUTES = .*", "MINUTES = 0.02", source)
        sizes += cut
        exec(compile(source, f"{path.name}, cell {number}", "exec"), scope)
    assert sizes


@pytest.mark.parametrize(
    "path",
    [pytest.param(one, marks=[pytest.mark.slow] * (one.stem in SLOW)) for one in NOTEBOOKS],
    ids=lambda path: path.stem,
)
def test_it_runs_at_a_small_size(path, workspace, monkeypatch):
    monkeypatch.chdir(workspace / "notebooks")
    monkeypatch.setattr("gamelab.reviews.playing.Session.seconds_left", 60)  # on any machine
    run_small(path)


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_it_is_committed_with_its_charts(path):
    cells = code_cells(path)
    outputs = [output for cell in cells for output in cell.outputs]
    assert [cell.execution_count for cell in cells] == list(range(1, len(cells) + 1))
    assert not [output for output in outputs if output.output_type == "error"]
    assert any("image/png" in output.get("data", {}) for output in outputs)


@pytest.mark.parametrize(
    "path", [one for one in NOTEBOOKS if one.stem not in TUTORIALS], ids=lambda path: path.stem
)
def test_it_opens_with_its_finding(path):
    title, finding, *_ = nbformat.read(path, as_version=4).cells[0].source.split("\n\n")
    assert title.startswith("# ") and finding.startswith("**")
