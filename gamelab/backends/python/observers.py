"""Following the cards of a game as it is played, with no help from its rules.

`Tally` counts what each seat does with each card, and `Lottery` leaves it to chance which cards a
seat gets. This code also runs compiled.
"""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from functools import cache, lru_cache
from typing import Any

from gamelab.backends.python import turns
from gamelab.backends.python.card_moves import (
    CardMoves,
    cards_by_seat,
    cards_in,
    cards_named,
    cards_used,
    is_card,
    kind_of_move,
    remembered,
)
from gamelab.engine.knobs import Content, ContentKnob
from gamelab.jit.compiler import pure
from gamelab.kit.counting import Count
from gamelab.kit.game import Game
from gamelab.kit.piles import KNOWN, Cards

OBSERVER = "_design"  # the knob that sets one on a game
KEY = "card"
# The underscore keeps them apart from a game's own counts.
TALLIES = ("starts_", "sights_", "offers_", "picks_", "takes_", "draws_", "plays_", "keeps_")
LUCK, DRAWN_BY_LUCK = "luck_", "shuffled_"
COUNTS = [Count(name, True, (KEY,)) for name in (*TALLIES, LUCK, DRAWN_BY_LUCK)]
NO_CARD = ""  # in a lottery, any move that takes none

_INSISTS, _ENOUGH = 0.7, 2  # the chance that a seat takes a card that it must want, and the copies


@dataclass(frozen=True, eq=False)
class Design:
    """Of an experiment. With no `kinds`, the cards are only counted."""

    cards: CardMoves
    kinds: tuple[str, ...] | None = None  # of move, in which chance may choose the card
    chances: Mapping[str, float] = field(default_factory=dict)  # of that, if a card is on offer
    # Or else each seat gets one of these, and a coin makes it want or shun each of the cards in it.
    groups: tuple[tuple[str, ...], ...] = ()

    def as_knob(self) -> Content:
        return Content("observed", asdict(self))


class DesignKnob(ContentKnob[Design | None]):
    def __init__(self) -> None:
        super().__init__("none", read=_no_design, allowed="a design", doc="")

    def in_game(self, value: Content) -> Design | None:
        return _design_of(value)


def _no_design(value: object, folder: object) -> Content:
    return Content("none", None)


@lru_cache(maxsize=16)
def _design_of(value: Content) -> Design | None:
    return value.data and Design(**value.data | {"cards": CardMoves(**value.data["cards"])})


@remembered
def _chance(design: Design, card: str) -> float:
    return design.chances.get(card, 0.0)


@cache
def _owner(own: tuple[str, ...], pile: str) -> int:
    """The seat in a pile's name, such as `hand[1]`; or -1, if it is nobody's own."""
    name, _, rest = pile.partition("[")
    return int(rest.partition("]")[0]) if name in own else -1


@pure
def _as_move(verbs: Any, offer: Any) -> str:
    return verbs.move(offer) if verbs is not None and verbs.methods else offer


def _legal_moves(game: Any) -> list[str]:
    verbs = None if game.box_ is None else game.box_.kit.verbs
    return sorted(_as_move(verbs, offer) for offer in turns.offers(game))


class Observer:
    """`turns.py` tells it of each move, and piles of each draw. It counts once the game is over."""

    def __init__(self, design: Design, seats: int) -> None:
        self.design, self.cards = design, design.cards
        self.totals: list[dict[str, dict[str, float]]] = [{} for _ in range(seats)]

    def add(self, name: str, seat: int, card: str, amount: float = 1) -> None:
        if name not in self.totals[seat]:
            self.totals[seat][name] = {}
        by_card = self.totals[seat][name]
        by_card[card] = by_card.get(card, 0) + amount

    def total(self, name: str, seat: int, card: str) -> float:
        return self.totals[seat][name].get(card, 0) if name in self.totals[seat] else 0

    def write(self, game: Any) -> None:
        for seat, own in enumerate(self.totals):
            for name, by_card in own.items():
                for card, amount in by_card.items():
                    Game.count(game, name, seat, amount, card=card)


def like_top(pile: Cards[Any]) -> list[Any]:
    """The cards that might as well have been on top: none, if anyone knows what is."""
    top = pile.marks[-1]
    if top & KNOWN or not isinstance(pile.cards[-1], str):
        return []
    return [pile.cards[at] for at in range(len(pile.marks)) if pile.marks[at] == top]


class Tally(Observer):
    def __init__(self, design: Design, seats: int) -> None:
        Observer.__init__(self, design, seats)
        self.held: list[dict[str, int]] = []
        self.gains = Observer(design, seats)

    def choose(self, game: Any, move: str) -> str:
        cards, seat, legal = self.cards, int(game.to_act), _legal_moves(game)
        offers: dict[str, int] = {}
        for one in legal:
            for card in dict.fromkeys(cards_named(cards, one)):
                offers[card] = offers.get(card, 0) + 1
        for card in cards_in(cards, game.view(seat), list(offers)):
            self.add("sights_", seat, card)
        for one in legal:
            if kind_of_move(cards, one) not in cards.choosing:
                continue
            for card in cards_named(cards, one):
                if offers[card] < len(legal):  # it is no choice if every move names the card
                    self.add("offers_", seat, card)
                    self.add("picks_", seat, card, int(one == move))
        for card in cards_used(cards, move):
            is_taken = kind_of_move(cards, move) in cards.taking
            self.add("takes_" if is_taken else "plays_", seat, card)
        return move

    def draw(self, pile: Cards[Any], to: Cards[Any]) -> None:
        seat, card = _owner(self.cards.own, to.name), pile.cards[-1]
        if seat >= 0 and isinstance(card, str) and is_card(self.cards, card):
            self.add(DRAWN_BY_LUCK, seat, card, int(len(like_top(pile)) > 1))
            self.add("draws_", seat, card, int(to.seers != 0))
            self.gains.add("takes_", seat, card, -int(_owner(self.cards.own, pile.name) != seat))

    def moved(self, game: Any) -> None:
        cards, is_over = self.cards, game._outcome is not None  # noqa: SLF001
        held: list[dict[str, int]] = [{} for _ in self.totals]
        for name, value in vars(game).items():
            if name not in cards.own:
                continue
            for seat, own in enumerate(cards_by_seat(cards, game, value)):
                for card in own:
                    held[seat][card] = held[seat].get(card, 0) + 1
                    if name in cards.hands or not (cards.hands or cards.is_market):
                        self.add("draws_", seat, card)
                        self.add("keeps_", seat, card, int(is_over and name in cards.hands))
        for seat, now in enumerate(held):
            for card, copies in now.items():
                if not self.held:
                    self.add("starts_", seat, card, copies)
                elif copies > self.held[seat].get(card, 0):
                    self.gains.add("takes_", seat, card, copies - self.held[seat].get(card, 0))
        if not self.held:
            self.gains = Observer(self.design, len(held))  # what was dealt was no gain
        self.held = held
        if is_over:
            self._add_gains()
            self.write(game)

    def _add_gains(self) -> None:
        """A card may be gained by a move that does not name it."""
        for seat, own in enumerate(self.gains.totals):
            for card, copies in own.get("takes_", {}).items():
                self.add("takes_", seat, card, max(copies - self.total("takes_", seat, card), 0))


class Lottery(Observer):
    """A seat's `LUCK` with a card is the copies that chance gave it, less those it was due. If it
    is made to want the card or to shun it, that is a half or minus a half."""

    def __init__(self, design: Design, seats: int) -> None:
        Observer.__init__(self, design, seats)
        self.kinds, self.has_begun = design.kinds or (), False

    def moved(self, game: Any) -> None:
        groups = self.design.groups
        if groups and not self.has_begun:
            for seat in range(len(self.totals)):
                for card in groups[game.rng.integers(len(groups))]:
                    self.add(LUCK, seat, card, int(game.rng.integers(2)) - 0.5)
        self.has_begun = True
        if game._outcome is not None:  # noqa: SLF001
            self.write(game)

    def choose(self, game: Any, move: str) -> str:
        cards, seat = self.cards, int(game.to_act)
        is_choice = kind_of_move(cards, move) in self.kinds and len(cards_named(cards, move)) == 1
        if is_choice or (cards.offers_one and self.kinds):
            options = self._options(game, move, is_choice)
            among = self._steered(game, options, move) if self.design.groups else []
            if not self.design.groups and self._is_lottery(game, options):
                among = list(options)
            if among:
                card = among[game.rng.integers(len(among))]
                move = options[card][game.rng.integers(len(options[card]))]
                self._add_luck(seat, card, among)
        if kind_of_move(cards, move) in self.kinds:
            for card in cards_named(cards, move):
                self.add("takes_", seat, card)
        return move

    def _options(self, game: Any, move: str, is_choice: bool) -> dict[str, list[str]]:
        """By card, the moves that are like the bot's own."""
        cards = self.cards
        options: dict[str, list[str]] = {}
        for one in _legal_moves(game):
            kind, named = kind_of_move(cards, one), cards_named(cards, one)
            if kind not in self.kinds:
                if cards.offers_one and (is_choice or one == move):
                    options.setdefault(NO_CARD, []).append(one)
            elif len(named) == 1 and (not is_choice or kind == kind_of_move(cards, move)):
                options.setdefault(named[0], []).append(one)
        return options

    def _is_lottery(self, game: Any, options: dict[str, list[str]]) -> bool:
        chances = [_chance(self.design, card) for card in options]
        return len(chances) > 1 and game.rng.random() < max(chances)

    def _steered(self, game: Any, options: dict[str, list[str]], move: str) -> list[str]:
        """The cards that the seat must take one of, unless it may make its own move."""
        seat = int(game.to_act)
        wanted = [card for card in options if self.total(LUCK, seat, card) > 0]
        wanted = [card for card in wanted if self.total("takes_", seat, card) < _ENOUGH]
        if wanted and game.rng.random() < _INSISTS:
            return wanted
        shunned = [card for card in options if self.total(LUCK, seat, card) < 0]
        is_shunned = any(move in options[card] for card in shunned)
        return [card for card in options if is_shunned and card not in shunned]

    def draw(self, pile: Cards[Any], to: Cards[Any]) -> None:
        seat, cards = _owner(self.cards.own, to.name), self.cards
        # A card that was bought is judged by that, and not again each time that it comes round.
        is_bought = cards.is_market and _owner(cards.own, pile.name) == seat
        if seat >= 0 and not is_bought and (like := like_top(pile)):
            self._add_luck(seat, pile.cards[-1], like)
            self.add("takes_", seat, pile.cards[-1])

    def _add_luck(self, seat: int, card: str, among: list[str]) -> None:
        if not self.design.groups:
            self.add(LUCK, seat, card)
            for other in among:
                self.add(LUCK, seat, other if isinstance(other, str) else NO_CARD, -1 / len(among))


def attach(game: Any) -> None:
    """To a game that is about to start, the observer that its knob asks for."""
    design, observer = vars(game)[OBSERVER], None
    if design:
        observer = (Tally if design.kinds is None else Lottery)(design, len(game.scores))
    game._observer = observer  # noqa: SLF001
    if game.box_ is not None:
        game.box_.observer = observer
