"""The mix of bots, or of factions, that good players would settle on."""

import itertools
from typing import Any

import numpy as np
import pandas as pd
import scipy

from gamelab.analysis import strength
from gamelab.analysis.equilibria import (
    best_reply_gain,
    is_equilibrium,
    maximin,
    maximin_range,
    maximins,
    settle,
)
from gamelab.analysis.groups import Group, Query
from gamelab.analysis.intervals import FEW_DEALS, each_of
from gamelab.analysis.levels import Levels, groups_of
from gamelab.analysis.quantiles import resampling_weights
from gamelab.analysis.run import Names, Run, Where, check_run
from gamelab.analysis.splits import NO_EXPERIMENT, Bin
from gamelab.analysis.summary import checked_level, warn
from gamelab.analysis.totals import Totals
from gamelab.analysis.trainings import normal, student, too_few, trainings_of
from gamelab.analysis.written import MetricLike
from gamelab.engine.metrics import PAYOUT
from gamelab.inputs.errors import InputError, find

_RESAMPLES = 400
_BUNDLES = 200


def metagame(
    run: Run,
    *,
    by: str = "bot",
    metric: MetricLike | None = None,
    where: Where = None,
    pool: Names = None,
    level: float = 0.95,
) -> pd.DataFrame:
    """Each bot's or faction's share of the equilibrium, with an interval from resampling deals.

    A zero-sum game of two seats is solved exactly. Any other follows replicator dynamics from an
    even mix to the nearest equilibrium. `best_reply_gain` is what any one bot would gain over the
    mix. `dominated_by` names a bot, or a mix, that surely does better against every opponent.

    Factions are solved as a duel, in which one gains what the other loses in the games where the
    two meet. With more than two seats, that leaves out who else is at the table.

    Args:
        run: A run with every line-up of its bots, or every match-up of its factions.
        by: `"bot"`, or the name of the game's `gl.Faction`.
        metric: The payoff. The default is win rate, or payout in a game that is not zero-sum.
        where: Keep one value, or a list, of a knob or of anything that `by` takes.
        pool: Merge the settings of these knobs, which are otherwise kept apart.
        level: How sure each interval is.
    """
    check_run(run, "metagame")
    schema, level = run.plan.schema, checked_level(level)
    by = find("name", by, ["bot", *schema.faction_counts[:1]], "in by for metagame")
    usual = PAYOUT if not schema.zero_sum and PAYOUT in schema.metrics else "win_rate"
    query = Query(run.plan, metric or usual, None, where, pool)
    if not query.per_seat or query.metric.kind == "quantile":
        raise InputError(
            f"{query.name} is not a payoff to one seat, as win_rate and mean_score are."
        )
    parts, notes = [], {NO_EXPERIMENT} if query.is_observational else set()
    note = strength.note_on(run.plan, query.cells())
    groups = groups_of(run, query)
    if by != "bot":
        query = Query(run.plan, query.asked, schema.faction_counts, where, pool)
        factions = list(dict.fromkeys(one.labels[by] for one in Levels(run, query).groups))
    solved = _payoffs if by == "bot" else _duels
    for group in groups:
        lineups = (bot for cell in group.members for bot in cell.lineup)
        bots = list(dict.fromkeys(lineups)) if by == "bot" else factions
        deals, trainings = _deals(run, group), trainings_of(group.members)
        payoffs, zero_sum = solved(run, query, group, bots, min(max(deals, 1), _BUNDLES))
        mix, low, high = _mixes(payoffs, zero_sum, level)
        sure = each_of(level, len(bots) * (len(bots) - 1))
        samples = [payoffs]
        if 1 < trainings <= deals:
            trained, _ = solved(run, query, group, bots, trainings)
            _, least, most = _mixes(_widened(trained, trainings, level), zero_sum, level)
            low, high = np.fmin(low, least), np.fmax(high, most)
            samples.append(_widened(trained, trainings, 2 * sure - 1))
        elif trainings:
            notes.add(f"Do not rely on the intervals: each {too_few(trainings, deals)}.")
        if zero_sum:  # bots that do exactly alike can share their part of the mix in any way
            least, most = maximin_range(payoffs[0])
            low, high = np.fmin(low, least), np.fmax(high, most)
        gain = best_reply_gain(payoffs[:1], mix[None])[0]
        if not is_equilibrium(payoffs[:1], mix[None])[0]:
            notes.add("No equilibrium was found: see best_reply_gain.")
        if deals < FEW_DEALS:
            notes.add(f"Do not rely on the intervals: they rest on fewer than {FEW_DEALS} deals.")
        beaten = _dominators([one.reshape(len(one), len(bots), -1) for one in samples], bots, sure)
        if is_unsettled := bool(strength.unsettled(run.plan, group.members)):
            beaten = [""] * len(bots)
        columns = {
            by: bots,
            "estimate": _rounded(mix),
            "low": _rounded(np.fmin(low, mix)),
            "high": _rounded(np.fmax(high, mix)),
            "dominated": [bool(by) for by in beaten],
            "dominated_by": beaten,
            "deals": deals,
            "best_reply_gain": _rounded(gain),
        }
        parts.append(strength.mark(pd.DataFrame(group.labels | columns), is_unsettled, note))
    warn(filter(None, [note, *sorted(notes)]), 1)
    table = strength.stacked(parts)
    table.attrs |= {"level": level}
    return table


def _rounded(values: np.ndarray) -> np.ndarray:
    return values.round(6) + 0.0  # which turns -0.0 into 0.0


def _mixes(payoffs: np.ndarray, zero_sum: bool, level: float) -> tuple[np.ndarray, ...]:
    """The run's equilibrium, and the ends of each bot's interval over the resamples."""
    mixes = maximins(payoffs) if zero_sum else settle(payoffs)
    low, high = np.quantile(mixes[1:], [(1 - level) / 2, (1 + level) / 2], axis=0)
    return mixes[0], low, high


def _widened(payoffs: np.ndarray, units: int, level: float) -> np.ndarray:
    """Resamples of a few units stray too little, so they are stretched to Student's t."""
    stretch = student(units, level) / normal(level) * np.sqrt(units / (units - 1))
    return payoffs[0] + (payoffs - payoffs[0]) * np.fmax(stretch, 1)


def _deals(run: Run, group: Group) -> int:
    if run.finished:
        return run.plan.deals
    shared = run.comparable(group.members)
    return max((sum(len(one.deals) for one in own) for own in shared.values()), default=0)


def _payoffs(
    run: Run, query: Query, group: Group, bots: list[str], bundles: int
) -> tuple[np.ndarray, bool]:
    """[sample, bot, opponent, ...], over every seat, and whether they are of a zero-sum duel.

    Sample 0 is the run; the rest resample it.
    """
    counts = {len(cell.lineup) for cell in group.members}
    if len(counts) > 1 or counts == {1} or len(bots) < 2:
        raise InputError("metagame needs two bots or more, at one number of seats, two or more.")
    seats = counts.pop()
    zero_sum = seats == 2 and query.plan.schema.zero_sum and query.name == "win_rate"
    weights = _weights(bundles)
    meetings: dict[tuple[int, ...], Group] = {}
    for cell, counted in group.members.items():
        places = [bots.index(bot) for bot in cell.lineup]
        for seat in counted:
            key = (places[seat], *sorted(places[:seat] + places[seat + 1 :]))
            meetings.setdefault(key, Group({})).members.setdefault(cell, []).append(seat)
    found = {
        key: _resampled(Totals(run, query, meeting, among=group.members), weights)
        for key, meeting in meetings.items()
    }
    payoffs: Any = np.empty((len(weights), *[len(bots)] * seats))
    for me, *others in itertools.product(range(len(bots)), repeat=seats):
        payoff = found.get((me, *sorted(others)))
        if payoff is None and zero_sum and others == [me]:
            payoff = np.full(len(weights), 0.5)
        if payoff is None or np.isnan(payoff[0]):
            missing = " v ".join(bots[place] for place in (me, *others))
            raise InputError(
                f"metagame needs every line-up, and this run has no {missing}. Sweep with bots=."
            )
        payoffs[:, me, *others] = np.nan_to_num(payoff, nan=payoff[0])
    if zero_sum:  # wins less losses, so that draws are even
        payoffs = payoffs - payoffs.swapaxes(1, 2)
    return payoffs, zero_sum


def _duels(
    run: Run, query: Query, group: Group, factions: list[str], bundles: int
) -> tuple[np.ndarray, bool]:
    """As `_payoffs`, of factions. They need not have met themselves, as that is even."""
    if len(factions) < 2 or not query.plan.schema.zero_sum:
        raise InputError("metagame needs two factions or more, in a game whose seats are rivals.")
    weights, (own, other) = _weights(bundles), query.plan.schema.faction_counts
    payoffs = np.zeros((len(weights), len(factions), len(factions)))
    for (row, first), (column, second) in itertools.permutations(enumerate(factions), 2):
        meeting = Group({}, group.members, {own: Bin(first), other: Bin(second)})
        payoff = _resampled(Totals(run, query, meeting), weights)
        if np.isnan(payoff[0]):
            raise InputError(
                f"metagame needs every match-up, and this run has no {first} v {second}. "
                "Sweep with more deals, and with no setup."
            )
        payoffs[:, row, column] = np.nan_to_num(payoff, nan=payoff[0])
    return payoffs - payoffs.swapaxes(1, 2), True


def _weights(bundles: int) -> np.ndarray:
    return np.vstack([np.ones(bundles), resampling_weights(bundles, _RESAMPLES)])


def _resampled(totals: Totals, weights: np.ndarray) -> np.ndarray:
    bundles = weights.shape[1]
    sums = np.zeros((2, bundles))
    for start in totals.starts:
        _, *sides = totals.window(start)
        for total, side in zip(sums, sides, strict=True):
            total += np.bincount(np.arange(start, start + len(side)) % bundles, side[:, 0], bundles)
    with np.errstate(invalid="ignore", divide="ignore"):
        return (weights @ sums[0]) / (weights @ sums[1])


def _dominators(samples: list[np.ndarray], bots: list[str], level: float) -> list[str]:
    """Each of `samples` is [sample, bot, opposition]. Gains are taken at their lowest bounds."""
    z = scipy.special.ndtri(level)
    found = []
    for me in range(len(bots)):
        others = [place for place in range(len(bots)) if place != me]
        gains = [payoffs[:, others] - payoffs[:, [me]] for payoffs in samples]
        sure = np.min([one[0] - z * one[1:].std(0) for one in gains], 0)
        if sure.min(1).max() > 0:
            found.append(bots[others[sure.min(1).argmax()]])
        else:
            mix, gain = maximin(sure)
            names = [bots[place] for place, share in zip(others, mix, strict=True) if share > 1e-9]
            found.append(" + ".join(names) if gain > 1e-12 else "")
    return found
