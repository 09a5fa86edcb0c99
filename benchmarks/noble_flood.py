"""Noble Flood, with all 43 contracts judged on every map, beside the same code uncompiled."""

import os
import subprocess
import sys
from collections.abc import Iterator

from harness import Row, race, show

import gamelab as gl


def rounds(deals: int) -> int:
    knobs = {"contracts": "all"}
    run = gl.sweep("noble_flood", knobs=knobs, deals=deals, jobs=1, progress=False)
    return int(run.games["length"].sum())


def rows() -> Iterator[Row]:
    # Numba reads its switch on import, so the uncompiled side needs a process of its own.
    with subprocess.Popen(
        [sys.executable, __file__, "serve"],
        env=os.environ | {"NUMBA_DISABLE_JIT": "1"},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    ) as plain:

        def uncompiled() -> int:
            print(5, file=plain.stdin, flush=True)
            return int(plain.stdout.readline())

        work = "Noble Flood rounds, all contracts judged"
        yield race(work, lambda: rounds(5000), "the same code uncompiled", uncompiled, 200)


if __name__ == "__main__":
    if sys.argv[1:] == ["serve"]:
        for deals in sys.stdin:
            print(rounds(int(deals)), flush=True)
    else:
        show(rows())
