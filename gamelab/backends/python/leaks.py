"""Whether search, or the learner, would see a secret in a user's game.

Two games are played in step after one change. While a seat's views of them agree, so must the
worlds that it determinizes. What a redeal leaves different, search would know.
"""

from collections import Counter, deque
from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import islice
from types import SimpleNamespace
from typing import Any

import numpy as np

from gamelab.backends.python.nudging import Nudged
from gamelab.backends.python.pairs import Pair, Steps, play_both
from gamelab.backends.python.probes import varied_play
from gamelab.backends.python.table import PlainTable
from gamelab.engine.checks import unseen_moves
from gamelab.engine.knobs import Setting
from gamelab.engine.rng import NOISE, generator
from gamelab.engine.rulebook import setup_in
from gamelab.engine.table import kind_of
from gamelab.inputs.errors import FAILURES
from gamelab.kit.piles import CHOSEN, POOL
from gamelab.kit.plain_data import ATOMS, as_data
from gamelab.kit.questions import Questions, Step
from gamelab.players.tokens import is_object

_FOLLOWED_MOVES, _TURNS = 100, 3  # after a change; and of those, the ones that are looked into
_REDEALS = 12
_APART = 31  # moves, between positions whose own moves are looked into
_PLAYOUTS, _PLAYOUT_MOVES = 5, 1000  # the moves are of them all together
_IDLE = 24  # times that an attribute is found to change no result, before it is let be

# Kinds of leak, each with its refusal.
ATTRIBUTE = (
    "search would see {game}'s {name}, which seat {seat} cannot: it is not in that seat's view, "
    "and redeal leaves it as it is. Deal it again in redeal or, if it is no secret, put it in the "
    "view."
)
ADDED = (
    "search and the learner would know which cards {game} adds to {name}, though they vary and "
    "seat {seat}'s view does not show them: add tells everyone. Add every card that they might be "
    "to a hidden pile, shuffle that, and draw or move them from it. If everyone does see which "
    "they are, add them with shown=True."
)
AMONG = (
    "search would see what {game}'s {name} is chosen among, which seat {seat} cannot. To choose a "
    "card from a hidden hand, move it to a gl.Pile(each_seat=True, seen_by='owner'). Otherwise, "
    "give as among all that the choice might be, for all that the other seats know."
)
ASKED = (
    "search would see the list that {game} asks a seat to {name} from, which seat {seat} cannot. "
    "Give ask the pile itself, or a method that takes a seat and gives its choices."
)
WAITING = (
    "search would see an answer, or an argument of later, that {game} keeps while seat {seat} "
    "chooses, and which that seat cannot see. Keep it in a gl.Pile or a gl.Secret or, if it is no "
    "secret, in an attribute. A redeal of your own must call super().redeal(seat)."
)
MOVES = "search cannot play {game}: {fault}"

Path = tuple[Any, ...]  # the kind of leak, a name, and then the keys that lead into it


class _Field(str):
    """A key that is an attribute of an object."""


def find_leaks(rules: Any, setting: Setting) -> dict[str, str]:
    """The first refusal of each kind."""
    found, idle, rng = dict[str, str](), Counter[Path](), generator(0, NOISE)
    game, shows_public, met = rules.name, rules.views_are_copies, Counter[frozenset[str]]()

    # With no redeal, only an onlooker plays on, who may see all that any seat does.
    fewest = 1 if rules.can_determinize else rules.seats(setting)

    def deal(seed: int, nudged: Nudged) -> PlainTable:
        return PlainTable(rules, setting, seed, setup_in(setting), nudged)

    def watched(table: PlainTable, actions: list[str]) -> dict[str, str]:
        # The 1st, 2nd, 4th, ... position with each choice of verbs, as a copy is slow.
        met[verbs := frozenset(map(kind_of, actions) if rules.verbs else ())] += 1
        is_due = met[verbs].bit_count() == 1 or not met.total() % _APART
        if (
            is_due
            and rules.can_determinize
            and not rules.judges
            and (fault := unseen_moves(rules, table, met.total()))
        ):
            found.setdefault(MOVES, MOVES.format(game=game, fault=fault))
        parts = _secrets(table, None, shows_public)
        return {f"{kind}{name}": repr(part) for (kind, name), part in parts.items()}

    for pair, blind in Steps(deal, watched).trials():
        tried: set[Path] = set()
        with suppress(*FAILURES):  # other checks report a game that fails
            for seat in islice(_blind_turns(pair, blind, fewest, rng), _TURNS):
                for path in _forgotten(pair, seat, shows_public):
                    kind, alike = path[0], (path[1], path[-1])
                    if kind in found or alike in tried or idle[alike] >= _IDLE:
                        continue
                    if kind != ATTRIBUTE or _matters(pair, seat, path[1:]):
                        said = WAITING if path[:2] == (ATTRIBUTE, "box_") else kind
                        found[kind] = said.format(game=game, name=_spelt(path[1:]), seat=seat)
                    tried.add(alike)
        idle.update(tried)
    return found


def _blind_turns(
    pair: Pair, blind: set[int], fewest: int, rng: np.random.Generator
) -> Iterator[int]:
    """Play both on, stopping at each turn of a seat that has never seen them differ, for as long
    as there are the `fewest` such seats."""
    real, clone = pair
    for _ in range(_FOLLOWED_MOVES):
        if (seat := real.to_act) is None or seat != clone.to_act:
            return
        blind = {one for one in blind if _data(real.seen(one)) == _data(clone.seen(one))}
        if (actions := real.legal_actions()) != clone.legal_actions():
            blind.discard(seat)
        if len(blind) < fewest:
            return
        if seat in blind:
            yield seat
        blind -= play_both(pair, actions[rng.integers(len(actions))], False, rng)


def _secrets(table: PlainTable, seat: int | None, shows_public: bool) -> dict[Path, Any]:
    """As plain data, all that a view may leave out and a redeal may forget."""
    game, found = table.game, dict[Path, Any]()
    for name, value in vars(game).items():
        is_ours = name in ("rng", "box_", "_outcome") or name in table.setting
        if not is_ours and (name[0] == "_" or not shows_public):
            found[ATTRIBUTE, name] = _data(value, (game,))
    for pile in game.box_.piles if game.box_ else ():
        if pile.added:
            found[ADDED, pile.name] = pile.added
        if pile.among and pile.marks:
            is_hidden = seat is None or not pile.marks[0] >> seat & 1
            if is_hidden and pile.marks[0] & POOL == CHOSEN:
                found[AMONG, pile.name] = repr(sorted(map(repr, pile.among)))
    if game.box_ and game.box_.questions:
        found |= _waiting(game.box_.questions, game)
    return found


def _waiting(questions: Questions, game: Any) -> dict[Path, Any]:
    """What the questions and steps hold, as `_secrets` has it."""
    found, held = dict[Path, Any](), {}
    for place, one in enumerate(questions.waiting):
        names = ("given",) if type(one) is Step else ("made", "least", "most")
        held[place] = {_Field(name): _data(getattr(one, name), (game,)) for name in names}
        if type(one) is not Step and one.asked and type(one.source(one.asked[0])) is list:
            key = ASKED, one.verb_name
            found[key] = found.get(key, "") + repr(one.choices)
    parts = {_Field("waiting"): held, _Field("last_answers"): _data(questions.last_answers)}
    return found | {(ATTRIBUTE, "box_"): {_Field("questions"): parts}}


def _data(value: Any, inside: tuple[Any, ...] = ()) -> Any:
    """`as_data`, but with the real keys, and the fields of an object whatever its repr shows."""
    kind: Any = type(value)
    if kind in ATOMS:
        return value
    if any(value is outer for outer in inside):
        return None
    if isinstance(value, list | tuple | deque):
        return [one if type(one) in ATOMS else _data(one, (*inside, value)) for one in value]
    if isinstance(value, Mapping):
        return {key: _data(one, (*inside, value)) for key, one in value.items()}
    has_fields = is_object(kind) or kind is SimpleNamespace
    names = vars(value) if has_fields else getattr(kind, "__slots__", ())
    if isinstance(names, str) or not names:
        return as_data(value, inside)
    return {_Field(name): _data(getattr(value, name, None), (*inside, value)) for name in names}


def _forgotten(pair: Pair, seat: int, shows_public: bool) -> list[Path]:
    """The attributes with some part that differs between the two, and that no redeal changes."""

    def redealt(table: PlainTable, seed: int) -> dict[Path, str]:
        return _leaves(_secrets(table.determinized(seat, seed), seat, shows_public))

    if _secrets(pair[0], seat, shows_public) == _secrets(pair[1], seat, shows_public):
        return []
    first = [redealt(table, 0) for table in pair]
    paths = [path for path in first[0] | first[1] if first[0].get(path) != first[1].get(path)]
    for seed in range(1, _REDEALS):
        for table, kept in zip(pair, first, strict=True):
            if paths:
                now = redealt(table, seed)
                paths = [path for path in paths if now.get(path) == kept.get(path)]
    return sorted(dict.fromkeys(map(_attribute_of, paths)), key=lambda path: path[1])


def _leaves(parts: dict[Path, Any]) -> dict[Path, str]:
    found = {}

    def visit(path: Path, value: Any) -> None:
        if isinstance(value, list):  # a hand that is only shuffled is still the same hand
            found[*path, "in any order"] = str(sorted(map(repr, value)))
        if isinstance(value, list | dict):
            for key, item in value.items() if isinstance(value, dict) else enumerate(value):
                visit((*path, key), item)
        else:
            found[path] = repr(value)

    for path, part in parts.items():
        visit(path, part)
    return found


def _attribute_of(path: Path) -> Path:
    """The innermost one that it leads through."""
    return path[: max((at + 1 for at, key in enumerate(path) if type(key) is _Field), default=2)]


def _spelt(path: Path) -> str:
    return path[0] + "".join(f".{k}" if type(k) is _Field else f"[{k!r}]" for k in path[1:])


def _matters(pair: Pair, seat: int, path: Path) -> bool:
    """Whether the other game's value of it changes the result, as a log or a count would not."""
    moves = 0
    for seed in range(_PLAYOUTS):
        usual, mixed, other = (table.determinized(seat, seed) for table in (pair[0], *pair))
        with suppress(*FAILURES):  # the mixture may be no position at all
            value = getattr(_holder(other, path), path[-1])
            object.__setattr__(_holder(mixed, path), path[-1], value)
            moves += sum(1 for world in (usual, mixed) for _ in varied_play(world, seed))
            if usual.winners != mixed.winners:
                return True
            if usual.scores() != mixed.scores() and path != ("scores",):
                return True
        if moves > 2 * _PLAYOUT_MOVES:
            break
    return False


def _holder(table: PlainTable, path: Path) -> Any:
    part = table.game
    for at, key in enumerate(path[:-1]):
        part = getattr(part, key) if not at or type(key) is _Field else part[key]
    return part
