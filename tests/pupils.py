"""A stand-in for the learner, whose trainings differ by a known amount, in a game of no moves."""

from dataclasses import replace

import numpy as np
from scipy.special import expit, logit

import gamelab as gl
from gamelab.engine.batch import Batch
from gamelab.games import rulebook
from gamelab.runs import experiment
from gamelab.tools import sweeps, tuning


def style(view, actions, rng):
    return "go"


def pupil(view, actions, rng, trainings=6):
    return "go"


class Drill(gl.Game):
    """Seat 0 wins with chance `p`, or `p + lift` among pupils, and length is normal about 20.

    Each training moves the log odds, and the length, by a normal draw times `spread`.
    """

    p = gl.Knob(0.5, low=0, high=1)
    lift = gl.Knob(0.0, low=-1, high=1)
    spread = gl.Knob(0.3, low=0, high=10)
    steps = gl.Knob(False)
    chairs = gl.Knob(2, low=2, high=3)
    seats = "chairs"
    bots = [style, pupil]

    def start(self):
        pass

    def legal_actions(self):
        return ["go"]

    def play(self, action):
        self.finish(0)


def trainings_in(bots):
    return int(np.gcd.reduce([bot.arguments({}).get("trainings", 0) for bot in bots]))


def stand_in(monkeypatch):
    """Gives the list of what is played: each setting, line-up and number of deals."""
    played = []

    def prepare(*args, **options):
        made = experiment.prepare(*args, **options)
        cells = [replace(one, trainings=trainings_in(made.lineup(one))) for one in made.plan.cells]
        return replace(made, plan=replace(made.plan, cells=cells))

    def play_deals(rules, setting, bots, luck, deals):
        played.append((setting, tuple(bot.label for bot in bots), len(deals)))
        luck, count = luck % 2**64, trainings_in(bots)
        dice = np.random.default_rng(luck).random((deals.stop, 3))[deals.start :]
        chance, effect = setting["p"], 0
        if count:  # settings share their deals, but each has trainings of its own
            own = np.random.default_rng(
                [luck, *(int(100 + 100 * setting[k]) for k in ("p", "lift"))]
            )
            effect = setting["spread"] * own.normal(size=count)[np.array(deals) % count]
            chance = expit(logit(chance + setting["lift"]) + effect)
        length = 20 + effect + np.sqrt(-2 * np.log(dice[:, 1])) * np.cos(2 * np.pi * dice[:, 2])
        columns = {f"score_{seat}": np.zeros(len(deals)) for seat in range(len(bots))}
        columns |= {"winner": (dice[:, 0] >= chance) * 1, "end": np.zeros(len(deals), int)}
        return Batch(columns | {"length": length.round() if setting["steps"] else length}, ("win",))

    for module in (sweeps, tuning):
        monkeypatch.setattr(module, "prepare", prepare)
    monkeypatch.setattr(type(rulebook(Drill)), "play_deals", play_deals)
    return played
