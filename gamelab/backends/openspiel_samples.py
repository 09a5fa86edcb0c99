"""What an OpenSpiel game does not declare, found from some random play that is always the same."""

import random
from collections import defaultdict
from typing import Any

_GAMES = 24
_EFFORT = 50_000  # no game is begun once this many moves and outcomes of chance have been listed
_LONGEST = 100_000  # moves


def drawn(outcomes: list[tuple[int, float]], left: float) -> int:
    """The outcome of chance that a number from 0 to 1 picks."""
    for outcome, chance in outcomes:
        if (left := left - chance) < 0:
            return outcome
    return max(outcomes, key=lambda one: one[1])[0]  # the chances were rounded


def _step(state: Any, rng: random.Random) -> int:
    """Make a random move, or let chance make one. Gives how many there were to pick from."""
    if state.is_chance_node():
        state.apply_action(drawn(options := state.chance_outcomes(), rng.random()))
    else:
        state.apply_action((options := state.legal_actions())[int(rng.random() * len(options))])
    return len(options)


def first_mover(game: Any) -> int:
    """The player who always moves first, as White, player 1, does in chess. 0 if luck decides."""
    rng, players = random.Random(0), set[int]()
    for _ in range(_GAMES):
        state = game.new_initial_state()
        while state.is_chance_node():
            _step(state, rng)
        players.update(() if state.is_terminal() else [int(state.current_player())])
        if 0 in players or len(players) > 1:
            return 0
    return max(players, default=0)


def is_graded(game: Any) -> bool:
    """Whether its returns say more than who won."""
    rng, effort = random.Random(0), 0
    payouts = defaultdict(set)  # by the number of winners
    for _ in range(_GAMES):
        state = game.new_initial_state()
        while not state.is_terminal() and state.move_number() < _LONGEST:
            effort += _step(state, rng)
        returns = [round(one, 9) for one in state.returns()]
        payouts[returns.count(max(returns))].add(frozenset(returns))
        if effort > _EFFORT:
            break
    falls_short = any(max(one) < round(game.max_utility(), 9) for one in payouts[1])
    varies = (len(own) > 1 or len(one) > 2 for own in payouts.values() for one in own)
    return falls_short or any(varies)
