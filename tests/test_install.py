import zipfile
from pathlib import Path

from hatchling.builders.wheel import WheelBuilder

from gamelab.cli import main

ROOT = Path(__file__).parent.parent


def files_in(folder):
    return {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()}


def test_the_wheel_holds_all_that_init_copies(tmp_path):
    (wheel,) = WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"])
    with zipfile.ZipFile(wheel) as archive:
        held = {name.removeprefix("gamelab/_bundled/") for name in archive.namelist()}
    assert main(["init", str(tmp_path / "mine")]) == 0
    copied = files_in(tmp_path / "mine")
    assert {name.split("/")[0] for name in copied} == {
        "data",
        "examples",
        "experiments",
        "notebooks",
    }
    assert (
        copied | {"gamelab/py.typed", "gamelab/__init__.pyi", "gamelab/reports/page.html"} <= held
    )


def test_init_overwrites_nothing(tmp_path, capsys):
    main(["init", str(tmp_path)])
    edited, removed = sorted(tmp_path.glob("experiments/*.toml"))[:2]
    edited.write_text("mine")
    removed.unlink()
    assert main(["init", str(tmp_path)]) == 0
    assert edited.read_text() == "mine" and "game" in removed.read_text()
    assert "Copied 1 file" in capsys.readouterr().out
    assert main(["init", str(edited)]) == 2
    assert "Cannot write" in capsys.readouterr().err
