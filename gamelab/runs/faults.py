"""The error that a user sees when a game of a sweep fails."""

from gamelab.backends.function_bots import random
from gamelab.engine.batch import Fault
from gamelab.engine.checks import likely_cause
from gamelab.inputs.errors import IllegalAction, PlayError
from gamelab.runs.experiment import Experiment
from gamelab.runs.plan import Cell


def error_of(experiment: Experiment, cell: Cell, deal: int, fault: Fault) -> Exception:
    plan = experiment.plan
    culprit = f"The rules of {plan.schema.name}"
    if fault.seat is not None:
        culprit = f"The bot {cell.lineup[fault.seat]}, in seat {fault.seat},"
    bots, cause = [experiment.bots[label] for label in cell.lineup], ""
    blamed = None if fault.seat is None else bots[fault.seat]
    is_games = not blamed or blamed.code is random or blamed.kind in ("search", "learner")
    # With no position, it never ended in machine code, and would take far longer in Python.
    if is_games and fault.position != "unknown":
        searches = any(one.kind == "search" for bot in bots for one in bot.with_helpers)
        cause = likely_cause(experiment.game, plan.settings[cell.setting], searches)
    message = cause + (
        f"{culprit} {'made an illegal move' if fault.illegal else 'raised an error'} in game "
        f"{cell.first_id + deal} (deal {deal}, {plan.describe(cell)}): {fault.cause}\n"
        f"Position: {fault.position}"
    )
    error = IllegalAction(message) if fault.illegal else PlayError(message)
    if fault.trace:
        error.add_note(fault.trace)
    return error
