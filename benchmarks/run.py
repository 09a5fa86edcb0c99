"""Every comparison, side by side in one run: `run.py [PART ...]`."""

import os
import platform
import sys
from importlib import import_module
from importlib.metadata import version

from harness import show

PARTS = ("lien", "arena", "noble_flood", "own_games", "strong", "moves", "workbench", "store")
PARTS += ("learner", "tuner", "many_cards", "profiles")

if __name__ == "__main__":
    packages = ", ".join(
        f"{name} {version(name)}" for name in ("numba", "open_spiel", "pokerkit", "axelrod")
    )
    machine = f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}"
    print(f"{machine}, {packages}\n")
    show(row for part in sys.argv[1:] or PARTS for row in import_module(part).rows())
