"""Lien's table. Totals and refusals come from the rules themselves."""

from functools import partial
from itertools import pairwise
from pathlib import Path

from markupsafe import Markup

from gamelab.backends.kernels.table import KernelTable
from gamelab.engine.cards import DIAMONDS, NAMES, of_suit, rank, read_card, suit
from gamelab.engine.knobs import Setting
from gamelab.engine.table import Data
from gamelab.games.lien import narration, rules
from gamelab.games.lien.best_chains import may_try_a_chain
from gamelab.inputs.errors import IllegalAction
from gamelab.jit.machine import members
from gamelab.sittings.events import Event
from gamelab.sittings.parts import Area, Button, Part, box, card, cards, face, pretty, titled, zone
from gamelab.sittings.scene import Scene, plain
from gamelab.sittings.sitting import Sitting
from gamelab.sittings.table_config import TableConfig
from gamelab.studies.lien.preview import preview

_ASKS = {
    "start": "Your turn. Stay, or walk away with what you have.",
    "action": "Play a card, hold one, or cash a chain.",
    "break_through": "You broke through: act again, or pass.",
    "discard": "Your hand is over the limit: discard a card.",
}


def jobs_done(
    before: KernelTable, action: str, after: KernelTable
) -> tuple[str, list[tuple[int, str, str]]]:
    """What the move's cards did, and then each face that acted, with its owner. All is face up."""
    job, table = narration.made(before, action)
    if not narration.opens_a_turn(table, after):
        return job, []
    seat = int(table.state.to_act)
    raising = members(int(table.state.seats[seat].board) & of_suit(DIAMONDS))
    acts = [
        (NAMES[face], f"raise {rules.face_value(table.knobs, rank(face), DIAMONDS)} this turn")
        for face in raising
    ]
    acts += [(face, done) for face, done, _ in narration.board_acts(table)]
    return job, [(seat, *act) for act in acts]


class LienScene(Scene):
    table: KernelTable
    has_cards = True
    stylesheet = Path(__file__).with_name("table.css")
    unsaid = ("may_walk",)
    commands = {"total 9S 9H 4H": "what a chain would do, without cashing it"}

    def __init__(self, sitting: Sitting) -> None:
        super().__init__(sitting)
        self.line: list[str] = []  # the cards chosen so far, in order
        self.always_stay = False

    @property
    def me(self) -> Data:
        return self.view["seats"][self.seat]

    @property
    def rival(self) -> Data:
        return self.view["seats"][1 - self.seat]

    def gold(self, chips: float) -> str:
        worth = gold(chips, self.sitting.buy_in or 0, self.setting)
        return f"{worth:,.2f}".rstrip("0").rstrip(".") + " gold"

    # In words

    def terms(self) -> str:
        buy_in = self.gold(self.setting["chips"])
        return f"{super().terms()} · buy-in {buy_in}, so a chip is {self.gold(1)}"

    def tell(self, event: Event) -> list[str]:
        verb, (job, acts) = event.action.replace(",", " ").split()[0].lower(), event.witnessed
        hidden = verb == "hold" and event.seat != self.seat
        said = f"{self.who(event.seat)}: hold a card" if hidden else self.said(event)
        lines = [] if verb == "stay" else [f"{said} — {job}" if job else said]
        lines += [f"{self._whose(seat)} {face} acts — {job}" for seat, face, job in acts]
        changes = self._changes(event)
        if acts and changes:  # which are those of the move and of every face together
            lines.append(f"In all: {changes}")
        elif lines and changes:
            lines[-1] += f" · {changes}"
        elif changes:
            lines.append(f"{self._whose(event.seat)} turn: {changes}")
        return lines

    def _whose(self, seat: int) -> str:
        return "Your" if self.who(seat) == "You" else self.whose(seat)

    def _changes(self, event: Event) -> str:
        notes = []
        for seat, old in enumerate(event.before["seats"]):
            new, mine = event.after["seats"][seat], seat == self.seat
            whose = "your" if mine else "their"
            if (gain := _chips(new) - _chips(old)) and mine:
                notes.append(f"you {'gain' if gain > 0 else 'lose'} {abs(gain)}")
            for laid in ("guards", "raises"):
                if (total := _total(new[laid])) != _total(old[laid]):
                    notes.append(f"{whose} {laid} {total or 'gone'}")
            notes += [f"{whose} {name} is out" for name in old["board"] if name not in new["board"]]
            if mine and (drawn := [name for name in new["hand"] if name not in old["hand"]]):
                notes.append(f"you draw {' '.join(drawn)}")
        if event.after["phase"] == "break_through":
            notes.append("break-through")
        return " · ".join(notes)

    def facts(self) -> list[tuple[str, object]]:
        facts: list[tuple[str, object]] = []
        for seat in (1 - self.seat, self.seat):
            own, mine = self.view["seats"][seat], seat == self.seat
            chips = f"stack {own['stack']}, take pile {own['take_pile']} ({self.gold(_chips(own))})"
            facts += [(self.who(seat), chips), ("  board", own["board"])]
            for laid in ("guards", "raises"):
                stacks = [f"{one['value']} ({plain(one['cards'])})" for one in own[laid]]
                facts.append((f"  {laid}", stacks))
            if own["face_raise"]:
                facts.append(("  this turn", f"+{own['face_raise']} from the board"))
            facts += [(f"  {p}", own[p] if mine else ["?"] * own[p]) for p in ("hold", "hand")]
        return [fact for fact in facts if fact[1]] + [("Table", self._middle())]

    def _middle(self) -> str:
        turn = (self.view["turn"] + 1) // 2
        return f"turn {turn}, deck {self.view['deck']}, discards {len(self.view['discards'])}"

    def prompt(self) -> str:
        phase = self.view["phase"]
        if phase == "start":
            return f"Your turn: stay (or just Enter), or walk with {self.gold(_chips(self.me))}."
        if phase == "action" and self.me["hand"]:
            forms = "play 9S, play 9S at KH, hold 4H or chain 9S 9H 4H"
            return f"{self._ask()} Write it like {forms}."
        return self._ask()

    def _ask(self) -> str:
        stuck = self.view["phase"] == "action" and not self.sitting.refusal("pass")
        return "You have nothing to play: pass." if stuck else _ASKS[self.view["phase"]]

    def answer(self, line: str) -> str | None:
        word, *names = line.lower().replace(",", " ").split() or [""]
        if not word and self.view["phase"] == "start":
            self.play("stay")
            return ""
        if word != "total":
            return None
        chosen = [NAMES[read_card(name, IllegalAction)] for name in names]
        if not chosen:
            raise IllegalAction("total needs the cards, like total 9S 9H 4H.")
        if not self._options(chosen):
            raise IllegalAction(self.sitting.refusal(_move(chosen)))
        seen = preview(self.table, chosen)
        return f"{seen.brief}: {seen.how}. {seen.warning}".strip()

    def enter(self, text: str) -> None:
        self.play("walk" if text.lower().split()[:2] == ["walk", "away"] else text)

    def outcome(self) -> str:
        rival, chips = self.who(1 - self.seat), _chips(self.me)
        walker = self.sitting.events[-1].seat if self.sitting.events else self.seat
        verdict = {
            "broke": f"{rival} is broke. You win!" if chips else f"You are broke. {rival} wins.",
            "walk": "You walk away." if walker == self.seat else f"{rival} walks away.",
            "cap": "The turn cap ends the sitting.",
            "stall": "The sitting has stalled.",
        }[self.table.row()["end"]]
        net = chips - self.setting["chips"]
        change = f"{self.gold(abs(net))} {'up' if net > 0 else 'down'}" if net else "even"
        return f"{verdict} Your {chips} chips cash out at {self.gold(chips)}: {change}."

    # By clicks

    def play(self, action: str) -> None:
        self.sitting.play(action)
        self.line = []
        if self.always_stay and self.view["phase"] == "start":
            self.sitting.play("stay")

    def hint(self) -> None:
        super().hint()
        self.line = self.hinted.partition(" at ")[0].split()[1:]

    def choose(self, name: str) -> None:
        if name in self.line:
            del self.line[self.line.index(name) :]
        elif self._extends(name):
            self.line.append(name)
        elif len(self.line) > 1:
            self.notice = pretty(self.sitting.refusal(_move([*self.line, name])))
        else:
            self.line = [name]

    def _may_chain(self) -> bool:
        me = self.table.observe(self.seat).me
        return self.view["phase"] != "discard" and bool(may_try_a_chain(self.table.knobs, me))

    def _extends(self, name: str) -> bool:
        if not self._may_chain() or len(self.line) >= self.setting["max_chain"]:
            return False
        line = [NAMES.index(one) for one in [*self.line, name]]
        return all(rules.follows(*pair) for pair in pairwise(line))

    def _toggle_staying(self) -> None:
        self.always_stay = not self.always_stay
        if self.always_stay and self.view["phase"] == "start":
            self.play("stay")

    def _options(self, line: list[str]) -> list[str]:
        """The legal ways to play these cards."""
        moves = [_move(line), *(f"{_move(line)} at {aim}" for aim in self.rival["board"])]
        return [move for move in moves if not self.sitting.refusal(move)]

    def layout(self) -> list[Part]:
        rival, room = self.rival, self.setting["hold_size"] - len(self.me["hold"])
        hidden = [zone(part, *[card(None)] * rival[part]) for part in ("hold", "hand")]
        slots = [box("card medium slot")] * min(room, 5)
        hold = titled("your hold", Area("cards", [*map(self._card, self.me["hold"]), *slots]))
        hand = titled("your hand", Area("cards", [*map(self._card, self.me["hand"])]))
        return [
            box("seat", self._purse(1 - self.seat), *self._laid(rival), *hidden),
            box("middle", self._middle()),
            box("seat", self._purse(self.seat), *self._laid(self.me)),
            Area("own", [hold, hand]),
        ]

    def _purse(self, seat: int) -> Markup:
        own = self.view["seats"][seat]
        total = sum(map(_chips, self.view["seats"]))
        piles = [
            box("pile", box(f"chip {part}", own[part]), box("label", part.replace("_", " ")))
            for part in ("stack", "take_pile")
        ]
        share = Markup(f'<div style="width:{_chips(own) / total:.1%}"></div>')
        worth = box("worth", box("name", self.who(seat)), self.gold(_chips(own)), box("bar", share))
        return box("purse", worth, *piles)

    def _laid(self, own: Data) -> list[Markup]:
        zones = [zone("board", *map(self._standing, own["board"]))]
        for laid, extra in (("guards", 0), ("raises", own["face_raise"])):
            stacks = [
                box("laid", *map(card, s["cards"]), box("badge", s["value"])) for s in own[laid]
            ]
            if extra:
                stacks.append(box("aside", f"+{extra} this turn"))
            zones.append(zone(f"{laid} {_total(own[laid]) + extra or ''}", *stacks))
        return zones

    def _standing(self, name: str) -> Markup:
        number = NAMES.index(name)
        worth = rules.face_value(self.table.knobs, rank(number), suit(number))
        return box("laid", card(name), box("badge", worth))

    def _card(self, name: str) -> Button:
        style = f"card medium job {name[-1]}"
        if name in self.line:
            style += f" chosen nth-{self.line.index(name) + 1}"
        elif self.line and self._extends(name):
            style += " fits"
        live = self.view["phase"] not in ("start", "over")
        return Button(face(name), partial(self.choose, name) if live else None, style, name)

    def controls(self) -> list[Part]:
        phase, said = self.view["phase"], box("ask", self._ask())
        text = "Offer walking away" if self.always_stay else "Always stay"
        button = Button(text, self._toggle_staying, "quiet apart")
        staying = [button] if self.setting["may_walk"] else []
        if phase == "start":
            walk = self.key("walk", f"Walk away with {self.gold(_chips(self.me))}", "quiet")
            stay = self.key("stay", "Stay", "main")
            return [said, Area("keys", [stay, *staying, walk])]
        if self.line:
            keys, said = self._chosen()
            keys.append(Button("Clear", self.line.clear, "quiet"))
        else:
            keys = [] if self.sitting.refusal("pass") else [self.key("pass", "Pass")]
            if self._may_chain():
                said = box("ask", self._ask(), " Click cards in order to lay a chain.")
        return [said, Area("keys", [*keys, *self.hint_key(), *staying])]

    def _chosen(self) -> tuple[list[Button], Markup]:
        line, first = self.line, self.line[0]
        if self.view["phase"] == "discard" and first in self.me["hand"]:
            key = self.key(f"discard {first}", pretty(f"Discard {first}"), "main")
            return [key], box("ask", self._ask())
        seen = preview(self.table, line)
        brief, how, warnings = seen.brief, seen.how, [seen.warning]
        keys: list[Button] = []
        for move in self._options(line):
            aim, verb = move.partition(" at ")[2], "Play" if len(line) == 1 else "Cash the chain"
            text = pretty(f"Aim at {aim}") if aim else f"{verb}: {brief}"
            if aim and (short := self._short_of(aim, seen.landed)):
                text, warnings = f"{text} (falls short)", [*warnings, short]
            keys.append(self.key(move, text, "" if keys else "main"))
        if len(line) == 1 and not self.sitting.refusal(f"hold {first}"):
            keys.append(self.key(f"hold {first}", "Hold face down"))
        if not keys:
            why = self.sitting.refusal(_move(line)).partition(": ")[2]
            how = f"{how}. Not yet: {pretty(why)}" if len(line) > 1 else pretty(why)
        warning = box("warning", pretty(" ".join(warnings).strip()))
        total = [box("total", brief)] if keys or len(line) > 1 else []
        return keys, box("ask", cards(line), *total, box("how", how, warning))

    def _short_of(self, aim: str, landed: int | None) -> str:
        """A warning, if a take that is aimed at this face cannot knock it off."""
        needed = rules.value(self.table.knobs, NAMES.index(aim))
        if landed is None or landed >= needed:
            return ""
        return f"An aim at {aim} falls short: it needs {needed}, and {landed} lands."


def _move(line: list[str]) -> str:
    return " ".join(["play" if len(line) == 1 else "chain", *line])


def _chips(seat: Data) -> int:
    return seat["stack"] + seat["take_pile"]


def _total(laid: list[Data]) -> int:
    return sum(stack["value"] for stack in laid)


def gold(chips: float, buy_in: float, setting: Setting) -> float:
    """A chip cashes out at the buy-in divided by a starting stack."""
    return chips * buy_in / setting["chips"]


TABLE_CONFIG = TableConfig(
    LienScene,
    # The characters of the write-up, each with the style that it gives them.
    challengers={"Earl": "turtle", "Hattie Mae Pruitt": "builder", "Pleasant Hawkins": "board"},
    knobs={"may_walk": True},  # off in a sweep, as bots never walk
    buy_in=300,
    gold=gold,
)
