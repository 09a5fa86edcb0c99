"""A table of every move in some games."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from gamelab.engine.knobs import label
from gamelab.engine.recording import NO_CATEGORY, Categorical, Recording
from gamelab.engine.state import is_among
from gamelab.runs.plan import Plan
from gamelab.runs.replay import Sample

_ALWAYS = "game_id deal number turn seat bot move kind won"


def moves_table(plan: Plan, samples: Iterable[Sample]) -> pd.DataFrame:
    kept = [sample for sample in samples if len(sample.recording.seats)]
    if not kept:
        return pd.DataFrame(columns=_ALWAYS.split())
    parts = [_columns(sample) for sample in kept]
    table = pd.DataFrame({name: _joined([p[name] for p in parts]) for name in parts[0]}, copy=False)
    owner = np.repeat(np.arange(len(kept)), [len(sample.recording.seats) for sample in kept])
    for place, name in enumerate(plan.varied, 1):
        values = pd.Series([label(plan.settings[sample.cell.setting][name]) for sample in kept])
        table.insert(place, f"{name}_knob" if name in table else name, values.array.take(owner))
    scores = [sample.recording.scores for sample in kept]
    for seat in range(max(own.shape[1] for own in scores)):
        absent = any(seat >= own.shape[1] for own in scores)
        column = np.concatenate(
            [own[:, seat] if seat < own.shape[1] else np.full(len(own), np.nan) for own in scores]
        )
        is_whole = plan.schema.seat_counts["score"] == "int" and not absent
        table[f"score_{seat}"] = column.astype(np.int64) if is_whole else column
    return table


def _columns(sample: Sample) -> dict[str, Any]:
    recording, deals = sample.recording, np.array(sample.deals)
    lengths, seats = recording.lengths, recording.seats
    numbers = np.arange(1, len(seats) + 1) - np.repeat(lengths.cumsum() - lengths, lengths)
    return {
        "game_id": np.repeat(sample.cell.first_id + deals, lengths),
        "deal": np.repeat(deals, lengths),
        "number": numbers,
        "turn": _turns(recording, numbers),
        "seat": seats,
        "bot": Categorical(seats, sample.cell.lineup),
        **recording.columns,
        "won": is_among(np.repeat(sample.rows.columns["winner"], lengths), seats),
    }


def _turns(recording: Recording, numbers: np.ndarray) -> np.ndarray:
    """A seat's moves in a row are one turn, unless it plays alone. Each seat counts its own."""
    seats, count = recording.seats, recording.scores.shape[1]
    begins = (numbers == 1) | (seats != np.roll(seats, 1)) | (count == 1)
    firsts, turns = np.arange(1, len(seats) + 1) - numbers, np.zeros(len(seats), np.int64)
    for seat in range(count):
        own = seats == seat
        begun = np.concatenate([[0], (begins & own).cumsum()])
        turns += own * (begun[1:] - begun[firsts])
    return turns


def _joined(parts: list[Any]) -> Any:
    if not isinstance(parts[0], Categorical):
        return np.concatenate(parts)
    names, places = list[str](), []
    for part in parts:
        places.append(np.where(part.places == NO_CATEGORY, NO_CATEGORY, part.places + len(names)))
        names += part.names
    return pd.Series([*names, ""]).array.take(np.concatenate(places), allow_fill=True)
