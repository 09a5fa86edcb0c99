"""An OpenSpiel game as a `gl.Game`, with its parameters as knobs."""

import copyreg
import json
import subprocess
import sys
from collections.abc import Mapping
from contextlib import suppress
from functools import cache, lru_cache, partial
from typing import Any, NamedTuple

from gamelab.backends.openspiel_samples import drawn, first_mover, is_graded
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


class _Source(NamedTuple):
    """One that is written in Python comes with its class, as no other process has it registered."""

    name: str
    python: Any = None
    defaults: str = "{}"  # its parameters, in JSON

    def load(self, parameters: dict[str, Any]) -> Any:
        pyspiel = _pyspiel()
        if self.python is None or (
            self.name in pyspiel.registered_names()
            and type(pyspiel.load_game(self.name)) is self.python
        ):
            return pyspiel.load_game(self.name, parameters)
        return self.python(json.loads(self.defaults) | parameters)


def from_openspiel(name: str) -> type[Game]:
    """An OpenSpiel game, whose parameters are knobs. It needs the extra `openspiel`.

    Args:
        name: Its short name there, such as `"connect_four"`.
    """
    kinds = {kind.short_name: kind for kind in _pyspiel().registered_games()}
    if isinstance(name, str) and "(" in name:
        raise InputError(f"Give only the name, not {name!r}. Its parameters are then knobs.")
    name = find("game", name, kinds, "in OpenSpiel")
    if misfit := _misfit(kinds[name]):
        raise InputError(f"OpenSpiel's {name} cannot be played here: {misfit}.")
    written = type(_pyspiel().load_game(name))
    if written.__module__.partition(".")[0] == "pyspiel":
        return _game_class(_Source(name))
    # Its class goes to workers with the GameInfo that it names, which cannot pickle itself.
    copyreg.pickle(_pyspiel().GameInfo, _reduced_info)
    return _game_class(_Source(name, written, json.dumps(kinds[name].parameter_specification)))


def _reduced_info(info: Any) -> tuple[Any, ...]:
    fields = {key: getattr(info, key) for key in dir(info) if key[0] != "_"}
    return partial(_pyspiel().GameInfo, **fields), ()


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
    if kind.chance_mode.name == "SAMPLED_STOCHASTIC":
        return "it draws its own luck, so a seed would not repeat its games"
    return "it does not list its moves" if kind.action_structs_only else ""


@lru_cache(maxsize=256)
def _load(source: _Source, parameters: Parameters = ()) -> Any:
    name = source.name
    changed = {key: value for key, value in parameters if value != _usual(source)[key]}

    def refusal(said: str) -> InputError:
        given = ", ".join(f"{key}={value!r}" for key, value in changed.items())
        return InputError(f"OpenSpiel refuses {name}({given}): {' '.join(said.split())[-300:]}")

    # Few games check for a size below 1, and a crash would take a notebook with it.
    risky = any(name in _MAY_ABORT or (type(one) is int and one < 1) for one in changed.values())
    if risky and not source.python:
        command = [sys.executable, "-c", _TRIAL, json.dumps([name, dict(parameters)])]
        trial = subprocess.run(command, capture_output=True, text=True, errors="replace")
        if trial.returncode:
            raise refusal(trial.stderr.rpartition("Error:")[2] or "it crashes.")
    try:
        game = source.load(dict(parameters))
        game.new_initial_state()
    except (RuntimeError, ValueError, IndexError, MemoryError) as error:
        raise refusal(str(error)) from None
    return game


@cache
def _usual(source: _Source) -> dict[str, Any]:
    """Each parameter's default. The list that a game publishes has 0 for those it works out."""
    game = _load(source)
    listed, used = game.get_type().parameter_specification, game.get_parameters()
    return {
        key: game.num_players() if key in _SEAT_COUNTS else used.get(key, listed[key])
        for key in sorted(listed, key=lambda key: key != _SIZE)
    }


def _following(source: _Source, key: str, setting: Mapping[str, Any]) -> Any:
    return _load(source, ((_SIZE, setting[_SIZE]),)).get_parameters()[key]


def _knob(source: _Source, key: str) -> Knob[Any]:
    usual, kind = _usual(source), _load(source).get_type()
    if key in _SEAT_COUNTS:
        return Knob(usual[key], low=kind.min_num_players, high=min(kind.max_num_players, MAX_SEATS))
    if key in _FOLLOW_SIZE and _SIZE in usual and key in _load(source).get_parameters():
        return FollowingKnob(partial(_following, source, key), f"follows {_SIZE}", like=usual[key])
    return Knob(usual[key])


def _knob_name(key: str) -> str:
    return f"{key}_" if key in RESERVED | RESERVED_NAMES else key


@cache
def _game_class(source: _Source) -> type[Game]:
    game, usual = _load(source), _usual(source)
    name, kind = source.name, game.get_type()
    has_rivals = _has_rivals(game)
    parts = {
        "__module__": "__main__",  # to be treated as a user's game, and not as a built-in
        "__doc__": f"OpenSpiel's {kind.long_name}.",
        "_short_name": name,
        "name": f"openspiel_{name}",  # it has a liars_dice too
        "seats": next((key for key in _SEAT_COUNTS if key in usual), game.num_players()),
        "objective": "win" if has_rivals and _only_wins(source) else "score",
        "zero_sum": has_rivals,
        "metrics": {} if has_rivals else {"mean_score": SHARED_METRICS["mean_score"]},
    }
    if source.python:  # which makes its code part of the game's version
        parts["_python"] = source[1:]
    is_open = _in_turns(game).get_type().information.name == "PERFECT_INFORMATION"
    base = _OpenGame if is_open else _HiddenGame
    return type(name, (base,), parts | {_knob_name(key): _knob(source, key) for key in usual})


def _only_wins(source: _Source) -> bool:
    """Whether its returns say only who won, at any switch or number of seats. Score is never the
    wrong thing to play for, but search can prove a win and not a best score."""
    game, usual = _load(source), _usual(source)
    kind = game.get_type()
    if kind.utility.name == "GENERAL_SUM" or game.max_utility() != 1 or "scoring_type" in usual:
        return False
    changes: list[tuple[str, Any]] = [
        (key, not value) for key, value in usual.items() if isinstance(value, bool)
    ]
    seats = [count for count in (3, 4) if kind.min_num_players <= count <= kind.max_num_players]
    changes += [(key, count) for key in _SEAT_COUNTS if key in usual for count in seats]
    for change in changes:
        with suppress(InputError):
            if _is_graded(source, (change,)):
                return False
    return not _is_graded(source, ())


def _has_rivals(game: Any) -> bool:
    return game.num_players() > 1 and game.get_type().utility.name != "IDENTICAL"


@cache
def _readers(source: _Source, recall: bool) -> dict[str, str]:
    """A state's methods for what a seat knows: with `recall`, all that it has seen so far."""
    kind = _in_turns(_load(source)).get_type()
    sources = ["observation", "information_state"][:: -1 if recall else 1]
    readers = {}
    for key, form in (("text", "string"), ("numbers", "tensor")):
        if offered := [one for one in sources if getattr(kind, f"provides_{one}_{form}")]:
            readers[key] = f"{offered[0]}_{form}"
    return readers


class _Position:
    """OpenSpiel's own way to copy a state looks its game up by name."""

    def __init__(self, state: Any) -> None:
        self.state = state

    def __deepcopy__(self, memo: object) -> "_Position":
        return _Position(self.state.clone())


class _OpenGame(Game):
    """Seats are OpenSpiel's players, counted from the one who moves first."""

    _short_name: str
    _python: tuple[Any, ...] = ()

    @property
    def _source(self) -> _Source:
        return _Source(self._short_name, *self._python)

    @property
    def _state(self) -> Any:
        return self._position.state

    def _setting(self) -> tuple[_Source, Parameters]:
        source = self._source
        values = {key: getattr(self, _knob_name(key)) for key in _usual(source)}
        return source, tuple(values.items())

    def check(self) -> None:
        seats = getattr(self, self.seats) if isinstance(self.seats, str) else self.seats
        if (players := _loaded(*self._setting()).num_players()) != seats:
            raise InputError(f"With these knobs {self._short_name} seats {players}, not {seats}.")
        if self.objective == "win" and _is_graded(*self._setting()):
            raise InputError(
                f"With these knobs the returns of {self._short_name} say more than who won, but "
                'its bots play for a win. Make a subclass that sets objective = "score".'
            )

    def start(self) -> None:
        setting = self._setting()
        self._position = _Position(_loaded(*setting).new_initial_state())
        self._first = _first_mover(*setting)
        self._go_on()

    def legal_actions(self) -> list[str]:
        return list(self._moves)

    def play(self, action: str) -> None:
        self._state.apply_action(self._moves[action])
        self._go_on()

    def _go_on(self) -> None:
        state = self._state
        while state.is_chance_node():
            self._happen(drawn(state.chance_outcomes(), self.rng.random()))
        returns, self._moves = list(state.returns()), dict[str, int]()
        self.scores = returns[self._first :] + returns[: self._first]
        if state.is_terminal():
            top = [seat for seat, score in enumerate(self.scores) if score == max(self.scores)]
            self.finish(top if len(top) < len(self.scores) else None)
            return
        player = state.current_player()
        self.to_act = (player - self._first) % len(returns)
        for number in state.legal_actions():
            text = " ".join(state.action_to_string(player, number).split())
            is_own = text and text not in self._moves
            self._moves[text if is_own else f"{text} #{number}".lstrip()] = number

    def _happen(self, outcome: int) -> None:
        state = self._state
        self.log(" ".join(state.action_to_string(state.current_player(), outcome).split()))
        state.apply_action(outcome)

    def _seen(self, seat: int, *, recall: bool) -> Data:
        readers = _readers(self._source, recall)
        player = (seat + self._first) % len(self.scores)
        return {key: getattr(self._state, reader)(player) for key, reader in readers.items()}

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
def _loaded(source: _Source, values: Parameters) -> Any:
    """Some games tell a parameter that is left out from one that is given its listed default."""
    used, usual = _load(source).get_parameters(), _usual(source)
    game = _load(source, tuple(one for one in values if one[0] in used or one[1] != usual[one[0]]))
    return _in_turns(game)


def _in_turns(game: Any) -> Any:
    """Where players move at once, OpenSpiel has them move in turn, unseen by each other."""
    is_at_once = game.get_type().dynamics.name == "SIMULTANEOUS"
    return _pyspiel().convert_to_turn_based(game) if is_at_once else game


@lru_cache(maxsize=256)
def _first_mover(source: _Source, values: Parameters) -> int:
    return first_mover(_loaded(source, values))


@lru_cache(maxsize=256)
def _is_graded(source: _Source, values: Parameters) -> bool:
    return is_graded(_loaded(source, values))
