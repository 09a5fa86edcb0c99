"""A default card report on 300 cards, beside one on 30."""

import resource
import warnings
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from harness import Row, seconds, show

import gamelab as gl

NIGHT_MARKET = f"{Path(__file__).parent.parent / 'examples' / 'night_market.py'}:NightMarket"


def sheet(count: int, folder: str) -> Path:
    """The two starting cards, and others whose cost goes by their coins and fame."""
    rng, lines = np.random.default_rng(count), ["name,cost,coins,fame,draws,stalls,start,copies"]
    lines += ["Tea Cart,-,2,-,-,-,5,-", "Paper Lantern,-,1,1,-,-,3,-"]
    for number in range(count - 2):
        coins, fame = rng.integers(0, 5), rng.integers(1, 6)
        lines.append(f"Stall {number},{1 + coins // 2 + fame},{coins},{fame},-,-,-,2")
    (path := Path(folder, f"{count}.csv")).write_text("\n".join(lines))
    return path


def rows() -> Iterator[Row]:
    def report(count: int, **options: object) -> None:
        knobs = {"cards": sheet(count, folder)}
        run = gl.sweep(NIGHT_MARKET, knobs=knobs, jobs=1, progress=False)
        gl.card_report(run, jobs=1, progress=False, **options)

    with TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
        report(10, deals=2)  # which compiles it
        few, many = seconds(lambda: report(30)), seconds(lambda: report(300))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    work = f"a card report on 300 cards, with at most {peak:.1f} GB in use"
    yield Row(work, f"{many:.0f} s", "30 cards", f"{few:.0f} s", many / few, at_most=30)


if __name__ == "__main__":
    show(rows())
