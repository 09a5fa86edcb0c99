"""A panel of knobs whose figures follow them, and tighten while they rest."""

import threading
import time
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import ipywidgets as widgets
import jinja2

from gamelab.analysis.display import figure_text
from gamelab.analysis.run import Run
from gamelab.analysis.written import Metrics, as_if_declared
from gamelab.charts import source
from gamelab.engine.bots import Bots, Lineups
from gamelab.engine.knob_parts import usual_part, whole_of
from gamelab.engine.knobs import KnobValues, Setting, label
from gamelab.explorer.cells import close_on_rerun
from gamelab.explorer.controls import Control
from gamelab.explorer.figure import Chart, Charts, Measured
from gamelab.explorer.refinement import refinements
from gamelab.games import GameLike
from gamelab.inputs.errors import IllegalAction, InputError, PlayError, brief, listed
from gamelab.runs import progress
from gamelab.runs.experiment import Experiment, prepare

_USUAL_METRICS = 4
_MOST_KEPT = 500
_CURVE_SHARE = 5  # the values tried on the way are played to a fifth of the deals
# Drawing costs more than playing, so the charts wait for this much more to show, or this long.
_GROWTH, _PATIENCE = 1.5, 2.0


_PAGES = jinja2.Environment(loader=jinja2.PackageLoader(__package__, "."), autoescape=True)
_HTML: Any = _PAGES.get_template("panel.html").module


def explore(
    game: GameLike,
    *,
    knobs: KnobValues | None = None,
    ranges: Mapping[str, tuple[float, float]] | None = None,
    metrics: Metrics = None,
    bots: Bots | None = None,
    lineups: Lineups | None = None,
    deals: int = 10_000,
    seed: int = 0,
) -> "Explorer":
    """A Jupyter panel with a control for each knob, and charts that follow them.

    Args:
        game: A built-in game's name, a variant, a `gl.Game` class, or `"file.py:name"`.
        knobs: Where the controls start.
        ranges: A slider's ends, as `{"chips": (20, 100)}`.
        metrics: Those in the table, as `summary` takes them. The default is the game's first few.
        bots: Play every ordered line-up of these. The default is the game's usual bots.
        lineups: Or play only these. The last bot of a short one fills the remaining seats.
        deals: Where a setting at rest stops.
        seed: Fixes all the luck.
    """
    if not isinstance(ranges, Mapping | None):
        raise InputError(f"ranges must map knobs to (lowest, highest), not {brief(ranges)}.")
    first = prepare(game, knobs=knobs, bots=bots, lineups=lineups, deals=deals, seed=seed)
    usual = [*list(first.plan.schema.metrics)[:_USUAL_METRICS], "median_length"]
    plan, shown = as_if_declared(first.plan, metrics if listed(metrics) else usual)
    # The bots themselves, so that a file or cell edited later cannot mix two versions in a chart.
    players: dict[str, Any] = {"bots": list(first.bots.values())}
    if lineups is not None:
        players = {"lineups": [[first.game.bot(bot) for bot in lineup] for lineup in lineups]}
    return Explorer(replace(first, plan=plan), players, shown, ranges or {})


class Explorer:
    """From `gl.explore`. `knobs` is what has been changed, and `run` is the games on show."""

    def __init__(
        self,
        first: Experiment,
        players: dict[str, Any],
        metrics: list[str],
        ranges: Mapping[str, Any],
    ) -> None:
        self._first, self._players, self._metrics = first, players, metrics
        game, bots = first.game, list(first.bots.values())
        knobs = game.knobs | {
            f"{bot.name}.{name}": bot.param(name)
            for bot in bots
            for name in bot.params
            if name not in bot.values
        }
        start = first.plan.settings[0]
        # A sheet has too many cells to show them all, so only those that are named get controls.
        asked = {name: None for name in start if whole_of(game.knobs, name)[0]} | dict(ranges)
        named = [
            (knob, span)
            for name, span in asked.items()
            for knob in game.knobs_called(name, bots, start)
        ]
        spans = {knob.name: span for knob, span in named}
        knobs |= {knob.name: knob for knob, _ in named}
        self._controls = {
            name: Control(
                knob, start.get(name, knob.default), spans.get(name), self._moved, self._refuse
            )
            for name, knob in knobs.items()
        }
        self._setting, self._given = start, game.changed(start)
        self._run: Run | None = None
        self._chosen = dict(self._given)
        self._knob = next(iter(knobs), "")  # the one last moved, which the curve runs along
        self._measured: dict[Any, Measured] = {}
        self._charts = Charts()
        self._keys = source.counted_keys(first.plan, first.plan.schema.metrics)
        self._lock = threading.Lock()
        self._worker: threading.Thread | None = None
        self._closed = self._hidden = False
        self._lay_out()
        self._wanted: Experiment | None = self._experiment(self._chosen)
        self._stale, self._refusal = False, ""
        self._playing, self._steps = self._wanted, self._refine(self._wanted)
        close_on_rerun(self.close)
        self._say("Playing…")
        # The first step is taken here, so that a bad bot or game fails in the cell that named it.
        # A learner's is too long to keep the panel waiting.
        if not any(cell.trainings for cell in first.plan.cells):
            with progress.compiling(True):
                next(self._steps)
        self._wake()

    @property
    def run(self) -> Run:
        """The games on show. It waits for the first of them."""
        while self._run is None and (worker := self._worker):
            worker.join(0.05)
        if self._run is None:  # the panel was closed first, or the games fail and will again
            self._run = next(refinements(self._first, True))
        return self._run

    @property
    def _on_show(self) -> Setting | None:
        """The setting that the figures are of."""
        return None if self._run is None else self._run.plan.settings[0]

    @property
    def _start(self) -> tuple[Any, ...] | None:
        """The first setting that was measured."""
        return next(iter(self._measured), None)

    @property
    def knobs(self) -> dict[str, Any]:
        """The knobs of `run` that are off their defaults, ready for `sweep(knobs=...)`."""
        return self._first.game.changed(self._on_show or self._first.plan.settings[0])

    def close(self) -> None:
        """Stop playing, and take the panel away."""
        self._closed = True
        if worker := self._worker:
            worker.join()
        self._widget.close()

    def __repr__(self) -> str:
        return f"<Explorer of {self._first.game.name}: show it in JupyterLab>"

    def _repr_mimebundle_(self, **options: Any) -> dict[str, Any]:
        return self._widget._repr_mimebundle_(**options) | {"text/plain": repr(self)}

    def _lay_out(self) -> None:
        charts = [(f"{name} by {key}", (name, key)) for name, key in self._keys]
        self._metric = widgets.Dropdown(
            options=[*((name, name) for name in self._first.plan.schema.metrics), *charts],
            value=self._metrics[0],
            description="chart",
            style={"description_width": "50px"},
        )
        self._metric.observe(lambda change: self._wake(stale=True), "value")
        reset = widgets.Button(description="Reset knobs")
        reset.on_click(self._reset)
        self._status, self._table = widgets.HTML(), widgets.HTML()
        self._picture = widgets.Image(format="png", layout={"width": "100%"})
        key = widgets.HTML("<small>● and the solid line are now. □ and dashes are earlier.</small>")
        # One place of a list may have a control of its own, which stands in for the list's.
        rows = {k: row for control in self._controls.values() for k, row in control.rows.items()}
        left = widgets.VBox([*rows.values(), reset]).add_class("gl-knobs")
        self._figures = widgets.VBox([self._table, self._metric, self._picture, key])
        self._figures.layout.display = "none"  # until there are some
        right = widgets.VBox([self._status, self._figures]).add_class("gl-results")
        both = widgets.HBox([left, right]).add_class("gl-sides")
        # Given a number, a browser keeps it at how many views of the panel it has.
        self._widget = widgets.VBox([widgets.HTML(_HTML.style()), both], _view_count=0)
        self._widget.add_class("gl-explore").observe(self._viewed, "_view_count")

    # On the notebook's side

    def _viewed(self, change: Any) -> None:
        self._hidden = not change.new
        self._wake()

    def _experiment(self, knobs: Setting) -> Experiment:
        game, plan = self._first.game, self._first.plan
        made = prepare(game, knobs=knobs, deals=plan.deals, seed=plan.seed, **self._players)
        return replace(made, plan=replace(made.plan, schema=plan.schema))

    def _moved(self, name: str) -> None:
        control = self._controls[name]
        self._chosen[name], self._knob = control.value, name
        if name not in self._first.game.knobs and control.value == self._usual(name, self._setting):
            del self._chosen[name]
        self._follow()

    def _usual(self, name: str, setting: Setting) -> Any:
        """The value of a knob that the setting leaves out."""
        knobs = self._first.game.knobs
        if whole_of(knobs, name)[0]:
            return usual_part(knobs, name, setting)
        return self._controls[name].knob.default if name else ""

    def _reset(self, button: widgets.Button) -> None:
        self._chosen = dict(self._given)
        self._follow(reset=True)

    def _follow(self, *, reset: bool = False) -> None:
        for control in self._controls.values():  # a box may hold text that was refused
            control.fill_boxes()
        try:
            wanted = self._experiment(self._chosen)
        except InputError as error:
            self._refuse(str(error))
            return
        # A knob's default may follow another knob.
        setting = wanted.plan.settings[0]
        for name, control in self._controls.items():
            if reset or name not in self._chosen:
                control.show(setting.get(name, self._usual(name, setting)))
        self._wanted, self._setting = wanted, setting
        self._say("Playing…")
        self._wake()

    def _refuse(self, why: str) -> None:
        with self._lock:
            self._wanted, self._refusal = None, why
        self._say("")

    def _wake(self, *, stale: bool = False) -> None:
        with self._lock:
            self._stale |= stale
            if self._worker is None:
                self._worker = threading.Thread(target=self._work, daemon=True)
                self._worker.start()

    # On the worker's side

    def _work(self) -> None:
        """Play the latest setting, skipping any that came and went, and end when it is done."""
        more, refill = True, False
        while True:
            with self._lock:
                wanted, stale, self._stale = self._wanted, self._stale, False
                settled = wanted is self._playing and not more and not stale
                if self._closed or self._hidden or wanted is None or settled:
                    self._worker = None
                    return
            try:
                if wanted is not self._playing:
                    self._playing, self._steps = wanted, self._refine(wanted)
                elif stale and self._run is not None:
                    self._show(self._run)
                    refill = True  # another metric needs the values along the curve played again
                if not (more := next(self._steps, False)) and refill:
                    self._steps, more, refill = self._fill_in(), True, False
            except Exception as error:  # nobody would see it raised on this thread
                known = isinstance(error, InputError | IllegalAction | PlayError)
                if self._wanted is wanted:
                    self._refuse(str(error)[:600] if known else f"{type(error).__name__}: {error}")

    def _refine(self, wanted: Experiment) -> Iterator[bool]:
        """It yields between short steps, so that a knob that moves is soon heard."""
        enough, due = 0.0, 0.0
        for run in refinements(wanted, partial(self._hear, wanted)):
            deals = run.plan.deals
            worth_drawing = deals == wanted.plan.deals or deals >= enough or time.monotonic() > due
            if not enough or (worth_drawing and self._wanted is wanted):
                self._show(run)
                enough, due = deals * _GROWTH, time.monotonic() + _PATIENCE
            yield True
        yield from self._fill_in()

    def _hear(self, playing: Experiment, line: str, share: float | None) -> bool:
        """Show how training is going, and give it up if the knobs have moved on."""
        self._say(line, playing.plan.settings[0], share)
        return self._wanted is playing and not self._closed

    def _fill_in(self) -> Iterator[bool]:
        """Tighten the values that a slider only passed through."""
        deals, game = max(self._first.plan.deals // _CURVE_SHARE, 1), self._first.game
        for one in self._neighbours(self.run.plan.settings[0]):
            if one.deals < deals or self._charted not in one.figures.index:
                experiment = self._experiment(game.changed(one.setting)).unchecked()
                for run in refinements(experiment.with_deals(max(deals, one.deals))):  # noqa: B007
                    yield True
                self._read(run)
                self._show(self.run)

    @property
    def _charted(self) -> str:
        """The metric that the curve needs."""
        return chart if isinstance(chart := self._metric.value, str) else self._metrics[0]

    def _read(self, run: Run, chart: Chart = "") -> Measured:
        metric, is_start = self._charted, self._start in (None, _identity(run.plan.settings[0]))
        keys = [one for one in self._keys if is_start or one == chart]
        # Any metric may be asked for later, and set beside its value at the start.
        more = run.plan.schema.metrics if is_start else [metric]
        now = Measured.of(run, list(dict.fromkeys([*self._metrics, *more])), keys)
        kept = self._measured.get(key := _identity(now.setting), now)
        # The same setting has the same learner, so what a check once found still holds.
        now.unsettled = kept.unsettled = now.unsettled or kept.unsettled
        if now.deals >= kept.deals or metric not in kept.figures.index:
            self._measured[key] = now
        if len(self._measured) > _MOST_KEPT:
            del self._measured[next(old for old in self._measured if old != self._start)]
        return now

    def _neighbours(self, setting: Setting) -> list[Measured]:
        """The settings measured that differ from this only in the knob that was last moved."""

        def rest(setting: Setting) -> Setting:
            return self._first.game.changed(setting) | {self._knob: None}

        others = (one for one in self._measured.values() if one.setting != setting)
        return [one for one in others if rest(one.setting) == rest(setting)]

    def _show(self, run: Run) -> None:
        now, knob = self._read(run, chart := self._metric.value), self._knob
        first = next(iter(self._measured.values()))
        start = now if now.setting == first.setting else first
        usual = self._usual(knob, now.setting)
        chart = chart if chart in (*now.figures.index, *now.by_key) else self._metrics[0]
        points = [*self._neighbours(now.setting), now]
        curve = {label(one.setting.get(knob, usual)): one for one in points}
        picture = self._charts.draw(run, chart, knob, now, start, curve)
        table = _table(run, list(dict.fromkeys([*self._metrics, self._charted])), now, start)
        self._run, self._table.value, self._picture.value = run, table, picture
        self._figures.layout.display = None
        state = "." if now.deals == self._first.plan.deals else ", tightening…"
        self._say(f"{now.deals:,} deals, {len(run):,} games{state}", now.setting)

    def _say(self, state: str, of: Setting | None = None, share: float | None = None) -> None:
        """`state` is that of the setting `of`, which the knobs may have left since."""
        with self._lock:
            if self._wanted is None:  # figures that were on their way may come after the refusal
                earlier = "" if self._run is None else self._named(self._on_show)
                self._status.value = _HTML.refusal(self._refusal, earlier)
                self._figures.add_class("gl-earlier")
                return
            wanted = self._wanted.plan.settings[0]
            is_earlier = self._on_show not in (None, wanted)
            earlier = self._named(self._on_show) if is_earlier else ""
            state, share = (state, share) if of in (None, wanted) else ("Playing…", None)
            self._status.value = _HTML.status(self._named(wanted, "The"), state, share, earlier)
            (self._figures.add_class if is_earlier else self._figures.remove_class)("gl-earlier")

    def _named(self, setting: Setting | None, the: str = "the") -> str:
        changed = self._first.game.changed(setting) if setting else {}
        return ", ".join(f"{k} = {label(v)}" for k, v in changed.items()) or f"{the} default rules"


def _identity(setting: Setting) -> tuple[Any, ...]:
    return tuple(setting.items())


def _table(run: Run, metrics: list[str], now: Measured, start: Measured) -> str:
    rows = []
    for name, row in now.figures.reindex(metrics).iterrows():
        metric = run.plan.schema.metrics[str(name)]
        first = start.figures["estimate"].get(name, float("nan"))
        numbers = row["estimate"], row["low"], row["high"], first
        rows.append((name, metric.doc, *(figure_text(n, metric.kind == "rate") for n in numbers)))
    at_start = f"At the start: {start.unsettled}" if start.unsettled else ""
    return _HTML.figures(rows, now.unsettled or at_start)
