"""Playing more of the settings whose verdicts are unsure."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any

import pandas as pd

from gamelab.analysis import strength
from gamelab.analysis.run import Run
from gamelab.analysis.scorecard import scorecard
from gamelab.analysis.targets import Target
from gamelab.engine.bots import Bot
from gamelab.engine.knobs import CANDIDATE
from gamelab.inputs.errors import IllegalAction, InputError, PlayError
from gamelab.runs.experiment import Experiment
from gamelab.runs.progress import say
from gamelab.runs.wording import counted
from gamelab.tools.sweeps import run_experiment

_LEVEL = 0.95


def judged(run: Run, targets: list[Target], budget: int) -> pd.DataFrame:
    """The run's scorecard. Where that is unsure, it is of `budget` times the deals; and of that
    many times the trainings too, if those are what leaves it unsure.

    The whole budget is spent at once, as each further look is another chance of a wrong verdict.
    The run itself is left as it was. `attrs["follow_up"]` says what was played.
    """
    card = scorecard(run, targets, _LEVEL, ())[0]
    if budget == 1 or not (run.experiment and run.finished):
        return card
    said = []
    for retrains in (False, True):
        held_back = set(card.attrs["held_back"])
        chosen = held_back if retrains else {*_unsure(card)[CANDIDATE]} - held_back
        if not chosen:
            continue
        settings = [labels for name, labels in card.attrs["settings"].items() if name in chosen]
        try:
            more = _played(run, run.experiment, settings, budget, retrains)
        except (InputError, IllegalAction, PlayError) as error:  # the report is still due
            said.append(f"More games could not be played. {error}")
            break
        own = [replace(one, query=one.query_for(more.plan)) for one in targets]
        own = [one for one in own if one.metric in {*card["metric"][card[CANDIDATE].isin(chosen)]}]
        card = _updated(card, scorecard(more, own, _LEVEL, ())[0])
        said.append(_account(run, more, len(settings), retrains))
    card.attrs["follow_up"] = " ".join(said)
    return card


def _unsure(card: pd.DataFrame) -> pd.DataFrame:
    """A figure that no game gives would stay unsure."""
    return card[(card["verdict"] == "unsure") & card["estimate"].notna()]


def _played(
    run: Run, whole: Experiment, settings: Collection[Mapping[str, Any]], times: int, retrains: bool
) -> Run:
    plan = whole.plan
    cells = [
        cell
        for cell in plan.cells
        if any(one.items() <= plan.labels(cell.setting).items() for one in settings)
    ]
    part = replace(whole, plan=replace(plan, cells=cells))
    blocks = [block for cell in cells for block in run.blocks[cell.first_id]]
    if retrains:  # each deal then falls to another training, so all are played again
        trainings = times * max(cell.trainings for cell in cells)
        cells = [replace(cell, trainings=trainings) if cell.trainings else cell for cell in cells]
        bots = {label: _with_trainings(bot, trainings) for label, bot in whole.bots.items()}
        anew = replace(plan, cells=cells, strength={})
        part, blocks = replace(whole, bots=bots, plan=anew, learned={}), []
    if run.shows_progress:
        say(f"A verdict is unsure, so more {'trainings' if retrains else 'deals'} are played.")
    larger = part.with_deals(times * plan.deals)
    return run_experiment(larger, blocks, jobs=run.jobs, progress=run.shows_progress)


def _with_trainings(bot: Bot, trainings: int) -> Bot:
    if bot.kind == "learner":
        return replace(bot, values={**bot.values, "trainings": trainings})
    return replace(bot, helper=bot.helper and _with_trainings(bot.helper, trainings))


def _updated(card: pd.DataFrame, more: pd.DataFrame) -> pd.DataFrame:
    """With the rows of `more` in place of its own."""
    both = strength.stacked([card, more]).groupby([CANDIDATE, "metric"], sort=False)
    table = both.last(skipna=False).reset_index()
    kept = [name for name in card.attrs["held_back"] if name not in {*more[CANDIDATE]}]
    table.attrs = card.attrs | {
        "deals": card.attrs["deals"] + more.attrs["deals"],
        "held_back": kept + more.attrs["held_back"],
        "cautions": list(dict.fromkeys(card.attrs["cautions"] + more.attrs["cautions"])),
    }
    return strength.mark(table, list(strength.marked(table)), strength.note_of(more))


def _account(run: Run, more: Run, settings: int, retrains: bool) -> str:
    def size(one: Run) -> str:
        trainings = counted(max(cell.trainings for cell in one.plan.cells), "training")
        deals = counted(one.plan.deals, "deal")
        return f"{deals} with {trainings}" if retrains else deals

    return (
        f"{size(run)} left {counted(settings, 'setting')} unsure, so the verdicts "
        f"there rest on {size(more)}, which is this report's budget."
    )
