"""Where the time goes in Lien's play, stored tallies and first compile, and in a user's game."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import closing
from functools import partial

import classics
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from harness import Row, race_in_time, show

import gamelab as gl
from gamelab import games
from gamelab.engine.rng import child_seed
from gamelab.runs.store.shards import writer_for

DEALS, REPEATS = 250, 40

COMPILE = """
import time
started = time.process_time()
from numba.core import codegen
from gamelab.jit import compiler
import gamelab as gl

spent = {}
def timed(owner, name, part):
    usual = getattr(owner, name)
    def run(*arguments):
        before = time.process_time()
        usual(*arguments)
        spent[part] = spent.get(part, 0) + time.process_time() - before
    setattr(owner, name, run)
timed(compiler._EntryLibrary, "_optimize_final_module", "optimising")
timed(codegen.JITCodeLibrary, "_finalize_specific", "assembling")
gl.sweep("lien", deals=1, progress=False)
print(time.process_time() - started, sum(spent.values()))
"""


def guessed_branches() -> Row:
    """The same games twice over. Only when each is played many times running can the processor
    learn which way its branches go."""
    game = games.rulebook("lien")
    setting, styles = game.setting(), [game.bot(name) for name in game.default_bots]
    tables = [game.table(setting, child_seed(1, deal)).as_array() for deal in range(DEALS)]
    dealt = np.concatenate(tables, dtype=game.program.dtypes["game"])

    def play(order: np.ndarray) -> None:
        for deals in np.split(order, REPEATS):
            setups = dealt[deals]
            for lineup in ([one, other] for one in styles for other in styles):
                with closing(game.compiled_runner(setting, [lineup], 1, range(DEALS))) as runner:
                    runner._setups = setups  # noqa: SLF001
                    runner.play_deals(1, range(DEALS))
                    runner.batch()

    running, mixed = np.repeat(range(DEALS), REPEATS), np.tile(range(DEALS), REPEATS)
    work = f"Lien, each deal {REPEATS} times running"
    return race_in_time(work, partial(play, running), "the same, mixed", partial(play, mixed))


@gl.compiled
class NoRules(gl.Game):
    moves = gl.Knob(1)

    def start(self):
        pass

    def legal_actions(self):
        return ["left", "right"]

    def play(self, action):
        self.length, self.to_act = self.length + 1, 1 - self.to_act
        if self.length == self.moves:
            self.finish(0)


def machine_code(game: type[gl.Game], deals: int, **knobs: int) -> None:
    """With no net, and no rows kept."""
    rules = games.rulebook(game)
    setting, bots = rules.setting(knobs), [rules.bot("random")] * 2
    with closing(rules.compiled_runner(setting, [bots], 0, range(deals))) as runner:
        runner.play(0, range(deals))


def small_games(deals: int = 50_000) -> Iterator[Row]:
    for game in classics.IN_OPENSPIEL:
        sweep = partial(gl.sweep, game, deals=deals, jobs=1, progress=False)
        moves = round(sweep().games["length"].mean())
        for work, part in (
            ("its machine code alone", partial(machine_code, game, deals)),
            (f"{moves} moves with no rules", partial(machine_code, NoRules, deals, moves=moves)),
        ):
            yield race_in_time(f"{game.__name__}: {work}", part, "its sweep", sweep)


def tallies() -> Iterator[Row]:
    def play(**options: str) -> gl.Run:
        return gl.sweep("lien", deals=10_000, jobs=1, progress=False, **options)

    with tempfile.TemporaryDirectory() as folder:
        play(out=folder)
        table = pq.read_table(f"{folder}/games")
    table = table.select([one.name for one in table.schema if pa.types.is_list(one.type)])

    def write() -> pa.Buffer:
        with writer_for(sink := pa.BufferOutputStream(), table.schema, []) as writer:
            writer.write_table(table, 10_000)
        return sink.getvalue()

    data, held = write(), play()
    yield race_in_time("pyarrow writing Lien's card tallies", write, "playing the games", play)
    yield race_in_time(
        "pyarrow reading them",
        lambda: pq.ParquetFile(pa.BufferReader(data)).read(use_threads=False),
        "every metric's summary in memory",
        held.summary,
    )


def first_compile() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as cache:
        command, variables = [sys.executable, "-c", COMPILE], os.environ | {"GAMELAB_CACHE": cache}
        (cold, in_llvm), (warm, _) = (
            map(float, subprocess.run(command, env=variables, capture_output=True).stdout.split())
            for _ in range(2)
        )
    parts = {"in numba, in Python": cold - warm - in_llvm, "in LLVM": in_llvm}
    for name, spent in parts.items():
        work = f"Lien's first compile, {name}"
        yield Row(work, f"{spent:.1f} s", "a later start", f"{warm:.1f} s", spent / warm)


def rows() -> Iterator[Row]:
    yield guessed_branches()
    yield from small_games()
    yield from tallies()
    yield from first_compile()


if __name__ == "__main__":
    show(rows())
