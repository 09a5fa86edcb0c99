"""Text, chance and changes to the knobs, wherever in a rule's code they are."""

import random
import types
from random import random as draw

import numpy as np
import pytest
from cells import run_cell
from numpy.random import rand

import gamelab as gl

RICH, WELL_OFF, MISSPELT = "rich", ("fair", "rich"), "ritch"
KNOBS = {
    "mode": gl.Knob("rich", choices=["poor", "fair", "rich"]),
    "sky": gl.Knob("wet", choices=["fair", "wet"]),
    "trump": gl.Knob("spades", choices=["spades", "hearts"]),
    "random_bonus": gl.Knob(0),
    "steps": gl.Knob([1, 2]),
}
words = types.ModuleType("words")
words.RICH = RICH
generator = np.random.default_rng(0)


def rich(knobs):
    return knobs.mode == "rich"


def named(knobs):
    return RICH == knobs.mode  # noqa: SIM300


def well_off(knobs):
    return knobs.mode in WELL_OFF


def is_one(value, wanted="poor"):
    return value == wanted


def closed_over(word):
    return lambda knobs: knobs.mode == word


fair = closed_over("fair")


def steps():
    """Only its name is a knob's."""
    return "never called"


def payoff(knobs, mine, theirs):
    def nested(value: int) -> bool:
        return value == "fair"

    if knobs["random_bonus"] + knobs.steps[0] < 0:
        raise ValueError("a message is no choice")
    return (
        rich(knobs)
        + 2 * named(knobs)
        + 4 * well_off(knobs)
        + 8 * is_one(knobs.mode)
        + 16 * is_one(knobs.mode, "rich")
        + 32 * fair(knobs)
        + 64 * nested(knobs.mode)
    )


def test_text_means_its_choice_wherever_it_is_written():
    variant = gl.variant("dilemma", "worded", rules={"payoff": payoff}, knobs=KNOBS)
    vary = {"mode": ["poor", "fair", "rich"]}
    run = gl.sweep(variant, vary=vary, bots=["pavlov"], deals=1, progress=False)
    rounds = run.summary("mean_score")["estimate"] / run.summary("mean_length")["estimate"]
    assert list(rounds) == [8, 4 + 32 + 64, 1 + 2 + 4 + 16]


def sets(knobs):
    knobs.noise = 0


def sets_an_item(knobs):
    knobs.steps[0] = 5


def sets_inside(knobs):
    def inside():
        knobs.noise = 0

    return inside()


@pytest.mark.parametrize(
    ("helper", "cause"),
    [
        (lambda knobs: knobs.mode == "ritch", r"line \d+\) compares with 'ritch'.*poor, fair"),
        (lambda knobs: knobs.mode == MISSPELT, "compares with 'ritch'"),
        (lambda knobs: is_one(knobs.mode, "ritch"), "compares with 'ritch'"),
        (closed_over("ritch"), "compares with 'ritch'"),
        (lambda knobs: knobs.mode in ("rich", "ritch"), "compares with 'ritch'"),
        (lambda knobs: knobs.sky == "wet" and knobs.mode == "wet", "may be: poor, fair, rich"),
        (lambda knobs: rich(knobs) and knobs.noise == "rich", "may be: nothing here"),
        (lambda knobs: fair(knobs) and knobs.sky == "fair", "different places in mode and sky"),
        (lambda knobs: knobs.mode == words.RICH, "keeps 'rich' where compiled code cannot"),
        (lambda knobs: knobs.mode in {"poor", "rich"}, "where compiled code cannot"),
        (sets, "may not change the knobs"),
        (sets_an_item, "may not change the knobs"),
        (sets_inside, "may not change the knobs"),
        (lambda knobs: knobs.steps.fill(0), "may not change the knobs"),
        (lambda knobs: random.gauss(0, 1), "may not draw random numbers"),
        (lambda knobs: draw(), "may not draw random numbers"),
        (lambda knobs: rand(), "may not draw random numbers"),
        (lambda knobs: np.random.normal(), "may not draw random numbers"),
        (lambda knobs: generator.normal(), "may not draw random numbers"),
    ],
)
def test_a_helper_is_held_to_what_a_rule_is(helper, cause):
    with pytest.raises(gl.InputError, match=f"rule bar .*{cause}"):
        gl.variant(
            "dilemma", "bad", rules={"bar": lambda knobs, rounds: helper(knobs)}, knobs=KNOBS
        )


def test_a_knob_of_suits_must_be_in_the_order_of_suits():
    rules = {"card_value": lambda knobs, rank, suit: rank + (suit == knobs.trump)}
    with pytest.raises(gl.InputError, match="diamonds, hearts, clubs, spades, in that order"):
        gl.variant("lien", "trumps", rules=rules, knobs=KNOBS)


def without_source(text):
    exec(text, scope := {})
    return {"bar": scope["bar"]}


def test_a_rule_with_no_source_is_held_to_the_same():
    def variant(body):
        rules = without_source(f"def bar(knobs, rounds):\n    {body}")
        return gl.variant("dilemma", "typed", rules=rules, knobs=KNOBS)

    with pytest.raises(gl.InputError, match="compares with 'ritch'"):
        variant("return knobs.mode == 'ritch'")
    changes = variant("knobs.steps[0] += knobs.mode == 'rich'; return 0")
    options = {"bots": ["pavlov"], "deals": 2, "progress": False}
    assert gl.sweep(changes, knobs={"mode": "poor"}, **options).finished
    with pytest.raises(gl.InputError, match="changed the knobs"):
        gl.sweep(changes, **options)


def test_a_message_in_an_assert_is_no_choice():
    text = "def bar(knobs, rounds):\n    assert rounds >= 0, 'not yet'\n    return 0"
    assert gl.variant("dilemma", "sure", rules={"bar": run_cell(text, {})["bar"]})
