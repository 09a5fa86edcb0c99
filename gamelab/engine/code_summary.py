"""What one function's code is and names: from its source, and so the same on every Python."""

import ast
import hashlib
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from types import CodeType, FunctionType

from gamelab.inputs.source import Definition, codes_in, names_in, source_of


@dataclass(frozen=True)
class Summary:
    digest: str
    names: list[str]  # of globals
    attributes: set[str]
    assigned: set[str]  # attributes, globals and outer variables
    imports: list[str]  # modules, which may be relative, and anything taken from them
    makes_sets: bool
    has_source: bool = True


def summary_of(function: FunctionType) -> Summary:
    code = function.__code__
    if source := source_of(code):
        return _of_source(source.node, tuple(names_in(code)))
    # With no source, it is known by Python's own bytes for it, and may do anything with its names.
    names, parts = names_in(code), list(codes_in(code))
    digest = _digest((one.co_code, one.co_names, _arguments(one)) for one in parts)
    digest += _digest(map(_in_order, constants_of(function)))
    imports = [name for name in names if name in sys.modules]
    return Summary(digest, names, {*names}, {*names, *code.co_freevars}, imports, True, False)


def constants_of(function: FunctionType) -> list[object]:
    """Those of its inner functions too, but not its docstring."""
    found = (one for code in codes_in(function.__code__) for one in code.co_consts)
    return [one for one in found if not isinstance(one, CodeType) and one is not function.__doc__]


def _arguments(code: CodeType) -> tuple[object, ...]:
    return code.co_varnames[: code.co_argcount + code.co_kwonlyargcount], code.co_freevars


def _in_order(constant: object) -> object:
    return sorted(map(ascii, constant)) if isinstance(constant, frozenset) else constant


def _digest(parts: Iterable[object]) -> str:
    return hashlib.sha256(ascii(list(parts)).encode()).hexdigest()


@lru_cache(maxsize=4096)
def _of_source(definition: Definition, used: tuple[str, ...]) -> Summary:
    """Its own name and decorators are left out, as what they make of it is hashed instead."""
    body = definition.body if isinstance(definition.body, list) else [definition.body]
    nodes = [node for part in [definition.args, *body] for node in ast.walk(part)]
    spelt = {node.id for node in nodes if isinstance(node, ast.Name)}
    attributes, assigned, imports = set(), set[str](), []
    tested = {node.comparators[-1] for node in nodes if isinstance(node, ast.Compare)}
    for node in nodes:
        match node:
            case ast.Attribute(attr=name, ctx=context):
                attributes.add(name)
                if isinstance(context, ast.Store):
                    assigned.add(name)
            case ast.Global(names) | ast.Nonlocal(names):
                assigned.update(names)
            case ast.Import(aliases):
                imports += [one.name for one in aliases]
            case ast.ImportFrom(module, aliases, level):
                home = "." * level + (module or "")
                attributes.update(one.name for one in aliases)
                prefix = f"{home}." if module else home
                imports += [home, *(prefix + one.name for one in aliases)]
    has_set = any(isinstance(one, ast.Set | ast.SetComp) and one not in tested for one in nodes)
    makes_sets = has_set or bool(spelt & {"set", "frozenset"})
    names = sorted(spelt.intersection(used), key=_first_use(nodes).__getitem__)
    return Summary(_digest(map(_shape, nodes)), names, attributes, assigned, imports, makes_sets)


def _first_use(nodes: list[ast.AST]) -> dict[str, tuple[int, int]]:
    names = (node for node in nodes if isinstance(node, ast.Name))
    places = sorted(((one.lineno, one.col_offset), one.id) for one in names)
    return {name: place for place, name in reversed(places)}


def _shape(node: ast.AST) -> list[object]:
    """Less its children. Empty fields are left out, as newer Pythons have more of them."""

    def own(value: object) -> object:
        if isinstance(value, list):
            return list(map(own, value))
        return "node" if isinstance(value, ast.AST) else value

    fields = ((name, own(value)) for name, value in ast.iter_fields(node) if name != "kind")
    return [type(node).__name__, *(pair for pair in fields if pair[1] not in (None, []))]
