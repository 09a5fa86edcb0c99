"""Grading a user's own published figures."""

import math
from pathlib import Path

import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import gamelab as gl
from gamelab.studies.claims import read_claims
from gamelab.studies.ledger_views import ledger_text, tally

# With no noise and ten rounds, a defector scores 50 against a cooperator, who scores 0.
EXPERIMENT = """
game = "dilemma"
deals = 400
bots = ["cooperator", "defector"]
knobs = {min_rounds = 10, max_rounds = 10, bar = 0}
vary.noise = [0, 0.5]
"""
TABLE = """figure,metric,noise,bot,published,tolerance,sample,checked by
right,win_rate,0,defector,100%,1%,,me
wrong,win_rate,0,defector,47.7%,1%,32000,me
too few games to say,win_rate,0,defector,100%,0.01%,,me
a range,mean_length,0.5,,9-11,,,me
a bound,win_rate,0,cooperator,<5%,,,me
a ranking,win_rate,0,,highest: bot=defector,,,me
a false ranking,win_rate,0,,lowest: bot=defector,,,me
"""


@pytest.fixture
def grade(tmp_path):
    (tmp_path / "ten.toml").write_text(EXPERIMENT)

    def reproduce(table, **options):
        (tmp_path / "table.csv").write_bytes(table.encode())
        options = {"experiment": tmp_path / "ten.toml", "progress": False} | options
        return gl.reproduce(tmp_path / "table.csv", **options)

    return reproduce


def test_a_users_table_is_graded(grade, tmp_path):
    ledger = grade(TABLE, out=tmp_path / "out")
    verdicts = "matches differs inconclusive matches matches matches differs"
    assert list(ledger.verdict) == verdicts.split()
    assert list(ledger.estimate) == [1, 1, 1, 10, 0, 1, 1]
    assert list(ledger.published[:5]) == [1, 0.477, 1, 10, 0.05]
    assert list(pd.read_csv(tmp_path / "out/ledger.csv").verdict) == verdicts.split()
    assert len(gl.load(tmp_path / "out/ten")) == 3200


def test_a_table_from_a_european_spreadsheet_is_graded_alike(grade):
    saved = TABLE.replace(",", ";").replace(".", ",").replace("32000", "32.000").upper()
    ledger = grade("\ufeffMy figures;;\r\n\r\n" + saved.replace("\n", "\r\n;;;\r\n"))
    as_typed = ["figure", "claim"]
    assert_frame_equal(ledger.drop(columns=as_typed), grade(TABLE).drop(columns=as_typed))


def test_a_row_finds_its_experiment_beside_the_table(grade):
    table = "experiment,metric,by,published,tolerance\nten.toml,mean_length,noise,10,0"
    assert list(grade(table, experiment=None).verdict) == ["matches"]


@pytest.mark.parametrize(
    ("columns", "cells", "cause"),
    [
        ("noise,published,tolerance", "0,47.7,1%", "published is 47.7. If that is a percentage"),
        ("noise,published,tolerance", "0,47.7%,1", "tolerance is 1. If that is a percentage"),
        ("noise,published", "0,47.7%", "needs a tolerance"),
        ("noise,published", "0,60 to 50%", "runs backwards"),
        ("noise,published", "0.3,under 5%", "Unknown value of noise"),
        ("published", "under 5%", "the experiment varies noise"),
        ("noise,basline,published", "0,noise=0.5,under 5%", "Did you mean 'baseline'"),
        ("noise,where,published", "0,noise=0.5,under 5%", "both in its own column and in where"),
        ("where,published", "noise=0 & noise=0.5,under 5%", "noise is named twice"),
    ],
)
def test_an_unclear_row_is_refused_before_any_play(grade, monkeypatch, columns, cells, cause):
    monkeypatch.setattr("gamelab.runs.workers.share_out", lambda *_: pytest.fail("it played"))
    with pytest.raises(gl.InputError, match=rf"table\.csv, line 2.*{cause}"):
        grade(f"metric,{columns}\nwin_rate,{cells}")


@pytest.mark.parametrize(
    ("sample", "rounding", "verdict"),
    [("", "", "matches"), ("100", "", "inconclusive"), ("", "3%", "inconclusive")],
)
def test_the_sources_own_error_widens_the_interval(tmp_path, sample, rounding, verdict):
    path = tmp_path / "table.csv"
    path.write_text(f"metric,published,tolerance,sample,rounding\nx,50%,2%,{sample},{rounding}")
    (claim,) = read_claims(path, tmp_path)
    measured = pd.DataFrame({"estimate": [0.5], "low": 0.49, "high": 0.51})
    assert claim.verdict(measured, 1000) == verdict
    assert claim.verdict(measured + 0.2, 1000) == "differs"
    assert claim.verdict(measured * math.nan, 1000) == "inconclusive"


def test_a_row_shows_what_was_claimed_and_what_decided_it(grade):
    ledger = grade(TABLE)
    assert list(ledger["first"][-2:]) == ["bot=defector", "bot=cooperator"]
    assert ledger.wide_low[1] < ledger.low[1] and (
        ledger.least[1],
        ledger.most[1],
    ) == pytest.approx((0.467, 0.487))
    text = ledger_text(ledger)
    assert all(part in text for part in ("47.7% ± 1%", " 9-11 ", " <5% ", "first: bot=cooperator"))
    assert len(gl.plot.published(ledger).get_yticklabels()) == len(ledger)


@pytest.mark.slow
def test_the_bundled_verdicts_and_their_counts_in_the_manual():
    root, ledger = Path(__file__).parents[2], gl.reproduce(progress=False)
    lines = [f"{row.game}, {row.basis}, {row.verdict}: {row.figure}" for row in ledger.itertuples()]
    assert lines == Path(__file__).with_name("verdicts.txt").read_text("utf-8").splitlines()
    manual = (root / "docs" / "reproduction.md").read_text("utf-8")
    for kind, *counts in tally(ledger).itertuples():
        assert "| {} | {} | {} | {} |".format(kind, *counts) in manual
