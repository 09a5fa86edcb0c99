"""How well the learner and search play, and what they cost."""

import time
from collections.abc import Iterator
from functools import partial
from typing import Any

import small_games as small
from harness import Row, race, rate, show
from lien import sittings

import gamelab as gl

STYLES = ["taker", "turtle", "builder", "board"]
OTHERS = {
    "holdem": ["caller", "random", "maniac", "tight", "equity"],
    "liars_dice": ["random", "honest", "odds", "bluffer"],
    "noble_flood": ["random", "planner"],
}
BEST = {"holdem": "learner", "liars_dice": "learner", "noble_flood": "search"}
_LIEN_BUDGET = 5_000_000  # sittings of the styles
SIMULATIONS = 400


def contest(
    title: str, game: Any, bot: str, rivals: list[Any], deals: int, least: float | None, **more: Any
) -> Row:
    """The bot's win rate from every seat, beside `least` or else an even share."""
    seats = gl.start(game).seats
    lineups = [
        [bot if seat == own else rival for seat in range(seats)]
        for rival in rivals
        for own in range(seats)
    ]
    run = gl.sweep(game, lineups=lineups, deals=deals, progress=False, **more)
    label = run.plan.cells[0].lineup[0]
    won = run.summary("win_rate", where={"bot": label}).iloc[0]
    drawn = run.summary("no_winner_rate").estimate.item()
    ours = f"{won.estimate:.1%} ({won.low:.1%} to {won.high:.1%})"
    ours += f", {drawn:.0%} with no winner" * (drawn >= 0.005)
    ours += ", unsettled" * ("unsettled" in set(run.strength()["verdict"]))
    if least is None:
        even = (1 - drawn) / seats
        return Row(title, ours, "an even share", f"{even:.1%}", won.estimate / even, 1)
    return Row(title, ours, "the floor", f"{least:.0%}", won.estimate / least, 1)


def lien() -> Iterator[Row]:
    def learnt(seed: int = 0, deals: int = 30_000) -> float:
        return len(gl.sweep("lien", bots="learner", deals=deals, seed=seed, jobs=1, progress=False))

    yield race("Lien sittings, the learner in both seats", learnt, "four styles", sittings, 0.167)
    before, started = rate(sittings, 3), time.perf_counter()
    learnt(seed=time.time_ns(), deals=1)  # a seed that no cache can have
    training = time.perf_counter() - started
    styles = _LIEN_BUDGET / ((before + rate(sittings, 3)) / 2)
    work, beside = (
        "Lien, one setting's trainings and check",
        f"{_LIEN_BUDGET:,} sittings of the styles",
    )
    yield Row(work, f"{training:.1f} s", beside, f"{styles:.1f} s", training / styles, at_most=1)
    yield contest("Lien: the learner against the styles", "lien", "learner", STYLES, 10_000, 0.85)
    yield contest(
        "Lien: the learner against `hoarder`", "lien", "learner", ["hoarder"], 40_000, 0.53
    )
    searcher = "search(playout=learner)"
    yield contest(
        f"Lien: `{searcher}` against the learner", "lien", searcher, ["learner"], 30_000, None
    )


def other_games() -> Iterator[Row]:
    for game, rivals in OTHERS.items():
        for rival in rivals:
            deals = 10_000 if BEST[game] == "learner" else 60
            yield contest(
                f"{game}: `{BEST[game]}` against `{rival}`", game, BEST[game], [rival], deals, None
            )
    title = "noble_flood: `learner` against `planner`"
    yield contest(title, "noble_flood", "learner", ["planner"], 1500, None)


def no_features() -> Iterator[Row]:
    small.pig_holds(100)
    title = "Pig: the learner against optimal play"
    yield contest(title, small.CompiledPig, "learner", [small.optimal], 20_000, 0.45)
    title = "deck-builder: the learner against buying only money"
    yield contest(title, small.Market, "learner", [small.only_money], 1000, 0.5)


def noughts() -> Iterator[Row]:
    searcher = "search(budget=10000)"
    lineups = [(searcher, small.perfect), (small.perfect, searcher)]
    run = gl.sweep(small.Noughts, lineups=lineups, deals=150, progress=False)
    drawn = run.summary("no_winner_rate").estimate.item()
    work = f"noughts and crosses: `{searcher}` against perfect play"
    yield Row(work, f"{round(drawn * len(run)):,} drawn", "games", f"{len(run):,}", drawn, 1)


def connect_four() -> Iterator[Row]:
    import pyspiel

    game, spent = pyspiel.load_game("connect_four"), [0.0]

    def mcts(view: Any, actions: Any, rng: Any, memory: Any, simulations: int = 1) -> str:
        """OpenSpiel's C++ bot, with its solver on and the exploration of its own examples."""
        if not memory:
            seed = int(rng.integers(2**31))
            memory["rollouts"] = rollouts = pyspiel.RandomRolloutEvaluator(1, seed)
            memory["bot"] = pyspiel.MCTSBot(game, rollouts, 2, simulations, 100, True, seed, False)
            memory["state"] = game.new_initial_state()
        if view["played"]:
            memory["state"].apply_action(view["last"])
        started = time.process_time()
        memory["state"].apply_action(move := memory["bot"].step(memory["state"]))
        spent[0] += time.process_time() - started
        return str(move)

    def match(budget: int, deals: int) -> tuple[Row, float]:
        """And our CPU time over theirs. Ours is all the rest, the table's Python included."""
        spent[0], started = 0.0, time.process_time()
        title = f"Connect Four: `search(budget={budget})` against `MCTSBot` at {SIMULATIONS}"
        rival = partial(mcts, simulations=SIMULATIONS)
        row = contest(title, small.ConnectFour, f"search(budget={budget})", [rival], deals, 0.5)
        return row, (time.process_time() - started) / spent[0] - 1

    gl.sweep(
        small.ConnectFour,
        lineups=[("search", partial(mcts, simulations=9))],
        deals=1,
        progress=False,
    )
    row, cost = match(SIMULATIONS, 1500)
    yield row
    row, cost = match(round(SIMULATIONS / cost), 200)
    row.work, row.at_least = f"{row.work}, in {cost:.2f} of its CPU time", None
    yield row


def rows() -> Iterator[Row]:
    for part in (lien, other_games, no_features, noughts, connect_four):
        yield from part()


if __name__ == "__main__":
    show(rows())
