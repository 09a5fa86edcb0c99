"""What is measured of Lien."""

from dataclasses import replace

from gamelab.engine.cards import NAMES
from gamelab.engine.knobs import Setting
from gamelab.engine.metrics import SHARED_METRICS, Metric, rate

_BY_CARD = ("card", "suit", "rank")

METRICS = {
    "guest_win_rate": rate(
        "winner == 0", per="winner >= 0", doc="Guest wins per sitting with a winner."
    ),
    "comeback_rate": Metric(
        "rate",
        "won and worst_deficit >= gap",
        "worst_deficit >= gap",
        "Wins per player who ended a round this far behind (comeback_gap, unless told).",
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
        "Wins per player who cashed a chain at least this long (4 cards, unless told).",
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
