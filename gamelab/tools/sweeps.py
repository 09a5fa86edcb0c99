"""Starting a sweep, from a call or a file."""

import itertools
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, TypedDict, Unpack

from gamelab.analysis import precision as sizing
from gamelab.analysis import question, summary
from gamelab.analysis.run import Names, Run
from gamelab.analysis.trainings import needs_more
from gamelab.backends.kernels.variants import Variant
from gamelab.engine.bots import Bots, Lineups
from gamelab.engine.knobs import KnobValues
from gamelab.games import GameLike
from gamelab.inputs.errors import InputError
from gamelab.inputs.files import as_path
from gamelab.inputs.notebook import in_notebook
from gamelab.runs.blocks import Block
from gamelab.runs.experiment import Experiment, prepare
from gamelab.runs.grid import Grid
from gamelab.runs.playing import play_missing
from gamelab.runs.progress import Shown
from gamelab.runs.store import manifest
from gamelab.runs.workers import checked_jobs
from gamelab.tools.experiment_file import file_arguments

# Arguments that may leave a file's [report] asking for what was not played.
_DESIGN = {"game", "vary", "candidates", "knobs", "bots", "lineups"}


class Playing(TypedDict, total=False):
    """The keys that experiment and tuning files share."""

    game: GameLike
    title: str
    vary: Grid | Sequence[KnobValues] | Names
    knobs: KnobValues | None
    bots: Bots | None
    lineups: Lineups | None
    deals: int | None
    seed: int
    duplicate: bool
    jobs: int | None
    progress: bool


class Sweeping(Playing, total=False):
    precision: Mapping[str, object] | float | None
    out: str | Path | None
    candidates: Mapping[str, KnobValues | Variant] | None
    setup: Mapping[str, object] | None


def sweep(
    game: GameLike,
    *,
    vary: Grid | Sequence[KnobValues] | None = None,
    candidates: Mapping[str, KnobValues | Variant] | None = None,
    knobs: KnobValues | None = None,
    setup: Mapping[str, object] | None = None,
    bots: Bots | None = None,
    lineups: Lineups | None = None,
    deals: int | None = None,
    precision: Mapping[str, object] | float | None = None,
    seed: int = 0,
    duplicate: bool = False,
    jobs: int | None = None,
    out: str | Path | None = None,
    title: str = "",
    progress: bool = True,
) -> Run:
    """Have every line-up play the same deals at every setting.

    If the sweep is cut short, the error's `.run` holds the games that were finished.

    Args:
        game: A built-in game's name, a variant, a `gl.Game` class, or `"file.py:name"`.
        vary: A grid, `{"chips": [40, 50]}`, or a list of settings. A bot's parameter is
            `"builder.chain"`.
        candidates: Named rule sets to play on the same deals. Each is a variant, or a dict of
            knobs that may also have a `game` (a variant) and a `setup`.
        knobs: Values that are fixed for the whole run.
        setup: A position for every game to start from. Each game's page has its form.
        bots: Play every ordered line-up of these. The default is the game's usual bots.
        lineups: Or play only these. The last bot of a short one fills the remaining seats.
        deals: Games for each line-up at each setting. The default is 1,000.
        precision: In place of `deals`: a metric and the widest 95% interval (high - low) to allow.
        seed: Fixes all the luck.
        duplicate: Give every line-up the same luck, as in duplicate bridge.
        jobs: Workers, or -1 for all cores. The default is all, unless the work is short.
        out: A folder to store the run in. The same call resumes it, and a larger one extends it.
        title: A heading for the report.
        progress: Show the size of the job, and a progress bar.
    """
    experiment = prepare(
        game,
        vary=vary,
        candidates=candidates,
        setup=setup,
        knobs=knobs,
        bots=bots,
        lineups=lineups,
        deals=_first_deals(deals, precision),
        seed=seed,
        duplicate=duplicate,
        title=title,
    )
    return run_experiment(experiment, precision=precision, jobs=jobs, out=out, progress=progress)


def sweep_file(path: str | Path, **changes: Unpack[Sweeping]) -> Run:
    """Run an experiment file.

    Args:
        path: A TOML file whose keys are `sweep`'s arguments.
        **changes: Arguments of `sweep`, which override the file's.
    """
    experiment, options = read_experiment(path, changes)
    return run_experiment(experiment, **options)


def read_experiment(path: object, changes: Mapping[str, Any]) -> tuple[Experiment, dict[str, Any]]:
    """What a file would play, checked, and the rest of its arguments."""
    design = file_arguments(path, changes, [*Sweeping.__annotations__, question.REPORT])
    asked = design.pop(question.REPORT, {})
    usual = {"precision": None, "jobs": None, "out": None, "progress": True}
    options = {key: design.pop(key, value) for key, value in usual.items()}
    design["deals"] = _first_deals(design.get("deals"), options["precision"])
    experiment = prepare(**design)
    if not changes.keys() & _DESIGN:  # found out now, and not after the games
        question.checked(experiment.plan, asked)
    return experiment, options


def _first_deals(deals: object, precision: object) -> object:
    if deals is not None and precision is not None:
        raise InputError("Give deals or precision, not both.")
    return sizing.PILOT_DEALS if precision is not None else 1000 if deals is None else deals


def run_experiment(
    experiment: Experiment,
    blocks: list[Block] | None = None,
    *,
    precision: object = None,
    jobs: object = None,
    out: object = None,
    progress: bool = False,
    trainings_shown: Shown = False,
) -> Run:
    """Play what `blocks` lacks of the experiment, adding to them, and more to reach `precision`.

    `trainings_shown` shows what comes before the games, for a caller that shows those itself.
    """
    blocks, workers = [] if blocks is None else blocks, checked_jobs(jobs)
    goals = {} if precision is None else sizing.widths(experiment.plan, precision)
    folder = None if out is None else as_path("A run's folder", out).absolute()
    if goals and folder and (folder / manifest.NAME).exists():
        experiment = experiment.with_deals(max(experiment.plan.deals, manifest.read(folder).deals))
    for top_ups in itertools.count():
        try:
            play_missing(
                experiment, blocks, folder, workers, progress, trainings_shown or bool(progress)
            )
        except BaseException as error:
            _leave_on(error, Run(experiment.plan, blocks, experiment, folder))
            raise
        run = Run(experiment.plan, blocks, experiment, folder)
        run.jobs, run.shows_progress = workers, progress
        needs = sizing.needs(run, goals)
        done = (needed := needs.deals) <= run.plan.deals
        if done or (top_ups == sizing.MAX_TOP_UPS and needs.held_back):
            notes = [
                f"After {run.plan.deals:,} deals the interval of {name} is wider than asked, "
                f"because the learner's trainings differ. It {needs_more(run.plan.cells)}."
                for name in needs.held_back
            ]
            summary.warn([*summary.cautions(run, needs.found, 0.95), *notes], 2)
            break
        if top_ups == sizing.MAX_TOP_UPS:
            warnings.warn(
                f"After {run.plan.deals:,} deals an interval is still wider than asked. "
                "A quantile that lies between two values, or a rare event, may never get there.",
                stacklevel=3,
            )
            break
        try:
            experiment = experiment.with_deals(needed)
        except InputError as error:
            raise InputError(f"That precision needs about {needed:,} deals. {error}") from None
    return run


def _leave_on(error: BaseException, kept: Run) -> None:
    error.run = kept  # type: ignore[attr-defined]
    if len(kept):
        stored = kept.folder and not isinstance(error, OSError)
        held = "in sys.last_value.run" if in_notebook() else "as this error's .run"
        place = f"in {kept.folder}" if stored else held
        error.add_note(f"The {len(kept):,} games that were finished are kept {place}.")
