"""Running the examples of a page of the manual."""

import re
import sys

EXAMPLE = re.compile(r"^```(python|toml|csv)(?: (\S+))?\n(.*?)^```", re.DOTALL | re.MULTILINE)


def run_examples(page, workspace, monkeypatch):
    """A block headed with a file's name is saved as that file; other Python runs in order."""
    monkeypatch.syspath_prepend(workspace)
    scope = {"__name__": "__main__"}
    for language, name, text in EXAMPLE.findall(page.read_text("utf-8")):
        if name:
            (workspace / name).write_text(text, "utf-8")
            sys.modules.pop(name.removesuffix(".py"), None)
        elif language == "python":
            text = text.replace(
                '["learner"]', '["learner(practice=2000)"]'
            )  # seconds each, in full
            exec(compile(text, page.name, "exec"), scope)
    assert "gl" in scope
