"""Each use of numba's internals in `jit/`. When one fails, its name says what numba has changed."""

import itertools
import os
import subprocess
import sys
import time
from typing import Annotated

import numba
import numpy as np
import pytest
from numba.core.bytecode import FunctionIdentity
from numba.core.codegen import JITCodeLibrary

from gamelab.engine.records import Record, blank, dtype_of
from gamelab.inputs.errors import InputError
from gamelab.jit import cache, compiler, machine, runaway
from gamelab.jit.entry_points import compile_entry
from gamelab.jit.record_types import c_record, give_methods

WORDS = [0, 1, -1, 5, 2**62 + 3, -(2**63), 2**63 - 1]


class Pot(Record):
    chips: int
    bets: Annotated[list[int], 2]


POT, INT = dtype_of(Pot), 0


def entry(function, *arguments, sources=None):
    return compile_entry(function, arguments, game="test", key=sources and (sources, "entry"))


def test_symbols_are_still_numbered_by_function_identity_unique_ids():
    assert FunctionIdentity.from_function(lambda: 0).unique_id > 2**20


def test_the_code_library_still_has_the_steps_that_kernels_skip(monkeypatch):
    for step in ("_optimize_functions", "_get_module_for_linking", "get_pointer_to_function"):
        assert hasattr(JITCodeLibrary, step), step
    optimised, library = [], compiler._EntryLibrary
    monkeypatch.setattr(library, "_optimize_final_module", lambda self: optimised.append(self))
    double = compiler.kernel(lambda a: 2 * abs(a))
    fourfold = compiler.kernel(lambda a: double(double(a)))
    assert entry(lambda a: fourfold(a) + double(a) + 1, INT).call(-4) == 25
    assert len(optimised) == 1


def test_a_kernel_is_still_compiled_once_for_callers_with_other_options(monkeypatch):
    lowered, finalize = [], compiler._LinkOnlyLibrary.finalize
    monkeypatch.setattr(
        compiler._LinkOnlyLibrary, "finalize", lambda self: (lowered.append(self), finalize(self))
    )
    double = compiler.kernel(lambda a: 2 * a)
    fourfold = compiler.kernel(lambda a: double(double(a)))
    assert entry(lambda a: fourfold(a) + double(a), INT).call(1) == 6
    assert len(lowered) == 2


def test_the_option_nrt_still_turns_allocation_off():
    with pytest.raises((numba.NumbaError, RuntimeError), match="NRT"):
        entry(lambda a: len(np.zeros(a)), INT)


def test_a_compile_result_can_still_be_reduced_and_rebuilt(tmp_path, monkeypatch):
    monkeypatch.setenv("GAMELAB_CACHE", str(tmp_path))

    def adding(amount):
        return lambda a: a + amount

    # Numba's own key would tell these closures apart. Ours trusts the hash of the sources.
    assert entry(adding(1), INT, sources="same").call(1) == 2
    assert list(tmp_path.glob("*.cached"))
    assert entry(adding(5), INT, sources="same").call(1) == 2
    assert entry(adding(5), INT, sources="edited").call(1) == 6


def test_cached_code_still_loads_without_the_compiler(tmp_path):
    program = (
        "import sys, numba; from gamelab.jit.entry_points import compile_entry\n"
        "made = compile_entry(lambda a: a // 2 + int(a**0.5), (0,), game='test',"
        " key=('same', 'entry'))\n"
        "print(made.call(16), 'numba.np.linalg' in sys.modules)"
    )
    (tmp_path / "load.py").write_text(program)
    command, cached = [sys.executable, tmp_path / "load.py"], {"GAMELAB_CACHE": str(tmp_path)}
    said = [subprocess.check_output(command, env=os.environ | cached, text=True) for _ in range(2)]
    assert said == ["12 True\n", "12 False\n"]


def test_an_edit_to_a_game_or_what_games_share_changes_its_hash(tmp_path):
    (game := tmp_path / "game").mkdir()
    hashes = set()
    for file in (game / "rules.py", tmp_path / "arena.py"):
        for text in ("a = 1", "a = 2"):
            file.write_text(text)
            hashes.add(cache.source_hash(game))
    assert len(hashes) == 4


def test_the_calling_convention_still_lets_an_address_be_called_and_raise():
    bot = entry(lambda pot, other: pot.bets[other.chips], POT, POT)
    caller = entry(lambda at, pot, other: machine.call_at(at, (pot, other)), INT, POT, POT).call
    pot, other = blank(Pot), blank(Pot)
    pot.bets[0] = 7
    assert caller(bot.address, pot, other) == 7
    other.chips = 2
    with pytest.raises(IndexError):
        caller(bot.address, pot, other)


def test_a_blank_record_starts_at_zero_on_every_lap_and_leaves_its_model_alone():
    def laps(pot):
        total = 0
        for lap in range(3):
            spare = machine.blank_like(pot)
            spare.bets[lap % 2] += pot.chips
            total += spare.bets[0] + spare.bets[1] + spare.chips
        return total

    pot = blank(Pot)
    pot.chips = 5
    assert entry(laps, POT).call(pot) == laps(pot) == 15
    assert list(pot.bets) == [0, 0]


def test_an_iterator_of_ours_still_drives_a_for_loop():
    def weighted(bits):
        total = 0
        for first in machine.members(bits):
            for place, second in enumerate(machine.members(bits)):
                total += (first == second) * (place + 1) * (first + 1)
        return total

    compiled = entry(weighted, INT).call
    assert [compiled(word) for word in WORDS] == [weighted(word) for word in WORDS]
    assert list(machine.members(5 - 2**63)) == [0, 2, 63]


def test_a_record_is_still_a_pointer_to_its_bytes():
    def move(target, source):
        machine.copy_into(target, source)
        machine.wipe(source)
        return 0

    target, source = blank(Pot), blank(Pot)
    source.chips, source.bets[1] = 3, 4
    entry(move, POT, POT).call(target, source)
    assert (target.chips, list(target.bets), source.chips, list(source.bets)) == (
        3,
        [0, 4],
        0,
        [0, 0],
    )


@pytest.mark.parametrize("name", ["count_bits", "lowest_bit", "highest_bit"])
def test_an_llvm_bit_operation_still_equals_python(name):
    in_python = getattr(machine, name)
    native = entry(lambda a: in_python(a), INT).call
    assert [native(word) for word in WORDS] == [in_python(word) for word in WORDS]


@pytest.mark.parametrize(
    "name", ["wrapping_add", "wrapping_multiply", "high_product", "shift_right"]
)
def test_arithmetic_still_wraps_as_python_does(name):
    in_python = getattr(machine, name)
    native = entry(lambda a, b: in_python(a, b), INT, INT).call
    pairs = list(itertools.product(WORDS, [0, 1, 63] if name == "shift_right" else WORDS))
    assert [native(*pair) for pair in pairs] == [in_python(*pair) for pair in pairs]


def test_record_fields_are_still_looked_up_by_typeof():
    with pytest.raises(numba.TypingError, match="Did you mean 'chips'"):
        entry(lambda pot: pot.chps, POT)


def test_a_record_type_can_still_be_given_methods():
    class Purse(Record):
        coins: int

        def twice(self):
            return 2 * self.coins

    give_methods(dtype_of(Purse), Purse)
    purse = blank(Purse)
    purse.coins = 4
    assert entry(lambda purse: purse.twice(), purse).call(purse) == 8


def test_a_record_is_still_read_through_its_data():
    pot = c_record(POT)
    pot.bets[1] = 6
    assert entry(lambda pot: pot.bets[1], pot).call(pot) == 6


def test_errors_still_have_the_wording_that_is_cut_down():
    with pytest.raises(InputError) as error:
        compile_entry(lambda pot: pot + 1, (POT,), game="test", key=None, blame="The bot")
    assert "test_numba_internals.py, line" in str(error.value)
    assert "Failed in" not in str(error.value) and "offset=" not in str(error.value)


def test_a_pass_can_still_count_the_laps_of_a_loop(monkeypatch):
    def spin(laps):
        while laps:
            laps -= 1
        return 7

    monkeypatch.setattr(runaway, "MAX_LAPS", 2**17)
    guarded = compiler.users_kernel(spin)
    call = entry(lambda laps: guarded(laps), INT).call
    assert call(2**16) == call(2**16) == 7
    with pytest.raises(
        runaway.Runaway, match=f"line {spin.__code__.co_firstlineno + 2} does not end"
    ):
        call(2**18)


def test_a_damaged_file_in_the_cache_is_replaced(tmp_path, monkeypatch):
    monkeypatch.setenv("GAMELAB_CACHE", str(tmp_path))

    def adding(amount):
        return lambda a: a + amount

    entry(adding(1), INT, sources="same")
    with next(tmp_path.glob("*.cached")).open("r+b") as file:
        file.seek(file.seek(0, 2) // 3)
        file.write(bytes(512))
    assert entry(adding(5), INT, sources="same").call(1) == 6
    assert entry(adding(9), INT, sources="same").call(1) == 6


@pytest.mark.parametrize(("room", "kept"), [(10**6, [1, 2, 29]), (25, [1, 2])])
def test_the_cache_is_pruned_by_age_and_size_and_strangers_kept(tmp_path, monkeypatch, room, kept):
    for name, days in {f"{n}.cached": n for n in (1, 2, 29, 31)}.items() | {("photo.png", 99)}:
        (tmp_path / name).write_bytes(bytes(10))
        os.utime(tmp_path / name, (time.time() - days * 86_400,) * 2)
    monkeypatch.setattr(cache, "KEPT_BYTES", room)
    cache._prune(tmp_path)
    assert {one.name for one in tmp_path.iterdir()} == {"photo.png", *(f"{n}.cached" for n in kept)}
