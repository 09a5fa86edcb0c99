"""Whether a run's learners are strong enough, and the mark on figures of one that is not."""

import math
import re
from collections.abc import Iterable, Sequence

import pandas as pd

from gamelab.analysis.display import labels_text
from gamelab.engine.bots import HELPERS, read_label
from gamelab.players.strength import BEST_RESPONSE, HALF_PRACTICE, Result
from gamelab.runs.plan import Cell, Plan, Seated

UNSETTLED, UNCHECKED = "unsettled", "unchecked"
MARK, _MARKED = "rests_on", "unsettled learner"  # a column, which a table has only if it needs it
NOTE = "The learner is unsettled"  # how every note begins

_WORST_FIRST = UNSETTLED, "settled", UNCHECKED
_NOT_CHECKED = [Result("", math.nan, math.nan, math.nan, UNCHECKED)]

# Advice as a warning gives it, and as stored runs hold it; and the same with no Python.
_IN_WORDS = {
    r"more practice, as in learner\(practice=\d+\)": "at least four times as much practice",
    r"more practice \(leave out practice=, [^)]*\)": "letting it practise until it stops improving",
    r"needs more trainings, as in learner\(trainings=(\d+)\)": (
        r"needs the bot to learn the rules afresh more times, such as \1"
    ),
}


def _has_learner(label: str) -> bool:
    name, options = read_label(label)
    return _has_learner(options.get(HELPERS[name], "")) if name == "search" else name == "learner"


def table(plan: Plan) -> pd.DataFrame:
    """What `Run.strength` gives."""
    ours = [label for label, bot in plan.bots.items() if bot["kind"] in (*HELPERS, "saved")]
    learners = set(filter(_has_learner, ours))
    seated = dict.fromkeys((cell.setting, one) for cell in plan.cells for one in cell.lineup)
    rows = [
        (index, place, label, result)
        for index, label in seated
        if label in learners
        for found in [plan.strength.get((index, label))]
        for place, result in enumerate(found.results if found else _NOT_CHECKED)
    ]
    rows.sort(key=lambda row: (row[0], _WORST_FIRST.index(row[3].verdict), row[1]))
    records = [
        plan.labels(index)
        | {"setting": labels_text(plan.labels(index)) or "as played", "bot": label}
        | result._asdict()
        for index, _, label, result in rows
    ]
    columns = ["setting", "bot", *Result._fields]
    return pd.DataFrame(records, columns=[*(k for k in plan.varied if k not in columns), *columns])


def unsettled(plan: Plan, cells: Iterable[Cell]) -> dict[Seated, Result]:
    """The unsettled learners of these cells, each with the rival that shows it."""
    if not plan.strength:
        return {}
    pairs = ((cell.setting, label) for cell in cells for label in cell.lineup)
    checked = ((pair, plan.strength.get(pair)) for pair in pairs)
    return {pair: worst for pair, found in checked if found and (worst := found.beaten_by)}


def note_on(plan: Plan, cells: Iterable[Cell], *, advises: bool = True) -> str:
    """Why figures from these cells cannot be trusted, if they cannot, and what would help."""
    if not (found := unsettled(plan, cells)):
        return ""
    (index, label), worst = max(found.items(), key=lambda pair: abs(pair[1].estimate))
    points = f"{100 * abs(worst.estimate):.0f} points"
    if worst.rival == HALF_PRACTICE:
        why = f"{label} still gains {points} on itself with {HALF_PRACTICE}"
    else:
        rival = f"a {BEST_RESPONSE}" if worst.rival == BEST_RESPONSE else worst.rival
        why = f"{rival} gains {points} by taking a seat from {label}"
    place = f" at {labels_text(plan.labels(index))}" if plan.varied else ""
    more = f" That is the worst of {len(found):,} such cases." if len(found) > 1 else ""
    advice = f" What would help: {plan.strength[index, label].advice}." if advises else ""
    return f"{NOTE}{place}: {why}.{more}{advice}"


def in_words(text: str) -> str:
    """With its advice on learners put for someone who has no Python."""
    for pattern, words in _IN_WORDS.items():
        text = re.sub(pattern, words, text)
    return text


def mark(figures: pd.DataFrame, rows: Sequence[bool] | bool, note: str) -> pd.DataFrame:
    """Mark these rows of a table, in place, if there is a note. Charts and reports show it."""
    if note:
        chosen = pd.Series(rows, figures.index, bool)
        figures[MARK], figures.attrs[UNSETTLED] = chosen.map({True: _MARKED, False: ""}), note
    return figures


def marked(figures: pd.DataFrame) -> pd.Series:
    """Which rows rest on an unsettled learner."""
    return figures[MARK] == _MARKED if MARK in figures else pd.Series(False, figures.index)


def note_of(figures: pd.DataFrame) -> str:
    return figures.attrs.get(UNSETTLED, f"{NOTE}.") if marked(figures).any() else ""


def stacked(parts: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """`pd.concat`, keeping the marks."""
    whole = pd.concat(parts, ignore_index=True)
    return mark(whole, list(marked(whole)), next(filter(None, map(note_of, parts)), ""))
