import re
import runpy
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
EXAMPLE = re.compile(r"^```(python|toml|csv)(?: (\S+))?\n(.*?)^```", re.DOTALL | re.MULTILINE)


def pages_with(pattern):
    pages = [page for page in PAGES if re.search(pattern, page.read_text("utf-8"))]
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)


@pages_with("```python")
def test_examples_run(page, workspace, monkeypatch):
    """A block headed with a file's name is saved as that file; other Python runs in order."""
    monkeypatch.syspath_prepend(workspace)
    scope = {"__name__": "__main__"}
    for language, name, text in EXAMPLE.findall(page.read_text("utf-8")):
        if name:
            (workspace / name).write_text(text, "utf-8")
        elif language == "python":
            exec(compile(text, page.name, "exec"), scope)
    assert "gl" in scope


@pages_with("<!-- describe: ")
def test_tables_of_knobs_are_current(page):
    text = page.read_text("utf-8")
    refreshed = runpy.run_path(str(ROOT / "docs" / "refresh.py"))["refreshed"]
    assert refreshed(text) == text, "run python docs/refresh.py"


@pages_with(r"\]\(")
def test_links_lead_somewhere(page):
    for target in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text("utf-8")):
        assert (page.parent / target).exists(), target
