"""gamelab's own JSON formats, checked against the classes that describe them."""

import json
import re
from collections import Counter
from pathlib import Path
from typing import Annotated, Any, TypeVar, get_type_hints

import msgspec

from gamelab.inputs.errors import InputError, brief

T = TypeVar("T")

Whole = Annotated[int | None, msgspec.Meta(description="a whole number")]
Texts = Annotated[list[str], msgspec.Meta(description="a list of text")]


def parse(
    text: str | bytes, path: Path, what: str, format: str, newest: int, advice: str = ""
) -> dict[str, Any]:
    """The object in `text`, if it has this `format`, in a version up to `newest`."""
    unfit = f"{path} is damaged, or is not {what}"
    try:
        data = json.loads(text, object_pairs_hook=_each_key_once)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{unfit}: bad JSON ({error}).{advice}") from None
    if not isinstance(data, dict) or data.get("format") != format:
        raise InputError(f'{unfit}: it lacks "format": "{format}".{advice}')
    if checked(data.get("version"), int, f"{path}: its version") > newest:
        raise InputError(
            f"{path} was written in format version {data['version']} by a newer gamelab. "
            f"This one reads up to version {newest}: upgrade it."
        )
    return data


def checked(data: object, kind: type[T], place: object) -> T:
    """Keys that `kind` does not know are passed over, so that later versions may add some."""
    try:
        return msgspec.convert(data, kind)
    except msgspec.ValidationError as error:
        name = "".join(re.findall(r"`\$\.(\w+)", str(error)))
        hint = get_type_hints(kind, include_extras=True).get(name) if name else None
        if notes := getattr(hint, "__metadata__", ()):
            raise InputError(f"{place}: {name} must be {notes[0].description}.") from None
        raise InputError(f"{place} is damaged. {str(error).replace('`$.', '`')}.") from None


def _each_key_once(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """A second `result` could show a person one thing and a check another."""
    if twice := [key for key, count in Counter(key for key, _ in pairs).items() if count > 1]:
        raise ValueError(f"{brief(twice[0])} is there twice")
    return dict(pairs)
