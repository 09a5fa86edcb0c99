"""Stepping through a replay in Jupyter, on the picture that a person plays at."""

from dataclasses import replace
from functools import partial

from gamelab.engine.table import Table
from gamelab.inputs.errors import InputError, brief, whole
from gamelab.runs.match_file import Match
from gamelab.runs.replay import Replay
from gamelab.runs.transcript import heading, passages
from gamelab.sittings.events import Event, played
from gamelab.sittings.parts import Area, Button, Part, Slider, box
from gamelab.sittings.scene import Scene
from gamelab.sittings.seating import seat_named
from gamelab.sittings.sitting import Sitting
from gamelab.sittings.table_config import scene_for, table_config_of
from gamelab.sittings.widgets import Panel

_PASSAGES = 30  # of the transcript, beside the table


class _Still(Sitting):
    """One position as a scene reads it. Nothing is played from it, or saved."""

    def __init__(self, match: Match, table: Table, events: list[Event], seat: int) -> None:
        self.game, self.setting, self.table, self.seat = match.game, match.setting, table, seat
        self.names = [f"{bot} ({self.game.seat_name(n)})" for n, bot in enumerate(match.lineup)]
        self.view, self.you, self.opening = table.view(seat), self.names[seat], []
        self.buy_in, self.events = match.buy_in or table_config_of(self.game).buy_in, events

    @property
    def recent(self) -> list[Event]:
        return self.events[-1:]


class ReplayPanel(Panel):
    """A replay, from `gl.watch`. It shows as a table to step through."""

    def __init__(self, match: Match, seat: int) -> None:
        self._match, self._seat, self._made_so_far = match, seat, 0
        self._passages, table = passages(match), match.new_table()
        self._tables = [table.copy()]
        for action in match.moves:
            table.play(action)
            self._tables.append(table.copy())
        self._events: list[Event] = []  # as that seat saw them, as far as they have been needed
        super().__init__(self._scene().stylesheet)

    def _scene(self) -> Scene:
        match, seat, now = self._match, self._seat, self._made_so_far
        for number in range(len(self._events), now):
            before, action = self._tables[number], match.moves[number]
            self._events.append(played(match.game, before.copy(), action, seat, before.view(seat)))
        return scene_for(_Still(match, self._tables[now], self._events[:now], seat))

    def go_to(self, number: int) -> None:
        """Show the table after this many moves.

        Args:
            number: From 0, for the start.
        """
        self._made_so_far = whole("number", number, 0, len(self._match.moves))
        self._draw()

    def __repr__(self) -> str:
        return f"<{heading(self._match)}: to step through it, show it in JupyterLab>"

    def _picture(self) -> list[Part]:
        match, now, scene = self._match, self._made_so_far, self._scene()
        told = [scene.shown("\n".join(one)) for one in self._passages[: now + 1][-_PASSAGES:]]
        if self._error:
            latest = box("notice told alarm", self._error)
        else:
            latest = box("notice told", told.pop())
        log = box("log", box("label", "earlier moves"), *(box("line told", t) for t in told[::-1]))
        layout = Area("felt", [*map(_inert, scene.layout())])
        play = Area(
            "play", [Area("controls", self._controls()), layout, Area("controls", [latest])]
        )
        head = box(
            "head", box("title", f"Move {now} of {len(match.moves)}"), box("aside", heading(match))
        )
        return [head, Area("body", [play, log])]

    def _footnote(self) -> str:
        return "The table shows what one seat knows. The words tell everything."

    def _controls(self) -> list[Part]:
        now, last = self._made_so_far, len(self._match.moves)
        steps = {"Start": 0, "Back": max(now - 1, 0), "Next": min(now + 1, last), "End": last}
        keys = []
        for name, to in steps.items():
            press = partial(self._step, to) if to != now else None
            keys.append(Button(name, press, "main" if name == "Next" else ""))
        seats = [
            Button(
                self._match.game.seat_name(seat),
                partial(self._sit, seat) if seat != self._seat else None,
                "main" if seat == self._seat else "quiet",
            )
            for seat in range(len(self._match.lineup))
        ]
        return [
            Area("keys", [*keys, Slider(now, last, self._step), box("aside", "seen by"), *seats])
        ]

    def _step(self, number: int) -> None:
        self._made_so_far = number

    def _sit(self, seat: int) -> None:
        self._seat, self._events = seat, []


def _inert(part: Part) -> Part:
    if isinstance(part, Area):
        return replace(part, parts=[*map(_inert, part.parts)])
    return replace(part, press=None) if isinstance(part, Button) else part


def watch(replay: Replay, *, seat: int | str | None = None) -> ReplayPanel:
    """Step through a replay in Jupyter, on the picture of the game's table.

    Args:
        replay: From `run.replay`.
        seat: Whose side it is first seen from, by number or name. The default is 0.
    """
    if not isinstance(replay, Replay):
        raise InputError(f"watch needs a replay, from run.replay(game_id), not {brief(replay)}.")
    match = replay.match
    return ReplayPanel(match, seat_named(match.game, seat, len(match.lineup)))
