"""The `gamelab` command."""

import argparse
import itertools
import multiprocessing
import os
import re
import shlex
import sys
import warnings
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NoReturn

import gamelab as gl
from gamelab.inputs.errors import IllegalAction, InputError, PlayError, unknown
from gamelab.inputs.files import as_path
from gamelab.inputs.numbers import read_number
from gamelab.runs.wording import counted

Arguments = argparse.Namespace


def review(args: Arguments) -> int:
    """Say what is wrong with a game, and write the report."""
    _check_report(args)
    found = gl.review(args.game, knobs=_knobs(args), **_given(args, "budget", "seed", "jobs"))
    print(f"\n{found}")
    path = args.report or Path("reports", f"{found.background.game}-review.html")
    print(f"\nReport: {gl.report(found, path)}")
    return 130 if found.interrupted else 0


def run(args: Arguments) -> None:
    """Run an experiment, print its answer and write its report."""
    changes = _given(args, "out", "jobs", "deals", "seed")
    _check_report(args)
    with _cluster(args.scheduler):
        played = gl.sweep_file(args.file, **changes)
        beside_run = played.folder and played.folder / "report.html"
        with _output(args.report or beside_run, args.file, ".html") as path:
            _show(played, path)


def report(args: Arguments) -> None:
    """Print a stored run's answer and write its report."""
    _check_report(args)
    _show(gl.load(args.folder), args.report or Path(args.folder) / "report.html")


def reproduce(args: Arguments) -> None:
    """Grade published figures: all, one game's, or those in your own CSV file."""
    from gamelab.studies.ledger_views import ledger_text

    options = _given(args, "deals", "out", "experiment", "jobs")
    print(ledger_text(gl.reproduce(args.game or args.table, **options)))


def tune(args: Arguments) -> None:
    """Find the smallest change to the rules that meets a file's targets."""
    _check_report(args)
    found = gl.tune_file(args.file, **_given(args, "jobs", "deals", "seed"))
    print(found)
    if args.chart or (found.best is None and len(found.targets) > 1):
        figure: Any = gl.plot.tradeoff(found).get_figure()
        with _output(args.chart, args.file, ".png") as path:
            try:
                path.parent.mkdir(parents=True, exist_ok=True)
                figure.savefig(path, dpi=110)
            except (OSError, ValueError) as error:
                raise InputError(f"Cannot write {path}: {error}") from None
        print(f"\nThe trade-off: {path}")
    with _output(args.report, args.file, ".html") as path:
        print(f"\nReport: {gl.report(found, path)}")


def describe(args: Arguments) -> None:
    """List a game's knobs, bots, metrics and replaceable rules."""
    print(gl.describe(args.game))


def play(args: Arguments) -> None:
    """Sit down at a game against bots. Every move is saved as it is made."""
    from gamelab.sittings import terminal
    from gamelab.sittings.seating import sit_down, waiting_beside

    options = _given(args, "against", "name", "seat", "faction", "buy_in", "seed", "out", "resume")
    sitting = sit_down(args.game, knobs=_knobs(args), **options)
    own = [word for bot in args.against or () if ".py:" in bot for word in ("--against", bot)]

    def again(path: str) -> str:
        return f"To go on: {shlex.join(['gamelab', 'play', args.game, *own, '--resume', path])}"

    if not args.resume and (waiting := waiting_beside(sitting, args.against)):
        terminal.say(f"{waiting} {again(waiting.saved.shown_path)}", "")
    try:
        terminal.play(sitting)
    finally:
        print(f"\n{sitting.trouble or f'Saved in {sitting.saved.shown_path}'}")
        if not sitting.over:
            print(again(sitting.saved.shown_path))


def replay(args: Arguments) -> None:
    """Print one game of a stored run as a transcript."""
    game = gl.load(args.folder).replay(args.game_id, using=args.using)
    print(game)
    if args.export:
        game.export(args.export)
        print(f"Saved to {args.export}")


def verify(args: Arguments) -> int:
    """Play a match file's moves again. Exits 1 if they do not give its result."""
    verdict = gl.verify(args.file, game=args.game)
    print(verdict)
    return 0 if verdict.ok else 1


def init(args: Arguments) -> None:
    """Copy the experiments, data and notebooks into a folder, overwriting nothing."""
    from gamelab.studies.starter import copy_out

    copied, kept = copy_out(Path(args.folder).expanduser())
    left = f"; left {kept} that {'was' if kept == 1 else 'were'} there" if kept else ""
    print(f"Copied {counted(copied, 'file')} to {args.folder}{left}.")


def _check_report(args: Arguments) -> None:
    """Now, and not after the games."""
    if args.report:
        from gamelab.reports.page import checked_path

        checked_path(args.report)


def _knobs(args: Arguments) -> dict[str, str] | None:
    if loose := [knob for knob in args.knob if "=" not in knob]:
        raise InputError(f"Write a knob as NAME=VALUE, not {loose[0]!r}.")
    return dict(knob.split("=", 1) for knob in args.knob) or None


def _given(args: Arguments, *names: str) -> dict[str, Any]:
    return {name: getattr(args, name) for name in names if getattr(args, name) is not None}


@contextmanager
def _output(given: str | Path | None, experiment: str, suffix: str) -> Iterator[Path]:
    """By default a file in `reports`, named for the experiment and signed, so that no namesake
    replaces it."""
    if given:
        yield Path(given)
        return
    source = os.path.relpath(Path(experiment).expanduser().resolve())
    mark = f"<!-- experiment {zlib.crc32(os.fsencode(source)):08x} -->\n".encode()
    for number in itertools.count(1):
        ordinal = f"-{number}" if number > 1 else ""
        path = Path("reports", Path(source).stem + ordinal + suffix)
        ending = path.read_bytes()[-len(mark) :] if path.is_file() else b""
        if ending == mark or not ending.startswith(b"<!-- experiment"):
            break
    yield path
    if path.is_file():
        path.write_bytes(path.read_bytes() + mark)


def _show(played: "gl.Run", path: Path) -> None:
    from gamelab.charts.text import counts_text
    from gamelab.reports.of_run import RunReport

    made, path = RunReport(played, {}), as_path("A report", path)
    print(made.page, *counts_text(played), sep="\n\n", flush=True)
    said = {*made.page.conclusion}
    (page := made.whole()).write(path)
    if of_cards := [sentence for sentence in page.conclusion if sentence not in said]:
        print("", *of_cards, sep="\n")
    print(f"\nReport: {path}")


@contextmanager
def _cluster(address: str | None) -> Iterator[None]:
    if address is None:
        yield
        return
    try:
        from distributed import Client
    except ImportError:
        raise InputError(
            "--scheduler needs Dask. Install gamelab with its extra, cluster."
        ) from None
    import joblib

    try:
        client = Client(address, timeout=10)
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot reach a Dask scheduler at {address}: {error}") from None
    with client, joblib.parallel_config(backend="dask"):
        yield


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}. See {self.prog} --help.")

    def _check_value(self, action: argparse.Action, value: object) -> None:
        if action.choices is not None and value not in action.choices:
            raise unknown(action.dest, value, action.choices)


def _number(text: str) -> float:
    return int(text) if re.fullmatch(r"-?\d+", text) else read_number(text, what="A number")


_OPTIONS: dict[str, dict[str, Any]] = {
    "--out": {"metavar": "DIR", "help": "store the games here; the same command resumes a run"},
    "--jobs": {"metavar": "N", "type": _number, "help": "workers; -1 for all cores"},
    "--deals": {"metavar": "N", "type": _number, "help": "deals for each line-up at each setting"},
    "--seed": {"metavar": "N", "type": _number},
    "--budget": {"metavar": "MINUTES", "type": _number, "help": "the default is 5"},
    "--report": {"metavar": "FILE", "help": "where to write the HTML report"},
    "--chart": {"metavar": "FILE", "help": "where to save the trade-off chart"},
    "--scheduler": {"metavar": "ADDRESS", "help": "play on this Dask cluster"},
    "--game": {"help": "a game's name, or file.py:name"},
    "--experiment": {"metavar": "FILE", "help": "the experiment for your table's figures"},
    "--export": {"metavar": "FILE", "help": "save a match file (.json), or poker hands (.phhs)"},
    "--using": {
        "metavar": "FILE.py:NAME",
        "action": "append",
        "default": [],
        "help": "your own bot or game",
    },
    "--against": {
        "metavar": "BOT",
        "action": "append",
        "help": "a bot, file.py:function or a challenger; repeat it for more seats",
    },
    "--name": {"help": "yours, as runs will show it"},
    "--seat": {"help": "yours, by number or name"},
    "--faction": {"action": "append", "help": "yours, or any; repeat it for each other seat's"},
    "--knob": {"metavar": "NAME=VALUE", "action": "append", "default": [], "help": "change a rule"},
    "--buy-in": {"metavar": "GOLD", "type": float, "help": "the stake, in a game that has one"},
    "--resume": {
        "metavar": "FILE",
        "nargs": "?",
        "const": True,
        "help": "go on with this sitting, or the latest unfinished one",
    },
    "table": {"nargs": "?", "help": "a game's name, or a CSV file of your own figures"},
}
_COMMANDS: dict[Any, str] = {
    review: "game --knob --budget --jobs --seed --report",
    run: "file --out --jobs --deals --seed --report --scheduler",
    report: "folder --report",
    reproduce: "table --game --deals --out --experiment --jobs",
    tune: "file --jobs --deals --seed --chart --report",
    describe: "game",
    play: "game --against --name --seat --faction --knob --buy-in --seed --out --resume",
    replay: "folder game_id --export --using",
    verify: "file --game",
    init: "folder",
}


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="gamelab", description="Balance games by simulation.")
    commands = parser.add_subparsers(dest="command", required=True)
    for action, arguments in _COMMANDS.items():
        command = commands.add_parser(
            action.__name__, help=action.__doc__, description=action.__doc__
        )
        command.set_defaults(action=action)
        for name in arguments.split():
            command.add_argument(name, **_OPTIONS.get(name, {}))
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    os.environ.setdefault("MPLBACKEND", "Agg")
    for stream in (sys.stdout, sys.stderr):
        getattr(stream, "reconfigure", lambda errors: None)(errors="replace")
    args = None
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: print(message, file=sys.stderr)
            args = _parser().parse_args(argv)
            return args.action(args) or 0
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except (InputError, IllegalAction, PlayError, OSError) as error:
        print(f"gamelab: {error}", *_kept(error), sep="\n", file=sys.stderr)
        return 2
    except SystemExit as stop:
        if not args:  # argparse's own, after --help
            raise
        print(f"gamelab: your code called sys.exit({stop.code!r}).", file=sys.stderr)
        return 2
    except KeyboardInterrupt as interrupt:
        print("\nInterrupted.", *_kept(interrupt), file=sys.stderr, flush=True)
        sys.stdout.flush()
        if argv is None and not multiprocessing.active_children():
            os._exit(130)  # a side thread may be deep in the compiler, which a tidy exit can crash
        return 130


def _kept(error: BaseException) -> list[str]:
    stored = getattr(getattr(error, "run", None), "folder", None)
    if stored is None or isinstance(error, OSError):
        return []
    return [f"The finished games are kept in {stored}. The same command resumes."]
