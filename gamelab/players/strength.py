"""How much a rival gains by taking one seat from a trained learner.

Provisional: the only rivals are the game's usual bots, in the first seat.
"""

from collections.abc import Callable
from typing import NamedTuple

from gamelab.engine.bots import Bot
from gamelab.engine.knobs import Setting
from gamelab.engine.rulebook import Rulebook

HALF_PRACTICE, BEST_RESPONSE = "half the practice", "best response"
_DEALS = range(400)


class Result(NamedTuple):
    rival: str
    estimate: float  # what it gains, as a share of games
    low: float
    high: float
    verdict: str


def results(
    game: Rulebook, bot: Bot, setting: Setting, report: Callable[[float], None]
) -> list[Result]:
    def wins(first: Bot) -> float:
        lineup = [first] + [bot] * (game.seats(setting) - 1)
        return float((game.play_deals(setting, lineup, 0, _DEALS).columns["winner"] == 0).mean())

    own, margin, found = wins(bot), (2 / len(_DEALS)) ** 0.5, list[Result]()
    for name in game.default_bots:
        gain = wins(game.bot(name)) - own
        verdict = "unsettled" if gain > margin else "settled"
        found.append(Result(name, gain, gain - margin, gain + margin, verdict))
        report(len(found) / len(game.default_bots))
    return sorted(found, key=lambda one: -one.estimate)


def advice(game: Rulebook, bot: Bot, setting: Setting) -> str:
    return f"more practice, as in learner(practice={4 * bot.arguments(setting)['practice']})"
