"""The moves, positions and refusals of liar's dice as text and plain data."""

from typing import Any

from gamelab.backends.kernels.notation import Notation, turn_and_winner
from gamelab.engine.table import Data
from gamelab.games.arena import for_each_seat, read_amount
from gamelab.games.liars_dice import rules
from gamelab.games.liars_dice.state import (
    LIAR,
    MOST_IN_A_BID,
    NO_BID,
    Call,
    State,
    View,
    bid_of,
    face_of,
    quantity_of,
)
from gamelab.inputs.errors import IllegalAction, InputError, brief, checked_keys, whole
from gamelab.jit.machine import members


class DiceNotation(Notation):
    def read_move(self, text: str) -> int:
        match text.lower().split():
            case ["liar"]:
                return LIAR
            case ["bid", quantity, face]:
                return bid_of(
                    read_amount(quantity, MOST_IN_A_BID), read_amount(face, MOST_IN_A_BID)
                )
        raise IllegalAction("that is not a move. Write liar, or bid 4 5 for four fives.")

    def write_move(self, move: int) -> str:
        return "liar" if move == LIAR else f"bid {quantity_of(move)} {face_of(move)}"

    def explain(self, refusal: int, move: int, state: State) -> str:
        return {
            rules.MUST_BID: "the opener must bid, as there is nothing to call yet.",
            rules.NO_SUCH_FACE: f"a face is from 1 to {self.knobs.faces}.",
            rules.NO_SUCH_QUANTITY: "a quantity is from 1 to the number of dice on the table, "
            f"{rules.dice_in_play(state.table)}.",
            rules.NOT_HIGHER: f"after {self.write_move(state.table.bidding.bid)}, a bid must raise "
            "the quantity, or keep it and raise the face.",
        }[refusal]

    def view(self, view: View) -> Data:
        return {
            "seat": int(view.seat),
            **turn_and_winner(view.to_act, view.winner),
            "dice": _dice(view.cup),
            **self._table(view.table),
        }

    def snapshot(self, state: State) -> Data:
        """After the last call, `dice` is the final roll and `dice_left` is less the die lost."""
        return {
            **turn_and_winner(state.to_act, state.result.winner),
            "dice": [_dice(cup) for cup in state.cups],
            **self._table(state.table),
        }

    def _table(self, table: Any) -> Data:
        bids = [
            [quantity, face]
            for quantity, faces in enumerate(table.bidding.made.tolist())
            for face in members(faces)
        ]
        return {
            "dice_left": table.dice.tolist(),
            "bids": bids,
            "opener": int(table.opener),
            "game": int(table.game),
            "games_won": table.games_won.tolist(),
            "rounds": int(table.rounds),
            "last_call": self._call(table.last_call),
            "faces": self.setting["faces"],
            "wild_ones": self.setting["wild_ones"],
            "wild_face": self.setting["wild_face"],
        }

    def _call(self, call: Call) -> Data | None:
        bid = int(call.bid)
        if bid == NO_BID:
            return None
        showing = sum(rules.counting_as(self.knobs, cup, face_of(bid)) for cup in call.cups)
        return {
            "bid": [quantity_of(bid), face_of(bid)],
            "caller": int(call.caller),
            "dice": [_dice(cup) for cup in call.cups],
            "showing": int(showing),
            "loser": int(call.loser),
        }

    def set_up(self, state: Any, setup: Any) -> None:
        if "dice" not in checked_keys(setup, ("dice",), "setup"):
            return
        most = self.setting["dice"]
        for seat, dice in enumerate(for_each_seat(setup["dice"], "dice")):
            if not isinstance(dice, list | tuple) or not 1 <= len(dice) <= most:
                raise InputError(
                    f"setup must give seat {seat} a list of 1 to {most} dice, not {brief(dice)}."
                )
            state.table.dice[seat] = len(dice)
            state.cups[seat].showing[:] = 0
            for die in dice:
                state.cups[seat].showing[whole("a die in setup", die, 1, self.knobs.faces)] += 1


def _dice(cup: Any) -> list[int]:
    return [face for face, count in enumerate(cup.showing.tolist()) for _ in range(count)]
