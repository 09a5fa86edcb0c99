"""Giving a Python function LLVM instructions of its own, for compiled code to use in its place."""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar

from llvmlite.ir import IRBuilder
from numba import types
from numba.core.typing import Signature
from numba.extending import lower_builtin, type_callable

F = TypeVar("F", bound=Callable[..., Any])


def lowered(typer: Callable[..., Any], emit: Callable[..., Any]) -> Callable[[F], F]:
    """`typer` gives the result's type, or a whole signature, from the arguments' types.

    `emit` takes numba's context, a builder, the signature and the arguments.
    """

    def register(function: F) -> F:
        def lower(context: Any, builder: IRBuilder, signature: Signature, arguments: Any) -> Any:
            result = emit(context, builder, signature, *arguments)
            return context.get_dummy_value() if signature.return_type is types.none else result

        typed = wraps(function)(lambda *kinds: typer(*kinds))  # numba reads its signature
        type_callable(function)(lambda _: typed)
        lower_builtin(function, types.VarArg(types.Any))(lower)
        return function

    return register
