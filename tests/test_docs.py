import re
import runpy
from pathlib import Path

import pytest

from examples import run_examples

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def pages_with(pattern):
    pages = [page for page in PAGES if re.search(pattern, page.read_text("utf-8"))]
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)


@pages_with("```python")
def test_examples_run(page, workspace, monkeypatch):
    run_examples(page, workspace, monkeypatch)


@pages_with("<!-- describe: ")
def test_tables_of_knobs_are_current(page):
    text = page.read_text("utf-8")
    refreshed = runpy.run_path(str(ROOT / "docs" / "refresh.py"))["refreshed"]
    assert refreshed(text) == text, "run python docs/refresh.py"


@pages_with(r"\]\(")
def test_links_lead_somewhere(page):
    for target in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text("utf-8")):
        assert (page.parent / target).exists(), target
