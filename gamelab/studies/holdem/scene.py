"""The table for hold'em."""

import re

from markupsafe import Markup

from gamelab.engine.table import Data, Table
from gamelab.games.arena import read_amount
from gamelab.runs.wording import counted
from gamelab.sittings.events import Event
from gamelab.sittings.parts import Area, Entry, Part, box, card, labelled, result, zone
from gamelab.sittings.scene import Scene, plain
from gamelab.sittings.table_config import TableConfig
from gamelab.studies.holdem.hands import best_five, name_of

_RAISE = re.compile(r"(?:raise |raise to |bet )?(\d+|\d{1,3}(?:,\d{3})+)")


def settled(before: Table, action: str, after: Table) -> list[Data]:
    """The hands that a move ended: several, if blinds put a seat all in. A fold shows no cards."""
    return [
        hand if hand["showdown"] else hand | {"hole": None} for hand in after.snapshot()["settled"]
    ]


class HoldemScene(Scene):
    name = "Hold'em"
    has_cards = True
    commands = {"all in": "put in every chip that you have"}

    # In words

    def worded(self, action: str) -> str:
        return _in_words(action, self.view, self.seat)

    def said(self, event: Event) -> str:
        return f"{self.who(event.seat)}: {_in_words(event.action, event.before, event.seat)}"

    def tell(self, event: Event) -> list[str]:
        before, after, lines = event.before, event.after, [self.said(event)]
        for hand in event.witnessed:
            lines.append(self._verdict(hand, event))
            if hand["showdown"]:
                lines[-1] += f" Board {plain(hand['board'])}; {self.each(hand['hole'])}."
        if not event.witnessed and (new := after["board"][len(before["board"]) :]):
            lines.append(f"The {after['street']}: {plain(new)}")
        return lines

    def _verdict(self, hand: Data, event: Event | None) -> str:
        winner, start = hand["winner"], f"Hand {hand['hand']}: "
        if event is None or hand["hand"] > event.before["hand"]:
            start += "the blinds leave a player all in, so it is dealt out. "
        if not hand["showdown"]:
            folds, wins = self.does(1 - winner, "fold"), self.does(winner, "win")
            return f"{start}{folds}. {wins} {hand['won']:,}."
        names = [name_of(hole + hand["board"]) for hole in hand["hole"]]
        if winner is None:
            return f"{start}Both have {names[0]}, so the pot is split."
        beaten = (
            "and the better other cards" if len(set(names)) == 1 else f"against {names[1 - winner]}"
        )
        return f"{start}{self.does(winner, 'win')} {hand['won']:,} with {names[winner]}, {beaten}."

    def _heading(self) -> str:
        view = self.view
        return "Hand {} of {}, blinds {}/{}".format(view["hand"], view["hands"], *view["blinds"])

    def facts(self) -> list[tuple[str, object]]:
        view, stacks = self.view, ("stacks", self.each(self.view["stacks"]))
        if self.sitting.over:
            return [stacks]
        return [
            ("table", f"{self._heading()}; {self.whose(view['button'])} button"),
            stacks,
            ("board", view["board"]),
            ("your cards", view["hole"]),
            ("pot", view["pot"]),
            (f"{view['street']} bets", self.each(view["bets"])),
            ("to call", view["to_call"]),
        ]

    def prompt(self) -> str:
        raises = sum(move.startswith("raise") for move in self.moves())
        return f"{super().prompt()}, or any raise between" if raises > 1 else super().prompt()

    def outcome(self) -> str:
        stacks, winner = self.view["stacks"], self.view["winner"]
        hands = counted(self.view["hand"], "hand")
        if winner is None:
            return f"A draw: the stacks are level after {hands}."
        how = f"{stacks[winner]:,} chips to {min(stacks):,}" if min(stacks) else "every chip"
        return f"{self.does(winner, 'win')} the match, with {how} after {hands}."

    # By clicks

    def play(self, action: str) -> None:
        if "".join(action.lower().replace("-", " ").split()) == "allin":
            raises = [move for move in self.moves() if move.startswith("raise")]
            action = raises[-1] if raises else "call"
        elif amount := _RAISE.fullmatch(" ".join(action.lower().split())):
            action = f"raise {amount[1].replace(',', '')}"
        super().play(action)

    def layout(self) -> list[Part]:
        view, recent = self.view, self.sitting.recent
        hands = [(hand, event) for event in recent for hand in event.witnessed]
        if not hands and view["last_hand"] and not self.sitting.events:  # the first deal settled it
            hands = [(view["last_hand"], None)]  # type: ignore[list-item]
        parts: list[Part] = [self._result(*one) for one in hands]
        if self.sitting.over:
            stacks = self.each(f"{stack:,}" for stack in view["stacks"])
            return [*parts, box("middle", f"Stacks: {stacks}")]
        board = [card(name, "medium") for name in view["board"]]
        board += [box("card medium slot")] * (5 - len(board))
        pot = labelled("pot", box("verdict", f"{view['pot']:,}"))
        return [
            *parts,
            box("middle", self._heading()),
            self._seat(1 - self.seat, [card(None)] * 2),
            box("own", zone(view["street"], *board), pot),
            self._seat(self.seat, [card(name, "medium") for name in view["hole"]]),
        ]

    def _seat(self, seat: int, hole: list[Markup]) -> Markup:
        view = self.view
        stack, bet = view["stacks"][seat], view["bets"][seat]
        notes = [f"{stack:,} chips" if stack else "all in"]
        if bet:
            notes.append(f"bet {bet:,}")
        if view["button"] == seat:
            notes.append("button")
        own = [one for one in self.sitting.recent if one.seat == seat != self.seat]
        if own and own[-1].before["hand"] == view["hand"]:
            notes.append(f"last move: {_in_words(own[-1].action, own[-1].before, seat)}")
        about = box("zone", box("name", self.who(seat)), " · ".join(notes))
        return box("seat", box("cards", *hole), about)

    def _result(self, hand: Data, event: Event | None) -> Markup:
        if not hand["showdown"]:
            return result(self._verdict(hand, event))
        winner = hand["winner"]
        best = [] if winner is None else best_five(hand["hole"][winner] + hand["board"])

        def drawn(names: list[str]) -> list[Markup]:
            return [card(name, "small marked" if name in best else "small") for name in names]

        holes = (
            zone(f"{self.who(seat)}: {name_of(hole + hand['board'])}", *drawn(hole))
            for seat, hole in enumerate(hand["hole"])
        )
        board = zone("board", *drawn(hand["board"]))
        return result(self._verdict(hand, event), box("seat", board, *holes))

    def controls(self) -> list[Part]:
        keys = [self.key(move, self.worded(move).capitalize()) for move in self.moves()]
        entry = Entry("or type raise to 77, and Enter", self.enter)
        return [Area("keys", keys), Area("keys", [entry, *self.hint_key()])]


def _in_words(action: str, view: Data, seat: int) -> str:
    """`view` is from just before the move."""
    verb, *amount = action.lower().split()
    stack, bets = view["stacks"][seat], view["bets"]
    if verb == "call":
        owed = min(bets[1 - seat] - bets[seat], stack)
        return f"call {owed:,}, all in" if owed == stack else f"call {owed:,}"
    if verb == "raise":
        total = read_amount(amount[0], stack + bets[seat])
        if total == stack + bets[seat]:
            return f"all in, for {total:,}"
        return f"raise to {total:,}" if max(bets) else f"bet {total:,}"
    return verb


TABLE_CONFIG = TableConfig(HoldemScene, opponent="equity")
