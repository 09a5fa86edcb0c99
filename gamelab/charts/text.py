"""Tables as people read them: rates as percentages, and each interval beside its estimate."""

import warnings

import pandas as pd
from pandas.api.types import is_numeric_dtype

from gamelab.analysis.display import ENDS, figure_text
from gamelab.analysis.names import named, names_of
from gamelab.analysis.run import Run
from gamelab.charts import source
from gamelab.inputs.errors import Caution

_EXTREMES = 8  # of a long ranking, the places shown at each end
_POINTS = 16  # of a long curve
_LONGEST_BAR = 24


def readable(run: Run, summary: pd.DataFrame) -> pd.DataFrame:
    metrics = run.plan.schema.metrics
    rates = [metrics[name].kind == "rate" for name in summary["metric"]]
    shown = {end: list(map(figure_text, summary[end], rates)) for end in ENDS}
    return named(summary, names_of(run.plan)).assign(
        **shown, n=summary["n"].map("{:,.0f}".format), deals=summary["deals"].map("{:,}".format)
    )


def counts_text(run: Run) -> list[str]:
    """A ranking or a curve for each key of what the game counts."""
    counted = source.counted_keys(run.plan, run.plan.schema.metrics) if len(run) else []
    return list(filter(None, (_by_key_text(run, *one) for one in counted)))


def _by_key_text(run: Run, name: str, key: str) -> str:
    """A ranking or a curve in bars of text, at one setting. The report has the cautions."""
    query = source.ask(run, name, key)
    source.pin(query, listed=True)
    with warnings.catch_warnings(action="ignore", category=Caution):
        table = source.ranked(run.summary(name, **query.options), query, key)
    if not (size := len(table)):
        return ""
    if is_numeric_dtype(table[key]):
        table = table.iloc[:: -(-size // _POINTS)]
    elif size > 2 * _EXTREMES:
        table = pd.concat([table.head(_EXTREMES), table.tail(_EXTREMES)])
    some = f"{len(table)} of {size:,} values." if len(table) < size else ""
    title = " ".join(filter(None, [f"{name} by {key}.", source.scope_text(query), some]))
    sizes = table["estimate"].clip(lower=0)
    bars = (sizes / sizes.max() * _LONGEST_BAR).fillna(0).round().astype(int)
    lines = readable(run, table)[[key, *ENDS]].to_string(index=False)
    rows = zip(lines.splitlines(), [0, *bars], strict=True)
    return "\n".join([title, *(f"{line}  {'#' * bar}".rstrip() for line, bar in rows)])
