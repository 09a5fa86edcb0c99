"""A tuning's report: the smallest change, and what it does to each target."""

from functools import partial

import pandas as pd

from gamelab.analysis import strength
from gamelab.analysis.display import labels_text, spaced
from gamelab.analysis.targets import verdict_of
from gamelab.analysis.tuning import Tuning
from gamelab.charts.deciding import tradeoff
from gamelab.engine.knobs import label
from gamelab.reports import sentences
from gamelab.reports.page import Page
from gamelab.reports.sentences import VERDICTS, Finding

_RULES = {"current": "the current rules", "best": "the change", "nearest": "the nearest"}


def page_of(found: Tuning) -> Page:
    background = found.background
    changes = sentences.joined([labels_text({k: label(v)}) for k, v in found.changes.items()])
    cost = (
        f"It tried {len(found.tried):,} settings, in {found.games:,} games. "
        "The figures below are from fresh deals, which took no part in the search."
    )
    findings, records = [Finding("The search", [found.verdict(changes), cost])], []
    for target in found.targets:
        topic, said = f"{target.scope}, {target}", []
        own = found.table[found.table["metric"] == target.metric]
        for rules, rows in own.groupby("rules", sort=False):
            verdict, row = verdict_of(target, rows)
            who = labels_text({name: row[name] for name in target.query.by})
            figure = sentences.estimate_text(
                dict(row), target.query.is_rate
            ) + f" for {who}" * bool(who)
            said.append(f"With {_RULES[str(rules)]} it is {VERDICTS[verdict]}, at {figure}.")
            records.append((topic, _RULES[str(rules)], figure, verdict))
        findings.append(Finding(f"Target: {topic}", said))
    note = strength.note_of(found.table)
    return Page(
        background.title or f"What small change puts {spaced(background.game)} on target?",
        findings,
        background,
        {"Targets": pd.DataFrame(records, columns=["target", "rules", "figure", "verdict"])},
        [partial(tradeoff, found)],
        [note] * bool(note and note not in found.advice),
        found.level,
    )
