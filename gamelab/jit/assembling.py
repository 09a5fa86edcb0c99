"""Machine code from the text of an LLVM program, kept on disk."""

import hashlib
import os
import sys
import time
from contextlib import suppress
from pathlib import Path

import llvmlite
import llvmlite.binding as llvm
import numba

from gamelab.inputs.files import write_whole
from gamelab.jit.cache import KEPT_DAYS, cache_folder
from gamelab.jit.entry_points import EntryPoint

IS_OFF = bool(numba.config.DISABLE_JIT)
_EFFORT = 2  # LLVM's level of optimisation


def assembled(program: str, function: str, game: str) -> EntryPoint:
    """One function of the program. Only its `address` is of use."""
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    processor = {
        "cpu": llvm.get_host_cpu_name(),
        "features": llvm.get_host_cpu_features().flatten(),
    }
    target = llvm.Target.from_default_triple()
    machine = target.create_target_machine(**processor, opt=_EFFORT, jit=True)
    key = _checksum(f"{llvmlite.__version__}{machine.triple}{processor}{_EFFORT}{program}".encode())
    folder = cache_folder("games")
    path = folder and folder / f"{key.hex()}.code"
    if not (code := _read(path)):
        print(f"Compiling {game}. This happens once; later runs start at once.", file=sys.stderr)
        module = llvm.parse_assembly(program)
        module.triple, module.data_layout = machine.triple, str(machine.target_data)
        module.verify()
        options = llvm.create_pipeline_tuning_options(speed_level=_EFFORT)
        options.loop_unrolling = options.loop_vectorization = options.slp_vectorization = False
        passes = llvm.create_pass_builder(machine, options)
        passes.getModulePassManager().run(module, passes)
        code = machine.emit_object(module)
        _keep(path, code)
    engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), machine)
    engine.add_object_file(llvm.ObjectFileRef.from_data(code))
    engine.finalize_object()
    return EntryPoint(NotImplemented, engine.get_function_address(function), engine)


def _checksum(data: bytes) -> bytes:
    return hashlib.sha256(data).digest()[:16]


def _read(path: Path | None) -> bytes:
    """Damaged machine code would load without complaint, and crash when it was run."""
    with suppress(OSError):
        if path and (data := path.read_bytes())[:16] == _checksum(data[16:]):
            os.utime(path)
            return data[16:]
    return b""


def _keep(path: Path | None, code: bytes) -> None:
    with suppress(OSError):  # a full disk costs only the next start's time
        if path:
            write_whole(path, _checksum(code) + code)
            for old in path.parent.glob("*.code"):
                if time.time() - old.stat().st_mtime > KEPT_DAYS * 86_400:
                    old.unlink()
