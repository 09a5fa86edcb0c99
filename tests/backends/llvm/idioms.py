"""Everyday Python, a function for each kind. Each is given the game and two small numbers."""

import collections
import copy
import enum
import functools
import itertools
import math
from copy import deepcopy
from dataclasses import dataclass, field
from fractions import Fraction
from typing import NamedTuple

import numpy as np

import gamelab as gl

RANKS = "23456789TJQKA"
PRICES = {"wood": 1, "stone": 2.5, "gold": None}
STEPS = [(0, 1), (1, 0), (0, -1)]
GRID = [[0, 1], [2, 3]]
TABLE = np.arange(12).reshape(3, 4)


class Suit(enum.Enum):
    CUPS = 1
    COINS = 2

    def other(self):
        return Suit(3 - self.value)


class Level(enum.IntEnum):
    LOW = 1
    HIGH = 2


class Spot(NamedTuple):
    x: int
    y: int = 0


@dataclass(frozen=True, order=True)
class Tile:
    rank: int
    colour: str = "red"

    @property
    def worth(self):
        return 2 * self.rank

    def pay(self, purse):
        purse["gold"] += self.rank


@dataclass(frozen=True)
class Spell:
    tags: list
    cast: object


SPELLS = [Spell(["old"], lambda hero: hero.hurt()), Spell(["old"], lambda hero: hero.hurt(2))]


@dataclass
class Hero:
    life: int
    bag: list = field(default_factory=list)

    def hurt(self, by=1):
        self.life = max(self.life - by, 0)
        return self

    @property
    def is_alive(self):
        return self.life > 0


class Counter:
    step = 2

    def __init__(self):
        self.total = 0

    def bump(self):
        self.total += self.step

    @staticmethod
    def twice(number):
        return 2 * number


class Leaper(Counter):
    step = 5

    def bump(self):
        super().bump()
        self.total += 1


class Doubler(Counter):
    def bump(self):
        super().bump()
        self.total *= 2


class Both(Leaper, Doubler):
    @property
    def capped(self):
        return self.total

    @capped.setter
    def capped(self, value):
        self.total = min(value, 4)

    def log(self, more):
        self.total += more


@functools.cache
def spelt(number):
    return np.base_repr(number, 3)


def factorial(number):
    return 1 if number < 2 else number * factorial(number - 1)


def evens(limit):
    for number in range(limit):
        if number % 2 == 0:
            yield number
    yield from (-1, -2)


def arithmetic(game, a, b):
    c = b or 3
    whole = [a + b, a - b, a * b, a // c, a % c, -a // 2, a**2, divmod(a, c), abs(a), -a, +a]
    return whole, a / c, a * 0.5, 2**-1, 7.5 // 2, a % 2.5, True + True, 3 * True, 2.0 ** abs(a)


def bits(game, a, b):
    return a & b, a | b, a ^ b, ~a, a << 3, a >> 1, a.bit_count(), b.bit_length(), True & (a > b)


def rounding(game, a, b):
    x = a / 2
    near = round(x), round(a / 7, 2), int(x), math.floor(x), math.ceil(x), float(a), int("12")
    return near, math.sqrt(abs(a)), math.gcd(a, b), math.log(20 + a), math.inf > a, round(a)


def comparing(game, a, b):
    mixed = a == float(a), 1 == True, a < b <= 4, a != b, (a, 1) < (b, 2), [a] == [b], None is a
    return mixed, a and b, a or b, not a, bool([]), bool("x"), bool(0.0), "a" < "b", [a] == (a,)


def lists(game, a, b):
    items = [a, b, 3, 1, 3]
    items.append(a * b)
    items.insert(a, 9)
    items.extend(range(2))
    items.remove(3)
    items += [7]
    items[-1] -= 1
    items[0], items[1] = items[1], items[0]
    del items[2]
    last, first = items.pop(), items.pop(0)
    twin = items.copy()
    twin.reverse()
    return items, twin, last, first, items.index(items[-1]), items.count(3), [0, 1] * b, [*items, a]


def slices(game, a, b):
    items = list(range(7))
    return items[a:b], items[:a], items[b:], items[::-1], items[a:b:-2], items[::2], RANKS[a:b]


def sorting(game, a, b):
    items = [(a, "x"), (b, "y"), (0, "z"), (a, "w")]
    by_number = sorted(items, key=lambda pair: pair[0], reverse=True)
    items.sort()
    extremes = min(items), max(items, key=lambda pair: abs(pair[0])), min([], default=a)
    return items, by_number, extremes, max(a, b, 2), min(a, b), sorted([a, b, -3], key=abs)


def dicts(game, a, b):
    held = {"wood": a, "stone": b}
    held["gold"] = held.get("gold", 0) + 1
    held.setdefault("wood", 5)
    held.update({a: "a", (a, b): "both"})
    gone = held.pop("stone"), held.pop("none", None)
    doubled = {key: [value] * 2 for key, value in held.items()}
    made = dict(x=a), dict(zip("pq", [a, b], strict=True)), dict.fromkeys([a, b, a], 0)  # noqa: C408
    return (
        held,
        gone,
        doubled,
        made,
        list(held.values()),
        "wood" in held,
        {**held, "x": 1},
        len(held),
    )


def sets(game, a, b):
    seen = {a, b, 1}
    seen.add(2)
    seen.discard(b)
    seen.update([5, 5])
    return sorted(seen), len(seen), a in seen, seen == set(sorted(seen)), sum(seen), max(seen)  # noqa: C414


def loops(game, a, b):
    found = []
    for at, (x, y) in enumerate(STEPS, 1):
        if x == a:
            continue
        found.append(at * y)
    for number in range(b, a, -2):
        if number == 1:
            break
    else:
        found.append("none")
    while (a := a + 3) < 5:
        found.append(a)
    return found, [x * y for x in range(3) for y in reversed(range(x)) if y], list(evens(b))


def generators(game, a, b):
    tests = any(n > a for n in range(4)), all(n > b for n in range(4)), any([]), all([a, b])
    firsts = next((n for n in range(5) if n > a), None), next(iter(PRICES))
    mapped = list(map(abs, [a, b])), list(filter(None, [a, 0, b]))
    return tests, firsts, mapped, sum(n * 0.1 for n in range(abs(a))), tuple(n for n in (a, b))


def combining(game, a, b):
    pairs = list(itertools.combinations([a, b, 1, 2], 2))
    return pairs, list(itertools.permutations([a, b, 0])), list(itertools.product((a, b), "xy"))


def text(game, a, b):
    card = RANKS[a] + "S"
    said = f"{a:+03d} {b / 3:.2f} {card!r} {[a, b]}"
    parts = said.split(), "-".join(str(n) for n in (a, b)), card.lower(), card.startswith("A")
    return said, parts, RANKS.index(card[0]), len(card), "S" in card, [c for c in card], "x" * b  # noqa: C416


def constants(game, a, b):
    prices = [PRICES[name] or 0 for name in PRICES]
    return prices, STEPS[a % 3], int(TABLE[a % 3][b % 4]), spelt(abs(a)), Fraction(a, 7) + b


def enums(game, a, b):
    suit = Suit.CUPS if a > b else Suit(2)
    held = {one: one.value for one in Suit}
    levels = Level.HIGH > a, Level.LOW == 1, [1, 2].index(Level.HIGH), {1: "x"}[Level.LOW]  # noqa: SIM300
    return suit.name, suit.other(), suit is Suit.CUPS, held[suit], levels


def records(game, a, b):
    tile, spot = Tile(a, colour="blue"), Spot(a, b)
    x, y = spot
    alike = tile == Tile(b, "blue"), spot == (a, b), tile in [Tile(1), Tile(a, "blue")]
    return tile.worth, spot.y + x + y, alike, sorted([tile, Tile(b)]), spot._replace(x=0)


def objects(game, a, b):
    hero = Hero(5)
    hero.bag.append(a)
    twin = deepcopy(hero).hurt(by=b)
    twin.bag.append(b)
    counters = [Counter(), Leaper()]
    for counter in counters:
        counter.bump()
    kinds = isinstance(counters[1], Counter), isinstance(a, int | str), type(hero) is Hero
    totals = [one.total for one in counters], counters[0].twice(a), hasattr(hero, "bag")
    return (
        hero.bag,
        twin.bag,
        twin.life,
        twin.is_alive,
        hero == twin,
        hero == Hero(5, [a]),
        kinds,
        totals,
    )


def functions(game, a, b):
    total = 0

    def add(amount, times=2):
        nonlocal total
        total += amount * times

    add(a)
    add(b, times=1)
    effects = {"double": lambda n: 2 * n, "next": lambda n: n + 1, "factorial": factorial}
    return total, [effects[name](abs(a)) for name in effects]


def sharing(game, a, b):
    row = [a]
    grid = [row] * 2
    grid[0].append(b)
    fresh = [[0] for _ in range(2)]
    fresh[0][0] += 1
    return grid, fresh, row is grid[1], deepcopy(grid)


def luck(game, a, b):
    rng, deck = game.rng, list(range(30))
    rng.shuffle(deck)
    dice = [int(rng.integers(1, 7)), int(rng.integers(3, endpoint=True)), int(rng.integers(2**32))]
    return deck, dice, rng.random(), str(rng.choice(["x", "y", "z"])), int(rng.choice(5))


def laziness(game, a, b):
    life, seen = {"elf": 3, "orc": 2, "imp": a}, []
    for name, left in life.items():
        seen.append((name, left))
        life["imp"] -= 1
    row, values = [a, b, 1], life.values()
    for at, (one, other) in enumerate(zip(row, reversed(row), strict=True)):
        row[at - 1] += one + other
    for place in (at for at in range(3) if row[at] > 0):
        row[2] -= 2 + place
    row.extend(n for n in (1, 1, b) if n not in row)
    life["ent"], doubled = b, map(lambda n: 2 * n, row)  # noqa: C417
    pairs, row[0] = zip(doubled, doubled, strict=False), 9
    return seen, row, list(values), next(pairs), list(pairs), list(pairs), 9 in iter(row)


def closures(game, a, b):
    late = [lambda: n for n in (a, b)]  # noqa: B023
    hero = Hero(9)
    table = {"hit": hero.hurt, "keep": hero.bag.append, "own": Hero.hurt}
    table["hit"](a), table["keep"](b), table["own"](hero), SPELLS[a % 2].cast(hero)
    purse = {"gold": 0, "silver": b}
    Tile(a).pay(purse)
    alike = table["hit"] == hero.hurt, SPELLS[0].tags == ["old"]
    return [one() for one in late], hero.life, hero.bag, purse, max(purse, key=purse.get), alike


def parents(game, a, b):
    both = Both()
    both.bump()
    first, both.capped = both.total, a
    both.log(b)
    game.log(f"{both.bump()} and {both}, " + ", ".join(str(both.bump()) for _ in range(2)))
    return first, both.total


def copies(game, a, b):
    steps, hero = deepcopy(GRID), Hero(a)
    steps[0][0], twin = b, copy.copy(hero).hurt()
    return steps, GRID, copy.copy(Tile(a)), twin.bag is hero.bag, hero.life, copy.copy({a: b})


def counters(game, a, b):
    held, cost = collections.Counter([a, b, 1, 1]), collections.Counter({1: 1, 2: 1})
    held["gold"] += 2
    held.update([b])
    sums = held + cost, held - cost, cost <= held, held != cost
    held -= cost
    held.subtract([7])
    return sums, held.most_common(2), held[99], held.total(), list(held.elements()), dict(held)


def unpacking(game, a, b):
    first, *rest = range(a, 8)
    *most, (x, y), last = [1, Spot(a, b), 2]
    return first, rest, most, x, y, last, [tail for _, *tail in STEPS]


def matching(game, a, b):
    found = []
    for one in (a, [a, b, 1], (b,), "go", None, Tile(a), Spot(a, b), {"gold": b}, Suit.CUPS, 0.5):
        match one:
            case 0 | 1 | None | Suit.CUPS:
                found.append("plain")
            case Spot(x, y=y) | [x, y, _] if x > y:
                found.append(x - y)
            case int(n) | Tile(rank=n) | {"gold": n}:
                found.append(n)
            case [*_, last] as whole:
                found.append((last, len(whole)))
            case str() as word:
                found.append(word)
    return found


def many(game, a, b):
    """More than a table scans, or a sort inserts."""
    table = {}
    for n in range(90):
        table[n * a % 41 if n % 3 else (n % 5, RANKS[n % 13])] = n
        table.pop(n * b % 41, None)
    found = [table.get(key) for key in (1.0, True, Level.HIGH, Spot(0, "2"), "none")]
    words = [f"card {n * b % 53}" for n in range(50)]
    by_tens = sorted(words, key=lambda word: word[5], reverse=a > 0)
    return table, found, deepcopy(table) == table, len(set(words)), sorted(words), by_tens


def dice(game, a, b):
    one, two = game.rng.integers(1, 7), game.rng.choice([1, 4, 6])
    return (one > 3) + (two > 3), (TABLE[1][1] > a) + (TABLE[2][2] > b), abs(-0.0), [one, two]


IDIOMS = [
    *(arithmetic, bits, rounding, comparing, lists, slices, sorting, dicts, sets, loops),
    *(generators, combining, text, constants, enums, records, objects, functions, sharing, luck),
    *(laziness, closures, parents, copies, counters, unpacking, matching, many, dice),
]
NAMES = [idiom.__name__ for idiom in IDIOMS]


@dataclass(order=True)
class Ranked:
    rank: int


LEFT_TO_PYTHON = {
    "huge": lambda: 2**40 * 2**40 % 7,
    "identity": lambda: len([tile for tile in [Tile(7), Tile(7)] if tile is not Tile(7)]),
    "set": lambda: next(n for n in {8, 1}),
    "order": lambda: min([Ranked(2), Ranked(1)]).rank,
    "alias": lambda: len([spell.tags.append(1) or spell.tags for spell in [Spell([], 0)]][0]),  # noqa: RUF015
    "constant": lambda: STEPS.sort(key=lambda step: 0) or 1,
}


def remembering(view, actions, rng, memory, every=2):
    memory["turns"] = memory.get("turns", 0) + 1
    return actions[(memory["turns"] % every + view["turn"]) % len(actions)]


@gl.compiled
class Idioms(gl.Game):
    """Counts what each idiom gives. Its moves are text, and it has no piles."""

    bots = [remembering]
    blows = gl.CsvKnob("blows.csv", key="name")  # one name is inside the other
    fault = gl.Knob("none", choices=["none", "index", "endless", "deep", *LEFT_TO_PYTHON])

    def start(self):
        self.turn, self.heroes = 0, [Hero(3), Hero(4)]
        a, b = int(self.rng.integers(-6, 7)), int(self.rng.integers(-6, 7))
        for name, idiom in zip(NAMES, IDIOMS, strict=True):
            self.count("gave", idiom=name, value=repr((a, b, idiom(self, a, b))))

    def legal_actions(self):
        return {f"hit {n}" for n in range(1, 4)}

    def view(self, seat):
        return {"turn": self.turn, "heroes": self.heroes}

    def redeal(self, seat): pass  # fmt: skip

    def play(self, action):
        if self.fault == "index":
            self.heroes[2].hurt()
        while self.fault == "endless":
            self.turn += 1
        if self.fault in LEFT_TO_PYTHON and self.turn == 2:
            self.scores[0] = LEFT_TO_PYTHON[self.fault]()
        if self.fault == "deep":
            self.play(action)
        self.turn, self.to_act = self.turn + 1, 1 - self.to_act
        if not self.heroes[self.to_act].hurt(int(action.split()[1])).is_alive:
            self.finish(1 - self.to_act, end="felled")
