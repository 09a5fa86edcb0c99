"""What the benchmarks share. Each module has `rows()`, which yields its Rows."""

import random
import statistics
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass

# Does some work, and says how many units (games, hands, rounds) it did.
Work = Callable[[], float]


@dataclass
class Row:
    work: str
    ours: str
    beside: str
    theirs: str
    ratio: float
    at_least: float | None = None
    at_most: float | None = None

    @property
    def miss(self) -> str:
        if self.at_least is not None and self.ratio < self.at_least:
            return f"{self.at_least:,g}x or more"
        if self.at_most is not None and self.ratio >= self.at_most:
            return f"under {self.at_most:g}x"
        return ""

    def __str__(self) -> str:
        ratio = f"{self.ratio:,.0f}x" if self.ratio >= 100 else f"{self.ratio:.3g}x"
        return f"| {self.work} | {self.ours} | {self.beside} | {self.theirs} | {ratio} |"


def rate(work: Work, seconds: float = 0.2) -> float:
    """Units a second, on the wall clock."""
    started, units = time.perf_counter(), 0.0
    while (elapsed := time.perf_counter() - started) < seconds:
        units += work()
    return units / elapsed


def race(work: str, ours: Work, beside: str, theirs: Work, at_least: float | None = None) -> Row:
    """Warm both up, then take short turns. A machine's speed drifts, so each turn is compared
    with its neighbour."""
    ours(), theirs()
    turns = [(rate(ours), rate(theirs)) for _ in range(11)]
    mine, peers = (statistics.median(side) for side in zip(*turns, strict=True))
    ratio = statistics.median(first / second for first, second in turns)
    return Row(work, f"{mine:,.0f}/s", beside, f"{peers:,.0f}/s", ratio, at_least)


def seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def race_in_time(
    work: str,
    ours: Callable[[], object],
    beside: str,
    theirs: Callable[[], object],
    at_most: float | None = None,
) -> Row:
    """As `race`, for work that is done once in a turn."""
    ours(), theirs()
    turns = [(seconds(ours), seconds(theirs)) for _ in range(5)]
    mine, peers = (statistics.median(side) for side in zip(*turns, strict=True))
    ratio = statistics.median(first / second for first, second in turns)
    return Row(work, f"{mine:.2f} s", beside, f"{peers:.2f} s", ratio, at_most=at_most)


def openspiel_games(name: str, batch: int = 200) -> Work:
    """Whole games in OpenSpiel's `evaluate_bots`, between its C++ uniform bots."""
    import pyspiel

    game = pyspiel.load_game(name)
    bots = [pyspiel.make_uniform_random_bot(seat, seat) for seat in range(game.num_players())]
    seeds = iter(range(2**31))

    def play() -> float:
        for _ in range(batch):
            pyspiel.evaluate_bots(game.new_initial_state(), bots, next(seeds))
        return batch

    return play


def openspiel_rollouts(name: str, batch: int = 1000) -> Work:
    """OpenSpiel's fastest route: random playouts that never leave C++, and record nothing."""
    import pyspiel

    game = pyspiel.load_game(name)
    state, luck = game.new_initial_state(), random.Random(1)
    # Search cannot start at a chance node, so OpenSpiel is spared the first deal.
    while state.is_chance_node():
        state.apply_action(luck.choice(state.legal_actions()))
    # The evaluator has no method in Python. A search of one simulation calls it once.
    evaluator = pyspiel.RandomRolloutEvaluator(batch, 1)
    bot = pyspiel.MCTSBot(game, evaluator, 1, 1, 100, False, 1, False)

    def play(keep_alive: object = (game, evaluator)) -> float:
        bot.mcts_search(state)
        return batch

    return play


def show(rows: Iterable[Row]) -> None:
    print("| work | gamelab | beside | its figure | ratio |")
    print("| --- | --- | --- | --- | --- |")
    misses = []
    for row in rows:
        print(row, flush=True)
        misses += [f"\nShort of its aim, which is {row.miss}: {row.work}"] * bool(row.miss)
    print(*misses, sep="")
