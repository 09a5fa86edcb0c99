"""A run as one HTML file that needs nothing else."""

import base64
import io
import os
from collections.abc import Callable, Iterator
from functools import partial
from html import escape
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
import pandas as pd
from matplotlib.axes import Axes

from gamelab.analysis.run import Run
from gamelab.charts import catalogue as plot
from gamelab.charts import source
from gamelab.charts.text import readable
from gamelab.engine.errors import InputError, brief
from gamelab.engine.knobs import label

_MAX_ROWS = 2000
_STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; max-width: 60rem; margin: 2rem auto; padding: 0 1rem }
img { max-width: 100%; display: block; margin: 2rem 0 }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; margin: 1rem 0 }
th, td { padding: .2rem .8rem; text-align: right; border-bottom: 1px solid #ddd }
summary { cursor: pointer }
pre { background: #f5f5f5; padding: 1rem; overflow: auto }
"""


def report(run: Run, path: str | Path) -> Path:
    """Write a run's tables and charts to an HTML file, and return its path."""
    headline = source.ask(run, None).name
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"A report needs the path of an HTML file, not {brief(path)}.")
    plan, path = run._plan, Path(path).expanduser()
    title = escape(plan.title or f"A sweep of {plan.outline.name}")
    state = "" if run.finished else f" <b>Unfinished: {len(run):,} games have been played.</b>"
    fixed = {
        name: label(v)
        for name, v in plan.settings[0].items()
        if all(s[name] == v for s in plan.settings)
    }
    summary = readable(run, run.summary())
    parts = [
        f"<!doctype html><html lang=en><meta charset=utf-8><title>{title}</title>",
        f"<style>{_STYLE}</style><h1>{title}</h1>",
        f"<p>{escape(plan.outline.name)}: {plan.size}, seed {plan.seed}.{state} "
        "Low and high bound a 95% interval that takes the deal as its unit.</p>",
        _table(summary[summary["metric"] == headline]),
        *map(_image, _charts(run) if len(run) else ()),
        "<h2>Every metric</h2>",
    ]
    for name, rows in summary.groupby("metric", sort=False):
        about = f"<b>{escape(str(name))}</b>: {escape(plan.outline.metrics[str(name)].doc)}"
        parts.append(f"<details><summary>{about}</summary>{_table(rows)}</details>")
    parts += [
        "<h2>Fixed knobs</h2>",
        _table(pd.DataFrame({"knob": list(fixed), "value": list(map(str, fixed.values()))})),
    ]
    if "experiment" in plan.files:
        parts.append(f"<h2>The experiment</h2><pre>{escape(plan.files['experiment'])}</pre>")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("\n".join(parts) + "\n</html>\n", encoding="utf-8")
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from None
    return path


def _charts(run: Run) -> Iterator[Callable[[], Axes]]:
    """Those that the run has the metrics and line-ups for."""
    plan = run._plan
    metrics, lineups = plan.outline.metrics, [cell.lineup for cell in plan.cells]
    query = source.ask(run, None)
    if len(plan.settings) > 40:
        source.pin(query, but=plan.varied[:2])
    where: Any = query.where
    yield partial(plot.sweep, run, where=where)
    if plan.varied and query.name != "median_length":
        yield partial(plot.sweep, run, "median_length", where=where)
    if all(len(lineup) == 2 for lineup in lineups):
        if any(first == second for first, second in lineups):
            yield partial(plot.mirrors, run)
        if len(plan.bots) > 1:
            yield partial(plot.matchups, run)
    if len(plan.settings) > 8:
        source.pin(query)
    if "gap" in getattr(metrics.get("comeback_rate"), "keys", ()):
        yield partial(plot.comebacks, run, where=query.where)
    yield partial(plot.lengths, run)
    if "card" in getattr(metrics.get("dead_card_rate"), "keys", ()):
        yield partial(plot.cards, run)
    if "contract" in getattr(metrics.get("contract_chance"), "keys", ()):
        source.pin(query)
        yield partial(plot.contracts, run, where=query.where)


def _image(draw: Callable[[], Axes]) -> str:
    try:
        ax = draw()
    except InputError as error:  # an unfinished run may have nothing yet for one chart
        return f"<p>{escape(str(error))}</p>"
    figure: Any = ax.get_figure()
    png = io.BytesIO()
    figure.savefig(png, format="png", dpi=110)
    plt.close(figure)
    about = escape(ax.get_title(loc="left").replace(r"\$", "$"))
    encoded = base64.b64encode(png.getvalue()).decode()
    return f'<img alt="{about}" src="data:image/png;base64,{encoded}">'


def save_chart(ax: Any, path: Path) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        ax.get_figure().savefig(path, dpi=110)
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot write {path}: {error}") from None


def _table(rows: pd.DataFrame) -> str:
    more = f"<p>The first {_MAX_ROWS:,} of {len(rows):,} rows.</p>" if len(rows) > _MAX_ROWS else ""
    return rows.head(_MAX_ROWS).to_html(index=False, border=0, escape=True) + more
