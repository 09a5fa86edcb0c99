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
    metrics = run._plan.outline.metrics
    rates = [metrics[name].kind == "rate" for name in summary["metric"]]
    shown = {
        name: [figure_text(*pair) for pair in zip(summary[name], rates, strict=True)]
        for name in ("estimate", "low", "high")
    }
    return summary.assign(
        **shown, n=summary["n"].map("{:,.0f}".format), deals=summary["deals"].map("{:,}".format)
    )


def headline_text(run: Run) -> str:
    name, metric = next(iter(run._plan.outline.metrics.items()))
    table = readable(run, run.summary(name)).drop(columns="metric")
    about = f"{name}: {metric.doc} Low and high bound a 95% interval."
    return "\n".join(filter(None, [run._plan.title, about, table.to_string(index=False)]))


def ledger_text(ledger: pd.DataFrame) -> str:
    def number(value: float) -> str:
        return "-" if value != value else f"{value:.4g}"

    lines = []
    for game, rows in ledger.groupby("game", sort=False):
        table = [("verdict", "published", "measured (90% interval)", "basis", "figure")]
        for row in rows.itertuples():
            tolerance = f" ± {number(row.tolerance)}" if row.tolerance > 0 else ""
            measured = f"{number(row.estimate)} ({number(row.low)} to {number(row.high)})"
            table.append(
                (row.verdict, number(row.published) + tolerance, measured, row.basis, row.figure)
            )
        widths = [max(map(len, column)) for column in zip(*table, strict=True)]
        lines += [
            str(game),
            *("  ".join(map(str.ljust, row, widths)).rstrip() for row in table),
            "",
        ]
    counts = ledger["verdict"].value_counts()
    verdicts = ("matches", "inconclusive", "differs")
    return "\n".join([*lines, ", ".join(f"{name}: {counts.get(name, 0)}" for name in verdicts)])
