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

_INSISTS = 0.4  # the chance that a seat is made to take a card that it is to learn


@dataclass(frozen=True, eq=False)
class Design:
    """Of an experiment. With no `chances`, the cards are only counted."""

    cards: CardMoves
    kinds: tuple[str, ...] = ()  # of move, in which chance may choose the card
    chances: Mapping[str, float] = field(default_factory=dict)  # of that, if a card is on offer
    taught: tuple[str, ...] = ()  # cards that seats are made to take, in place of all that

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

    def like_top(self, pile: Cards[Any]) -> list[Any]:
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
            for card in (
                cards_named(cards, one) if kind_of_move(cards, one) in cards.choosing else ()
            ):
                if offers[card] < len(legal):  # it is no choice if every move names the card
                    self.add("offers_", seat, card)
                    self.add("picks_", seat, card, int(one == move))
        for card in cards_used(cards, move):
            self.add(
                "takes_" if kind_of_move(cards, move) in cards.taking else "plays_", seat, card
            )
        return move

    def draw(self, pile: Cards[Any], to: Cards[Any]) -> None:
        seat, card = _owner(self.cards.own, to.name), pile.cards[-1]
        if seat >= 0 and isinstance(card, str) and is_card(self.cards, card):
            self.add(DRAWN_BY_LUCK, seat, card, int(len(self.like_top(pile)) > 1))
            self.add("draws_", seat, card, int(to.seers != 0))
            self.gains.add("takes_", seat, card, -int(_owner(self.cards.own, pile.name) != seat))

    def moved(self, game: Any) -> None:
        cards, is_over = self.cards, game._outcome is not None  # noqa: SLF001
        held: list[dict[str, int]] = [{} for _ in self.totals]
        for name, value in vars(game).items():
            for seat, own in enumerate(
                cards_by_seat(cards, game, value) if name in cards.own else []
            ):
                for card in own:
                    held[seat][card] = held[seat].get(card, 0) + 1
                    if name in cards.hands or not (cards.hands or cards.is_market):
                        self.add("draws_", seat, card)
                        self.add("keeps_", seat, card, int(is_over and name in cards.hands))
        for seat, own in enumerate(held):
            for card, copies in own.items():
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
    """A seat's `LUCK` with a card is the copies that chance gave it, less those it was due."""

    def choose(self, game: Any, move: str) -> str:
        cards, seat = self.cards, int(game.to_act)
        is_choice = (
            kind_of_move(cards, move) in self.design.kinds and len(cards_named(cards, move)) == 1
        )
        if is_choice or (cards.offers_one and self.design.kinds):
            options = self._options(game, move, is_choice)
            card = self._taught(game, options) if self.design.taught else self._lot(game, options)
            if card is not None:
                move = options[card][game.rng.integers(len(options[card]))]
        for card in (
            cards_named(cards, move) if kind_of_move(cards, move) in self.design.kinds else ()
        ):
            self.add("takes_", seat, card)
        return move

    def _options(self, game: Any, move: str, is_choice: bool) -> dict[str, list[str]]:
        """By card, the moves that are like the bot's own."""
        cards = self.cards
        options: dict[str, list[str]] = {}
        for one in _legal_moves(game):
            kind, named = kind_of_move(cards, one), cards_named(cards, one)
            if kind not in self.design.kinds:
                if cards.offers_one and (is_choice or one == move):
                    options.setdefault(NO_CARD, []).append(one)
            elif len(named) == 1 and (not is_choice or kind == kind_of_move(cards, move)):
                options.setdefault(named[0], []).append(one)
        return options

    def _lot(self, game: Any, options: dict[str, list[str]]) -> str | None:
        offered = list(options)
        if len(offered) < 2 or game.rng.random() >= max(_chance(self.design, c) for c in offered):
            return None
        card = offered[game.rng.integers(len(offered))]
        self._add_luck(int(game.to_act), card, offered)
        return card

    def _taught(self, game: Any, options: dict[str, list[str]]) -> str | None:
        seat, taught = int(game.to_act), self.design.taught
        new = [card for card in options if card in taught and not self.total("takes_", seat, card)]
        return new[game.rng.integers(len(new))] if new and game.rng.random() < _INSISTS else None

    def draw(self, pile: Cards[Any], to: Cards[Any]) -> None:
        seat, cards = _owner(self.cards.own, to.name), self.cards
        # A card that was bought is judged by that, and not again each time that it comes round.
        is_bought = cards.is_market and _owner(cards.own, pile.name) == seat
        if seat >= 0 and not is_bought and (like := self.like_top(pile)):
            self._add_luck(seat, pile.cards[-1], like)
            self.add("takes_", seat, pile.cards[-1])

    def _add_luck(self, seat: int, card: str, among: list[str]) -> None:
        self.add(LUCK, seat, card)
        for other in among:
            self.add(LUCK, seat, other if isinstance(other, str) else NO_CARD, -1 / len(among))

    def moved(self, game: Any) -> None:
        if game._outcome is not None:  # noqa: SLF001
            self.write(game)


def attach(game: Any) -> None:
    """To a game that is about to start, the observer that its knob asks for."""
    design, observer = vars(game)[OBSERVER], None
    if design:
        observer = (Lottery if design.chances else Tally)(design, len(game.scores))
    game._observer = observer  # noqa: SLF001
    if game.box_ is not None:
        game.box_.observer = observer
