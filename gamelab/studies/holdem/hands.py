"""A showdown's hands, as players name them."""

from itertools import combinations

from gamelab.games.holdem import ranking

_RANKS = (*map(str, range(2, 11)), "jack", "queen", "king", "ace")


def best_five(names: list[str]) -> list[str]:
    return list(max(combinations(names, 5), key=ranking.strength_of))


def name_of(names: list[str]) -> str:
    value = ranking.strength_of(names)
    kind, (first, second, kicker) = ranking.kind_of(value), ranking.ranks_in(value)
    if kind in (ranking.STRAIGHT, ranking.STRAIGHT_FLUSH):
        return f"a {ranking.KINDS[kind]} to the {_RANKS[first + 3]}"  # the lowest ends at the 5
    one, other, high = _RANKS[first], _RANKS[second], _RANKS[kicker]
    return {
        ranking.HIGH_CARD: f"{high} high",
        ranking.PAIR: f"a pair of {one}s",
        ranking.TWO_PAIR: f"two pair, {one}s and {other}s",
        ranking.TRIPS: f"three {one}s",
        ranking.FLUSH: f"a flush, {high} high",
        ranking.FULL_HOUSE: f"a full house, {one}s over {other}s",
        ranking.QUADS: f"four {one}s",
    }[kind]
