"""The arena's games beside the libraries that people use for them.

OpenSpiel's liar's dice has a wild face and is always one round of ten dice; our rounds shrink as
dice are lost. Its hold'em and PokerKit's deal every hand from full stacks; ours carry over.
"""

import random
from collections.abc import Iterator

from harness import Row, Work, openspiel_games, openspiel_rollouts, race, show

import gamelab as gl

NO_LIMIT = (
    "universal_poker(betting=nolimit,bettingAbstraction=fullgame,numPlayers=2,numRounds=4,"
    "blind=20 10,stack=2000 2000,firstPlayer=2 1 1 1,numSuits=4,numRanks=13,numHoleCards=2,"
    "numBoardCards=0 3 1 1)"
)
LIARS_DICE = "liars_dice(numdice=5)"


def matches(game: str, lineup: tuple[str, str], deals: int) -> gl.Run:
    return gl.sweep(game, lineups=[lineup], deals=deals, jobs=1, progress=False)


def random_lengths(game: str, deals: int) -> Work:
    """Hands or rounds. Every sweep plays the same deals, so they are counted once."""
    lineup = ("random", "random")
    played = int(matches(game, lineup, deals).games["length"].sum())

    def play() -> float:
        matches(game, lineup, deals)
        return played

    return play


def noisy_matches() -> float:
    return len(matches("dilemma", ("tit_for_tat", "pavlov"), 200_000))


def pokerkit_hands(batch: int = 20) -> Work:
    """PokerKit with everything automated, under our `random` bot's policy."""
    from pokerkit import Automation, NoLimitTexasHoldem

    game, rng = NoLimitTexasHoldem(tuple(Automation), True, 0, (10, 20), 20), random.Random(1)

    def play() -> float:
        for _ in range(batch):
            state = game((2000, 2000), 2)
            while state.status:
                least = state.min_completion_betting_or_raising_to_amount
                kind = rng.choice(["call", *["fold"] * state.can_fold(), *["raise"] * bool(least)])
                if kind == "raise":
                    most = state.max_completion_betting_or_raising_to_amount
                    state.complete_bet_or_raise_to(rng.randint(least, most))
                elif kind == "fold":
                    state.fold()
                else:
                    state.check_or_call()
        return batch

    return play


def axelrod_matches(batch: int = 50) -> Work:
    import axelrod

    players, rng = (axelrod.TitForTat(), axelrod.WinStayLoseShift()), random.Random(1)

    def play() -> float:
        for _ in range(batch):
            turns, seed = rng.randint(40, 60), rng.getrandbits(31)
            axelrod.Match(players, turns=turns, noise=0.04, seed=seed).play()
        return batch

    return play


def rows() -> Iterator[Row]:
    rollouts = "the same, `RandomRolloutEvaluator`"
    work, ours = "no-limit hands, random bots", random_lengths("holdem", 100_000)
    yield race(
        work, ours, "OpenSpiel universal poker, `evaluate_bots`", openspiel_games(NO_LIMIT), 40
    )
    yield race(work, ours, rollouts, openspiel_rollouts(NO_LIMIT))
    yield race(work, ours, "PokerKit", pokerkit_hands(), 1000)
    work, ours = "liar's dice rounds, random bots", random_lengths("liars_dice", 50_000)
    yield race(
        work, ours, "OpenSpiel liar's dice, `evaluate_bots`", openspiel_games(LIARS_DICE), 25
    )
    yield race(work, ours, rollouts, openspiel_rollouts(LIARS_DICE))
    work = "noisy dilemma matches, `tit_for_tat` against `pavlov`"
    yield race(work, noisy_matches, "Axelrod `Match`", axelrod_matches(), 700)


if __name__ == "__main__":
    show(rows())
