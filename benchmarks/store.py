"""Whether a stored run's memory stays flat, and its time grows in step with its size.

`python benchmarks/store.py 2000000` tries a smaller size.
"""

import itertools
import json
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from harness import Row, race_in_time, show

import gamelab as gl

SITTINGS = 20_000_000
LINEUPS = 16


def store_and_summarise(sittings: int) -> dict[str, float]:
    """Every metric of a run on one core. Start-up is left out, as it would flatter the ratio."""
    with tempfile.TemporaryDirectory() as folder:
        gl.sweep("lien", deals=100, out=f"{folder}/warm", progress=False).summary()
        wall, cpu = time.perf_counter(), time.process_time()
        gl.sweep("lien", deals=sittings // LINEUPS, jobs=1, out=f"{folder}/run", progress=False)
        run = gl.load(f"{folder}/run")
        assert len(run) == sittings and run.summary()["estimate"].notna().all()
        wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    unit = 1 if sys.platform == "darwin" else 1024
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit
    return {"wall": wall, "cpu": cpu, "gigabytes": peak / 10**9}


def measured(sittings: int) -> dict[str, float]:
    """In a process of its own, so that the peak is this run's alone."""
    # Linux hands a parent's peak on to its child, but a shell in between starts afresh.
    command = ["sh", "-c", '"$@"; exit $?', "sh", sys.executable, __file__, "--one", str(sittings)]
    return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)


def beside_memory() -> Iterator[Row]:
    """What the disk adds, at a size that memory can hold too."""
    grid: Any = {"vary": {"chips": [40, 50, 60]}, "deals": 10_000, "jobs": 1, "progress": False}

    def read(run: gl.Run) -> float:
        run.summary(), run.compare("guest_win_rate", baseline={"chips": 50})
        return 1

    with tempfile.TemporaryDirectory() as folder:
        paths = (f"{folder}/{number}" for number in itertools.count())
        yield race_in_time(
            "a stored sweep of 480,000 Lien sittings",
            lambda: gl.sweep("lien", **grid, out=next(paths)),
            "the same in memory",
            lambda: gl.sweep("lien", **grid),
            1.4,
        )
        held, stored = gl.sweep("lien", **grid), gl.load(f"{folder}/0")
        assert stored.summary().equals(held.summary())
        for work, run, most in (
            ("every metric's summary and a compare, of that stored run", lambda: stored, 3),
            ("the same, with loading it afresh each time", lambda: gl.load(f"{folder}/0"), None),
        ):
            yield race_in_time(
                work, lambda run=run: read(run()), "the same in memory", lambda: read(held), most
            )


def rows(sittings: int = SITTINGS) -> Iterator[Row]:
    yield from beside_memory()
    gl.sweep("lien", deals=1, progress=False)  # so that neither run compiles
    # A machine's speed drifts over minutes, so small runs repeat beside the large one throughout.
    with ThreadPoolExecutor(1) as other_core:
        running, repeats = other_core.submit(measured, sittings), []
        while not running.done():
            repeats.append(measured(sittings // 10))
    large = running.result()
    small = {name: statistics.mean(one[name] for one in repeats) for name in large}
    work, peak = f"{sittings:,} Lien sittings, stored and summarised", large["gigabytes"]
    yield Row(f"{work}: memory", f"{peak:.2f} GB", "the limit", "1 GB", peak, at_most=1)
    for clock, name in (("wall", "time"), ("cpu", "CPU time")):
        yield Row(
            f"{work}: {name}",
            f"{large[clock]:.1f} s",
            f"{sittings // 10:,} sittings",
            f"{small[clock]:.1f} s",
            large[clock] / small[clock],
            at_most=11,
        )


if __name__ == "__main__":
    if sys.argv[1:2] == ["--one"]:
        print(json.dumps(store_and_summarise(int(sys.argv[2]))))
    else:
        show(rows(*map(int, sys.argv[1:])))
