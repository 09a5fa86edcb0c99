"""Stopping compiled code that would never stop by itself."""

import ctypes
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any

import llvmlite.binding
from llvmlite import ir as llvm
from llvmlite.ir import IRBuilder
from numba import types
from numba.core import cgutils, ir
from numba.core.analysis import compute_cfg_from_blocks
from numba.core.base import BaseContext
from numba.core.compiler import CompilerBase, DefaultPassBuilder
from numba.core.compiler_machinery import FunctionPass, register_pass
from numba.core.ir_utils import build_definitions
from numba.core.postproc import PostProcessor
from numba.core.typing import Signature
from numba.core.untyped_passes import IRProcessing

from gamelab.jit.lowering import lowered

MAX_LAPS = 2**28  # of a `while` loop in one call
_LOOK_EVERY = 2**16

_I64 = llvm.IntType(64)
_asked = ctypes.c_int64(0)
# By name, as cached code cannot hold an address.
llvmlite.binding.add_symbol("gamelab_asked_to_stop", ASKED_AT := ctypes.addressof(_asked))


class Runaway(RuntimeError):
    """A loop or a game has gone on past all reason."""


def stop() -> None:
    """For a second, end all compiled code that has been running for long."""
    _asked.value = 1
    timer = threading.Timer(1, carry_on)
    timer.daemon = True
    timer.start()


def carry_on() -> None:
    _asked.value = 0


def _emit_asked(builder: IRBuilder) -> Any:
    name = "gamelab_asked_to_stop"
    flag = builder.module.globals.get(name) or llvm.GlobalVariable(builder.module, _I64, name)
    return builder.load_atomic(flag, "monotonic", 8)


@lowered(lambda: types.int64, lambda context, builder, signature: _emit_asked(builder))
def asked_to_stop() -> int:
    return _asked.value


def _lap_counter(place: str, most: int) -> Callable[[], None]:
    def emit(context: BaseContext, builder: IRBuilder, signature: Signature) -> None:
        with builder.goto_entry_block():
            builder.position_at_start(builder.block)
            builder.store(_I64(0), counter := builder.alloca(_I64))
        builder.store(laps := builder.add(builder.load(counter), _I64(1)), counter)
        due = builder.icmp_signed("==", builder.and_(laps, _I64(_LOOK_EVERY - 1)), _I64(0))
        with cgutils.if_unlikely(builder, due):
            asked = builder.icmp_signed("!=", _emit_asked(builder), _I64(0))
            with builder.if_then(builder.or_(asked, builder.icmp_signed(">=", laps, _I64(most)))):
                message = f"the loop at {place} does not end"
                context.call_conv.return_user_exc(builder, Runaway, (message,))

    return lowered(lambda: types.none, emit)(lambda: None)


@register_pass(mutates_CFG=False, analysis_only=False)
class _CountLaps(FunctionPass):
    _name = "count_laps"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        blocks = state.func_ir.blocks
        for header in compute_cfg_from_blocks(blocks).loops():
            block = blocks[header]
            bounded = any(block.find_exprs("iternext"))  # a `for` loop ends, if it is left to
            place = f"{Path(block.loc.filename).name}, line {block.loc.line}"
            lap = _lap_counter(place, 2**62 if bounded else MAX_LAPS)
            callee, result = (block.scope.make_temp(block.loc) for _ in range(2))
            block.body[:0] = (
                ir.Assign(ir.Global("lap", lap, block.loc), callee, block.loc),
                ir.Assign(ir.Expr.call(callee, (), (), block.loc), result, block.loc),
            )
        state.typingctx.refresh()  # to learn of the new counters
        state.targetctx.refresh()
        PostProcessor(state.func_ir).run()
        state.func_ir._definitions = build_definitions(blocks)  # noqa: SLF001
        return True


class GuardedCompiler(CompilerBase):
    """Numba's usual pipeline, with every loop counting its laps."""

    def define_pipelines(self) -> list[Any]:
        pipeline = DefaultPassBuilder.define_nopython_pipeline(self.state)
        pipeline.add_pass_after(_CountLaps, IRProcessing)
        pipeline.finalize()
        return [pipeline]
