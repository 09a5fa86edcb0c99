"""exact_values.csv comes from separate, model-written programs, by enumeration and recursion."""

import csv
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def exact():
    """For each case, its quantities at the default knobs."""
    cases = {}
    with Path(__file__).with_name("exact_values.csv").open() as file:
        for row in csv.DictReader(file):
            cases.setdefault(row["case"], {})[row["quantity"]] = float(row["value"])
    return cases


@pytest.fixture(scope="session")
def holds():
    """Asserts that a metric's 99.99% interval holds a value given to six figures."""

    def check(run, metric, value, **where):
        (row,) = run.summary(metric, where=where, level=0.9999).itertuples()
        rounding = 5e-6 * max(value, 0.1)
        assert row.low - rounding <= value <= row.high + rounding, (metric, row)

    return check
