"""A scorecard's report: which rules meet which targets."""

import math
import re
from functools import partial

import pandas as pd

from gamelab.analysis.background import kept_with
from gamelab.analysis.display import ENDS, capital, labels_prose, quoted, spaced
from gamelab.analysis.names import named
from gamelab.analysis.strength import MARK, UNSETTLED
from gamelab.charts.scorecard import scorecard
from gamelab.charts.source import splitting
from gamelab.engine.knobs import CANDIDATE
from gamelab.inputs.errors import InputError
from gamelab.reports import sentences
from gamelab.reports.page import Page
from gamelab.reports.run_charts import Draw
from gamelab.reports.sentences import Finding, Row, joined

_MOST_ROWS, _MOST_COLUMNS = 30, 6  # of a chart
_MOST_TARGETS, _MOST_RIVALS = 5, 2  # that a conclusion gives the figures of


def page_of(card: pd.DataFrame) -> Page:
    background, attrs = kept_with(card), card.attrs
    if card.empty or background is None or not {CANDIDATE, "metric", *ENDS} <= set(card):
        raise InputError("This scorecard has lost its rows, or some of its columns.")
    read = _Reading(card)
    rows = read.rows.assign(**read.settings)
    topics = {name: f"{attrs['scopes'][name]}, {read.band(name)}" for name in card["metric"]}
    findings = []
    for name, topic in topics.items():
        own, is_rate = rows[rows["metric"] == name], name in attrs["rates"]
        said = sentences.verdicts(own, list(read.settings), read.splits, is_rate)
        findings.append(Finding(f"Target: {topic}", [said]))
    if follow_up := attrs.get("follow_up"):
        findings.append(Finding("More games", [follow_up]))
    table = read.settings.assign(
        target=card["metric"].map(topics),
        figure=list(map(read.figure, read.rows.to_dict("records"))),
        verdict=card["verdict"],
    )
    has_room = card[CANDIDATE].nunique() <= _MOST_ROWS and len(topics) <= _MOST_COLUMNS
    title = background.title or f"Does {spaced(background.game)} meet its targets?"
    drawings: list[Draw] = [partial(scorecard, card)] if has_room else []
    page = Page(title, findings, background, {"Targets": table}, drawings, list(attrs["cautions"]))
    page.level, page.conclusion = attrs["level"], read.conclusion()
    return page


def _metric_in(scope: str) -> str:
    """`win rate`, from `win rate, for each bot`."""
    return re.split(",| for ", scope)[0]


class _Reading:
    """A scorecard, read for which of its settings is best, why, and what to do next."""

    def __init__(self, card: pd.DataFrame) -> None:
        self.attrs = attrs = card.attrs
        self.rows = named(card, attrs["names"]).copy()
        self.rows.attrs = {}  # which pandas would copy at every step
        # A setting's name is made of its knobs, which read better apart.
        labels = [attrs["settings"].get(name, {CANDIDATE: name}) for name in card[CANDIDATE]]
        self.settings = pd.DataFrame(labels, card.index)
        fixed = CANDIDATE, "metric", *ENDS, "verdict", MARK
        self.splits = [name for name in card if name not in fixed]
        self.own: dict[str, list[Row]] = {}
        for row in self.rows.to_dict("records"):
            self.own.setdefault(row[CANDIDATE], []).append(row)
        nearness = {name: place for place, name in enumerate(dict.fromkeys(attrs["nearest_first"]))}
        self.ranked = sorted(self.own, key=lambda name: (self._faults(name), nearness.get(name, 0)))
        count, first = card["metric"].nunique(), attrs["scopes"][card["metric"].iloc[0]]
        few = {1: f"the target for {_metric_in(first)}", 2: "both targets"}
        self.targets = few.get(count, f"all {count} targets")

    def _faults(self, name: str) -> tuple[bool, int, float, int]:
        verdicts = [row["verdict"] for row in self.own[name]]
        distance = sum(abs(self._outside(row)) for row in self.own[name])
        return UNSETTLED in verdicts, verdicts.count("missed"), distance, verdicts.count("unsure")

    def _outside(self, row: Row) -> float:
        """How far above its band a figure is, or below it, in widths of that band."""
        low, high = self.attrs["bands"][row["metric"]]
        scale = high - low if 0 < high - low < math.inf else abs(min(low, high, key=abs)) or 1
        beyond = row["estimate"] - min(max(row["estimate"], low), high)
        return math.inf if math.isnan(beyond) else beyond / scale

    def _with(self, name: str, *verdicts: str) -> list[Row]:
        return [row for row in self.own[name] if row["verdict"] in verdicts]

    def _called(self, name: str) -> str:
        return labels_prose(self.attrs["settings"].get(name, {CANDIDATE: name}))

    def _apart(self, *rows: Row) -> set[tuple[str, object]]:
        """The knobs of the first row's setting that differ from the second's."""
        first, second = (self.attrs["settings"].get(row[CANDIDATE], {}) for row in rows)
        return first.items() - second.items()

    def band(self, metric: str) -> str:
        return f"{self.attrs['targets'][metric]} {self.attrs['units'][metric]}".strip()

    def figure(self, row: Row) -> str:
        is_rate, unit = row["metric"] in self.attrs["rates"], self.attrs["units"][row["metric"]]
        return sentences.figure_for(row, self.splits, is_rate, unit)

    def conclusion(self) -> list[str]:
        best, *others = self.ranked
        if self._with(best, UNSETTLED) and not self._with(best, "missed"):
            return ["There is no verdict yet, as it would rest on an unsettled learner."]
        faults = self._with(best, "missed") + self._with(best, "unsure")
        knobs = splitting(self.settings, list(self.settings))
        if not faults and CANDIDATE in knobs and len(knobs) > 1:
            return self._across_the_grid([name for name in knobs if name != CANDIDATE])
        said = [self._choice(best) if others else self._alone(best)]
        shown = (faults or self.own[best])[:_MOST_TARGETS]
        start = "with that, " if others else ""
        said += [capital(f"{start}{self._standing(row)}.") for row in shown]
        if len(others) <= _MOST_RIVALS:
            said += map(self._rival, others)
        return said + ([self._advice(faults[0])] if faults else [])

    def _alone(self, name: str) -> str:
        missed, count = len(self._with(name, "missed")), len(self.own[name])
        if missed:
            some = self.targets if missed == count else f"{missed} of their {count} targets"
            return f"These rules miss {some}."
        if self._with(name, "unsure"):
            return f"It is unsure whether these rules meet {self.targets}."
        return f"These rules meet {self.targets}, so nothing needs to change for that."

    def _choice(self, best: str) -> str:
        name, others = self._called(best), self.ranked[1:]
        possible = [one for one in others if not self._with(one, "missed")]
        if self._with(best, "missed"):
            judged = "that could be judged" if possible else "that was tried"
            return f"Nothing {judged} meets {self.targets}. The nearest is {name}."
        if self._with(best, "unsure"):
            return f"The best is {name}, but it is unsure whether it meets {self.targets}."
        if passed := [one for one in possible if not self._with(one, "unsure", UNSETTLED)]:
            return (
                f"Choose {name}. Of the {len(passed) + 1} that meet {self.targets}, "
                "it is the nearest to the default rules."
            )
        return f"Choose {name}: it alone {'surely ' if possible else ''}meets {self.targets}."

    def _split(self, row: Row) -> str:
        return sentences.name_of(row, [name for name in self.splits if pd.notna(row[name])])

    def _lost(self, row: Row) -> str:
        """What the usual rules have, and this row's setting lacks, if that is why it misses."""
        is_lost = row["verdict"] == "missed" and pd.isna(row["estimate"])
        return (self._split(row) or "such a case") if is_lost else ""

    def _standing(self, row: Row) -> str:
        side = "above" if self._outside(row) > 0 else "below"
        how = {"met": "which meets", "missed": f"which is {side}", "unsure": "unsure against"}
        scope, band = self.attrs["scopes"][row["metric"]], self.attrs["targets"][row["metric"]]
        if lost := self._lost(row):
            return f"no game has {lost}, which misses the target for {_metric_in(scope)}"
        if pd.isna(row["estimate"]):
            return f"no game gives a figure for {scope}"
        if row["verdict"] != "met":  # the figure names the one that fails
            scope = re.sub(", for each [^,]+", "", scope)
        if "," in scope:
            scope += ","
        return f"{scope} is {self.figure(row)}, {how[row['verdict']]} its target of {band}"

    def _rival(self, name: str) -> str:
        if faults := self._with(name, "missed") or self._with(name, "unsure"):
            return f"With {self._called(name)}, {self._standing(faults[0])}."
        if self._with(name, UNSETTLED):
            return f"{capital(self._called(name))} cannot be judged, as its learner is unsettled."
        return f"{capital(self._called(name))} meets {self.targets} too."

    def _across_the_grid(self, knobs: list[str]) -> list[str]:
        """Where each candidate was tried at several settings, the best passes at the most."""
        every = self.settings.set_axis(self.rows[CANDIDATE])
        every = every[~every.index.duplicated()]
        passes = [one for one in self.ranked if len(self._with(one, "met")) == len(self.own[one])]
        passed = every.loc[passes]
        best, *others = passed[CANDIDATE].value_counts(sort=False).nlargest(_MOST_TARGETS).index

        def where(name: str) -> str:
            own, tried = (rows[rows[CANDIDATE] == name] for rows in (passed, every))
            return sentences.which(own, tried, knobs)

        example = passed.index[passed[CANDIDATE] == best][0]
        return [
            f"Choose {quoted(best)}: it meets {self.targets}{where(best)}, and none does better.",
            *(f"With {self._called(example)}, {self._standing(row)}." for row in self.own[example]),
            *(f"{quoted(name)} meets {self.targets}{where(name)}." for name in others),
        ]

    def _advice(self, fault: Row) -> str:
        """What to do about the best setting's first fault."""
        if fault["verdict"] == "unsure":
            if fault[CANDIDATE] in self.attrs["held_back"]:
                return (
                    "Bots that learnt these rules separately play them differently. Ask for more "
                    "trainings, or try a change that lands nearer the middle of the target."
                )
            return "Ask for more games, or try a change that lands further inside the target."
        if lost := self._lost(fault):
            return f"Try a change that keeps {lost} in the game."
        scope, is_high = self.attrs["scopes"][fault["metric"]], self._outside(fault) > 0
        rows = [row for own in self.own.values() for row in own if row["metric"] == fault["metric"]]
        if met := [row[CANDIDATE] for row in rows if row["verdict"] == "met"]:
            names = joined([self._called(one) for one in self.ranked if one in met][:_MOST_RIVALS])
            return f"That target is met with {names}, which fails another. Change a second rule."
        missed = [row for row in rows if row["verdict"] == "missed" and not self._lost(row)]
        # A split's rows may lie on both sides at once.
        beyond = [row for row in missed if (self._outside(row) > 0) != is_high and not self.splits]
        if beyond:
            beyond.sort(key=lambda row: (len(self._apart(row, fault)), abs(self._outside(row))))
            other = beyond[0][CANDIDATE]
            side = "low" if is_high else "high"
            is_scale = all(type(v) in (int, float) for _, v in self._apart(beyond[0], fault))
            step = "something between the two" if is_scale else "a smaller change in that direction"
            return f"With {self._called(other)} it is too {side}, so try {step}."
        who = self._split(fault)
        what = f"{scope.partition(', for each')[0]} for {who}" if who else scope
        more = "a larger change, or another rule," if len(self.own) > 1 else "a change to the rules"
        return f"Try {more} to {'lower' if is_high else 'raise'} {what}."
