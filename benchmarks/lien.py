"""Lien beside the nearest card game in the fastest peer."""

from collections.abc import Iterator

from harness import Row, openspiel_games, openspiel_rollouts, race, rate, show

import gamelab as gl

CRAZY_EIGHTS = "crazy_eights(players=2)"


def sittings() -> float:
    return len(gl.sweep("lien", deals=10_000, jobs=1, progress=False))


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
        work, sittings, "OpenSpiel crazy eights, `evaluate_bots`", openspiel_games(CRAZY_EIGHTS), 8
    )
    yield race(
        work, sittings, "the same, `RandomRolloutEvaluator`", openspiel_rollouts(CRAZY_EIGHTS)
    )
    searched()
    pace = rate(searched, 3)
    yield Row(
        "Lien sittings, `search` in one seat", f"{pace:.0f}/s", "the floor", "20/s", pace / 20, 1
    )


if __name__ == "__main__":
    show(rows())
