"""Machine operations, each given as LLVM's instructions on its arguments."""

from collections.abc import Callable
from typing import Any, TypeVar

F = TypeVar("F", bound=Callable[..., Any])
M: Any = object()  # the array of words
INSTRUCTIONS: dict[Any, tuple[str, ...]] = {}
SLOW: set[Any] = set()

DECLARED = """
declare double @llvm.sqrt.f64(double)
declare double @llvm.floor.f64(double)
declare double @llvm.rint.f64(double)
declare double @llvm.pow.f64(double, double)
declare i64 @llvm.ctpop.i64(i64)
declare i64 @llvm.ctlz.i64(i64, i1)
declare ptr @llvm.stacksave.p0()
"""


def slow(function: F) -> F:
    """Never copied into its callers, where it would only make compiling take longer.

    A private one is the long way round, which its caller should not expect to take.
    """
    SLOW.add(function)
    return function


def drain(generator: Any, items: Any) -> None:
    """Add all of a generator's items to a list, each as it comes. The compiler writes this."""


def _made_of(*steps: str) -> Callable[..., int]:
    """The arguments are %a0, %a1 and so on, and the result is %r."""
    operation: Any = lambda *words: NotImplemented  # noqa: E731
    INSTRUCTIONS[operation] = steps
    return operation


def _on_floats(step: str, arguments: int = 2, back: str = "bitcast double %y") -> Any:
    floats = [f"%x{n} = bitcast i64 %a{n} to double" for n in range(arguments)]
    return _made_of(*floats, f"%y = {step}", f"%r = {back} to i64")


float_add, float_subtract, float_multiply, float_divide = (
    _on_floats(f"{name} double %x0, %x1") for name in ("fadd", "fsub", "fmul", "fdiv")
)
float_less, float_equal = (
    _on_floats(f"fcmp {test} double %x0, %x1", back="zext i1 %y") for test in ("olt", "oeq")
)
float_root, float_floor, float_round = (
    _on_floats(f"call double @llvm.{name}.f64(double %x0)", 1) for name in ("sqrt", "floor", "rint")
)
float_power = _on_floats("call double @llvm.pow.f64(double %x0, double %x1)")
to_float = _made_of("%x = sitofp i64 %a0 to double", "%r = bitcast double %x to i64")
to_whole = _made_of("%x = bitcast i64 %a0 to double", "%r = fptosi double %x to i64")

shift_right = _made_of("%r = lshr i64 %a0, %a1")
is_below = _made_of("%x = icmp ult i64 %a0, %a1", "%r = zext i1 %x to i64")  # with no signs
count_bits = _made_of("%r = call i64 @llvm.ctpop.i64(i64 %a0)")
leading_zeros = _made_of("%r = call i64 @llvm.ctlz.i64(i64 %a0, i1 false)")
high_product = _made_of(
    "%x = zext i64 %a0 to i128",
    "%y = zext i64 %a1 to i128",
    "%p = mul i128 %x, %y",
    "%h = lshr i128 %p, 64",
    "%r = trunc i128 %h to i64",
)

stack_place = _made_of("%x = call ptr @llvm.stacksave.p0()", "%r = ptrtoint ptr %x to i64")
address_of = _made_of("%x = getelementptr i64, ptr %M, i64 %a0", "%r = ptrtoint ptr %x to i64")
word_at = _made_of("%x = inttoptr i64 %a0 to ptr", "%r = load volatile i64, ptr %x")
call_python = _made_of(
    "%f = inttoptr i64 %a0 to ptr", "%r = call i64 %f(i64 %a1, i64 %a2, i64 %a3)"
)
