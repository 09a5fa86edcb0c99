"""An OpenSpiel game as a `gl.Game`, with its parameters as knobs."""

import json
import subprocess
import sys
from collections.abc import Mapping
from functools import cache, lru_cache, partial
from typing import Any

from gamelab.engine.knobs import FollowingKnob, Knob
from gamelab.engine.metrics import RESERVED, SHARED_METRICS
from gamelab.engine.state import MAX_SEATS
from gamelab.engine.table import Data
from gamelab.inputs.errors import InputError, find
from gamelab.kit.declared import RESERVED_NAMES
from gamelab.kit.game import Game

Parameters = tuple[tuple[str, Any], ...]

_SEAT_COUNTS = ("players", "num_players", "numPlayers")
_SIZE = "board_size"
_FOLLOW_SIZE = ("num_cols", "num_rows", "wall_count", "max_game_length", "fen")
# These wrap other libraries, which answer a bad parameter by ending the process.
_MAY_ABORT = ("hanabi", "universal_poker")
_TRIAL = """import json, sys, pyspiel
state = pyspiel.load_game(*json.loads(sys.argv[1])).new_initial_state()
while not state.is_terminal() and state.move_number() < 100:
    state.apply_action(state.legal_actions()[0])"""


def from_openspiel(name: str) -> type[Game]:
    """A sequential OpenSpiel game, whose parameters are knobs. It needs the extra `openspiel`.

    Args:
        name: Its short name there, such as `"connect_four"`.
    """
    kinds = {kind.short_name: kind for kind in _pyspiel().registered_games()}
    if isinstance(name, str) and "(" in name:
        raise InputError(f"Give only the name, not {name!r}. Its parameters are then knobs.")
    name = find("game", name, kinds, "in OpenSpiel")
    if misfit := _misfit(kinds[name]):
        raise InputError(f"OpenSpiel's {name} cannot be played here: {misfit}.")
    return _game_class(name)


def _pyspiel() -> Any:
    try:
        import pyspiel
    except ImportError:
        raise InputError(
            "from_openspiel needs OpenSpiel. Install gamelab with its extra, openspiel."
        ) from None
    return pyspiel


def _misfit(kind: Any) -> str:
    if not kind.default_loadable:
        return "it is made from another game or a file"
    if kind.dynamics.name == "MEAN_FIELD":
        return "it is a mean-field game, of a population and not of seats"
    if kind.dynamics.name != "SEQUENTIAL":
        return "its players move at the same time, and not in turn"
    if kind.chance_mode.name == "SAMPLED_STOCHASTIC":
        return "it draws its own luck, so a seed would not repeat its games"
    return "it does not list its moves" if kind.action_structs_only else ""


@lru_cache(maxsize=256)
def _load(name: str, parameters: Parameters = ()) -> Any:
    changed = {key: value for key, value in parameters if value != _usual(name)[key]}

    def refusal(said: str) -> InputError:
        given = ", ".join(f"{key}={value!r}" for key, value in changed.items())
        return InputError(f"OpenSpiel refuses {name}({given}): {' '.join(said.split())[-300:]}")

    # Few games check for a size below 1, and a crash would take a notebook with it.
    if any(name in _MAY_ABORT or (type(one) is int and one < 1) for one in changed.values()):
        command = [sys.executable, "-c", _TRIAL, json.dumps([name, dict(parameters)])]
        trial = subprocess.run(command, capture_output=True, text=True, errors="replace")
        if trial.returncode:
            raise refusal(trial.stderr.rpartition("Error:")[2] or "it crashes.")
    try:
        game = _pyspiel().load_game(name, dict(parameters))
        game.new_initial_state()
    except (RuntimeError, ValueError, IndexError, MemoryError) as error:
        raise refusal(str(error)) from None
    return game


@cache
def _usual(name: str) -> dict[str, Any]:
    """Each parameter's default. The list that a game publishes has 0 for those it works out."""
    game = _load(name)
    listed, used = game.get_type().parameter_specification, game.get_parameters()
    return {
        key: game.num_players() if key in _SEAT_COUNTS else used.get(key, listed[key])
        for key in sorted(listed, key=lambda key: key != _SIZE)
    }


def _following(name: str, key: str, setting: Mapping[str, Any]) -> Any:
    return _load(name, ((_SIZE, setting[_SIZE]),)).get_parameters()[key]


def _knob(name: str, key: str) -> Knob[Any]:
    usual, kind = _usual(name), _load(name).get_type()
    if key in _SEAT_COUNTS:
        return Knob(usual[key], low=kind.min_num_players, high=min(kind.max_num_players, MAX_SEATS))
    if key in _FOLLOW_SIZE and _SIZE in usual and key in _load(name).get_parameters():
        return FollowingKnob(partial(_following, name, key), f"follows {_SIZE}", like=usual[key])
    return Knob(usual[key])


def _knob_name(key: str) -> str:
    return key + "_" * (key in RESERVED | RESERVED_NAMES)


@cache
def _game_class(name: str) -> type[Game]:
    game, usual = _load(name), _usual(name)
    kind = game.get_type()
    has_rivals = _has_rivals(game)
    only_wins = has_rivals and kind.utility.name != "GENERAL_SUM" and game.max_utility() == 1
    parts = {
        "__module__": "__main__",  # to be treated as a user's game, and not as a built-in
        "__doc__": f"OpenSpiel's {kind.long_name}.",
        "_short_name": name,
        "name": f"openspiel_{name}",  # it has a liars_dice too
        "seats": next((key for key in _SEAT_COUNTS if key in usual), game.num_players()),
        "objective": "win" if only_wins else "score",
        "zero_sum": has_rivals,
        "metrics": {} if has_rivals else {"mean_score": SHARED_METRICS["mean_score"]},
    }
    base = _OpenGame if kind.information.name == "PERFECT_INFORMATION" else _HiddenGame
    return type(name, (base,), parts | {_knob_name(key): _knob(name, key) for key in usual})


def _has_rivals(game: Any) -> bool:
    return game.num_players() > 1 and game.get_type().utility.name != "IDENTICAL"


@cache
def _readers(name: str, recall: bool) -> dict[str, str]:
    """A state's methods for what a seat knows: with `recall`, all that it has seen so far."""
    kind = _load(name).get_type()
    sources = ["observation", "information_state"][:: -1 if recall else 1]
    readers = {}
    for key, form in (("text", "string"), ("numbers", "tensor")):
        if offered := [one for one in sources if getattr(kind, f"provides_{one}_{form}")]:
            readers[key] = f"{offered[0]}_{form}"
    return readers


class _OpenGame(Game):
    _short_name: str

    def _game(self) -> Any:
        name = self._short_name
        values = {key: getattr(self, _knob_name(key)) for key in _usual(name)}
        return _loaded(name, tuple(values.items()))

    def check(self) -> None:
        seats = getattr(self, self.seats) if isinstance(self.seats, str) else self.seats
        if (players := self._game().num_players()) != seats:
            raise InputError(f"With these knobs {self._short_name} seats {players}, not {seats}.")

    def start(self) -> None:
        self._state = self._game().new_initial_state()
        self._go_on()

    def legal_actions(self) -> list[str]:
        return list(self._moves)

    def play(self, action: str) -> None:
        self._state.apply_action(self._moves[action])
        self._go_on()

    def _go_on(self) -> None:
        state = self._state
        while state.is_chance_node():
            self._happen(self._drawn(state.chance_outcomes()))
        self.scores, self._moves = state.returns(), dict[str, int]()
        if state.is_terminal():
            top = [seat for seat, score in enumerate(self.scores) if score == max(self.scores)]
            self.finish(top if len(top) < len(self.scores) else None)
            return
        self.to_act = state.current_player()
        for number in state.legal_actions():
            text = " ".join(state.action_to_string(number).split())
            is_own = text and text not in self._moves
            self._moves[text if is_own else f"{text} #{number}".lstrip()] = number

    def _drawn(self, outcomes: list[tuple[int, float]]) -> int:
        left = self.rng.random()
        for outcome, chance in outcomes:
            if (left := left - chance) < 0:
                return outcome
        return max(outcomes, key=lambda one: one[1])[0]  # the chances were rounded

    def _happen(self, outcome: int) -> None:
        self.log(" ".join(self._state.action_to_string(outcome).split()))
        self._state.apply_action(outcome)

    def _seen(self, seat: int, *, recall: bool) -> Data:
        readers = _readers(self._short_name, recall)
        return {key: getattr(self._state, reader)(seat) for key, reader in readers.items()}

    def snapshot(self) -> Data:
        return self._seen(self.to_act or 0, recall=False)


class _HiddenGame(_OpenGame):
    def _happen(self, outcome: int) -> None:
        self._state.apply_action(outcome)  # the log is everybody's

    def view(self, seat: int) -> Data:
        return {"seat": seat, **self._seen(seat, recall=True)}

    def snapshot(self) -> Data:
        return {"text": str(self._state)}


@lru_cache(maxsize=256)
def _loaded(name: str, values: Parameters) -> Any:
    """Some games tell a parameter that is left out from one that is given its listed default."""
    used, usual = _load(name).get_parameters(), _usual(name)
    return _load(name, tuple(one for one in values if one[0] in used or one[1] != usual[one[0]]))
