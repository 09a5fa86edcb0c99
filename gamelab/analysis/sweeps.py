"""Starting a sweep, from a call or a file, and opening a stored one."""

import os
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from gamelab.analysis import precision as sizing
from gamelab.analysis.run import Run
from gamelab.engine.errors import InputError, brief, find
from gamelab.runs import sweep as playing
from gamelab.runs.blocks import Block
from gamelab.runs.experiment import Experiment, prepare
from gamelab.runs.plan import Plan
from gamelab.runs.toml_file import read_toml
from gamelab.runs.workers import checked_jobs

_KEYS = "game title vary knobs bots lineups deals precision seed duplicate jobs out progress"


def sweep(
    game: Any,
    *,
    vary: Mapping[str, Any] | Sequence[Mapping[str, Any]] | None = None,
    knobs: Mapping[str, Any] | None = None,
    bots: Sequence[Any] | None = None,
    lineups: Sequence[Sequence[Any]] | None = None,
    deals: int | None = None,
    precision: Mapping[str, Any] | None = None,
    seed: int = 0,
    duplicate: bool = False,
    jobs: int | None = None,
    out: str | Path | None = None,
    title: str = "",
    progress: bool = True,
) -> Run:
    """Have every line-up play `deals` games (1,000 unless told) at every setting.

    vary: a grid, `{"chips": [40, 50]}`, or a list of settings. knobs: fixed for the whole run.
    bots: play every ordered line-up of these. lineups: or only these.
    precision: in place of `deals`, a metric and the widest 95% interval (high - low) to allow.
    duplicate: all line-ups share their luck, as in duplicate bridge.
    jobs: workers, -1 for all cores. Unless told, all cores for compiled play and one for Python.
    out: a folder to store the run in. The same call resumes it, and a larger one extends it.

    If the sweep is cut short, the error's `.run` holds the games that were finished.
    """
    return _sweep(**locals())


def sweep_file(path: str | Path, **changes: Any) -> Run:
    """Run a TOML experiment, whose keys are `sweep`'s arguments. `changes` override them."""
    return _sweep(**file_arguments(path, changes))


def plan_of(path: Path, **changes: Any) -> Plan:
    """What a file would play, checked, with nothing played."""
    arguments = file_arguments(path, changes)
    for name in ("precision", "jobs", "out", "progress"):
        arguments.pop(name, None)
    return prepare(**arguments).plan


def file_arguments(path: Any, changes: dict[str, Any], keys: str = _KEYS) -> dict[str, Any]:
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"An experiment is the path of a TOML file, not {brief(path)}.")
    path, known = Path(path).expanduser(), keys.split()
    arguments, text = read_toml(path, known)
    for pair in (("deals", "precision"), ("bots", "lineups")):
        if any(changes.get(name) is not None for name in pair):
            arguments = {name: value for name, value in arguments.items() if name not in pair}
    arguments |= {find("argument", name, known): value for name, value in changes.items()}
    return arguments | {"folder": path.parent, "files": {"experiment": text}}


def load(path: str | Path) -> Run:
    """Open a stored run, finished or not. It runs none of the code that the run names."""
    from gamelab.runs import manifest, store

    folder = store.as_folder(path)
    if not (folder / manifest.NAME).exists() and any(folder.glob("*.sitting.jsonl")):
        from gamelab.analysis.sittings import open_sittings

        return open_sittings(folder)
    run = Run(*store.load(folder), None, folder)
    if not run.finished:
        warnings.warn(
            f"{path} is unfinished: it has {len(run):,} of {run._plan.games:,} games. "
            "The same sweep will finish it.",
            stacklevel=2,
        )
    return run


def _sweep(
    game: Any,
    *,
    deals: Any = None,
    precision: Any = None,
    jobs: Any = None,
    out: Any = None,
    progress: bool = True,
    **design: Any,
) -> Run:
    if deals is not None and precision is not None:
        raise InputError("Give deals or precision, not both.")
    first = sizing.PILOT_DEALS if precision is not None else 1000 if deals is None else deals
    experiment, jobs = prepare(game, deals=first, **design), checked_jobs(jobs)
    goals = [] if precision is None else sizing.widths(experiment.plan, precision)
    if out is not None:
        from gamelab.runs import manifest, store

        out = store.as_folder(out)
        if goals and (out / manifest.NAME).exists():
            experiment = experiment.with_deals(max(first, manifest.read(out).deals))
    blocks: list[Block] = []
    run = play(experiment, blocks, out=out, jobs=jobs, shown=progress)
    top_ups = 0
    while (needed := sizing.deals_needed(run, goals)) > experiment.plan.deals:
        if top_ups == sizing.MAX_TOP_UPS:
            warnings.warn(
                f"After {experiment.plan.deals:,} deals an interval is still wider than asked. "
                "A quantile that lies between two values, or a rare event, may never get there.",
                stacklevel=3,
            )
            break
        try:
            experiment, top_ups = experiment.with_deals(needed), top_ups + 1
        except InputError as error:
            raise InputError(f"That precision needs about {needed:,} deals. {error}") from None
        run = play(experiment, blocks, out=out, jobs=jobs, shown=progress)
    return run


def play(
    experiment: Experiment,
    blocks: list[Block],
    *,
    out: Path | None = None,
    jobs: int | None = None,
    shown: bool = False,
) -> Run:
    """Play what `blocks` lacks of the experiment, adding to them."""
    try:
        playing.play(experiment, blocks, out=out, jobs=jobs, shown=shown)
    except BaseException as error:
        error.run = kept = Run(experiment.plan, blocks, experiment, out)  # type: ignore[attr-defined]
        if len(kept):
            place = (
                f"in {out}" if out and not isinstance(error, OSError) else "as this error's .run"
            )
            error.add_note(f"The {len(kept):,} games that were finished are kept {place}.")
        raise
    return Run(experiment.plan, blocks, experiment, out)
