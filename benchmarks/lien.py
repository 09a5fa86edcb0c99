"""Lien beside the nearest card game in the fastest peer."""

import time
from collections.abc import Iterator
from typing import Any

from harness import Row, openspiel_games, openspiel_rollouts, race, show

import gamelab as gl
from gamelab.backends.kernels.variants import Variant

CRAZY_EIGHTS = "crazy_eights(players=2)"


def restated() -> Variant:
    """Every rule replaced by its usual code, as `gl.describe` shows it."""
    code: dict[str, Any] = {}
    exec(gl.describe("lien").rules, code)
    return gl.variant("lien", "restated", rules={k: v for k, v in code.items() if k[0] != "_"})


def sittings(game: str | Variant = "lien") -> float:
    return len(gl.sweep(game, deals=10_000, jobs=1, progress=False))


def searched() -> float:
    lineups = [
        ("search", "builder"),
        ("turtle", "search"),
        ("search", "board"),
        ("taker", "search"),
    ]
    return len(gl.sweep("lien", lineups=lineups, deals=40, jobs=1, progress=False))


def rows() -> Iterator[Row]:
    work = "Lien sittings, four styles"
    yield race(
        work, sittings, "OpenSpiel crazy eights, `evaluate_bots`", openspiel_games(CRAZY_EIGHTS), 12
    )
    yield race(
        work, sittings, "the same, `RandomRolloutEvaluator`", openspiel_rollouts(CRAZY_EIGHTS)
    )
    variant = restated()
    own, usual = (gl.sweep(game, deals=1000, progress=False).seats for game in (variant, "lien"))
    assert own.equals(usual), "the restated rules gave other rows"
    yield race("Lien with every rule restated", lambda: sittings(variant), "Lien", sittings, 0.8)
    searched()
    started = time.process_time()
    pace = sum(searched() for _ in range(3)) / (time.process_time() - started)
    work = "Lien sittings, `search` in one seat, in CPU time"
    yield Row(work, f"{pace:.0f}/s", "the floor", "20/s", pace / 20, 1)


if __name__ == "__main__":
    show(rows())
