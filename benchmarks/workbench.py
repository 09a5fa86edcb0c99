"""What surrounds play: a second core, summaries, starting up and the first compile."""

import os
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterator

from harness import Row, race, race_in_time, seconds, show

import gamelab as gl
from gamelab import games

TABLE = """
import gamelab as gl
run = gl.sweep("lien", deals=2000, jobs=1, progress=False)
run.summary("win_rate", by=["bot", "opponent"]), run.summary()
"""
IMPORTS = "import numba, pandas, scipy.stats, pyarrow"
DEALS = 16_000


def process(program: str, **environment: str) -> float:
    command, variables = [sys.executable, "-c", program], os.environ | environment
    return seconds(lambda: subprocess.run(command, env=variables, check=True, capture_output=True))


def sittings(jobs: int) -> gl.Run:
    return gl.sweep("lien", deals=DEALS, jobs=jobs, progress=False)


def rows() -> Iterator[Row]:
    yield race(
        "Lien on two cores", lambda: len(sittings(2)), "one core", lambda: len(sittings(1)), 1.8
    )

    run = sittings(1)
    work = f"summarising every metric of {len(run):,} sittings"
    yield race_in_time(work, run.summary, "playing them", lambda: sittings(1), 0.2)
    yield race_in_time(
        "a new process, to the 32,000-sitting table",
        lambda: process(TABLE),
        "importing numba, pandas, scipy.stats and pyarrow",
        lambda: process(IMPORTS),
        2,
    )
    for game in games.NAMES:
        if games.rulebook(game).runs_compiled([]):
            program = f"import gamelab as gl; gl.sweep({game!r}, deals=1, progress=False)"
            with tempfile.TemporaryDirectory() as cache:
                cold, *later = (process(program, GAMELAB_CACHE=cache) for _ in range(4))
            warm = statistics.median(later)
            yield Row(
                f"first sweep of `{game}`, compiling",
                f"{cold:.1f} s",
                "the next",
                f"{warm:.1f} s",
                cold / warm,
                at_most=5 if game == "lien" else None,
            )


if __name__ == "__main__":
    show(rows())
