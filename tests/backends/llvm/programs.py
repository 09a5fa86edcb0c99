"""Random programs over all that compiles. Each is a function that one game in five calls."""

# ruff: noqa: E501 (the grammar is a table)

import random
import runpy
from contextlib import closing
from string import Formatter

from gamelab.backends.llvm.state import Stopped
from gamelab.backends.python.rulebook import PlainRulebook
from gamelab.games import rulebook

# For each type, the ways to make one. A field is a smaller expression, or statement, of its type.
GRAMMAR = {
    "int": """
        a | b | n | m | 0 | 1 | 2 | 7 | -3 | u.life | w.life | game.turn
        ({int} + {int}) | ({int} - {int}) | ({int} * {int} % 97) | ({int} // 3) | ({int} % -4)
        ({int} & {int}) | ({int} ^ 5) | ({int} >> 1) | (-{int}) | (~{int}) | abs({int})
        ({bool} + {bool}) | ({int} if {bool} else {int}) | ({int} or {int}) | ({int} and {int})
        len({sized}) | sum({ints}) | sum({ints}, {int}) | max({ints}, default=0) | min({int}, {int})
        min({ints}, key={key}, default=1) | max({int}, {int}, {int}) | next(iter({ints}), {int})
        next((x for x in {ints} if x > {int}), -1) | next(it, 9) | {list}.count({int})
        ({list} + [1])[-1] | {dict}.get({int}, {int}) | d.setdefault({int}, {int}) | d.pop({int}, 0)
        {counter}[{int}] | {counter}.total() | round({float}) | int({float}) | math.floor({float})
        rng.integers(1, 7) | rng.choice({list} + [0]) | bump({int}) | {key}({int}) | (m := {int})
        {card}.rank | {card}.worth | {card}.pay(d) | {card}.effect(u) | {unit}.damage() | u.shield
        {unit}.hurt({int}).life | effects[{text}[:0] + "hit"]({int}) | Suit({bool} + 1).value
        fact({int} % 5) | int(TABLE[{int} % 2][1]) | spelt({int}) | divmod({int}, 3)[1] | kind({any})
        (xs.pop() if xs else 0) | Spot({int}, 2).x | ({int}).bit_count() | sum(s) | sorted(s)[:1].count(1)
    """,
    "float": """
        0.5 | -0.0 | 2.0 | ({int} / 4) | ({float} + {int}) | ({float} * 0.1) | abs({float})
        (-{float}) | rng.random() | sum(x * 0.1 for x in {ints}) | math.sqrt(abs({int}))
        ({float} // 2) | ({float} % 1.5) | (abs({float}) ** 0.5) | max({float}, {int}) | float({int})
    """,
    "bool": """
        True | False | ({int} < {int}) | ({int} >= {float}) | ({int} < {int} <= {int}) | (not {any})
        ({any} == {any}) | ({any} != {any}) | ({text} <= {text}) | ({list} > {list}) | (u is w)
        ({int} in {ints}) | ({int} not in {sized}) | ({card} > {card}) | ({card} <= {card})
        ({card} in cards) | ({card} is {card}) | ({list} is xs) | ({any} is None) | ({unit} == w)
        any(x > {int} for x in {ints}) | all({ints}) | isinstance({any}, (int, list)) | bool({any})
        ({counter} <= {counter}) | ({counter} == {counter}) | ({dict} == d) | (rng.integers(6) > 2)
        ((TABLE[0][{int} % 2] > 0) + (TABLE[1][0] > 0) == 2) | hasattr({unit}, "life")
        (u.hurt == w.hurt) | ({bool} and {bool}) | {text}.startswith("a") | (Spot(a, b) == ({int}, b))
    """,
    "text": """
        "a" | "wood" | "" | t | str({int}) | ({text} + {text})[:9] | {text}.upper() | {card}.name
        "-".join(str(x) for x in {ints})[:9] | "".join(map(str, {list}))[:9] | repr({float})
        f"{{a:+d}}{{t!r}}"[:9] | ("%d" % {int}) | {text}[::-1] | max({text}, {text})
    """,
    "list": """
        xs | xs | ys | u.bag | [] | [{int}, {int}] | list({ints}) | [*{ints}, {int}] | {list}.copy()
        ({list} + {list})[:40] | ({list} * 2)[:40] | {list}[{int} :] | {list}[: {int} : -1]
        sorted({ints}) | sorted({ints}, key={key}, reverse={bool}) | sorted({{x % 5 for x in {ints}}})
        [{int} + x for x in {ints} if {bool}] | [x * y for x in {ints} for y in range(2)][:40]
        [f() for f in [lambda: x for x in {ints}]] | copy.copy({list}) | copy.deepcopy(GRID)[1]
        [x + y for x, y in {pairs}] | [one.rank for one in sorted(cards)] | list(range(-9, 30, 2))
    """,
    "ints": """
        {list} | {list} | xs | it | tuple({list}) | range({int} % 6) | range(5, {int} % 4, -2) | {dict}
        reversed({list}) | (x + n for x in {ints}) | (x for x in {ints} if x not in ys) | d.values()
        map({key}, {ints}) | filter({key}, {ints}) | filter(None, {ints}) | alive({list}) | d.keys()
        iter({ints}) | {counter}.elements() | {counter} | (x - y for x, y in {pairs}) | Bag({list})
    """,
    "pairs": """
        enumerate({ints}) | enumerate({ints}, start={int}) | zip({ints}, {ints}) | {dict}.items()
        d.items() | zip(xs, xs, strict=True) | {counter}.most_common() | {counter}.most_common(2)
        iter(enumerate({ints}, 1)) | iter(zip({ints}, {ints})) | reversed(list({pairs}))
        itertools.combinations({list}[:4], 2) | itertools.product({list}[:2], (0, 1))
    """,
    "dict": """
        d | d | {{{int}: {int}}} | dict({pairs}) | {{x: n for x in {ints}}} | {{**{dict}, 1: {int}}}
        {dict}.copy() | dict.fromkeys({ints}, 1) | copy.deepcopy({dict}) | dict({counter}) | big
    """,
    "counter": """
        c | c | Counter({ints}) | Counter({dict}) | ({counter} + {counter}) | ({counter} - {counter})
        {counter}.copy()
    """,
    "card": """
        ACE | Card({int} % 4) | Card({int} % 3, {text}) | (cards + [ACE])[{int} % 2 - 1]
        copy.copy({card}) | max(cards + [ACE]) | {card}.raised({int})
    """,
    "unit": "u | w | Unit({int}) | Axe({int}) | copy.copy({unit}) | copy.deepcopy({unit})",
    "key": "abs | bump | u.plus | (lambda x: -x) | (lambda x: x % 3 + n) | fact_of",
    "sized": "{list} | {dict} | {counter} | s | d.values() | d.keys() | range(a) | Bag({list})",
    "any": """
        {int} | {float} | {bool} | {text} | {list} | {dict} | {counter} | None | {card} | s | Suit.CUPS
        ({int}, {text}) | Spot({int}, 0) | frozenset(s)
    """,
    "statement": """
        n = {int} | m = {int} | n += {int} | t = {text} | ys = {list} | out.append({any})
        out.append({int}) | out.append({list}[:]) | xs[:0] or xs.append({int} % 9) if len(xs) < 9 else 0
        ys = ys[:20] + [{int}] | ys.extend(x for x in {list}[:5] if x not in ys) | xs.reverse()
        xs.sort(key={key}) | rng.shuffle(xs) | xs.insert({int}, 3) if len(xs) < 9 else xs.pop(0)
        if xs: xs[{int} % len(xs)] -= 1 | if 2 in xs: xs.remove(2) | n, m = m, {int} | w = {unit}
        n, *ys = {list} + [1] | *ys, n, m = [{int}, *{ints}, 2] | (n, m), t = Spot(m, n), {text}
        d[{int}] = {int} | d[1] = d.get(1, 0) + 1 | d.update({dict}) | if 3 in d: del d[3] | d.clear()
        big[{int}] = {int} | big.pop({int}, 0) | out.append(big.get({float})) | s.update({ints})
        s.add({int}) | s.discard({int}) | c[{int}] += 1 | c.update({list}) | c.subtract({list})
        c -= {counter} | c += Counter({list}) | del c[{int}] | it = iter({ints}) | u.shield -= {int}
        u.life += {int} | w.bag.append({int}) if len(w.bag) < 9 else 0 | cards.append({card})
        game.log(f"{{bump(1)}} {{u}}") | game.log("got " + str({int})) | u.log({int}) | game.turn += 1
        if {bool}:\\n{block}\\nelse:\\n{block} | if {bool}:\\n{block}
        for x in {ints}:\\n{block}\\n    out.append(x) | for x, y in {pairs}:\\n{block}\\n    n += y - x
        for x in {ints}:\\n    if {bool}: break\\n{block}\\nelse:\\n{block}
        while game.turn < 4:\\n    game.turn += 1\\n    if {bool}: continue\\n{block}
        match {any}:\\n    case [n, *ys]:\\n        pass\\n    case (int(m), str(t)) if {bool}:\\n        n = 1
        match {any}:\\n    case 0 or 1 or None:\\n        n = 5\\n    case Card(m, name="a") or {{1: m}}:\\n        n = m
    """,
}
_TEMPLATES = {
    kind: [
        one.strip().replace("\\n", "\n")
        for line in text.strip().splitlines()
        for one in line.split(" | ")
    ]
    for kind, text in GRAMMAR.items()
}

HEAD = """
import copy, enum, functools, itertools, math
from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple
import numpy as np
import gamelab as gl

GRID, TABLE = [[0, 1], [2, 3]], np.array([[1, 0], [3, 4]])
class Suit(enum.Enum):
    CUPS, COINS = 1, 2
class Spot(NamedTuple):
    x: int
    y: int
def heal(unit):
    unit.life += 1
    return unit.life
@functools.total_ordering
@dataclass(frozen=True)
class Card:
    rank: int
    name: str = "a"
    effect: object = field(default=heal, repr=False)
    def __lt__(self, other): return self.rank < other.rank
    @property
    def worth(self): return 2 * self.rank
    def raised(self, by): return Card((self.rank + by) % 5, self.name)
    def pay(self, purse):
        purse[1] = purse.get(1, 0) + self.rank
        return purse[1]
ACE = Card(1)
@dataclass
class Unit:
    life: int
    bag: list = field(default_factory=list, compare=False)
    def __post_init__(self): self._shield = 3
    @property
    def shield(self): return self._shield
    @shield.setter
    def shield(self, value): self._shield = max(value, 0)
    def damage(self): return 1
    def plus(self, more): return self.life + more
    def log(self, more): self.life += more
    def hurt(self, by):
        self.life -= by
        return self
class Sharp(Unit):
    def damage(self): return super().damage() + 2
class Heavy(Unit):
    def damage(self): return super().damage() * 10
class Axe(Sharp, Heavy): pass
class Bag:
    def __init__(self, items): self.items = items
    def __len__(self): return len(self.items)
    def __iter__(self): yield from self.items
def alive(items):
    for at in range(len(items)):
        if at < len(items) and items[at] > 0:
            yield items[at]
def fact(n): return 1 if n < 2 else n * fact(n - 1)
def fact_of(n): return fact(n % 4)
@functools.cache
def spelt(n): return len(np.base_repr(n, 3))
def kind(value):
    match value:
        case bool() | None: return 0
        case int(n) | [n, _] | Spot(x=n): return n if isinstance(n, int) else 1
        case Suit.CUPS | "a": return 2
        case _: return 3
"""
PROGRAM = """
def program_{number}(game, rng, a, b):
    n, m, t, xs, ys, out, s, cards = 1, b, "ab", [a, 2, b, 3], [1], [], {{a, 1}}, [Card(2), Card(2, "b")]
    d, c, big = {{1: a, 2: 2, 3: b}}, Counter(xs), {{x: -x for x in range(12)}}
    u, w, it = Unit(5), Axe(a), iter(xs)
    effects = {{"hit": u.plus}}
    def bump(by):
        nonlocal n
        n = (n + by) % 50
        return n
{block}
    return n, m, t, xs, ys, out, sorted(s), cards, d, c, big, u.life, u.shield, w.life, w.bag
"""
GAME = """
@gl.compiled
class Programs(gl.Game):
    which = gl.Knob(0)
    def start(self):
        self.turn = 0
        if self.rng.random() < 0.2:
            a, b = self.rng.integers(-4, 7), self.rng.integers(-4, 7)
            self.count("gave", value=repr(PROGRAMS[self.which](self, self.rng, a, b)))
    def legal_actions(self): return ["go"]
    def play(self, action): self.finish(self.rng.integers(2))
"""


def made(kind, rng, depth):
    if kind == "block":
        lines = [made("statement", rng, depth - 1) for _ in range(rng.randint(1, 2))]
        return "\n".join("    " + line for one in lines for line in one.splitlines())
    choices = _TEMPLATES[kind]
    if depth <= 0:
        choices = [one for one in choices if "{" not in one] or choices[:1]
    text, template = "", rng.choice(choices)
    for literal, field, *_ in Formatter().parse(template):
        inner = depth if field == "block" else depth - 1 - (rng.random() < 0.4)
        text += literal.replace(" or ", " | " if "case" in literal else " or ")
        text += made(field, rng, inner) if field else ""
    return text


def program(number):
    """The first that is sound Python, as := may not stand everywhere."""
    rng = random.Random(number)
    while True:
        block = "\n".join(made("block", rng, 4) for _ in range(3))
        text = PROGRAM.format(number=number, block=block)
        if not any(":=" in line and " for " in line for line in block.splitlines()):
            return text


def outcomes(numbers, folder, deals=25):
    """Each game's program, with its row in Python and compiled; or the error where it has stopped."""
    listed = ", ".join(f"program_{number}" for number in numbers)
    path = folder / f"programs_{numbers[0]}.py"
    path.write_text(f"{HEAD}{''.join(map(program, numbers))}PROGRAMS = [{listed}]{GAME}")
    game = runpy.run_path(str(path))["Programs"]
    rules = rulebook(game)
    plain, bots = PlainRulebook(game, rules.schema.version), [rules.bot("random")] * 2
    for which, number in enumerate(numbers):
        setting = rules.setting({"which": which})
        with closing(rules.compiled_runner(setting, [bots], 0, range(1))) as runner:
            for deal in (range(one, one + 1) for one in range(deals)):
                batch = plain.play_deals(setting, bots, number, deal)
                try:
                    runner.play(number, deal, rows := runner.new_rows())
                    row = rows.batch().row(0)
                except Stopped as stopped:
                    row = stopped
                yield number, batch.fault or batch.row(0), row
