"""Machine code from the text of an LLVM program, kept on disk."""

import llvmlite
import llvmlite.binding as llvm

from gamelab.jit import cache
from gamelab.jit.entry_points import EntryPoint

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
    key = f"{llvmlite.__version__}{machine.triple}{processor}{_EFFORT} unrolled {program}"
    if not (code := cache.read(key)):
        cache.announce(game, str(hash(program)))
        module = llvm.parse_assembly(program)
        module.triple, module.data_layout = machine.triple, str(machine.target_data)
        module.verify()
        options = llvm.create_pipeline_tuning_options(speed_level=_EFFORT)
        options.loop_vectorization = options.slp_vectorization = False
        passes = llvm.create_pass_builder(machine, options)
        passes.getModulePassManager().run(module, passes)
        code = machine.emit_object(module)
        cache.write(key, code)
    engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), machine)
    engine.add_object_file(llvm.ObjectFileRef.from_data(code))
    engine.finalize_object()
    return EntryPoint(NotImplemented, engine.get_function_address(function), engine)
