"""The dilemma's moves and positions as text and plain data."""

from functools import cached_property
from typing import Any

from gamelab.backends.kernels.notation import Notation, turn_and_winner
from gamelab.engine.rules import is_replaced
from gamelab.engine.table import Data
from gamelab.games.dilemma.detail import WORDS
from gamelab.games.dilemma.rules import bar, payoff, points
from gamelab.games.dilemma.state import MOVES, PAGE, Arrived, State, View
from gamelab.inputs.errors import IllegalAction, checked_keys, whole

_PAYOFFS = {"reward": (0, 0), "temptation": (1, 0), "sucker": (0, 1), "punishment": (1, 1)}
_NOT_A_MOVE = "that is not a move. Write cooperate or defect."


class DilemmaNotation(Notation):
    words = WORDS

    def read_move(self, text: str) -> int:
        if text.lower() not in MOVES:
            raise IllegalAction(_NOT_A_MOVE)
        return MOVES.index(text.lower())

    def write_move(self, move: int) -> str:
        return MOVES[move] if 0 <= move < len(MOVES) else f"move number {move}"

    def explain(self, refusal: int, move: int, state: State) -> str:
        return _NOT_A_MOVE

    def view(self, view: View) -> Data:
        seats = [view.rival, view.me] if view.seat else [view.me, view.rival]
        return {
            "seat": int(view.seat),
            **turn_and_winner(view.to_act, view.winner),
            **self._history(view, seats),
            **{name: self.setting[name] for name in ("min_rounds", "max_rounds", "noise")},
            "bar": self._bar(int(view.rounds) or self.setting["min_rounds"]),
            "payoffs": dict(self._payoffs),
        }

    @cached_property
    def _payoffs(self) -> dict[str, float]:
        return {name: float(payoff(self.knobs, *moves)) for name, moves in _PAYOFFS.items()}

    def _bar(self, rounds: int) -> float:
        """In points a round."""
        if is_replaced(self.knobs, bar):
            return bar(self.knobs, rounds) / rounds
        return self.setting["bar"]

    def snapshot(self, state: State) -> Data:
        return {
            **turn_and_winner(state.to_act, state.result.winner),
            **self._history(state, list(state.seats)),
            "length": int(state.last_round),
            "pending": MOVES[state.pending] if state.to_act == 1 else None,
        }

    def _history(self, record: State | View, seats: list[Arrived]) -> Data:
        rounds, both = int(record.rounds), int(record.both_defected)
        totals = [points(self.knobs, rounds, both, *pair) for pair in (seats, seats[::-1])]
        return {
            "rounds": rounds,
            "points": [round(float(total), 9) for total in totals],
            "arrived": [_moves(seat, rounds) for seat in seats],
        }

    def set_up(self, state: State, setup: object) -> None:
        length = checked_keys(setup, ("length",), "setup").get("length", state.last_round)
        low, high = self.setting["min_rounds"], self.setting["max_rounds"]
        state.last_round = whole("setup's length", length, low, high)


def _moves(arrived: Any, rounds: int) -> list[str]:
    """A seat's moves, oldest first."""
    full, rest = divmod(rounds, PAGE)
    pages = [*((page, PAGE) for page in arrived.pages[:full].tolist()), (int(arrived.recent), rest)]
    return [MOVES[bits >> place & 1] for bits, size in pages for place in reversed(range(size))]
