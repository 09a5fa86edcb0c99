"""The versions of users' bots and games.

One is `code-values`: a hash of the code and its constants, and one of all that can change as it
plays. No hash can tell an edited table from a filled cache, so a difference in the second part
is settled by playing stored games again. So is a version from before there were two parts.
"""

import hashlib
import os
import re
import sys
import warnings
from pathlib import Path
from typing import Any

from gamelab.engine.reach import Reach, is_built_in
from gamelab.inputs.errors import Caution

_TWO_PARTS = re.compile(r"(.*[0-9a-f]{10})-[0-9a-f]{6}")

_first_seen: dict[str, tuple[object, bytes]] = {}


def fingerprint(thing: Any) -> str:
    if is_built_in(thing):  # as stored runs have always known our own plain bots
        return hashlib.sha256(f"{thing.__qualname__!r}0".encode()).hexdigest()[:12]
    reach = Reach(thing)
    _warn_if_stale(reach)
    fixed, loose = (
        hashlib.sha256(repr(one).encode()).hexdigest() for one in (reach.fixed, reach.loose)
    )
    return f"{fixed[:10]}-{loose[:6]}"


def version_of(game: type) -> str:
    return str(getattr(game, "version", 1)) if is_built_in(game) else fingerprint(game)


def _code_part(version: str) -> str:
    return parts[1] if (parts := _TWO_PARTS.fullmatch(version)) else version


def latest(stored: str) -> str:
    return stored.rpartition("=")[2]


def predates(stored: str, now: str) -> bool:
    """Whether `stored` is in the form of one part, which cannot be compared with `now`."""
    return bool(_TWO_PARTS.fullmatch(now)) and not _TWO_PARTS.fullmatch(latest(stored))


def may_be_same(stored: str, now: str) -> bool:
    return predates(stored, now) or _code_part(latest(stored)) == _code_part(now)


def stamped(stored: str) -> str:
    """The part of a version that stored games are marked with, which never changes."""
    return _code_part(stored.partition("=")[0])


def carried_on(stored: str, now: str) -> str:
    """What to record once `now` has been shown to play as `stored` did."""
    return now if stamped(stored) == stamped(now) else f"{stamped(stored)}={now}"


def _warn_if_stale(reach: Reach) -> None:
    """Python goes on running a module as it was imported, whatever is done to its file."""
    for module in reach.modules():
        file, spec = getattr(module, "__file__", None), module.__spec__
        if file and spec and sys.modules.get(module.__name__) is module and os.path.isfile(file):
            text = Path(file).read_bytes()
            if _first_seen.get(file, (None,))[0] is not spec:
                _first_seen[file] = spec, text
            elif _first_seen[file][1] != text:
                warnings.warn(
                    f"{Path(file).name} has been edited since it was imported, and the old code "
                    "is playing. Reload it, or name your bot or game as file.py:name.",
                    Caution,
                    stacklevel=2,
                )
