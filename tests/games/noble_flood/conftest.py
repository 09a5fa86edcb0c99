from pathlib import Path

import pytest

import gamelab as gl


@pytest.fixture(scope="session")
def here():
    """contract_cases.jsonl and contract_rates.csv come from separate, model-written programs."""
    return Path(__file__).parent


@pytest.fixture(scope="session")
def judge():
    """The compiled game's verdicts on a map, for contracts given as {id: slots}."""

    def verdicts(contracts, rows, /, **knobs):
        taken = [{"id": name, "slots": slots} for name, slots in contracts.items()]
        knobs = {"players": 2, "row_per_player": 1, "contracts": "all"} | knobs
        spare = "flush" if "flush" not in contracts else "trio"
        seats = [{"hand": [], "contracts": taken}, {"hand": []}]
        setup = {"map": rows, "seats": seats, "row": [spare], "phase": "pick", "passes": 1}
        table = gl.start("noble_flood", knobs=knobs, setup=setup)
        table.play("pass")
        return {card["id"]: card["met"] for card in table.snapshot()["last_round"]["contracts"]}

    return verdicts
