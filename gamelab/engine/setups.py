"""A sweep's `setup`, which travels in its settings as a knob does."""

import json
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from gamelab.engine.knobs import Content, ContentKnob, Knob, digest
from gamelab.engine.table import Data
from gamelab.inputs.errors import InputError, brief

SETUP = "setup"
NO_SETUP = Content("none", None)


def setup_knob(complete: Callable[[Data], Data]) -> Knob[Any]:
    """Like a bot's parameter, it is in a setting only where it is asked for."""

    def read(value: object, folder: Path | None) -> Content:
        if value is None or (isinstance(value, str) and value == NO_SETUP.label):
            return NO_SETUP
        text = re.sub(r'["{}\[\]]', "", json.dumps(data := _plain_setup(value)))
        return Content(text if 0 < len(text) <= 40 else f"setup-{digest(data)[:6]}", complete(data))

    return ContentKnob(NO_SETUP.label, read=read, allowed="a position", doc="").named(SETUP)


def _plain_setup(setup: object) -> Data:
    """As a stored run will give it back."""
    if not isinstance(setup, Mapping):
        raise InputError(f"setup must be a dict, not {brief(setup)}.")

    def plain(part: object) -> Any:
        part = part.tolist() if isinstance(part, np.ndarray | np.generic) else part
        if isinstance(part, Mapping) and all(isinstance(key, str) for key in part):
            return {key: plain(inner) for key, inner in part.items()}
        if isinstance(part, list | tuple):
            return [plain(inner) for inner in part]
        if not isinstance(part, str | int | float | None):
            raise InputError(
                f"A sweep's setup is lists, text, numbers and dicts by name, not {brief(part)}."
            )
        return part

    return plain(setup)
