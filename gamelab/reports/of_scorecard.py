"""A scorecard's report: which rules meet which targets."""

from functools import partial

import pandas as pd

from gamelab.analysis.background import kept_with
from gamelab.analysis.display import ENDS, labels_text, spaced
from gamelab.analysis.strength import MARK
from gamelab.charts.scorecard import scorecard
from gamelab.engine.knobs import CANDIDATE
from gamelab.inputs.errors import InputError
from gamelab.reports import sentences
from gamelab.reports.page import Page
from gamelab.reports.run_charts import Draw
from gamelab.reports.sentences import VERDICTS, Finding

_MOST_ROWS, _MOST_COLUMNS = 30, 6  # of a chart


def page_of(card: pd.DataFrame) -> Page:
    background, attrs = kept_with(card), card.attrs
    if card.empty or background is None or not {CANDIDATE, "metric", *ENDS} <= set(card):
        raise InputError("This scorecard has lost its rows, or some of its columns.")
    topics = {
        name: f"{scope}, {attrs['targets'][name]}"
        for name, scope in attrs["scopes"].items()
        if name in set(card["metric"])
    }
    # A setting's name is made of its knobs, which read better apart.
    named = card[CANDIDATE].map(lambda name: attrs["settings"].get(name, {CANDIDATE: name}))
    settings = pd.DataFrame(list(named), card.index)
    rows, columns = card.assign(**settings), list(settings)
    splits = [name for name in card if name not in (CANDIDATE, "metric", *ENDS, "verdict", MARK)]
    findings = []
    for name, topic in topics.items():
        own = rows[rows["metric"] == name]
        said = sentences.verdicts(own, columns, splits, name in attrs["rates"])
        findings.append(Finding(f"Target: {topic}", [said]))
    if len(topics) > 1:
        findings.insert(0, Finding("Targets", [_overall(rows, columns)]))
    records = card.to_dict("records")
    table = settings.assign(
        target=card["metric"].map(topics),
        figure=[
            sentences.estimate_text(row, row["metric"] in attrs["rates"])
            + "".join(f", {labels_text({k: row[k]})}" for k in splits if pd.notna(row[k]))
            for row in records
        ],
        verdict=card["verdict"],
    )
    has_room = card[CANDIDATE].nunique() <= _MOST_ROWS and len(topics) <= _MOST_COLUMNS
    title = background.title or f"Does {spaced(background.game)} meet its targets?"
    drawings: list[Draw] = [partial(scorecard, card)] if has_room else []
    cautions = list(attrs["cautions"])
    return Page(title, findings, background, {"Targets": table}, drawings, cautions, attrs["level"])


def _overall(rows: pd.DataFrame, columns: list[str]) -> str:
    counts = rows["verdict"].value_counts()
    if rows[CANDIDATE].nunique() == 1:
        parts = [f"{counts[key]} {word}" for key, word in VERDICTS.items() if key in counts]
        return f"Of {len(rows)}: {sentences.joined(parts)}."
    every = rows.drop_duplicates(CANDIDATE)
    passed = every[~every[CANDIDATE].isin(rows[CANDIDATE][rows["verdict"] != "met"])]
    if passed.empty:
        return "No setting surely meets them all."
    return f"They are all met{sentences.which(passed, every, columns)}."
