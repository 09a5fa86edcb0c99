"""Leduc hold'em with piles, and how many chips a hand a best reply wins from a bot.

OpenSpiel works out the best reply exactly, for our bots and for its own MCCFR alike.
"""

import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any

import gamelab as gl

MOVES = ["fold", "call", "raise"]  # in the order of OpenSpiel's actions

# A seat's card, the shared card or 0, and the moves so far.
InfoSet = tuple[int, int, tuple[int, ...]]


@gl.compiled
class Leduc(gl.Game):
    """A card each and one shared, from two 1s, 2s and 3s. A pair wins, or else the higher card.

    Each antes 1. A raise is 2 before the shared card and 4 after, and a round has at most two.
    """

    deck = gl.Pile(seen_by="nobody")
    hand = gl.Pile(each_seat=True, seen_by="owner")
    shared = gl.Pile()

    objective = "score"
    counts = ["shared_card", "betting"]
    seat_counts = ["card"]

    def start(self):
        self.deck.add([1, 1, 2, 2, 3, 3])
        self.deck.shuffle()
        self.deck.deal(self.hand)
        self.stakes, self.rounds = [1, 1], [[], []]
        self.card, self.shared_card, self.betting = [0, 0], 0, 0

    def legal_actions(self):
        moves = ["call"] if self.stakes[0] == self.stakes[1] else ["fold", "call"]
        return moves if self.rounds[len(self.shared)].count("raise") == 2 else [*moves, "raise"]

    def play(self, action):
        me, other, bets = self.to_act, 1 - self.to_act, self.rounds[len(self.shared)]
        bets.append(action)
        self.to_act = other
        if action == "fold":
            return self.settle(other)
        self.stakes[me] = self.stakes[other]
        if action == "raise":
            self.stakes[me] += 4 if self.shared else 2
        elif len(bets) > 1 and self.shared:
            first, second = [(hand[0] == self.shared[0], hand[0]) for hand in self.hand]
            self.settle(None if first == second else 0 if first > second else 1)
        elif len(bets) > 1:
            self.deck.draw(self.shared)
            self.to_act = 0

    def settle(self, winner):
        # The counts are set only now, so that no bot sees them.
        self.card, self.shared_card = [hand[0] for hand in self.hand], sum(self.shared)
        for move in self.rounds[0] + self.rounds[1]:
            self.betting = 10 * self.betting + MOVES.index(move) + 1
        if winner is not None:
            self.scores[winner] = self.stakes[1 - winner]
            self.scores[1 - winner] = -self.stakes[1 - winner]
        self.finish(winner)


def decisions(card: int, shared: int, betting: int) -> Iterator[tuple[int, InfoSet, int]]:
    """Each move of a finished hand: who made it, what the holder of `card` knew, and the move."""
    moves = tuple(int(digit) - 1 for digit in str(betting))
    round_began = 0
    for at, move in enumerate(moves):
        yield (at - round_began) % 2, (card, shared if round_began else 0, moves[:at]), move
        if MOVES[move] == "call" and at > round_began:
            round_began = at + 1


def moves_made(bot: Any, deals: int, seed: int) -> dict[InfoSet, Counter[int]]:
    """Against random play, which leads the bot everywhere that its own moves allow."""
    lineups = [(bot, "random"), ("random", bot)]
    run = gl.sweep(Leduc, lineups=lineups, deals=deals, seed=seed, progress=False)
    seats = run.seats[run.seats["bot"] == run.plan.cells[0].lineup[0]]
    hands = seats[["game_id", "seat", "card"]].merge(run.games, on="game_id")
    made: dict[InfoSet, Counter[int]] = defaultdict(Counter)
    alike = hands.value_counts(["seat", "card", "shared_card", "betting"])
    for (seat, card, shared, betting), times in alike.items():
        for mover, known, move in decisions(int(card), int(shared), int(betting)):
            if mover == seat:
                made[known][move] += times
    return made


def openspiel_positions(state: Any, moves: tuple[int, ...] = ()) -> Iterator[tuple[Any, InfoSet]]:
    """Every decision in OpenSpiel's game from `state` on. It numbers the cards from 0 to 5."""
    if state.is_player_node():
        cards = [step.action // 2 + 1 for step in state.full_history() if step.player < 0]
        yield state, (cards[state.current_player()], sum(cards[2:]), moves)
    for action in state.legal_actions():
        after = (*moves, action) if state.is_player_node() else moves
        yield from openspiel_positions(state.child(action), after)


def exploitability(bot: Any, deals: int = 500_000, seed: int = 0) -> float:
    """Chips a hand, over both seats: 0 for an equilibrium, and 2.3736 for uniform play.

    The bot's mix is counted from its games, and the noise in that adds a little. Give a learner
    `trainings=1`, as a blend of trainings is harder to exploit than any one of them.
    """
    import pyspiel

    game, made, policy = pyspiel.load_game("leduc_poker"), moves_made(bot, deals, seed), {}
    for state, known in openspiel_positions(game.new_initial_state()):
        times = made[known] or Counter(state.legal_actions())
        mix = [(action, times[action] / times.total()) for action in state.legal_actions()]
        policy[state.information_state_string()] = mix
    return pyspiel.exploitability(game, policy)


def mccfr_exploitability(seconds: float, seed: int = 0) -> float:
    """The same measure of OpenSpiel's C++ external-sampling MCCFR, after that much CPU time."""
    import pyspiel

    game = pyspiel.load_game("leduc_poker")
    solver = pyspiel.ExternalSamplingMCCFRSolver(game, seed=seed)
    until = time.process_time() + seconds
    while time.process_time() < until:
        solver.run_iteration()
    return pyspiel.exploitability(game, solver.average_policy())
