"""Reading a user's rule and its helpers: what their text stands for, and what they may not do."""

import ast
import inspect
import types
from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from gamelab.backends.kernels.users_code import as_kernel
from gamelab.engine.cards import SUIT_WORDS, SUITS
from gamelab.engine.code_summary import constants_of, summary_of
from gamelab.engine.dependencies import Dependencies, named_by, texts_in
from gamelab.engine.escape_analysis import reads
from gamelab.engine.knob_parts import Knobs
from gamelab.engine.rules import Rule
from gamelab.inputs.errors import InputError
from gamelab.inputs.source import codes_in, source_of
from gamelab.jit.compiler import Kernel

# Text that a rule may use for a suit, which is a number.
_SUITS = {name: n for n, names in enumerate(zip(SUITS, SUIT_WORDS, strict=True)) for name in names}


class _Text(NamedTuple):
    text: str
    where: str
    against: str = ""  # the attribute or variable that it is compared with, if plain to see
    is_attribute: bool = False


def place(code: types.CodeType, line: int | None = None) -> str:
    return f"{Path(code.co_filename).name}, line {line or code.co_firstlineno}"


def check_conduct(rule: Rule, code: types.FunctionType, knobs: Knobs, *, compiled: bool) -> None:
    """Bots call a rule while they think, so it must leave no trace."""
    found = Dependencies(code)
    imports = {name for one in found.functions for name in summary_of(one).imports}
    names = {name.rpartition(".")[2] for name in found.attributes | imports}
    if "random" in names or any(map(_is_random, found.seen.values())):
        raise InputError(
            f"The rule {rule.name} ({place(code.__code__)}) may not draw random numbers."
        )
    for function in found.functions:
        source = source_of(function.__code__)  # with none, `Notation.check_knobs` finds it in play
        for node in ast.walk(source.node) if source else ():
            if _changes_knobs(node, knobs, compiled):
                where = place(function.__code__, getattr(node, "lineno", None))
                raise InputError(f"The rule {rule.name} ({where}) may not change the knobs.")


def _is_random(value: object) -> bool:
    owner = getattr(value, "__self__", value) if inspect.isroutine(value) else value
    home = owner.__name__ if inspect.ismodule(owner) else getattr(owner, "__module__", None)
    return f"{home}.".startswith(("random.", "numpy.random.", "secrets."))


def _changes_knobs(node: ast.AST, knobs: Knobs, compiled: bool) -> bool:
    """Compiled code can make no array, so any that it alters is a knob."""
    match node:
        case ast.Attribute(ctx=ast.Store() | ast.Del()) | ast.Name("setattr"):
            return True
        case ast.Subscript(ctx=ast.Store()):
            return compiled
        case ast.Attribute(attr="fill" | "sort" as name):
            return compiled and name not in knobs
    return False


def in_numbers(rule: Rule, code: types.FunctionType, knobs: Knobs) -> Kernel:
    """As a kernel, where a choice or a suit is a number. Text would never equal one."""
    found = Dependencies(code)
    texts = [text for one in found.functions for text in _texts(one, found.functions)]
    words = _words(rule, code, texts, found.attributes, knobs)
    own = as_kernel(code, words)
    left = (Dependencies(own).texts | {one.text for one in texts if one.is_attribute}) & {*words}
    if kept := next((one for one in texts if one.text in left), None):
        raise InputError(
            f"The rule {rule.name} ({kept.where}) keeps {kept.text!r} where compiled code cannot "
            "read it. Write it in place, or in a constant or a plain tuple of text, and import "
            "constants and helpers by name."
        )
    return own


def _texts(function: types.FunctionType, helpers: list[types.FunctionType]) -> Iterator[_Text]:
    """All that it may compare. With no source, that takes in the text of any message."""
    code, named = function.__code__, named_by(function)
    values = [*(function.__defaults__ or ()), *(function.__kwdefaults__ or {}).values()]
    if source := source_of(code):
        for node, against in _compared(source.node):
            where = place(code, getattr(node, "lineno", None))
            for text in texts_in(_value(node, named)):
                yield _Text(text, where, against, isinstance(node, ast.Attribute))
    else:
        inner = (part for one in helpers for part in codes_in(one.__code__))
        arguments = {"return", *(name for part in inner for name in part.co_varnames)}
        values += [*named.values(), *{*texts_in(tuple(constants_of(function)))} - arguments]
    yield from (_Text(text, place(code)) for text in sorted(texts_in(tuple(values))))


def _compared(node: ast.AST, against: str = "") -> Iterator[tuple[ast.AST, str]]:
    """Each node outside a message, with `mode` for the other side of `knobs.mode == ...`."""
    yield node, against
    match node:
        case ast.Raise() | ast.Call(ast.Name("print")):
            pass
        case ast.Assert(test):
            yield from _compared(test)
        case ast.Compare(left, [_], [right]):
            for one, other in ((left, right), (right, left)):
                is_suit = isinstance(other, ast.Name) and other.id == "suit"
                yield from _compared(one, "suit" if is_suit else getattr(other, "attr", ""))
        case _:
            is_listing = isinstance(node, ast.Tuple | ast.List)
            for child in ast.iter_child_nodes(node):
                yield from _compared(child, against if is_listing else "")


def _value(node: ast.AST, named: Mapping[str, object]) -> object:
    """Where that is known before the call."""
    match node:
        case ast.Constant(value):
            return value
        case ast.Name(name):
            return named.get(name)
        case ast.Attribute(owner, name):
            return getattr(_value(owner, named), name, None)
    return None


def _words(
    rule: Rule, code: types.FunctionType, texts: list[_Text], attributes: set[str], knobs: Knobs
) -> dict[str, int]:
    """The number for each choice and suit that it names."""
    read = attributes | {one.text for one in texts}
    owners = {
        name: {choice: number for number, choice in enumerate(knob.choices or ()) if knob.has_words}
        for name, knob in knobs.items()
        if name in read
    }
    if "suit" in rule.arguments:
        if reads(code, rule.arguments.index("suit")):
            _check_suit_order(rule, owners)
        owners.setdefault("suit", _SUITS)
    meanings: dict[str, dict[int, str]] = defaultdict(dict)
    for text, where, against, _ in texts:
        asked = {against: owners[against]} if against in owners else owners
        found = {own[text]: name for name, own in asked.items() if text in own}
        blame = f"The rule {rule.name} ({where}) compares with {text!r}"
        if not found and (text not in knobs or against in owners):  # as in knobs["step"]
            allowed = ", ".join(word for own in asked.values() for word in own)
            raise InputError(
                f"{blame}, but its arguments are numbers. Text may be: {allowed or 'nothing here'}."
            )
        meanings[text] |= found
        if len(meanings[text]) > 1:
            both = " and ".join(sorted(meanings[text].values()))
            raise InputError(
                f"{blame}, which has different places in {both}. "
                "Rename one, or give it the same place among the choices of both."
            )
    return {text: number for text, found in meanings.items() for number in found}


def _check_suit_order(rule: Rule, owners: Mapping[str, Mapping[str, int]]) -> None:
    """`suit == knobs.trump` compares places, and has no text to give it away."""
    for name, own in owners.items():
        if any(word in SUIT_WORDS and _SUITS[word] != number for word, number in own.items()):
            raise InputError(
                f"The rule {rule.name} reads a suit and the knob {name}, whose choices must then "
                f"start {', '.join(SUIT_WORDS)}, in that order."
            )
