"""A game of each, as text. When its play changes, raise the version of the rules or of the bot."""

from pathlib import Path

import pytest

import gamelab as gl
from gamelab import games

SWEEPS = {
    "lien": {"lineups": [("builder", "board")], "seed": 4},
    "noble_flood": {
        "lineups": [("planner", "random")],
        "knobs": {"players": 3, "contracts": "retired"},
    },
    "holdem": {"lineups": [("equity", "random")], "knobs": {"hands": 8}},
    "dilemma": {
        "lineups": [("generous", "pavlov")],
        "knobs": {"min_rounds": 12, "max_rounds": 16, "noise": 0.15},
    },
    "liars_dice": {"lineups": [("odds", "bluffer")], "knobs": {"dice": 3}},
    "forecast": {"lineups": [("trend", "mean")]},
}


def transcript(game):
    rules, run = games.rulebook(game), gl.sweep(game, **SWEEPS[game], deals=1, progress=False)
    bots = "".join(f", {name} {rules.bots[name].version}" for name in SWEEPS[game]["lineups"][0])
    return f"versions: rules {rules.schema.version}{bots}\n{run.replay(run.games.game_id[0])}\n"


@pytest.mark.parametrize("game", games.NAMES)
def test_the_transcript_is_that_of_these_versions(game):
    assert transcript(game) == (Path(__file__).with_name("transcripts") / f"{game}.txt").read_text()
