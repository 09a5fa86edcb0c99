"""A game's counts and metrics as plain data, so that a stored run needs no code to be read.

`counts` and `per` are formulas over a game's columns and knobs; `engine.formulas` reads them.
"""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace

from gamelab.engine.formulas import comparisons, names_in
from gamelab.inputs.errors import InputError, unknown

PAYOUT = "mean_payout"  # where a game that is not zero-sum has this metric, seats play for it


@dataclass(frozen=True)
class Metric:
    kind: str  # rate, mean or quantile
    counts: str
    per: str = "1"
    doc: str = ""
    keys: tuple[str, ...] = ()  # what `by=` may split it on, beyond bots and seats
    share: float = 0.0  # of a quantile
    # A key that is a threshold in the formulas: its name, its usual value and its greatest.
    threshold: tuple[str, ...] = ()
    target: tuple[float, ...] = ()  # the band that the designer aims for, which charts shade

    @property
    def names(self) -> frozenset[str]:
        return names_in(self.counts) | names_in(self.per)

    def texts(self, name: str) -> set[str]:
        """The words that its formulas compare `name` with."""
        pairs = comparisons(self.counts) | comparisons(self.per)
        return {text for other, text in pairs if other == name}


def rate(counts: str, *, per: str = "1", doc: str = "") -> Metric:
    """A share, from 0 to 1: `rate("busts", per="rolls")`.

    Args:
        counts: A formula over the game's counts and knobs, for the numerator.
        per: A formula for the denominator. The default counts each game, or seat, once.
        doc: A line of help, for `gl.describe`.
    """
    return Metric("rate", counts, per, doc)


def mean(counts: str, *, per: str = "1", doc: str = "") -> Metric:
    """An average or a ratio: `mean("rolls", per="length")`.

    Args:
        counts: A formula over the game's counts and knobs, for the numerator.
        per: A formula for the denominator. The default counts each game, or seat, once.
        doc: A line of help, for `gl.describe`.
    """
    return Metric("mean", counts, per, doc)


SEATS_THAT_WON = "seats_that_won"
# What each winner gets of one win. The second term only keeps a draw from dividing by zero.
ONE_WIN = f"/ ({SEATS_THAT_WON} + (winner < 0))"

SHARED_METRICS = {
    "win_rate": rate("won", doc="Wins per game played."),
    "first_seat_win_rate": rate(
        f"(winner == 0) {ONE_WIN}",
        per="winner >= 0",
        doc="The first seat's share of the wins. Seats that win together split one win.",
    ),
    "no_winner_rate": rate("winner < 0", doc="Games that nobody won."),
    "mean_score": mean("score", doc="A seat's final score."),
    "mean_length": mean("length", doc="The average length of a game."),
    "median_length": Metric("quantile", "length", share=0.5, doc="Half of games are no longer."),
    "p90_length": Metric("quantile", "length", share=0.9, doc="Nine games in ten are no longer."),
}
# As runs and sittings were stored while that metric counted a shared win in full.
_STORED_FIRST_SEAT = [
    rate("winner == 0", per="winner >= 0", doc=f"{whose} wins per game with a winner.")
    for whose in ("Seat 0's", "The first seat's")
]


def is_of_first_seat(metric: Metric) -> bool:
    return metric.counts in ("winner == 0", SHARED_METRICS["first_seat_win_rate"].counts)


# No knob or count may take one of these names, or `bot_` and a number.
RESERVED = frozenset(
    "game_id deal winner end length seat seats bot opponent mirror won score "  # noqa: SIM905
    "metric estimate low high n deals seats_that_won".split()
)
DRAMA = frozenset({"lead_changes", "drama", "decisiveness", "biggest_swing"})  # nor any metric


@dataclass(frozen=True)
class Schema:
    name: str
    version: str
    max_seats: int
    length_unit: str
    zero_sum: bool
    # Each column's kind: int, float, tally (a count for each key), bits (a bit for each key) or
    # keyed (a count for each key that its games came to).
    game_counts: dict[str, str]
    seat_counts: dict[str, str]
    metrics: dict[str, Metric]  # the first is the headline
    unwritten_ends: tuple[str, ...] = ()  # that metrics look for, but a user's rules do not spell
    base: str = ""  # of a variant: the built-in game. Where several are mixed, it is also the name.
    shares_wins: bool = False  # whether its rules are a user's, and so may name several winners
    count_keys: dict[str, tuple[str, ...]] = field(default_factory=dict)  # of each keyed count
    faction: str = ""  # the name of its `gl.Faction`, if it has one

    def __post_init__(self) -> None:
        if self.metrics.get(name := "first_seat_win_rate") in _STORED_FIRST_SEAT:
            self.metrics[name] = SHARED_METRICS[name]

    @property
    def family(self) -> str:
        return self.base or self.name

    @property
    def faction_counts(self) -> tuple[str, ...]:
        """The keyed seat counts that hold a seat's faction, and those of its opponents."""
        return (self.faction, f"opponent_{self.faction}") if self.faction else ()

    def check_metric(
        self,
        title: str,
        metric: Metric,
        knobs: Collection[str],
        words: Mapping[str, Collection[str]],
    ) -> None:
        """`words` has the names that stand for text, and their values where those are known."""
        known = [*knobs, *self.game_counts, *self.seat_counts]
        known = [name for name in known if name not in self.faction_counts]
        known += ["winner", "end", "won", "seat", "seats", SEATS_THAT_WON]
        if strange := metric.names - {*known, *metric.threshold[:1]}:
            raise unknown("name", min(strange), known, f"in the metric {title}")
        for name, text in sorted(comparisons(metric.counts) | comparisons(metric.per)):
            if name not in words:
                raise InputError(f"The metric {title} compares {name}, a number, with text.")
            if words[name] and text not in words[name]:
                raise unknown(f"value of {name}", text, words[name], f"in the metric {title}")

    def add_count(self, name: str, has_seat: bool, keys: tuple[str, ...]) -> None:
        """One of `self.count`'s. It is a column, and a metric of the same name."""
        (self.seat_counts if has_seat else self.game_counts)[name] = "keyed" if keys else "float"
        self.count_keys.update({name: keys} if keys else {})
        whose = "A seat's total in a game" if has_seat else "The total in a game"
        none = ", with 0 where nothing was counted" if keys else ""
        self.metrics.setdefault(name, mean(name, doc=f"{whose}, on average{none}."))
        self.metrics.update({title: self.with_keys(one) for title, one in self.metrics.items()})

    def adopt_counts(self, other: "Schema") -> None:
        """Where a game's source cannot be read, a rare count is known only once it is made."""
        for name in (*other.game_counts, *other.seat_counts):
            if name not in self.game_counts and name not in self.seat_counts:
                self.add_count(name, name in other.seat_counts, other.count_keys.get(name, ()))

    def with_keys(self, metric: Metric) -> Metric:
        """A metric can be split on the keys of any count that it uses."""
        own = (keys for name, keys in self.count_keys.items() if name in metric.names)
        return replace(metric, keys=tuple(dict.fromkeys(sum(own, metric.keys))))
