"""The data behind a grid's controls, which move between the settings that were played."""

from collections.abc import Sequence
from typing import Any

import pandas as pd
from matplotlib.colors import to_hex

from gamelab.analysis.display import ENDS, labels_text, spaced, value_text
from gamelab.analysis.groups import Query
from gamelab.analysis.names import named, names_of
from gamelab.analysis.run import Run
from gamelab.charts import source, style
from gamelab.engine.knobs import label
from gamelab.reports.sentences import estimate_text

_MOST_POINTS = 100_000
_MOST_SERIES = 10


def controls_of(run: Run, tables: Sequence[tuple[Query, pd.DataFrame]]) -> dict[str, Any] | None:
    """Each table that has a row, or a few series, for each setting. None, for one setting."""
    plan = run.plan
    if len(plan.settings) < 2 or not len(run):
        return None
    places = {tuple(plan.labels(place).values()): place for place in range(len(plan.settings))}
    figures: dict[tuple[str, str], Any] = {}
    room = _MOST_POINTS
    for query, table in tables:
        if not query.pool and len(table) <= room and (figure := _figure(query, table, places)):
            figures.setdefault((figure["name"], figure["about"]), figure)
            room -= len(table)
    if not figures:
        return None
    knobs, settings = [], []
    for group in plan.knob_groups(plan.varied):  # each gets one control
        own = [{name: label(setting[name]) for name in group} for setting in plan.settings]
        texts = [labels_text(one) if len(group) > 1 else value_text(one[group[0]]) for one in own]
        numbers = {t: one[group[0]] for t, one in zip(texts, own, strict=True)}
        is_number = len(group) == 1 and all(type(one) in (int, float) for one in numbers.values())
        values = sorted(numbers, key=numbers.__getitem__) if is_number else list(numbers)
        name = spaced(group[0]) if len(group) == 1 else "setting"
        at = [numbers[text] for text in values] if is_number else None
        knobs.append({"name": name, "values": values, "numbers": at})
        settings.append(list(map({text: n for n, text in enumerate(values)}.get, texts)))
    # They open on the first figure, which a filter may have kept to some of the settings.
    each = list(zip(*settings, strict=True))
    drawn = {place for _, points in next(iter(figures.values()))["series"] for place in points}
    moving = (k for k in range(len(knobs)) if len({each[place][k] for place in drawn}) > 1)
    return {
        "knobs": knobs,
        "settings": each,
        "start": plan.nearest_first(drawn)[0],
        "bottom": next(moving, 0),
        "figures": list(figures.values()),
        "colours": [to_hex(colour) for colour in style.COLOURS],
    }


def library() -> str:
    from plotly.offline import get_plotlyjs

    return str(get_plotlyjs())


def _figure(query: Query, table: pd.DataFrame, places: dict[Any, int]) -> dict[str, Any] | None:
    varied, is_rate = query.plan.varied, query.is_rate
    by = [name for name in query.columns if name not in varied]
    series: dict[str, dict[int, list[Any]]] = {}
    for row in named(table, names_of(query.plan)).dropna(subset="estimate").to_dict("records"):
        place = places.get(tuple(row[name] for name in varied))
        if place is not None:
            ends = [row[end] if abs(row[end]) < float("inf") else None for end in ENDS]
            points = series.setdefault(labels_text({name: row[name] for name in by}), {})
            points[place] = [*ends, estimate_text(row, is_rate)]
    if not 0 < len(series) <= _MOST_SERIES:
        return None
    name = spaced(f"{query.name} by {' and '.join(by)}" if by else query.name)
    is_filtered = any(one not in by for one in query.where)
    return {
        "name": f"{name} (as above)" if is_filtered else name,
        "about": f"{query.metric.doc} {source.scope_text(query)}".strip(),
        "is_rate": is_rate,
        "series": list(series.items()),
    }
