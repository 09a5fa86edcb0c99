"""A folder of experiments, data and notebooks to start from."""

from pathlib import Path

from gamelab.inputs.errors import InputError
from gamelab.inputs.files import bundled, write_whole


def copy_out(target: Path) -> tuple[int, int]:
    """Copy what `target` lacks. Gives the numbers of files copied, and left as they were."""
    copied = kept = 0
    for name in ("experiments", "data", "notebooks", "examples"):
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
                write_whole(path, source.read_bytes())  # a copy would be read-only, as installs are
            except OSError as error:
                raise InputError(f"Cannot write {path}: {error.strerror}.") from None
            copied += 1
    return copied, kept
