"""Noble Flood's knobs, and its contracts as kernels read them."""

from typing import Annotated

from gamelab.engine.knobs import Content, ContentKnob, Knob, Setting
from gamelab.engine.records import Record
from gamelab.games.noble_flood.contract_sets import MAX_CONTRACTS, contracts_in, read_set
from gamelab.games.noble_flood.contracts import (
    MAX_GROUPS,
    MAX_LINE,
    Contract,
    Pool,
    shortage,
)
from gamelab.inputs.errors import InputError

FIRST, SECOND, ALL = range(3)
NO_WILDCARD, SUIT_ONLY, EITHER = range(3)
RULEBOOK, DESIGNER = range(2)
WHEN_SHORT, EACH_ROUND = range(2)

MAX_SEATS = 6
MAX_DECKS = 4
MAX_ROW_PER_PLAYER = 4
MAX_MIN_ROUNDS = 100  # a seat's takes of one contract are counted in a byte


class Allowed(Record):
    """The first `slots` values of an order, and the `named` ones (a bit each); or all but those."""

    slots: int
    named: int
    excluded: bool


class Terms(Record):
    """One contract."""

    points: int
    penalty: int
    cards: int  # in all
    group_count: int
    groups: Annotated[list[int], MAX_GROUPS]
    numbers: int
    suits: int
    from_numbers: Allowed
    from_suits: Allowed
    starts: int  # a bit for each number that a run's start slot may be
    where: int
    quirk: int
    absent: bool  # it holds while no such card is there
    least_sum: int
    most_sum: int  # 0 if it asks for no sum
    top_number: int


class Knobs(Record):
    players = Knob(4, low=2, high=MAX_SEATS, doc="Seats at the table.")
    hand_size = Knob(3, low=1, high=MAX_LINE, doc="Cards in each hand, and in the start row.")
    placement = Knob(
        "all", choices=("first", "second", "all"), doc="Which version of the placement rule."
    )
    wildcard = Knob(
        "either", choices=("none", "suit", "either"), doc="What the dealer may call wild."
    )
    top_number = Knob(10, low=4, high=13, doc="The highest number. 11 to 13 are J, Q and K.")
    decks = Knob(1, low=1, high=MAX_DECKS, doc="Copies of each card.")
    map_size = Knob(5, low=2, high=MAX_LINE, doc="The most rows, and columns, that a map spans.")
    row_per_player = Knob(
        2, low=1, high=MAX_ROW_PER_PLAYER, doc="Contracts on offer, for each player."
    )
    penalty = Knob(0.6, low=0, high=10, doc="Failing costs this times (10 - points), rounded up.")
    contracts = ContentKnob[Content](
        "base",
        read=read_set,
        allowed="base, all, retired, a file, a list or a table of scores",
        doc="The contracts in play, and their points.",
    ).worded("base", "all", "retired")
    protocol = Knob(
        "rulebook",
        choices=("rulebook", "designer"),
        doc="Play by the rule book, or as the designer's simulation did.",
    )
    min_rounds = Knob(
        0,
        low=0,
        high=MAX_MIN_ROUNDS,
        doc="Play this many rounds, and on until all have dealt equally often. "
        "At 0, play until the contracts run out.",
    )
    reshuffle = Knob(
        "when_short",
        choices=("when_short", "each_round"),
        doc="With min_rounds: used contracts go back when the row cannot be filled, "
        "or all go back each round.",
    )

    frame: int  # the side of the square that rows and columns are numbered in
    own_placement: bool  # a variant's, for which there is no short cut
    contract_count: int
    terms: Annotated[list[Terms], MAX_CONTRACTS]


def check(setting: Setting) -> None:
    players, hand, top = setting["players"], setting["hand_size"], setting["top_number"]
    needed, deck = (players + 1) * hand, 4 * top * setting["decks"]
    if needed > deck:
        raise InputError(
            f"{players} players and the start row need {needed} cards at hand_size {hand}, but "
            f"the deck has {deck}. Raise decks or top_number."
        )
    if hand > setting["map_size"]:
        raise InputError(
            f"A start row of hand_size {hand} does not fit map_size {setting['map_size']}."
        )
    if setting["reshuffle"] == "each_round" and not setting["min_rounds"]:
        raise InputError(
            "With reshuffle each_round the contracts never run out, so set min_rounds too."
        )
    contracts = contracts_in(setting["contracts"])
    row = players * setting["row_per_player"] + (setting["protocol"] == "designer")
    if len(contracts) < row:
        raise InputError(
            f"{players} players need {row} contracts for a round, but the set "
            f"{setting['contracts'].label} has {len(contracts)}. "
            "Add contracts, or lower row_per_player."
        )
    for contract in contracts:
        check_dealable(contract, top)


def check_dealable(contract: Contract, top_number: int) -> None:
    if cause := shortage(contract, top_number):
        raise InputError(f"{contract.id} cannot be dealt with top_number {top_number}: {cause}")


def write_terms(terms: Terms, contract: Contract, top_number: int, *, as_simulated: bool) -> None:
    contract = contract.as_judged(top_number, as_simulated)
    groups, pool = contract.groups, contract.from_numbers
    terms.points, terms.cards, terms.group_count = contract.points, sum(groups), len(groups)
    terms.groups[: len(groups)] = groups
    terms.numbers, terms.suits = contract.numbers, contract.suits
    terms.absent, terms.top_number = contract.absent, top_number
    terms.least_sum, terms.most_sum = contract.total or (0, 0)
    terms.quirk, terms.where = contract.quirk, contract.where
    if pool.kind == "start":
        terms.starts, pool = sum(1 << number for number in pool.values), Pool()
    elif pool.kind == "top":
        pool = Pool("named", values=tuple(range(top_number + 1 - groups[0], top_number + 1)))
    for allowed, given in ((terms.from_numbers, pool), (terms.from_suits, contract.from_suits)):
        allowed.slots, allowed.named = given.slots, sum(1 << value for value in given.values)
        allowed.excluded = given.excluded or given.kind == "all"
