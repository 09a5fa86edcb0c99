"""Kernels: functions for compiled code to call. Their pipeline halves a first compile.

Numba optimises and assembles every helper by itself, then again inside each caller. A kernel only
ever runs inside an entry point, so that is the one place where the work is needed.
"""

from collections.abc import Callable
from types import SimpleNamespace
from typing import Any, TypeVar

from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.extending import is_jitted, register_jitable

from gamelab.jit.runaway import GuardedCompiler

F = TypeVar("F", bound=Callable[..., Any])
Kernel = Callable[..., Any]

# Without bounds checks a bad index overwrites the next field. Kernels never allocate, so they
# need no reference counts.
OPTIONS = {"boundscheck": True, "_nrt": False}
OURS = "gamelab: "  # marks a refusal of ours, to be picked out of numba's message


class _LinkOnlyLibrary(JITCodeLibrary):
    codegen = SimpleNamespace(set_env=lambda name, env: None)

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalize_dynamic_globals()
        self._finalized = True

    def get_pointer_to_function(self, name: str) -> int:
        self._ensure_finalized()
        return 0


class _ApartLibrary(_LinkOnlyLibrary):
    def add_ir_module(self, module: Any) -> None:
        # Not by numba's option, under which all that it calls would be compiled a second time.
        module.functions[0].attributes.discard("alwaysinline")
        super().add_ir_module(module)


class KernelCompiler(Compiler):
    library = _LinkOnlyLibrary

    def compile_extra(self, function: Any) -> Any:
        self.state.library = self.library(self.state.targetctx.codegen(), function.__qualname__)
        return super().compile_extra(function)


class _ApartCompiler(KernelCompiler):
    library = _ApartLibrary


def kernel(function: F) -> F:
    """Let compiled code call `function`. Called from Python, it is still plain Python."""
    return register_jitable(**OPTIONS, pipeline_class=KernelCompiler)(function)


def inlined(function: F) -> F:
    """A kernel that is always written into its caller, where a call costs more than the work."""
    return register_jitable(**OPTIONS, pipeline_class=KernelCompiler, forceinline=True)(function)


def apart(function: F) -> F:
    """A long kernel with many callers. If they are `inlined`, numba would copy it into each."""
    return register_jitable(**OPTIONS, pipeline_class=_ApartCompiler)(function)


def users_kernel(function: F) -> F:
    """A kernel compiled in full, so that it may also `print`, and stopped if it loops for ever."""
    return register_jitable(**OPTIONS, pipeline_class=GuardedCompiler)(function)


def as_python(thing: Any) -> Any:
    """The function under a user's `@numba.njit`; anything else as it is."""
    return thing.py_func if is_jitted(thing) else thing


def pure(function: F) -> F:
    """Its answer depends only on its arguments, so a compiled game need ask Python only once."""
    function.is_pure = True  # type: ignore[attr-defined]
    return function
