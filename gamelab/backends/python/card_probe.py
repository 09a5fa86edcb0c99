"""Which moves take, play or get rid of a card, and where seats keep theirs, from random play."""

from collections import Counter, defaultdict
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from gamelab.backends.python.card_moves import (
    CardMoves,
    cards_by_seat,
    cards_named,
    is_card,
    kind_of_move,
    says_riddance,
)
from gamelab.backends.python.probes import varied_play
from gamelab.engine.knobs import Setting
from gamelab.engine.rng import child_seed
from gamelab.inputs.errors import FAILURES

_MOVES = 2500
_COMPARISONS = 25  # of two cards, for a kind of move

Held = dict[str, list[Counter[str]]]  # by attribute, each seat's cards


def find_card_moves(rules: Any, setting: Setting) -> CardMoves:
    sheets = rules.sheets_in(rules.with_knobs(setting)).values()
    names = tuple(dict.fromkeys(str(card) for sheet in sheets for card in sheet.named))
    play = _RandomPlay(rules, CardMoves(names))
    while names and play.made < _MOVES:
        play.made += 10  # for the deal
        with suppress(*FAILURES):  # the game's own turn to fail will come
            play.go_through(rules.table(setting, child_seed(0, play.games)))
    return play.found()


class _RandomPlay:
    def __init__(self, rules: Any, cards: CardMoves) -> None:
        piles = rules.kit.piles
        self._cards, self.made, self.games, self._seats = cards, 0, 0, 0
        self._attributes = (
            [name for name, pile in piles.items() if pile.each_seat] if piles else None
        )
        self._private = [name for name, pile in piles.items() if pile.seen_by == "owner"]
        # By kind of move, and then by attribute, the copies that each gained of the cards it named.
        self._changes: dict[str, list[Counter[str]]] = defaultdict(list)
        self._holding, self._passes = set[str](), Counter[str]()
        self._alike: dict[str, list[bool]] = defaultdict(list)
        self._offers: dict[str, list[int]] = defaultdict(list)

    def _held(self, game: Any) -> Held:
        names = vars(game) if self._attributes is None else self._attributes
        each = {name: cards_by_seat(self._cards, game, vars(game)[name]) for name in names}
        return {name: list(map(Counter, own)) for name, own in each.items() if own}

    def go_through(self, table: Any) -> None:
        self.games, self._seats = self.games + 1, self._seats + table.seats
        held = self._held(game := table.game)
        for legal, move in varied_play(table, 2 * self.games + (self.games % 4 == 3)):
            self.made += 1
            vars(game).pop("play", None)
            before, held = held, self._held(game)
            self._passes.update({name: _passed(before.get(name, []), held[name]) for name in held})
            self._holding |= {name for name in held if any(held[name])}
            self._note_choice(table, legal, move)
            vars(game)["play"] = self._noting(game)  # as a sealed answer is played later

    def _noting(self, game: Any) -> Callable[[str], None]:
        def play(move: str) -> None:
            named, seat = cards_named(self._cards, move), game.to_act
            before = self._held(game) if named else {}
            type(game).play(game, move)
            after, changes = self._held(game) if named else {}, Counter[str]()
            for name in before.keys() & after.keys():
                changes[name] = sum(after[name][seat][c] - before[name][seat][c] for c in {*named})
                if changes[name]:
                    self._holding.add(name)
            if named:
                self._changes[kind_of_move(self._cards, move)].append(changes)

        return play

    def _note_choice(self, table: Any, legal: list[str], move: str) -> None:
        """How many cards were on offer, and whether it matters which of them is named."""
        cards = self._cards
        if not cards_named(cards, move):
            return
        kind = kind_of_move(cards, move)
        like = {cards_named(cards, one): one for one in legal if kind_of_move(cards, one) == kind}
        self._offers[kind].append(len(like.keys() - {()}))
        others = [one for named, one in like.items() if named not in ((), cards_named(cards, move))]
        if others and all(alike := self._alike[kind]) and len(alike) < _COMPARISONS:
            first, second = table.copy(), table.copy()
            first.make(move)
            second.make(others[0])
            alike.append(_blanked(first.snapshot(), cards) == _blanked(second.snapshot(), cards))

    def found(self) -> CardMoves:
        by_kind = self._changes

        def taken_from(name: str, kinds: Any) -> int:
            return sum(changes[name] < 0 for kind in kinds for changes in by_kind[kind])

        # A hand that is passed on about as often as it is picked from is nobody's own.
        picks = {name: taken_from(name, by_kind) for name in sorted(self._holding)}
        own = [name for name, count in picks.items() if not 0 < count < 3 * self._passes[name]]
        roles = defaultdict(list)
        for kind, each in sorted(by_kind.items()):
            gains = [sum(changes[name] for name in own) for changes in each]
            roles[self._role(kind, gains if own else None)].append(kind)
        if not roles["taking"] + roles["playing"]:  # cards whose effect comes later look alike
            roles["playing"] = [kind for kind in roles["riddance"] if not says_riddance(kind)]
            roles["riddance"] = [kind for kind in roles["riddance"] if says_riddance(kind)]
        taking, playing = roles["taking"], roles["playing"]
        plays = sum(len(by_kind[kind]) for kind in playing)
        hands = [name for name in own if 5 * taken_from(name, playing) > plays]
        is_market = 2 * sum(len(by_kind[kind]) for kind in taking) >= self._seats
        private = [name for name in self._private if name in own]
        offers = [n for kind in (taking if is_market else playing) for n in self._offers[kind]]
        return CardMoves(
            self._cards.names,
            tuple(taking),
            tuple(playing),
            tuple(roles["riddance"]),
            tuple(own),
            hands=tuple(hands if hands or is_market else private),
            is_market=is_market,
            offers_one=10 * sum(count > 1 for count in offers) < len(offers),
        )

    def _role(self, kind: str, gains: list[int] | None) -> str:
        """If the game keeps no cards by seat, only the words can tell."""
        if says_riddance(kind):
            return "riddance"
        if gains is None:
            return "playing" if kind.lower().startswith("play") else "taking"
        if 2 * sum(gain > 0 for gain in gains) > len(gains):
            return "taking"
        is_lost = 2 * sum(gain < 0 for gain in gains) > len(gains)
        return "riddance" if is_lost and self._alike[kind] and all(self._alike[kind]) else "playing"


def _passed(before: list[Counter[str]], after: list[Counter[str]]) -> int:
    """How many seats have just got what another had, less a card or two that it picked."""
    given = [was for was, now in zip(before, after, strict=False) if was != now]
    return sum(
        bool(now - was) and any(now <= other and (other - now).total() <= 2 for other in given)
        for was, now in zip(before, after, strict=False)
    )


def _blanked(data: Any, cards: CardMoves) -> Any:
    if isinstance(data, dict):
        return {key: _blanked(part, cards) for key, part in data.items()}
    if isinstance(data, list | tuple):
        return [_blanked(part, cards) for part in data]
    return None if isinstance(data, str) and is_card(cards, data) else data
