"""What each game's study offers the generic code, which cannot import it."""

from pkgutil import resolve_name
from typing import Any

_OFFERS: dict[str, dict[str, str]] = {}


def register(game: str, **offers: str) -> None:
    """Each offer is a `module:name`, which is imported only when it is asked for."""
    _OFFERS[game] = offers


def offered(game: str, what: str, usual: object) -> Any:
    reference = _OFFERS.get(game, {}).get(what)
    return resolve_name(reference) if reference else usual
