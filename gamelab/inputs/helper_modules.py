"""Importing the modules that lie beside a user's file."""

import ast
import sys
import types
from collections.abc import Callable
from importlib import invalidate_caches
from importlib.abc import Loader
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import resolve_name
from pathlib import Path
from typing import Any

from gamelab.inputs.files import read_text
from gamelab.inputs.ownership import is_users_file
from gamelab.inputs.source import remember


class Helpers(Loader):
    """Imports the modules of one folder, and leaves none in `sys.modules`.

    So an edit takes effect, two folders' helpers never meet, and workers are sent them by value.
    """

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._made: list[str] = []
        self._late: list[tuple[types.ModuleType, str, list[str]]] = []

    def __enter__(self) -> "Helpers":
        invalidate_caches()
        self._aside = {name: sys.modules.pop(name) for name in list(sys.modules) if self.has(name)}
        sys.path.insert(0, str(self._folder))
        sys.meta_path.insert(sys.meta_path.index(PathFinder), self)
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        try:
            while self._late and not failure:
                module, name, parts = self._late.pop()
                __import__(name, fromlist=parts)
                vars(module)[_global_for(name)] = sys.modules[name]
        finally:
            sys.meta_path.remove(self)
            sys.path.remove(str(self._folder))
            for name in self._made:
                sys.modules.pop(name, None)
            sys.modules.update(self._aside)

    def has(self, name: str) -> bool:
        """Whether an import of this name means a file of the folder."""
        top = name.partition(".")[0]
        if top in sys.stdlib_module_names or top in ("__main__", "gamelab"):
            return False
        file = getattr(sys.modules.get(top), "__file__", None)
        if file and not is_users_file(file):
            return False
        return (self._folder / f"{top}.py").is_file() or any((self._folder / top).glob("*.py"))

    def find_spec(self, name: str, path: Any = None, target: object = None) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path) if self.has(name) else None
        if spec is None or (spec.origin and not spec.origin.startswith(str(self._folder))):
            return None
        self._made.append(name)
        if spec.origin and spec.origin.endswith(".py"):
            spec.loader = self  # Python's own would take a quick edit for the file that it cached
        return spec

    def exec_module(self, module: types.ModuleType) -> None:
        self.run(module, read_text(Path(module.__file__ or "")))

    def run(self, module: types.ModuleType, source: str) -> None:
        sys.modules[module.__name__] = module
        self._made.append(module.__name__)
        hoist = _Hoist(module.__package__, self.has)
        tree = ast.fix_missing_locations(hoist.visit(ast.parse(source, module.__file__ or "")))
        self._late += [(module, name, parts) for name, parts in hoist.wanted]
        remember(module.__file__ or "", source, tree if hoist.wanted else None)
        exec(compile(tree, module.__file__ or "", "exec", dont_inherit=True), vars(module))


def _global_for(module: str) -> str:
    return f"__{module.replace('.', '__')}_module__"


class _Hoist(ast.NodeTransformer):
    """Turns a helper's import inside a function, which would run too late, into a global's name."""

    def __init__(self, package: str | None, is_helper: Callable[[str], bool]) -> None:
        self._package, self._is_helper, self._depth = package, is_helper, 0
        self.wanted: list[tuple[str, list[str]]] = []

    def visit_FunctionDef(self, node: ast.FunctionDef) -> Any:
        self._depth += 1
        self.generic_visit(node)
        self._depth -= 1
        return node

    def visit_Import(self, node: ast.Import) -> Any:
        lines: list[Any] = []
        for one in node.names:
            if self._depth and self._is_helper(one.name):
                home = one.name if one.asname else one.name.partition(".")[0]
                self.wanted += [(one.name, []), (home, [])]
                lines += ast.parse(f"{one.asname or home} = {_global_for(home)}").body
            else:
                lines.append(ast.Import([one]))
        return [_placed(line, node) for line in lines]

    def visit_ImportFrom(self, node: ast.ImportFrom) -> Any:
        if not self._depth or (node.level and not self._package):
            return node
        home = resolve_name("." * node.level + (node.module or ""), self._package)
        if not self._is_helper(home):
            return node
        self.wanted.append((home, [one.name for one in node.names]))
        lines = (f"{one.asname or one.name} = {_global_for(home)}.{one.name}" for one in node.names)
        return [_placed(line, node) for line in ast.parse("\n".join(lines)).body]


def _placed(line: ast.AST, where: ast.AST) -> ast.AST:
    for part in ast.walk(line):
        ast.copy_location(part, where)
    return line
