"""What is measured of Lien, and the counting that the rules call for it."""

from dataclasses import replace

from gamelab.engine.cards import NAMES
from gamelab.engine.knobs import Setting
from gamelab.engine.metrics import SHARED_METRICS, Metric, rate
from gamelab.games.lien import state
from gamelab.games.lien.state import State
from gamelab.jit.compiler import inlined
from gamelab.jit.machine import count_bits

_BY_CARD = ("card", "suit", "rank")

METRICS = {
    "guest_win_rate": rate(
        "winner == 0", per="winner >= 0", doc="Guest wins per sitting with a winner."
    ),
    "comeback_rate": Metric(
        "rate",
        "won and worst_deficit >= gap",
        "worst_deficit >= gap",
        "Wins per player who ended a round far behind: by default, by the comeback gap.",
        keys=("gap",),
        threshold=("gap", "comeback_gap", "2 * chips + guest_bonus"),
    ),
    "dead_card_rate": Metric(
        "rate",
        "dead",
        "drawn",
        "Cards discarded to the hand limit per card that entered a hand. It depends on the "
        "discard rule: the four styles drop their lowest card, aces last.",
        _BY_CARD,
    ),
    "unplayed_rate": Metric(
        "rate",
        "dead + left",
        "drawn",
        "Dead cards, and cards in a hand or hold at the end, per card that entered a hand.",
        _BY_CARD,
    ),
    "pass_rate": rate("passes", per="break_throughs", doc="Break-through actions passed."),
    "stall_rate": rate("end == 'stall'", doc="Sittings frozen by a break-through with no move."),
    "cap_rate": rate("end == 'cap'", doc="Sittings that reached the turn cap."),
    "median_length": replace(SHARED_METRICS["median_length"], target=(10, 15)),
    "dealt_win_rate": Metric(
        "rate", "dealt * won", "dealt", "Wins per card in a starting hand.", _BY_CARD
    ),
    "chain_win_rate": Metric(
        "rate",
        "won and longest_chain >= chain",
        "longest_chain >= chain",
        "Wins per player who cashed a chain at least this long: by default, 4 cards.",
        keys=("chain",),
        threshold=("chain", "4", "hand_limit + hold_size + draw_size"),
    ),
}


def keys(setting: Setting) -> dict[str, list[str]]:
    return {
        "card": list(NAMES),
        "suit": [name[-1] for name in NAMES],
        "rank": [name[:-1] for name in NAMES],
    }


@inlined
def count_draw(table: State, seat: int, card: int) -> None:
    table.result.seats[seat & 1].drawn[card] += 1


@inlined
def count_deal(table: State, seat: int) -> None:
    table.result.seats[seat].dealt = table.seats[seat].hand


@inlined
def count_move(table: State, move: int) -> None:
    counts, verb = table.result.seats[table.to_act & 1], state.verb_of(move)
    extra_action = table.phase == state.BREAK_THROUGH
    counts.break_throughs += extra_action
    counts.passes += extra_action & (verb == state.PASS)
    if verb == state.CHAIN:
        counts.longest_chain = max(counts.longest_chain, count_bits(state.cards_of(move)))
    elif verb == state.DROP:
        counts.dead[state.lead_of(move)] += 1


@inlined
def count_round(table: State, guests_lead: int) -> None:
    guest, host = table.result.seats[state.GUEST], table.result.seats[state.HOST]
    guest.worst_deficit = max(guest.worst_deficit, -guests_lead)
    host.worst_deficit = max(host.worst_deficit, guests_lead)


@inlined
def count_end(table: State, seat: int, chips: int) -> None:
    player, counts = table.seats[seat], table.result.seats[seat]
    counts.score, counts.left = chips, player.hand | player.hold
    table.result.length = table.turn / 2
