"""The errors that users meet, and the wording that they share."""

import traceback
import warnings
from collections.abc import Collection, Iterable, Mapping, Sequence
from difflib import get_close_matches
from numbers import Integral, Real
from typing import Any

from gamelab.inputs.notebook import shell, with_cells_named
from gamelab.inputs.ownership import is_ours, is_users_file


class _Explained(Exception):
    """Its message names the cause, so the frames inside gamelab would only bury it."""

    def __str__(self) -> str:
        return with_cells_named(super().__str__())

    def _render_traceback_(self) -> list[str]:
        return _short_traceback(self, f"{type(self).__name__}: {self}")


def _short_traceback(error: BaseException, message: str) -> list[str]:
    """What IPython shows: the user's last line on the way here, and the message."""
    frames = traceback.extract_tb(error.__traceback__)
    own = [one for one in frames if is_users_file(one.filename) and one.line]
    place = [f"Line {one.lineno}: {one.line}" for one in own[-1:]]
    return [*place, message, *map(with_cells_named, getattr(error, "__notes__", ()))]


def shorten_interrupts() -> None:
    """Have IPython's stop button show no frames of gamelab's, unless it has a handler already."""

    def show(ipython: Any, kind: type, error: Any, trace: Any, tb_offset: object = None) -> None:
        if any(is_ours(frame.filename) for frame in traceback.extract_tb(trace)):
            error._render_traceback_ = lambda: _short_traceback(error, "Interrupted.")
        ipython.showtraceback((kind, error, trace), tb_offset=tb_offset)

    if shell() and not shell().custom_exceptions:
        shell().set_custom_exc((KeyboardInterrupt,), show)


class InputError(_Explained, ValueError):
    """A knob, name or file is wrong. The message names the cause."""


class IllegalAction(_Explained, ValueError):
    """A move is illegal or unreadable. The message names the rule, and nothing has changed."""


class PlayError(_Explained, RuntimeError):
    """A bot, or a user's game, raised an error in the middle of a game."""


class Differs(PlayError, InputError):
    """A game has played differently in machine code and in Python."""


# What a user's code may raise. A bot's `sys.exit(0)` must not pass for a finished run.
FAILURES = (Exception, SystemExit)


class Caution(UserWarning):
    """A figure may be less sure than it looks, or some of a file was not used."""


def caution(message: str) -> None:
    warnings.warn(with_cells_named(message), Caution, stacklevel=2)


def brief(value: object, most: int = 60) -> str:
    """A value as a message quotes it."""
    text = repr(value.item() if getattr(value, "shape", None) == () else value)  # type: ignore[attr-defined]
    return text if len(text) <= most else text[: most - 3] + "..."


def in_words(parts: Sequence[str], joiner: str) -> str:
    """`Ann, Bo and Cy`."""
    return f"{', '.join(parts[:-1])} {joiner} {parts[-1]}" if len(parts) > 1 else parts[0]


def unknown(kind: str, name: object, valid: Iterable[object], where: str = "") -> InputError:
    """The error for a name that is not among `valid`, with one that is, if any is near."""
    names = {str(option).lower(): str(option) for option in valid}
    message = f"Unknown {kind} {brief(name)}{f' {where}' if where else ''}."
    typed = str(name).lower()[:100]
    # About one slip in four letters, or one in a word of three; or the start of just one name.
    near = get_close_matches(typed, names, n=1, cutoff=0.75 if len(typed) > 3 else 0.65)
    near = near or [option for option in names if len(typed) > 2 and option.startswith(typed)]
    if len(near) == 1:
        message += f" Did you mean {names[near[0]]!r}?"
    listed = list(names.values())
    more = f" and {len(listed) - 30} more" if len(listed) > 30 else ""
    return InputError(f"{message} Choose from: {', '.join(listed[:30]) or '(none)'}{more}.")


def find(kind: str, name: object, valid: Collection[str], where: str = "") -> str:
    """The member of `valid` that `name` spells, in any letter case."""
    if isinstance(name, str):
        if name in valid:
            return str(name)
        for option in valid:
            if option.lower() == name.strip().lower():
                return option
    raise unknown(kind, name, valid, where)


def whole(name: str, value: Any, low: int, high: int) -> int:
    """`value` as a whole number within its range."""
    exact = isinstance(value, Integral) or (isinstance(value, Real) and float(value).is_integer())
    if isinstance(value, bool) or not exact or not low <= value <= high:
        value = int(value) if exact and not isinstance(value, bool) else value
        raise InputError(
            f"{name} must be a whole number from {low:,} to {high:,}, not {brief(value)}."
        )
    return int(value)


def checked_keys(part: object, known: Collection[str], where: str) -> Mapping[str, Any]:
    """A part of a setup, which must be a mapping with only these keys."""
    if not isinstance(part, Mapping):
        raise InputError(f"{where} must be a dict, not {brief(part)}.")
    for key in part:
        if key not in known:
            raise unknown("key", key, known, f"in {where}")
    return part


def listed(given: object) -> list[Any]:
    if given is None:
        return []
    return [given] if isinstance(given, str) or not isinstance(given, Iterable) else list(given)
