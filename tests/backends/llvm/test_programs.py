"""`GAMELAB_PROGRAMS=2000 pytest tests/backends/llvm/test_programs.py` tries more of them."""

import os

import pytest
from programs import outcomes, program

from gamelab.engine.batch import Fault

COUNT = int(os.environ.get("GAMELAB_PROGRAMS", "25"))


@pytest.mark.parametrize("first", range(0, COUNT, 25))
def test_a_random_program_gives_pythons_row_or_is_left_to_python(first, tmp_path):
    compared = 0
    for number, plain, compiled in outcomes(range(first, first + 25), tmp_path):
        if not isinstance(compiled, Exception):
            assert compiled == plain, program(number)
            compared += bool(plain["gave"])
        elif not isinstance(plain, Fault):
            assert "is cannot tell" in str(compiled), program(number)
    assert compared > 75
