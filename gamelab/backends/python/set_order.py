"""Whether a plain game depends on the order of a set, which for text changes with each process."""

import os
import random
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial

import numpy as np

from gamelab.engine.dependencies import Dependencies
from gamelab.engine.knobs import Setting, digest
from gamelab.engine.packing import pack, unpack
from gamelab.engine.rng import NOISE, child_seed, generator
from gamelab.engine.rulebook import Rulebook
from gamelab.engine.table import random_play
from gamelab.inputs.errors import InputError

_DEALS, _MOVES = 12, 60


class Unrepeatable(InputError):
    pass


def must_sort(rules: Rulebook, setting: Setting) -> bool:
    """Whether only the list of moves does, which sorting mends. Anything more is refused."""
    if not Dependencies(rules.users_code).uses_sets:
        return False
    try:
        packed = pack((rules, setting), [rules.users_code])
    except InputError:
        return False
    with ThreadPoolExecutor() as pool:
        first, second = pool.map(partial(_elsewhere, packed), "12")
    if first and second and first[0] != second[0]:
        raise Unrepeatable(
            f"{rules.name} plays differently in each Python process, so its rows cannot be "
            "repeated. It takes something from a set in the set's own order: use sorted(...)."
        )
    return bool(first and second) and first != second


def _elsewhere(packed: bytes, hash_seed: str) -> list[str]:
    """Nothing if the game fails there, which the sweep itself will then report."""
    env = os.environ | {"PYTHONHASHSEED": hash_seed, "PYTHONPATH": os.pathsep.join(sys.path)}
    with suppress(subprocess.SubprocessError):
        done = subprocess.run(
            [sys.executable, "-m", __name__],
            input=packed,
            env=env,
            capture_output=True,
            check=True,
            timeout=120,
        )
        return done.stdout.decode(errors="replace").split()[-2:]
    return []


def _digests(rules: Rulebook, setting: Setting) -> list[str]:
    """Of some random games, and of the order in which their moves were listed."""
    played: list[object] = []
    listed = []
    for deal in range(_DEALS):
        table, rng = rules.table(setting, child_seed(0, deal)), generator(deal, NOISE)
        for actions in random_play(table, rng, _MOVES):
            listed.append(actions.copy())
            actions.sort()  # before one is picked
            played.append(actions)
        played.append(table.over and table.row())
    return [digest(played), digest(listed)]


if __name__ == "__main__":
    np.random.seed(0)  # luck from outside the game's rng is another fault, with its own check
    random.seed(0)
    print("", *_digests(*unpack(sys.stdin.buffer.read())))
