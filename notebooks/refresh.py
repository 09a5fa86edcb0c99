"""Run notebooks in place, so that they can be read without running: `refresh.py [NAME ...]`."""

import os
import re
import sys
from pathlib import Path

import nbformat
from nbclient import NotebookClient

FOLDER = Path(__file__).parent


def is_lasting(output: nbformat.NotebookNode) -> bool:
    """Progress bars and compile notices mean nothing to a later reader."""
    is_widget = "application/vnd.jupyter.widget-view+json" in output.get("data", {})
    return not is_widget and not output.get("text", "").startswith("Compiling ")


def refresh(path: Path) -> None:
    notebook = nbformat.read(path, as_version=4)
    client = NotebookClient(notebook, record_timing=False, store_widget_state=False)
    client.execute(cwd=FOLDER)
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.outputs = list(filter(is_lasting, cell.outputs))
            for output in cell.outputs:
                if output.get("name") == "stderr":  # a warning starts with a temporary file's path
                    output.text = re.sub(r"(?m)^\S+\.py:\d+: ", "", output.text)
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    notebook.metadata = {"kernelspec": kernel, "language_info": {"name": "python"}}
    nbformat.write(notebook, path)


if __name__ == "__main__":
    os.environ.pop("MPLBACKEND", None)  # or the kernels would keep their charts to themselves
    named = [FOLDER / f"{Path(name).stem}.ipynb" for name in sys.argv[1:]]
    for path in named or sorted(FOLDER.glob("*.ipynb")):
        print(path.name, flush=True)
        refresh(path)
