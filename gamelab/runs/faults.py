"""The error that a user sees when a game of a sweep fails."""

from gamelab.engine.batch import Fault
from gamelab.inputs.errors import IllegalAction, PlayError
from gamelab.runs.experiment import Experiment
from gamelab.runs.plan import Cell


def error_of(experiment: Experiment, cell: Cell, deal: int, fault: Fault) -> Exception:
    plan = experiment.plan
    culprit = f"The rules of {plan.schema.name}"
    if fault.seat is not None:
        culprit = f"The bot {cell.lineup[fault.seat]}, in seat {fault.seat},"
    message = (
        f"{culprit} {'made an illegal move' if fault.illegal else 'raised an error'} in game "
        f"{cell.first_id + deal} (deal {deal}, {plan.describe(cell)}): {fault.cause}\n"
        f"Position: {fault.position}"
    )
    error = IllegalAction(message) if fault.illegal else PlayError(message)
    if fault.trace:
        error.add_note(fault.trace)
    return error
