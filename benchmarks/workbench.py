"""What surrounds play: a second core, summaries, starting up and the first compile."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator

from harness import Row, race, show

import gamelab as gl
from gamelab import games

TABLE = """
import gamelab as gl
run = gl.sweep("lien", deals=2000, jobs=1, progress=False)
run.summary("win_rate", by=["bot", "opponent"]), run.summary()
"""
IMPORTS = "import numba, pandas, scipy.stats, pyarrow"
DEALS = 16_000


def seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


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
    turns = [(seconds(run.summary), seconds(lambda: sittings(1))) for _ in range(3)]
    ours, theirs = map(statistics.median, zip(*turns, strict=True))
    work = f"summarising every metric of {len(run):,} sittings"
    yield Row(work, f"{ours:.2f} s", "playing them", f"{theirs:.2f} s", ours / theirs, at_most=0.2)

    process(TABLE), process(IMPORTS)
    turns = [(process(TABLE), process(IMPORTS)) for _ in range(5)]
    ours, theirs = map(statistics.median, zip(*turns, strict=True))
    work, beside = (
        "a new process, to the 32,000-sitting table",
        "importing numba, pandas, scipy.stats and pyarrow",
    )
    yield Row(work, f"{ours:.2f} s", beside, f"{theirs:.2f} s", ours / theirs, at_most=2)

    for game in games.NAMES:
        if games.rulebook(game).runs_compiled([]):
            program = f"import gamelab as gl; gl.sweep({game!r}, deals=1, progress=False)"
            with tempfile.TemporaryDirectory() as cache:
                cold, warm = (process(program, GAMELAB_CACHE=cache) for _ in range(2))
            yield Row(
                f"first sweep of `{game}`, compiling",
                f"{cold:.1f} s",
                "the next",
                f"{warm:.1f} s",
                cold / warm,
            )


if __name__ == "__main__":
    show(rows())
