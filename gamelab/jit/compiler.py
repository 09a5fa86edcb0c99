"""Kernels: functions for compiled code to call. Their pipeline shortens a first compile.

Numba optimises and assembles every helper by itself, then again inside each caller. A kernel only
ever runs inside an entry point, so that is the one place where the work is needed.
"""

from collections.abc import Callable
from types import SimpleNamespace
from typing import Any, TypeVar

import numba
from llvmlite.binding import Linkage
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.extending import is_jitted, register_jitable

from gamelab.jit.runaway import GuardedCompiler

F = TypeVar("F", bound=Callable[..., Any])
Kernel = Callable[..., Any]

IS_OFF = bool(numba.config.DISABLE_JIT)  # for a debugger

# Without bounds checks a bad index overwrites the next field. Kernels never allocate, so they
# need no reference counts.
OPTIONS = {"boundscheck": True, "_nrt": False, "no_cfunc_wrapper": True}
OURS = "gamelab: "  # marks a refusal of ours, to be picked out of numba's message

# For what no kernel of ours has: `with`, inner functions, literal loops and array expressions.
_IDLE_PASSES = {
    "WithLifting",
    "InlineClosureLikes",
    "MakeFunctionToJitFunction",
    "InlineInlinables",
    "FindLiterallyCalls",
    "LiteralUnroll",
    "InlineOverloads",
    "NopythonRewrites",
}


class _EntryLibrary(JITCodeLibrary):
    """Optimised once. Numba's two earlier rounds are there to remove reference counts."""

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout  # noqa: SLF001

    def _optimize_final_module(self) -> None:
        builder = self._codegen._pass_builder()  # noqa: SLF001
        builder.getModulePassManager().run(self._final_module, builder)


class _LinkOnlyLibrary(_EntryLibrary):
    codegen = SimpleNamespace(set_env=lambda name, env: None)

    def finalize(self) -> None:
        self._finalize_dynamic_globals()
        self._finalized = True

    def _get_module_for_linking(self) -> Any:
        """With all that it calls. Only an entry point asks, so the kernels between link nothing."""
        called: list[Any] = [self]
        for library in called:
            if isinstance(library, _LinkOnlyLibrary):
                inner = dict.fromkeys(library._linking_libraries)  # noqa: SLF001
                called += [one for one in inner if one not in called]
        whole = self._final_module.clone()
        # Numba's own go last, as only what is already named is taken from them.
        for library in sorted(called[1:], key=lambda one: not isinstance(one, _LinkOnlyLibrary)):
            is_kernel = isinstance(library, _LinkOnlyLibrary)
            part = library._final_module if is_kernel else library._get_module_for_linking()  # noqa: SLF001
            whole.link_in(part, preserve=True)
        for function in whole.functions:
            if not function.is_declaration and function.linkage == Linkage.external:
                function.linkage = "linkonce_odr"
        return whole

    def get_pointer_to_function(self, name: str) -> int:
        self._ensure_finalized()
        return 0


class _ApartLibrary(_LinkOnlyLibrary):
    def add_ir_module(self, module: Any) -> None:
        # Not by numba's option, under which all that it calls would be compiled a second time.
        module.functions[0].attributes.discard("alwaysinline")
        super().add_ir_module(module)


class EntryCompiler(Compiler):
    library = _EntryLibrary

    def compile_extra(self, function: Any) -> Any:
        self.state.library = self.library(self.state.targetctx.codegen(), function.__qualname__)
        self.state.library.enable_object_caching()
        return super().compile_extra(function)


class KernelCompiler(EntryCompiler):
    library = _LinkOnlyLibrary
    done: dict[tuple[Any, ...], Any] = {}

    def define_pipelines(self) -> list[Any]:
        (pipeline,) = super().define_pipelines()
        pipeline.passes[:] = [one for one in pipeline.passes if one[0].__name__ not in _IDLE_PASSES]
        return [pipeline]

    def compile_extra(self, function: Any) -> Any:
        """Numba would compile it again for each caller whose options differ."""
        key = function, self.state.args, self.state.flags.forceinline
        if key not in self.done:
            self.done[key] = super().compile_extra(function)
        return self.done[key]._replace(metadata={})


class _ApartCompiler(KernelCompiler):
    library = _ApartLibrary


KERNEL = OPTIONS | {"pipeline_class": KernelCompiler}
INLINED = KERNEL | {"forceinline": True}


def kernel(function: F) -> F:
    """Let compiled code call `function`. Called from Python, it is still plain Python."""
    return register_jitable(**KERNEL)(function)


def inlined(function: F) -> F:
    """A kernel that is always written into its caller, where a call costs more than the work."""
    return register_jitable(**INLINED)(function)


def apart(function: F) -> F:
    """A long kernel with many callers. If they are `inlined`, numba would copy it into each."""
    return register_jitable(**OPTIONS, pipeline_class=_ApartCompiler)(function)


def users_kernel(function: F) -> F:
    """A kernel compiled in full, so that it may also `print`, and stopped if it loops for ever."""
    return register_jitable(**OPTIONS, pipeline_class=GuardedCompiler)(function)


def as_python(value: Any) -> Any:
    """The function under a user's `@numba.njit`; anything else as it is."""
    return value.py_func if is_jitted(value) else value


def pure(function: F) -> F:
    """Its answer depends only on its arguments, so a compiled game may remember it."""
    function.is_pure = True  # type: ignore[attr-defined]
    return function
