"""`gl.Pile` and `gl.Secret`: a game says who sees what, once."""

from collections.abc import Hashable, Iterable, Iterator
from typing import Any

from gamelab.engine.records import knobs_of
from gamelab.inputs.errors import InputError, brief, find, unknown
from gamelab.jit.compiler import pure
from gamelab.kit.piles import Box, Cards, Piles, reseated
from gamelab.kit.secrets import Secrets
from gamelab.kit.sheets import SheetKnob
from gamelab.kit.verbs import Verbs

SEERS = ("everyone", "others", "team", "owner", "nobody")


class Pile:
    """Declares a pile of cards, which starts empty. In play, it is a `Cards`.

    Args:
        each_seat: Give every seat one, as `self.hand[seat]`.
        seen_by: `"everyone"`, `"nobody"`, its `"owner"`, its owner's `"team"`, or the `"others"`.
        keys: Have one for each of these, as `self.heap["red"]`, or `self.heap[seat]["red"]`. It
            may be the name of a knob that is a list or a sheet.
    """

    keys: tuple[Hashable, ...] | str | None = None

    def __init__(
        self,
        *,
        each_seat: bool = False,
        seen_by: str = "everyone",
        keys: Iterable[Hashable] | str | None = None,
    ) -> None:
        if isinstance(keys, set | frozenset):
            raise InputError("A pile's keys need an order, which a set lacks. Give a list.")
        if keys is not None:  # stored runs know a pile by its attributes
            self.keys = keys if isinstance(keys, str) else tuple(keys)
        self.each_seat, self.seen_by = each_seat, find("value of seen_by", seen_by, SEERS)
        if self.seen_by in ("others", "team", "owner") and not each_seat:
            raise InputError(f"A pile with seen_by={seen_by!r} needs each_seat=True.")

    def __set__(self, game: Any, value: object) -> None:
        piles = game.box_.kit.piles if game.box_ else {}  # before play, it would be laid out over
        names = [name for name in piles if piles[name] is self]
        if len(names) > 1:
            raise TypeError(f"give each of {', '.join(names)} a gl.Pile of its own, to set one")
        for name in names:
            old = vars(game)[name]
            vars(game)[name] = value if self.seen_by == "everyone" else reseated(old, value)

    def _piles(self, box: Box, name: str, game: Any, key: str = "") -> list[Cards[Any]]:
        def seers(seat: int) -> int:
            if self.seen_by == "team":
                return sum(1 << mate for mate in teammates_of(game, seat))
            if self.seen_by == "others":
                return box.everyone & ~(1 << seat)
            return {"everyone": box.everyone, "owner": 1 << seat, "nobody": 0}[self.seen_by]

        if not self.each_seat:
            return [Cards(box, name + key, seers(0))]
        return [Cards(box, f"{name}[{at}]{key}", seers(at)) for at in range(len(game.scores))]

    def laid_out(self, box: Box, name: str, game: Any) -> Any:
        if self.keys is None:
            piles = self._piles(box, name, game)
            return Piles(piles) if self.each_seat else piles[0]
        keys = getattr(game, self.keys) if isinstance(self.keys, str) else self.keys
        if isinstance(keys, str) or not isinstance(keys, Iterable):
            raise InputError(f"The keys of {name} must be a list or a sheet, not {brief(keys)}.")
        by_key = {key: self._piles(box, name, game, f"[{key}]") for key in dict.fromkeys(keys)}
        seats = range(len(game.scores) if self.each_seat else 1)
        by_seat = tuple({key: piles[seat] for key, piles in by_key.items()} for seat in seats)
        return by_seat if self.each_seat else by_seat[0]


class Secret(Pile):
    """Declares one hidden value for each seat, such as a role or a vote. In play, it is `Secrets`.

    Args:
        seen_by: Its `"owner"`, its owner's `"team"`, the `"others"`, or `"nobody"`.
        allies: Roles whose holders are shown to each other as they are dealt.
    """

    def __init__(self, *, seen_by: str = "owner", allies: Iterable[object] = ()) -> None:
        super().__init__(each_seat=True, seen_by=seen_by)
        self.allies = (allies,) if isinstance(allies, str) else tuple(allies)
        if self.allies and self.seen_by in ("nobody", "others"):
            raise InputError(f"Allies must know their own roles. Leave out seen_by={seen_by!r}.")

    def laid_out(self, box: Box, name: str, game: Any) -> Any:
        return Secrets(box, self._piles(box, name, game), self.allies)


class Kit:
    """A game's piles, secrets and verbs. One that has none is false."""

    def __init__(self, game: type) -> None:
        members = {name: one for base in game.__mro__[::-1] for name, one in vars(base).items()}
        self.piles = {name: one for name, one in members.items() if isinstance(one, Pile)}
        self.verbs, knobs = Verbs(game), knobs_of(game)
        for name, pile in self.piles.items():
            if isinstance(pile.keys, str) and pile.keys not in knobs:
                raise unknown("knob", pile.keys, knobs, f"as the keys of {name}")
        # The attributes that are left out of a view, and out of what the learner notices.
        self.unshown = (
            "rng",
            "box_",
            *(name for name, one in knobs.items() if isinstance(one, SheetKnob)),
        )
        self.unnoticed = ("rng", "box_", "to_act", *knobs)

    def __bool__(self) -> bool:
        return bool(self.piles or self.verbs.methods)

    def __deepcopy__(self, memo: dict[int, object]) -> "Kit":
        return self

    def lay_out(self, game: Any) -> None:
        game.box_ = box = Box(game.rng, len(game.scores), self)
        for name, pile in self.piles.items():
            vars(game)[name] = pile.laid_out(box, name, game)


def teammates_of(game: Any, seat: int) -> list[int]:
    return _team_of(seat, len(game.scores), game.teams)


@pure
def _team_of(seat: int, seats: int, teams: object) -> list[int]:
    if isinstance(teams, int) and teams > 0:
        return list(range(seat % teams, seats, teams))
    if isinstance(teams, list | tuple):
        for team in teams:
            if seat in team:
                return [mate for mate in team if mate < seats]
    elif teams is not None:
        raise ValueError(f"teams is a number, or a list of lists of seats, not {brief(teams)}")
    return [seat]


def set_up(box: Box, name: str, held: Any, wanted: Any) -> None:
    """Fill a pile, or each seat's, as a `setup` asks. Hidden cards count as shuffled together."""
    filled = list(_paired(name, held, wanted))
    known = {str(card): card for card in box.kinds}
    pool = box.mixed([mark for pile in box.piles for mark in pile.marks if mark > box.everyone])
    for pile, cards in filled:
        pile.cards = [known[find("card", _named(c), known, f"in setup's {name}")] for c in cards]
        pile.marks = [pool | pile.seers] * len(cards)
    if isinstance(held, Secrets):
        held.introduce_allies()
    box.restart_memory()


def _paired(name: str, held: Any, wanted: Any) -> Iterator[tuple[Cards[Any], Any]]:
    """Each pile, with the cards that are wanted in it."""
    is_listed = isinstance(wanted, list | tuple)
    if isinstance(held, Cards) and is_listed:
        yield held, wanted
    elif isinstance(held, Secrets) and is_listed:
        yield from _paired(name, held.places, [[] if one is None else [one] for one in wanted])
    elif isinstance(held, list | tuple) and is_listed and len(held) == len(wanted):
        for own, cards in zip(held, wanted, strict=True):
            yield from _paired(name, own, cards)
    elif isinstance(held, dict) and isinstance(wanted, dict):
        piles = {str(key): pile for key, pile in held.items()}
        for key, cards in wanted.items():
            yield from _paired(name, piles[find("key", str(key), piles, f"of {name}")], cards)
    else:
        raise InputError(f"setup's {name} must be laid out as in a snapshot: {brief(held)}.")


def _named(card: object) -> str:
    return str(tuple(card) if isinstance(card, list) else card)
