"""How close a game stays, and for how long."""

import pandas as pd

from gamelab.analysis import summary
from gamelab.analysis.groups import Query
from gamelab.analysis.levels import groups_of
from gamelab.analysis.run import Names, Run, Where, check_run
from gamelab.inputs.errors import whole
from gamelab.runs.observing import DRAMA, PLAYOUTS, Observer
from gamelab.runs.replay import Using
from gamelab.runs.workers import checked_jobs


def drama(
    run: Run,
    *,
    deals: int | None = None,
    playouts: int = PLAYOUTS,
    by: Names = None,
    where: Where = None,
    pool: Names = None,
    level: float = 0.95,
    using: Using = (),
    jobs: int | None = None,
    progress: bool = True,
) -> pd.DataFrame:
    """`lead_changes`, `drama`, `decisiveness` and `biggest_swing`, as `Run.summary` gives metrics.

    The lead is the chance of winning, found by letting the same bots play on from each position.

    Args:
        run: The games to watch again, from `gl.sweep` or `gl.load`.
        deals: How many of each line-up's to watch. The default makes about 300 games a setting,
            or up to 60 in plain Python.
        playouts: From each position that a measure rests on. Fewer are quicker, and inflate it.
        by: Split on `bot`, `mirror`, `bot_0`, ..., a count or `end`, as in a summary.
        where: Keep one value, or a list, of a knob or of anything that `by` takes.
        pool: Merge the settings of these knobs, which are otherwise kept apart.
        level: How sure each interval is.
        using: Your own bots or game, which a loaded run does not hold.
        jobs: Workers, or -1 for all cores. The default is all, unless the work is short.
        progress: Show a progress bar.
    """
    check_run(run, "drama")
    level, playouts = summary.checked_level(level), whole("playouts", playouts, 8, 10**6)
    groups_of(run, Query(run.plan, "mean_length", by, where, pool))  # a bad `where` fails early
    queries = summary.queries(DRAMA.added_to(run.plan), None, by, where, pool)
    observer = Observer(DRAMA, playouts, using, checked_jobs(jobs), progress)
    observed = observer.observed(run, queries[0].cells(), deals)
    return summary.cautioned_table(observed, summary.estimates(observed, *queries), level, False)
