"""The default learner at games that it was given no features for: its strength, and its cost.

`learner.py game.py:Class` sets it against the first of that game's own bots instead.
"""

import os
import resource
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from unittest.mock import patch

import card_games as cards
import leduc
import small_games as small
from harness import Row, show
from lien import sittings
from strong import contest

import gamelab as gl
from gamelab.games import rulebook

EXAMPLES = Path(__file__).parents[1] / "examples"
QUIET = {"progress": False}


def example(name: str) -> Any:
    return rulebook(f"{EXAMPLES}/{name}").users_code


def against_bot(game: Any, bot: Any = None, least: float | None = None) -> Row:
    """The learner never meets a game's bots in training."""
    bot = bot or game.bots[0]
    return contest(
        f"{game.__name__}, against `{bot.__name__}`", game, "learner", [bot], 3000, least
    )


def card_games() -> Iterator[Row]:
    yield against_bot(example("night_market.py:NightMarket"), least=0.65)
    yield against_bot(example("bouquet.py:Bouquet"))
    yield against_bot(example("kite_fight.py:KiteFight"))
    yield against_bot(cards.Towers, cards.mason)
    yield against_bot(cards.Tides, cards.navigator)
    yield against_bot(cards.Dive, cards.diver)


def solved_games() -> Iterator[Row]:
    run = gl.sweep(small.Countdown, vary={"pile": [20, 21, 40, 41]}, bots="learner", **QUIET)
    for row in run.summary("first_seat_win_rate").itertuples():
        won = row.estimate if row.pile % 4 else 1 - row.estimate
        work = f"Countdown from {row.pile}: games won by the seat that should"
        yield Row(work, f"{won:.1%}", "best play", "100%", won, 0.95)

    run = gl.sweep(small.Throws, bots="learner", deals=60_000, **QUIET)
    seats = run.seats.merge(run.games[["game_id", "deal"]])
    mixes = seats.groupby([seats["deal"] % 6, "seat"])["thrown"].value_counts(normalize=True)
    off = (mixes.unstack() - list(small.BEST_MIX.values())).abs().max(axis=None)
    work = "Throws: the furthest that any training's mix is from the best, in any seat"
    yield Row(work, f"{100 * off:.1f} points", "the aim", "5 points", off / 0.05, at_most=1)

    lineups = [("learner", small.perfect), (small.perfect, "learner")]
    run = gl.sweep(small.Noughts, lineups=lineups, deals=3000, **QUIET)
    lost = 1 - run.summary("no_winner_rate").estimate.item()
    work = "noughts and crosses: games lost to perfect play"
    yield Row(work, f"{lost:.2%}", "the aim", "1%", lost / 0.01, at_most=1)

    bot, found, seconds = "learner(trainings=1)", [], 0.0
    gl.sweep(leduc.Leduc, bots="learner(practice=500, trainings=1)", deals=1, **QUIET)
    for seed in range(3):
        started = time.process_time()
        gl.sweep(leduc.Leduc, bots=bot, deals=1, seed=seed, **QUIET)
        seconds += (time.process_time() - started) / 3
        found.append(leduc.exploitability(bot, seed=seed))
    theirs, ours = leduc.mccfr_exploitability(seconds), ", ".join(f"{one:.2f}" for one in found)
    work = "Leduc: chips a hand that a best reply wins from each of three trainings"
    yield Row(
        work, ours, f"MCCFR, in the same {seconds:.0f} s", f"{theirs:.3f}", max(found) / theirs
    )


def starved() -> Iterator[Row]:
    for game in (example("bouquet.py:Bouquet"), cards.Towers, cards.Dive):
        bot = "learner(practice=5000, trainings=2)"
        runs = [gl.sweep(game, bots=bot, deals=1, seed=seed, **QUIET) for seed in range(10)]
        caught = sum("unsettled" in set(run.strength()["verdict"]) for run in runs)
        work = f"{game.__name__}: runs with `practice=5000` that are called unsettled"
        yield Row(work, f"{caught} of 10", "the aim", "9 of 10", caught / 9, 1)


def training_seconds(game: Any, bot: str, **options: Any) -> float:
    """On one core, with a seed that no cache can have."""
    started = time.process_time()
    gl.sweep(game, bots=bot, deals=1, seed=time.time_ns(), jobs=1, **QUIET, **options)
    return time.process_time() - started


def decisions_a_second(game: Any, **options: Any) -> float:
    """Of those after the first 256,000, by when it has settled whether to mix its moves."""
    bots = [f"learner(practice={practice}, trainings=1)" for practice in (500, 256_000, 556_000)]
    with patch.dict(os.environ, GAMELAB_CHECK_STRENGTH="0"):
        _, short, long = (training_seconds(game, bot, **options) for bot in bots)
    return 300_000 / (long - short)


def sittings_a_second() -> float:
    sittings()
    started = time.process_time()
    return (sittings() + sittings()) / (time.process_time() - started)


def cost(game: Any) -> Iterator[Row]:
    before, pace = sittings_a_second(), decisions_a_second(game)
    styles = (before + sittings_a_second()) / 2
    work, beside = f"{game.__name__}: decisions learnt from", "Lien sittings of the styles"
    yield Row(work, f"{pace:,.0f}/s", beside, f"{styles:,.0f}/s", pace / styles, 75 / 170)
    seconds = training_seconds(game, "learner")
    allowed = 20_000_000 / ((styles + sittings_a_second()) / 2)
    work, beside = f"{game.__name__}: one setting's trainings and check", "20,000,000 sittings"
    yield Row(work, f"{seconds:.0f} s", beside, f"{allowed:.0f} s", seconds / allowed, at_most=1)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000
    yield Row("the most memory used so far", f"{peak:.0f} MB", "1 GB", "1,000 MB", peak / 1000)


def many_cards() -> Iterator[Row]:
    game, paces = example("night_market.py:NightMarket"), []
    header, *rows = (EXAMPLES / "night_market.csv").read_text().splitlines()
    with tempfile.TemporaryDirectory() as folder:
        for count in (30, 300):
            more = [f"No. {n} {rows[2 + n % (len(rows) - 2)]}" for n in range(count - 2)]
            (sheet := Path(folder, f"{count}.csv")).write_text(
                "\n".join([header, *rows[:2], *more])
            )
            paces.append(decisions_a_second(game, knobs={"cards": sheet}))
    few, many = (f"{1e6 / pace:.0f} µs" for pace in paces)
    work = "Night Market: learning from a decision, with 300 cards"
    yield Row(work, many, "30 cards", few, paces[0] / paces[1], at_most=3)


def rows() -> Iterator[Row]:
    yield from cost(example("bouquet.py:Bouquet"))
    for part in (many_cards, card_games, solved_games, starved):
        yield from part()


if __name__ == "__main__":
    games = [rulebook(name).users_code for name in sys.argv[1:]]
    show(map(against_bot, games) if games else rows())
