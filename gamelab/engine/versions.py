"""The versions of users' bots and games.

One is `code-values-scheme`: a hash of the code and its constants, a hash of all that can change as
it plays, and how they were made. No hash can tell an edited table from a filled cache, so a
difference in the values is settled by playing stored games again. So is one in the scheme.
"""

import hashlib
import re
import sys
import warnings
from pathlib import Path

from gamelab.engine.dependencies import Dependencies, is_built_in
from gamelab.inputs.errors import Caution
from gamelab.inputs.source import is_edited

FROM_SOURCE = "src"
_WITHOUT_SOURCE = f"py{sys.version_info.major}{sys.version_info.minor}"
# Stored versions may have no scheme; or, older still, only one hash.
_PARTS = re.compile(r"(?P<code>.*[0-9a-f]{10})-[0-9a-f]{6}(?P<scheme>|-\w+)")


def fingerprint(code: object) -> str:
    if is_built_in(code):  # as stored runs have always known our own plain bots
        return hashlib.sha256(f"{code.__qualname__!r}0".encode()).hexdigest()[:12]  # type: ignore[attr-defined]
    found = Dependencies(code)
    _warn_if_stale(found)
    fixed, loose = (
        hashlib.sha256(ascii(one).encode()).hexdigest() for one in (found.fixed, found.loose)
    )
    return f"{fixed[:10]}-{loose[:6]}-{FROM_SOURCE if found.has_source else _WITHOUT_SOURCE}"


def version_of(game: type) -> str:
    return str(getattr(game, "version", 1)) if is_built_in(game) else fingerprint(game)


def _part(version: str, name: str) -> str | None:
    return parts[name] if (parts := _PARTS.fullmatch(version)) else None


def latest(stored: str) -> str:
    return stored.rpartition("=")[2]


def is_incomparable(stored: str, now: str) -> bool:
    """Whether `stored` was made in another way than `now`, so that only a replay can tell."""
    return _part(latest(now), "scheme") not in (None, _part(latest(stored), "scheme"))


def may_be_same(stored: str, now: str) -> bool:
    return is_incomparable(stored, now) or code_version(latest(stored)) == code_version(now)


def code_version(stored: str) -> str:
    """The part of a version that stored games are marked with, which never changes."""
    first = stored.partition("=")[0]
    return _part(first, "code") or first


def carried_on(stored: str, now: str) -> str:
    """What to record once `now` has been shown to play as `stored` did."""
    return now if code_version(stored) == code_version(now) else f"{code_version(stored)}={now}"


def _warn_if_stale(found: Dependencies) -> None:
    """Python goes on running a module as it was imported, whatever is done to its file."""
    for module in filter(is_edited, found.modules()):
        warnings.warn(
            f"{Path(module.__file__ or '').name} has been edited since it was imported, and the "
            "old code is playing. Reload it, or name your bot or game as file.py:name.",
            Caution,
            stacklevel=2,
        )
