"""A review as a report."""

from collections import Counter
from contextlib import suppress
from typing import Any

import pandas as pd

from gamelab.analysis.display import spaced
from gamelab.inputs.errors import FAILURES
from gamelab.reports.page import Page
from gamelab.reports.sentences import Finding as Paragraph

_FIRST = 3  # flaws, which open the report
MOST_MOVES = 150  # of a game that is printed
_HEADINGS = {"flaw": "More flaws", "unsure": "Unsure", "sound": "Sound"}


def _first(review: Any) -> list[Any]:
    """The worst flaws, each about something different. Of those about the seats, which differ in
    the number of players, it is the worst that has a repair."""
    flaws, by_subject = [one for one in review.ranked if one.verdict == "flaw"], dict[str, Any]()
    for one in flaws:
        about = one.kind if one.kind == "seats" else one.subject
        if about not in by_subject or (one.repair and not by_subject[about].repair):
            by_subject[about] = one
    return [*by_subject.values()][:_FIRST]


def opening(review: Any) -> list[str]:
    game, first = spaced(review.background.game).title(), _first(review)
    counts = Counter(one.verdict for one in review.found)
    flaws, unsure = counts["flaw"], counts["unsure"]
    if not first and not unsure:
        said = [f"No flaw was found in {game}."]
    elif not first and review.doubt:
        said = [f"{game} could not be judged."]
    elif not first:
        doubts = "1 finding is" if unsure == 1 else f"{unsure} findings are"
        said = [f"No flaw was found in {game}, but {doubts} unsure."]
    elif flaws == 1:
        said = [f"{game} has one flaw.", str(first[0])]
    else:
        most = "This one is" if len(first) == 1 else "These are"
        said = [f"{game} has {flaws} flaws. {most} the most worth changing."]
        repairs = [one.repair for one in first]
        for place, one in enumerate(first):
            like = repairs.index(one.repair) if one.repair else place
            again = f"{one.sentence} The change for flaw {like + 1} mends this too."
            said.append(f"{place + 1}. {one if like == place else again}")
    if review.doubt:
        said.append(review.doubt)
    if review.interrupted:
        said.append("The review was interrupted, so some questions are open.")
    return said


def page_of(review: Any) -> Page:
    first, paragraphs = _first(review), []
    for verdict, heading in _HEADINGS.items():
        rest = [one for one in review.ranked if one.verdict == verdict and one not in first]
        if rest:
            paragraphs.append(Paragraph(heading, list(map(str, rest))))
    limits = pd.DataFrame(
        {"kind": one.kind, "about": spaced(one.subject), "verdict": one.verdict, "limit": one.limit}
        for one in review.ranked
    )
    tables = {"From random play to the best": review.levels, "What counts as a flaw": limits}
    tables = {name: table for name, table in tables.items() if len(table)}
    title = f"A review of {spaced(review.background.game).title()}"
    page = Page(
        title, paragraphs, review.background, tables, review.drawings, conclusion=opening(review)
    )
    page.template, page.more = "review.html", {"cards": review.cards}
    for row, one in enumerate(review.ranked):
        with suppress(*FAILURES):  # a game whose rules are broken may not play the same again
            if one.verdict == "flaw" and len((game := review.replay(row)).actions) <= MOST_MOVES:
                page.replays.append((one.sentence.partition(". ")[0], str(game)))
    return page
