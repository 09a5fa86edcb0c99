"""Numbers as people write them: 0,477, 47.7% or 1 234."""

import math
import re
import unicodedata
from collections.abc import Iterable

from gamelab.inputs.errors import InputError, brief

EITHER = ".,"  # as a decimal mark: 1.234 is as unclear as 1,234
_PLAIN = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?", re.IGNORECASE)
_SIMPLE = re.compile(r"-?\d{1,18}([.,](\d{1,2}|\d{4,18}))?")


def _readings(text: str) -> dict[str, float]:
    """What `text` means under each decimal mark that can read it."""
    if _SIMPLE.fullmatch(text):  # nearly every cell of a long series
        value = float(text.replace(",", "."))
        return dict.fromkeys("." if "." in text else "," if "," in text else ".,", value)
    bare = unicodedata.normalize("NFKC", text).replace("−", "-").strip()
    percent = bare.endswith("%")
    bare = re.sub(r"(?<=\d)[ _'’](?=\d{3}(?!\d))", "", bare.removesuffix("%").strip())
    found = {}
    for mark, other in (".,", ",."):
        number = bare
        if re.fullmatch(rf"[+-]?[1-9]\d{{0,2}}([{other}]\d{{3}})+([{mark}]\d*)?", bare):
            number = bare.replace(other, "")
        if other not in number and _PLAIN.fullmatch(number := number.replace(mark, ".")):
            value = float(f"{float(number) / 100:.15g}") if percent else float(number)
            if math.isfinite(value):
                found[mark] = value
    return found


def is_number(text: str) -> bool:
    """Whether it can be read as a number, in one way or two."""
    return bool(_readings(text))


def read_number(text: str, *, what: str, decimal: str | None = None) -> float:
    """A number such as `0.477`, `0,477` or `47.7%`. `decimal` settles one such as `1,234`."""
    found = _readings(text)
    if not found:
        raise InputError(f"{what}: {brief(text)} is not a number.")
    if len(set(found.values())) == 1:
        return next(iter(found.values()))
    either = f"{what}: {text!r} could be {found['.']:g} or {found[',']:g}."
    if decimal in (None, EITHER) and "," in text:
        raise InputError(f"{either} Write it with a decimal point and no thousands separator.")
    if decimal == EITHER:
        raise InputError(f"{either} Leave out the point, or add a 0 at the end.")
    return found[decimal or "."]


def without_noise(number: float) -> float:
    """55.00000000000001, which is 50 * 1.1 in binary, as a spreadsheet shows it."""
    near = float(f"{number:.12g}")
    is_round = near.is_integer() or near == float(f"{number:.7g}")
    return near if is_round and abs(number) < 1e9 else number


def decimal_mark(cells: Iterable[str], delimiter: str) -> str | None:
    """The mark that the file's plain numbers use, if they agree."""
    marks = set()
    for cell in cells:
        if ("," in cell or "." in cell) and len(found := _readings(cell)) == 1:
            marks |= set(found)
    if len(marks) == 1:
        return marks.pop()
    return "." if delimiter == "," and not marks else None
