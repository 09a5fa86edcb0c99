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
            if not source.is_file() or any(part.startswith((".", "__")) for part in inside.parts):
                continue
            path = target / name / inside
            if path.is_symlink() or path.exists():
                kept += 1
                continue
            try:
                path.parent.mkdir(parents=True, exist_ok=True)
                # Written, not copied, as an install's files may be read-only.
                with path.open("xb") as file:
                    file.write(source.read_bytes())
            except OSError as error:
                raise InputError(f"Cannot write {path}: {error.strerror}.") from None
            copied += 1
    return copied, kept
