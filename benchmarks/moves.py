"""What tables of moves cost, and how far the measures of drama are from the truth."""

import time
import warnings
from collections.abc import Iterator

import numpy as np
from harness import Row, show
from scipy.stats import binom
from small_games import Pig, Tosses

import gamelab as gl
from gamelab.games.lien import notation
from gamelab.runs import leads


def tabling() -> Row:
    run = gl.sweep("lien", deals=1300, jobs=1, progress=False)
    run.moves(1)
    turns = []
    for _ in range(5):
        notation._write_move.cache_clear()  # noqa: SLF001 (or later turns would flatter it)
        started = time.process_time()
        count = len(run.moves(1300))
        tabled = time.process_time()
        gl.sweep("lien", deals=500_000 // 16, jobs=1, progress=False)
        turns.append((tabled - started, time.process_time() - tabled))
    assert count >= 1_000_000, "too few moves for this target"
    ours, theirs = np.median(turns, axis=0)
    work, ratio = f"{count:,} Lien moves, tabled", np.median([a / b for a, b in turns])
    return Row(work, f"{ours:.2f} s", "500,000 sittings", f"{theirs:.2f} s", ratio, at_most=1)


def watching() -> Iterator[Row]:
    for game, deals in {"lien": 10, "holdem": 1, "noble_flood": 12, Pig: 2}.items():
        run = gl.sweep(game, deals=deals, jobs=1, progress=False)
        with warnings.catch_warnings(action="ignore"):  # of intervals, which are not used
            gl.drama(run, deals=1, playouts=8, progress=False)
            started = time.process_time()
            gl.drama(run, deals=deals, jobs=1, progress=False)
        watched = time.process_time()
        played = len(gl.sweep(game, deals=200 * deals, jobs=1, progress=False))
        ours, theirs = (watched - started) / len(run), (time.process_time() - watched) / played
        work = f"`gl.drama`, a game of `{run.plan.schema.name}`"
        yield Row(work, f"{ours:.2g} s", "playing one", f"{theirs * 1e6:,.0f} µs", ours / theirs)


def exact_course(points: np.ndarray) -> leads.LeadCounts:
    """From seat 0's points after each toss."""
    tosses = len(points)
    first = binom.sf(tosses // 2 - np.append(0, points), np.arange(tosses, -1, -1), 0.5)
    chances = np.stack([first, 1 - first], 1)
    return leads.lead_counts(lambda positions, _: chances[positions], chances[-1], tosses, 1)


def bias(tosses: int, deals: int = 2000) -> Iterator[Row]:
    run = gl.sweep(Tosses, knobs={"tosses": tosses}, deals=deals, progress=False)
    games = run.moves(deals).groupby("game_id")["score_0"]
    exact = np.mean([exact_course(points.to_numpy()) for _, points in games], axis=0)
    found = gl.drama(run, deals=deals, progress=False)
    for name, ours, truth in zip(found["metric"], found["estimate"], exact, strict=False):
        work = f"`{name}`, {tosses} tosses"
        yield Row(work, f"{ours:.3f}", "exact chances", f"{truth:.3f}", ours / truth)


def rows() -> Iterator[Row]:
    yield tabling()
    yield from watching()
    for tosses in (3, 25, 101):
        yield from bias(tosses)


if __name__ == "__main__":
    show(rows())
