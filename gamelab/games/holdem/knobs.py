"""Hold'em's knobs."""

from gamelab.engine.knobs import Knob, Setting
from gamelab.games.arena import ArenaKnobs, check_not_above

MAX_CHIPS = 10_000_000


class Knobs(ArenaKnobs):
    hands = Knob(24, low=1, high=10_000, doc="Hands in a match, unless a seat goes bust first.")
    chips = Knob(2000, low=1, high=MAX_CHIPS, doc="Each starting stack.")
    small_blind = Knob(10, low=0, high=MAX_CHIPS, doc="What the button posts.")
    big_blind = Knob(20, low=1, high=MAX_CHIPS, doc="What the other seat posts, and the least bet.")


def check(setting: Setting) -> None:
    check_not_above(setting, "small_blind", "big_blind")
