"""A folder of experiments, data and notebooks to start from."""

from pathlib import Path

from gamelab.engine.errors import InputError
from gamelab.engine.files import bundled


def copy_out(target: Path) -> tuple[int, int]:
    """Copy what `target` lacks. Gives the numbers of files copied, and left as they were."""
    copied = kept = 0
    for name in ("experiments", "data", "notebooks"):
        for source in sorted(bundled(name).rglob("*")):
            inside = source.relative_to(bundled(name))
            hidden = any(part.startswith((".", "__")) for part in inside.parts)
            if hidden or not source.is_file() or inside.name == "refresh.py":  # a maintainer's
                continue
            path = target / name / inside
            if path.is_symlink() or path.exists():
                kept += 1
                continue
            try:
                path.parent.mkdir(parents=True, exist_ok=True)
                _write_new(path, source.read_bytes())
            except OSError as error:
                raise InputError(f"Cannot write {path}: {error.strerror}.") from None
            copied += 1
    return copied, kept


def _write_new(path: Path, data: bytes) -> None:
    """Written, not copied, as an install's files may be read-only."""
    path.touch(exist_ok=False)
    try:
        path.write_bytes(data)
    except BaseException:
        path.unlink()  # or the next try would keep half a file
        raise
