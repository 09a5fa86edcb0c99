"""Tables as people read them: rates as percentages, and each interval beside its estimate."""

import pandas as pd

from gamelab.analysis.run import Run


def figure_text(value: float, is_rate: bool) -> str:
    if value != value:
        return "n/a"
    if is_rate:
        return f"{value:.1%}"
    return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.3g}"


def readable(run: Run, summary: pd.DataFrame) -> pd.DataFrame:
    metrics = run.plan.outline.metrics
    rates = [metrics[name].kind == "rate" for name in summary["metric"]]
    shown = {
        name: [figure_text(*pair) for pair in zip(summary[name], rates, strict=True)]
        for name in ("estimate", "low", "high")
    }
    return summary.assign(
        **shown, n=summary["n"].map("{:,.0f}".format), deals=summary["deals"].map("{:,}".format)
    )


def headline_text(run: Run) -> str:
    name, metric = next(iter(run.plan.outline.metrics.items()))
    table = readable(run, run.summary(name)).drop(columns="metric")
    about = f"{name}: {metric.doc} Low and high bound a 95% interval."
    return "\n".join(filter(None, [run.plan.title, about, table.to_string(index=False)]))
