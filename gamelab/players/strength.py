"""Whether a trained learner is settled: what each of its rivals gains by taking a seat from it."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from gamelab.engine.bots import HELPERS, Bot
from gamelab.engine.knobs import Setting
from gamelab.engine.rng import lineup_seed
from gamelab.engine.rulebook import Rulebook
from gamelab.inputs.errors import Differs, PlayError, caution
from gamelab.players.learner import Weights, is_exact
from gamelab.players.matches import Gain, gain
from gamelab.players.practice import best_response

HALF_PRACTICE, BEST_RESPONSE = "half the practice", "best response"
_STILL_IMPROVING, _EXPLOITED = 0.05, 0.10
_RESPONSE = 400_000  # decisions, by all seats together
_MATCH = 80_000  # decisions


class Result(NamedTuple):
    rival: str
    estimate: float  # what it gains, as a `Gain` is measured
    low: float
    high: float
    verdict: str


def results(
    game: Rulebook, bot: Bot, setting: Setting, report: Callable[[float], None]
) -> list[Result]:
    """Worst first. A rival is denied whatever the learner is."""
    seed = lineup_seed(bot.seed, ["strength"])
    found = {BEST_RESPONSE: _response(game, bot, setting, seed, lambda share: report(0.7 * share))}
    halfway = bot.with_weights(bot.learned.halfway())
    found[HALF_PRACTICE] = gain(game, setting, halfway, bot, seed, _MATCH)
    excess = {
        BEST_RESPONSE: found[BEST_RESPONSE].low - _EXPLOITED,
        HALF_PRACTICE: -found[HALF_PRACTICE].high - _STILL_IMPROVING,
    }
    own = [one for one in game.played_at(setting).bots.values() if one.kind not in HELPERS]
    for place, rival in enumerate(own):
        report(0.8 + 0.2 * place / len(own))
        try:
            denied = replace(rival, without=bot.without)
            # A short match is enough for most, as they are far behind.
            gained = gain(game, setting, denied, bot, seed, _MATCH // 8)
            if gained.high > 0:
                gained = gain(game, setting, denied, bot, seed + 1, _MATCH)
        except Differs:
            raise
        except PlayError as error:
            caution(
                f"The learner's strength is checked without {rival.label}, which failed: {error}"
            )
        else:
            found[rival.label], excess[rival.label] = gained, gained.low
    worst_first = []
    for name in sorted(found, key=excess.__getitem__, reverse=True):
        one, verdict = found[name], "unsettled" if excess[name] > 1e-9 else "settled"
        worst_first.append(Result(name, one.estimate, one.low, one.high, verdict))
    return worst_first


def _response(
    game: Rulebook, bot: Bot, setting: Setting, seed: int, report: Callable[[float], None]
) -> Gain:
    """To one training, as a blend of them hides the holes in each. It stops once it has shown the
    learner to be unsettled."""
    target = bot.with_weights(Weights(bot.learned.packed[:1]))
    budget = _RESPONSE // game.seats(setting)
    trainer = best_response(game, target, setting, seed, lambda _: report(trainer.done / budget))
    for share in (8, 1):
        trainer.train_until(budget // share)
        response = bot.with_weights(Weights((trainer.snapshot(),)))
        found = gain(game, setting, response, target, seed + share, _MATCH // min(share, 4))
        if found.low - found.error > _EXPLOITED:
            break
    return found


def advice(game: Rulebook, bot: Bot, setting: Setting) -> str:
    practice = int(bot.learned.networks["practice"].max())
    if is_exact(bot, setting) and practice < bot.code.practice // 2:
        return "more practice (leave out practice=, and it trains until it stops improving)"
    return f"more practice, as in learner(practice={4 * max(practice, bot.code.practice)})"
