"""Public functions that join the work of two folders, and so can stand in neither."""

import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from gamelab.analysis.run import Run
from gamelab.engine.bots import BotLike, Bots
from gamelab.engine.knobs import KnobValues
from gamelab.games import GameLike
from gamelab.inputs.errors import InputError
from gamelab.inputs.files import as_path
from gamelab.runs.store import manifest
from gamelab.runs.store.folder import open_folder
from gamelab.sittings.sitting_file import paths_in
from gamelab.tools.worth import ladder_table

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def load(path: str | Path) -> Run:
    """Open a stored run, finished or not, or a folder of sittings. It runs none of their code.

    Args:
        path: The folder.
    """
    folder = as_path("A run's folder", path).absolute()
    if not (folder / manifest.NAME).exists():
        if paths_in(folder):
            from gamelab.sittings.as_run import open_sittings

            return open_sittings(folder)
        inside = [
            one for one in folder.glob("*/") if (one / manifest.NAME).exists() or paths_in(one)
        ]
        if names := [repr(str(Path(path, one.name))) for one in sorted(inside)[:10]]:
            raise InputError(f"{path} is not a run itself. Did you mean {' or '.join(names)}?")
    run = Run(*open_folder(folder), None, folder)
    if not run.finished:
        warnings.warn(
            f"{path} is unfinished: it has {len(run):,} of {run.plan.games:,} games. "
            "The same sweep will finish it.",
            stacklevel=2,
        )
    return run


def ladder(
    game: GameLike,
    *,
    bot: BotLike = "search",
    budgets: Sequence[int] | None = None,
    against: Bots | None = None,
    knobs: KnobValues | None = None,
    deals: int = 50,
    seed: int = 0,
    level: float = 0.95,
    jobs: int | None = None,
    progress: bool = True,
    ax: "Axes | None" = None,
) -> pd.DataFrame:
    """Does the game reward skill? Chart a strong bot's win rate, from every seat, by its effort.

    It returns the chart's table.

    Args:
        game: A built-in game's name, a variant, a `gl.Game` class, or `"file.py:name"`.
        bot: `search` or `learner`, with any options.
        budgets: Search's playouts for each decision, or the decisions that the learner practises.
            The default rises from 1 to the usual number.
        against: The opponents. The default is the game's usual bots.
        knobs: Values for any knobs that should differ from their defaults.
        deals: Games for each line-up at each setting.
        seed: Fixes all the luck.
        level: How sure each interval is.
        jobs: Workers, or -1 for all cores. The default is all, unless the work is short.
        progress: Show the size of the job, and a progress bar.
        ax: The Axes to draw on. The default is a new figure.
    """
    from gamelab.charts import deciding

    options = {"deals": deals, "seed": seed, "jobs": jobs, "progress": progress}
    table = ladder_table(game, bot, budgets, against, knobs, level, **options)
    deciding.ladder(table, ax)
    return table
