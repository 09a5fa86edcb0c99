"""The best chain that the rules in force allow."""

from gamelab.engine.state import LEGAL
from gamelab.games.lien.chains import (
    ALL_TRIES,
    ONE_OR_MORE,
    USUAL_TRIES,
    longest_chain,
    lowest_chain,
)
from gamelab.games.lien.knobs import Knobs
from gamelab.games.lien.rules import helds_allowed, size_refusal, worth
from gamelab.games.lien.state import Seat
from gamelab.jit.compiler import apart, inlined
from gamelab.jit.machine import count_bits


@inlined
def may_chain_from_hand(knobs: Knobs, cards: int) -> bool:
    """Whether some chain of these could do without a held card."""
    return knobs.hand_chains and _allows_any(knobs, 2, count_bits(cards), 0)


@apart
def _allows_any(knobs: Knobs, shortest: int, longest: int, hold: int) -> bool:
    for length in range(shortest, longest + 1):  # noqa: SIM110 (kernels have no any)
        if helds_allowed(knobs, length, hold):
            return True
    return False


@inlined
def may_try_a_chain(knobs: Knobs, me: Seat) -> bool:
    return me.hold != 0 or may_chain_from_hand(knobs, me.hand)


@inlined
def lowest_allowed(knobs: Knobs, me: Seat, lead: int, pool: int, length: int) -> int:
    """The lowest cards that make a legal chain of this length, or none."""
    if knobs.usual_chains:
        return lowest_chain(lead, pool, me.hold, length, ONE_OR_MORE, USUAL_TRIES)
    return _lowest_of_any_held(knobs, me, lead, pool, length)


@apart
def _lowest_of_any_held(knobs: Knobs, me: Seat, lead: int, pool: int, length: int) -> int:
    helds = helds_allowed(knobs, length, count_bits(pool & me.hold))
    return lowest_chain(lead, pool, me.hold, length, helds, ALL_TRIES) if helds else 0


@inlined
def best_chain(knobs: Knobs, me: Seat, lead: int, pool: int, shortest: int) -> int:
    """The cards of the biggest legal chain from `lead`, or none. A tie spends the fewest."""
    if knobs.usual_chains:
        cards = longest_chain(lead, pool, me.hold)
        return cards if count_bits(cards) >= shortest else 0
    return _best_of_any_length(knobs, me, lead, pool, shortest)


@apart
def _best_of_any_length(knobs: Knobs, me: Seat, lead: int, pool: int, shortest: int) -> int:
    needed = pool if may_chain_from_hand(knobs, pool) else me.hold
    longest = longest_chain(lead, pool, needed)
    best, most = 0, -1
    for length in range(min(count_bits(longest), knobs.max_chain), shortest - 1, -1):
        if (
            helds_allowed(knobs, length, count_bits(pool & me.hold))
            and worth(knobs, me, lead, length) >= most
        ):
            whole = length == count_bits(longest)
            if whole and size_refusal(knobs, length, count_bits(longest & me.hold)) == LEGAL:
                cards = longest
            else:
                cards = lowest_allowed(knobs, me, lead, pool, length)
            if cards:
                best, most = cards, worth(knobs, me, lead, length)
    return best


@inlined
def could_reach(knobs: Knobs, me: Seat, lead: int, pool: int, amount: int) -> bool:
    """False only if no chain from `lead` could do this much, which spares a search."""
    if knobs.usual_chains:
        return worth(knobs, me, lead, count_bits(pool)) >= amount
    return _any_length_reaches(knobs, me, lead, pool, amount)


@apart
def _any_length_reaches(knobs: Knobs, me: Seat, lead: int, pool: int, amount: int) -> bool:
    for length in range(min(count_bits(pool), knobs.max_chain), 1, -1):
        if (
            helds_allowed(knobs, length, count_bits(pool & me.hold))
            and worth(knobs, me, lead, length) >= amount
        ):
            return True
    return False


@inlined
def longest_allowed(knobs: Knobs, wanted: int) -> int:
    """`wanted`; or, if the rules allow no chain that long, the longest that they do."""
    while (
        not knobs.usual_chains
        and wanted > 2
        and not _allows_any(knobs, wanted, knobs.max_chain, knobs.hold_size)
    ):
        wanted -= 1
    return wanted
