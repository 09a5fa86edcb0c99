"""gamelab: balance games by simulation. These names are its whole public interface."""

from importlib import import_module as _import_module
from typing import Any as _Any

# Each is imported when first used, so that a sweep never waits for matplotlib or the widgets.
_HOMES = {
    "engine.errors": "IllegalAction InputError PlayError",
    "engine.bots": "without",
    "engine.csv_knob": "CsvKnob",
    "engine.game": "Game compiled",
    "engine.knobs": "Knob",
    "engine.metrics": "mean rate",
    "games.lookup": "describe start",
    "runs.match_file": "verify",
    "analysis.run": "Run",
    "analysis.sweeps": "load sweep sweep_file",
    "analysis.conformance": "check_game",
    "analysis.tuning": "tune tune_file",
    "analysis.levers": "card_worth mechanic_worth sensitivity",
    "analysis.metagame": "metagame",
    "charts.deciding": "ladder",
    "charts.report": "report",
    "charts.explore": "explore",
    "studies.playing": "play",
    "studies.ledger": "reproduce",
    "studies.contracts": "check_contracts contract_holds export_contracts score_contracts "
    "settle_contracts",
    "studies.printing": "print_contracts",
}
_HOME_OF = {name: home for home, names in _HOMES.items() for name in names.split()}

__all__ = [*_HOME_OF, "plot"]


def __getattr__(name: str) -> _Any:
    if name == "plot":
        return _import_module("gamelab.plot")
    if name not in _HOME_OF:
        raise AttributeError(f"module 'gamelab' has no attribute {name!r}")
    return getattr(_import_module(f"gamelab.{_HOME_OF[name]}"), name)


def __dir__() -> list[str]:
    return sorted(__all__)
