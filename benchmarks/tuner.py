"""Evening out three factions by changing cells of their sheet."""

from collections.abc import Iterator
from pathlib import Path

from harness import Row, rate, seconds, show

import gamelab as gl

KITE_FIGHT = f"{Path(__file__).parent.parent / 'examples' / 'kite_fight.py'}:KiteFight"
TARGETS = {"win_rate": {"by": "kite", "band": (0.45, 0.55)}}
SITTINGS = 20_000_000


def lien() -> float:
    return len(gl.sweep("lien", deals=4000, jobs=1, progress=False))


def rows() -> Iterator[Row]:
    lien(), gl.sweep(KITE_FIGHT, deals=1, progress=False)  # which compiles them
    found, allowed = [], SITTINGS / rate(lien, 2)

    def tune() -> None:
        found.append(gl.tune(KITE_FIGHT, vary="cards.cut", targets=TARGETS, jobs=1, progress=False))

    taken = seconds(tune)
    answer = f"{len(found[0].changes)} changes" if found[0].best else "no answer"
    yield Row(
        f"tuning `cut` until each of Kite Fight's factions wins 45% to 55%: {answer}",
        f"{taken:.0f} s",
        f"{SITTINGS:,} sittings of Lien",
        f"{allowed:.0f} s",
        taken / allowed,
        at_most=1,
    )


if __name__ == "__main__":
    show(rows())
