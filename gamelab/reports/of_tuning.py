"""A tuning's report: the smallest change, and what it does to each target."""

from functools import partial

from gamelab.analysis import strength
from gamelab.analysis.display import capital, for_whom, labels_text, spaced
from gamelab.analysis.targets import verdict_of
from gamelab.analysis.tuning import Tuning
from gamelab.charts.deciding import tradeoff
from gamelab.engine.knobs import label
from gamelab.reports import sentences
from gamelab.reports.page import Page
from gamelab.reports.sentences import VERDICTS, Finding

_MOST_ROWS = 12  # that are told at the top, as well as in the table
_RULES = {"current": "the current rules", "best": "the change", "nearest": "the nearest"}


def page_of(found: Tuning) -> Page:
    background = found.background
    changes = sentences.joined([labels_text({k: label(v)}) for k, v in found.changes.items()])
    changes = "; ".join(found.notes) or changes
    cost = (
        f"It tried {len(found.tried):,} settings, in {found.games:,} games. "
        "The figures below are from fresh deals, which took no part in the search."
    )
    findings = [Finding("The search", [cost])]
    for target in found.targets:
        topic, said = f"{target.scope}, {target}", []
        own = found.table[found.table["metric"] == target.metric]
        for rules, rows in own.groupby("rules", sort=False):
            verdict, row = verdict_of(target, rows)
            who = target.who(row)
            figure = for_whom(sentences.estimate_text(dict(row), target.query.is_rate), who)
            why = f"at {figure}" if row["deals"] else f"as no game has {who or 'a figure'}"
            said.append(f"With {_RULES[str(rules)]} it is {VERDICTS[verdict]}, {why}.")
        findings.append(Finding(f"Target: {topic}", said))
    table = found.before_and_after()
    if found.changes and len(found.targets) == 1 and "for" in table and len(table) <= _MOST_ROWS:
        rows = table.to_dict("records")
        said = [f"{capital(one['for'])}: from {one['before']} to {one['after']}." for one in rows]
        findings.append(Finding("Before and after", said))
    note = strength.note_of(found.table)
    return Page(
        background.title or f"What small change puts {spaced(background.game)} on target?",
        findings,
        background,
        {"Targets": table},
        [partial(tradeoff, found)],
        [note] if note and note not in found.advice else [],
        found.level,
        conclusion=[found.verdict(f" {changes}." if changes else "")],
    )
