"""Any edit that can change play changes a game's version, and nothing else does."""

import importlib
import sys
from pathlib import Path

import pytest
from cells import run_cell

import gamelab as gl
from gamelab.engine.packing import pack, unpack
from gamelab.engine.versions import fingerprint

GAME = """
import collections, dataclasses, enum, functools, re, typing
import gamelab as gl
{before}

class Mine(gl.Game):
    def start(self):
        self.scores[0] = {read}
    def legal_actions(self):
        return ["go"]
    def play(self, action):
        self.finish(0)
"""
CLASS = "class C:\n    "
DATA = "@dataclasses.dataclass\nclass C:\n    "
# Code in which EDIT is 1 and then 2, and what reads it.
EDITS = {
    "__post_init__": (DATA + "def __post_init__(self): self.n = EDIT", "C().n"),
    "__contains__": (CLASS + "def __contains__(self, n): return n == EDIT", "1 in C()"),
    "__add__": (CLASS + "def __add__(self, n): return n + EDIT", "C() + 1"),
    "__str__": (CLASS + "def __str__(self): return 'EDIT'", "int(str(C()))"),
    "__new__": (CLASS + "def __new__(cls): return EDIT", "C()"),
    "setter": (
        CLASS + "n = property(lambda self: self.m, lambda self, n: vars(self).update(m=n * EDIT))",
        "(setattr(c := C(), 'n', 1), c.n)[1]",
    ),
    "cached_property": (CLASS + "n = functools.cached_property(lambda self: EDIT)", "C().n"),
    "partialmethod": (CLASS + "n = functools.partialmethod(lambda self, n: n, EDIT)", "C().n()"),
    "descriptor": (
        "class D:\n    def __get__(self, one, owner): return EDIT\n" + CLASS + "n = D()",
        "C().n",
    ),
    "metaclass": (
        "class M(type):\n    def __len__(cls): return EDIT\nclass C(metaclass=M): pass",
        "len(C)",
    ),
    "named tuple's method": (
        "class C(typing.NamedTuple):\n    a: int\n    def n(self): return EDIT\nCARDS = [C(0)]",
        "CARDS[0].n()",
    ),
    "named tuple's default": ("class C(typing.NamedTuple):\n    a: int = EDIT", "C().a"),
    "named tuple's fields": (
        "C = collections.namedtuple('C', ['a', 'b'][::3 - 2 * EDIT])",
        "C(1, 2).a",
    ),
    "field's factory": (DATA + "n: int = dataclasses.field(default_factory=lambda: EDIT)", "C().n"),
    "field's compare": (DATA + "n: int = dataclasses.field(compare=EDIT == 1)", "C(1) == C(2)"),
    "dataclass's option": ("@dataclasses.dataclass(eq=EDIT == 1)\nclass C: pass", "C() == C()"),
    "enum's order": ("E = enum.Enum('E', [('A', 1), ('B', 2)][::3 - 2 * EDIT])", "[*E][0].value"),
    "text enum's method": (
        "class E(enum.StrEnum):\n    A = 'a'\n    def n(self): return EDIT\nCARD = E.A",
        "CARD.n()",
    ),
    "defaultdict": ("T = collections.defaultdict(lambda: EDIT)", "T['a']"),
    "bound method": ("look = {'a': EDIT}.get", "look('a')"),
    "pattern": ("P = re.compile('EDIT')", "bool(P.match('1'))"),
    "singledispatch": (
        "f = functools.singledispatch(lambda n: 0)\nf.register(int, lambda n: EDIT)",
        "f(0)",
    ),
    "default": ("def f(*, n=EDIT): return n", "f()"),
    "second lambda": ("T = [lambda: 1, lambda: EDIT]", "T[1]()"),
    "inner lambda": ("f = lambda: lambda: EDIT", "f()()"),
    "by its name": ("def effect_a(): return EDIT", "globals()['effect_' + 'a']()"),
}


def without_source(text, scope):
    exec(text, scope)
    return scope


def game(text, run=run_cell):
    return run(text, {"__name__": "__main__"})["Mine"]


def score(game):
    return gl.start(game).snapshot()["scores"][0]


def edited(name, number):
    before, read = EDITS[name]
    return GAME.format(before=before.replace("EDIT", str(number)), read=read)


@pytest.mark.parametrize("run", [run_cell, without_source])
@pytest.mark.parametrize("name", EDITS)
def test_an_edit_changes_the_version_and_running_it_again_does_not(name, run):
    first, again, second = (game(edited(name, number), run) for number in (1, 1, 2))
    assert fingerprint(first) == fingerprint(again) != fingerprint(second)
    assert fingerprint(first).endswith("-src") == (run is run_cell)
    if run is run_cell:
        assert score(first) != score(second)


def test_the_order_of_piles_is_part_of_the_version():
    piles = ["    a = gl.Pile()\n", "    b = gl.Pile()\n"]
    texts = (GAME.format(before="", read=0) + "".join(order) for order in (piles, piles[::-1]))
    assert len({fingerprint(game(text)) for text in texts}) == 2


def test_comments_docstrings_annotations_and_layout_are_no_edit():
    plain = edited("__post_init__", 1)
    dressed = plain.replace(
        "def start(self):\n", 'def start(self) -> None:\n        """Deal."""\n\n        # first\n'
    ).replace("class C:", 'class C:\n    """A unit."""')
    assert fingerprint(game(plain)) == fingerprint(game(dressed.replace('["go"]', "[\n'go',\n]")))


def test_every_python_gives_the_versions_that_python_3_11_does():
    kept = Path(__file__).with_name("versions.txt").read_text().splitlines()
    assert [f"{fingerprint(game(edited(name, 1)))} {name}" for name in EDITS] == kept


@pytest.fixture
def imported(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)

    def forget():
        for name in ("mine", "aide"):
            sys.modules.pop(name, None)

    def save(number, read=None):
        (tmp_path / "aide.py").write_text(f"def f():\n    return {number}\n")
        text = GAME.format(before="import aide", read=read or f"aide.f() + {number}")
        (tmp_path / "mine.py").write_text(text)

    def load():
        forget()
        importlib.invalidate_caches()
        return importlib.import_module("mine").Mine

    yield save, load
    forget()


@pytest.mark.parametrize("decorate", [lambda game: game, gl.compiled])
def test_the_version_is_of_the_code_that_is_playing_and_not_of_its_file(imported, decorate):
    save, load = imported
    save(1)
    old = decorate(load())
    save(7)
    version = fingerprint(old)
    assert gl.sweep(old, deals=1, progress=False).seats.score[0] == 2
    assert fingerprint(decorate(load())) != version
    save(1)
    assert fingerprint(decorate(load())) == version


def test_a_function_that_is_looked_up_by_name_in_a_module_is_covered(imported):
    save, load = imported
    versions = set()
    for number in (1, 2):
        save(number, read="getattr(aide, chr(102))()")
        versions.add(fingerprint(load()))
    assert len(versions) == 2


def test_a_run_goes_on_whether_or_not_its_game_has_source_and_an_edit_is_refused(tmp_path):
    def sweep(number, run, deals):
        mine = game(edited("__post_init__", number), run)
        return gl.sweep(mine, deals=deals, out=tmp_path, progress=False)

    for deals, run in enumerate([run_cell, without_source, run_cell], 2):
        assert len(sweep(1, run, deals)) == deals
    for run in (run_cell, without_source):
        with pytest.raises(gl.InputError, match="Nothing was changed"):
            sweep(2, run, 9)


PURSE = DATA + "n: int\n    def more(self): return self.n + STEP + len(E) + T(1).a\nSTEP = 1"
PURSE += "\nE = enum.Enum('E', 'A B')\nclass T(typing.NamedTuple):\n    a: int"
KNOB = "    size = gl.Knob(1, low=0, high=2)\n"


def test_checking_a_game_leaves_its_classes_and_its_version_alone():
    scope = run_cell(GAME.format(before=PURSE, read="C(1).more()") + KNOB, {"__name__": "__main__"})
    version = fingerprint(mine := scope["Mine"])
    assert gl.check_game(mine).ok and fingerprint(mine) == version
    scope["STEP"] = 5
    assert score(mine) == 9


def test_a_dataclass_compiles_in_a_worker():
    mine = game(GAME.format(before=DATA + "n: int", read="C(3).n"))
    sent = unpack(pack(gl.compiled(mine), [mine]))
    assert sent is not mine and gl.sweep(sent, deals=1, progress=False).seats.score[0] == 3
