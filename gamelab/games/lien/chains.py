"""Searching sets of cards for chains, many at a time. `rules.follows` is the rule itself."""

from gamelab.engine.cards import DIAMONDS, of_suit, only, suit
from gamelab.jit.compiler import apart, inlined, kernel
from gamelab.jit.machine import count_bits, lowest_bit, members

_ONE_OF_EACH_RANK = of_suit(DIAMONDS)

# The longest useful route leaves the lead by rank, then goes out and back to two suits and on to
# the last.
_MAX_HOPS = 6

# Every set of one size from 13 cards, which is more than the usual hand and hold.
USUAL_TRIES = 1000
ALL_TRIES = 200_000  # likewise from 21 cards
ONE_OR_MORE = ~1


@inlined
def same_rank(cards: int) -> int:
    return ((cards | cards >> 1 | cards >> 2 | cards >> 3) & _ONE_OF_EACH_RANK) * 15


@inlined
def same_suit(cards: int) -> int:
    cards |= cards >> 32
    cards |= cards >> 16
    cards |= cards >> 8
    return ((cards | cards >> 4) & 15) * _ONE_OF_EACH_RANK


@inlined
def matching(cards: int) -> int:
    """Every card that shares a suit or a rank with one of these."""
    return same_rank(cards) | same_suit(cards)


@inlined
def connected(cards: int, pool: int) -> int:
    """The cards of `pool` that some run of matches joins to `cards`."""
    cards = pool & matching(pool & matching(cards))  # nearly always enough, with no guesswork
    wider = pool & matching(cards)
    while wider != cards:
        cards, wider = wider, pool & matching(wider)
    return cards


@inlined
def _repeats_a_lower_hop(card: int, free: int, used: int) -> bool:
    """Ranks with the same free suits, all of them swept anyway, lead to the same chains."""
    suits = free >> (card & ~3) & 15
    if suits & ~same_suit(used | only(card)):
        return False
    differences = free ^ suits * _ONE_OF_EACH_RANK
    return ~same_rank(differences) & (only(card & ~3) - 1) != 0


@kernel
def longest_chain(lead: int, pool: int, hold: int) -> int:
    """The most cards of `pool` that chain from `lead` with one of `hold`; in a tie, the lowest.

    A chain can sweep up a whole suit or rank as it passes, so only its hops between suits are
    searched. `route` keeps the card that each hop lands on, six bits apiece.
    """
    best = pool & of_suit(suit(lead))
    if not best & hold:
        best = 0
    route, hops, used, tried = lead, 0, 0, 0
    while best != pool:
        here = suit(route & 63)
        free = pool & ~used & ~only(lead) if hops else pool
        landings = same_rank(free & of_suit(here)) & free & ~of_suit(here) & ~tried
        if landings and hops < _MAX_HOPS:
            card = lowest_bit(landings)
            if hops > 0 and _repeats_a_lower_hop(card, free, used & ~only(lead)):
                tried = 2 * only(card) - 1
                continue
            used |= only(card) | only(card - suit(card) + here)
            route, hops, tried = route << 6 | card, hops + 1, 0
            swept = pool & (same_rank(used) | same_suit(used & ~only(lead)))
            gain = count_bits(swept) - count_bits(best)
            if swept & hold and (gain > 0 or (gain == 0 and swept < best)):
                best = swept
        elif hops:
            card = route & 63
            route, hops, tried = route >> 6, hops - 1, 2 * only(card) - 1
            used &= ~(only(card) | only(card - suit(card) + suit(route & 63)))
        else:
            break
    return best if best != only(lead) else 0


@inlined
def is_chain(lead: int, cards: int) -> bool:
    if count_bits(cards) == 2:
        return cards & matching(only(lead)) == cards
    return longest_chain(lead, cards, cards) == cards


@apart
def lowest_chain(lead: int, pool: int, hold: int, length: int, helds: int, tries: int) -> int:
    """The lowest `length` cards of `pool` that chain from `lead`, or none.

    `helds` has a bit for each number of `hold` cards that it may use.
    """
    others, cards = pool & ~only(lead), 0
    for _ in range(tries):
        spare = others & ~cards
        for _ in range(length - 1 - count_bits(cards)):
            cards |= spare & -spare
            spare &= spare - 1
        if helds >> count_bits((cards | only(lead)) & hold) & 1 and is_chain(
            lead, cards | only(lead)
        ):
            return cards | only(lead)
        # Carry the lowest run of cards up one place; the next pass refills from the bottom.
        cards = ((cards | ~others) + (cards & -cards)) & others
        if not cards:
            break
    return 0


@kernel
def has_a_chain(cards: int, length: int) -> bool:
    """Whether some of them make a chain of this length, as the start of any longer one does."""
    for lead in members(cards):  # noqa: SIM110 (kernels have no any)
        if count_bits(longest_chain(lead, cards, cards)) >= length:
            return True
    return False
