"""Games that were played on paper, as a run, and what they say beside the bots' games."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from copy import deepcopy
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any, NoReturn

import pandas as pd

from gamelab import games
from gamelab.analysis import people, strength
from gamelab.analysis.display import capital, figure_text, interval_text
from gamelab.analysis.run import Run
from gamelab.analysis.summary import checked_level
from gamelab.engine.batch import winners_in
from gamelab.engine.bots import HELPERS, Bots
from gamelab.engine.knob_parts import usual_part, whole_of
from gamelab.engine.knobs import KnobValues, Setting
from gamelab.engine.rulebook import Rulebook
from gamelab.engine.setups import SETUP
from gamelab.engine.table import Data
from gamelab.games import GameLike
from gamelab.inputs.errors import InputError, caution, listed, whole
from gamelab.inputs.files import as_path
from gamelab.reports.sentences import joined
from gamelab.runs import grid
from gamelab.runs.experiment import MAX_DEALS
from gamelab.runs.glossary import glossary_of
from gamelab.runs.plan import Cell
from gamelab.runs.replay import Sample, Using
from gamelab.runs.wording import counted
from gamelab.sittings.as_run import PeoplesGames, Played
from gamelab.sittings.playtest_sheet import read_games
from gamelab.tools.sweeps import sweep

_SEARCH_PLAYS = 10  # one deal in so many, as it is slow
_FEWEST_DEALS = 20


def playtests(path: str | Path, game: GameLike, *, knobs: KnobValues | None = None) -> "Playtests":
    """Open a spreadsheet of games that people played, as a run.

    Args:
        path: A CSV file or a workbook, with a row for each game: the players in seat order, the
            winner, and any of length, scores, factions, counts and knobs.
        game: A built-in game's name, a variant, a `gl.Game` class, or `"file.py:name"`.
        knobs: The rules that were played, where they are neither the defaults nor in the sheet.
    """
    rules, path = games.rulebook(game), as_path("A playtest sheet", path)
    found = read_games(path, rules, grid.fixed_knobs(rules, knobs, (), None))
    # A cell of a sheet that only some games changed has its usual value in the rest.
    parts = dict.fromkeys(name for one, _ in found for name in one.setting)
    for one, _ in found:
        lacking = [name for name in parts if name not in one.setting]
        one.setting |= {name: usual_part(rules.knobs, name, one.setting) for name in lacking}
    return Playtests(rules, found)


class Playtests(PeoplesGames):
    """Games on paper, in which a person's name stands where a bot's would."""

    def __init__(
        self, game: Rulebook, rows: list[tuple[Played, Data]], beside: Sequence[Run] = ()
    ) -> None:
        self._game, self._rows, self._beside = game, rows, beside
        played, schema = [one for one, _ in rows], deepcopy(game.schema)
        # The headline is the first metric that the sheet has the counts for.
        order = sorted(
            schema.metrics.items(), key=lambda m: all(one.unrecorded & m[1].names for one in played)
        )
        glossary = glossary_of(game, game.bots, played[0].setting)
        schema = replace(schema, metrics=dict(order))
        super().__init__(schema, played, beside, "playtest", glossary=glossary)

    @cached_property
    def sittings(self) -> pd.DataFrame:
        """A row for each game: who played and won, and the sheet's other columns, such as notes."""
        return pd.DataFrame(
            rest
            | {"game_id": one.game_id, "players": " v ".join(one.lineup)}
            | {"winner": " + ".join(one.lineup[at] for at in winners_in(one.batch.row(0))) or None}
            for one, rest in self._rows
        )

    @cached_property
    def _alone(self) -> "Playtests":
        return Playtests(self._game, self._rows) if self._beside else self

    def beside(
        self,
        run: Run | None = None,
        *,
        deals: int = 1000,
        bots: Bots | None = None,
        progress: bool = True,
    ) -> "Playtests":
        """These games and bots' games as one run, which prints how the two differ.

        Args:
            run: A sweep of your own, in which some bots play against themselves.
            deals: Or else, how many games each bot plays under each set of rules in the sheet.
            bots: Who plays them, each against itself. The default is `random`, the game's own
                bots, and `search`, which plays a tenth as many.
            progress: Show the size of each job, and a progress bar.
        """
        runs = self._stand_ins(deals, bots, progress) if run is None else [run]
        return Playtests(self._game, self._rows, list(map(self._checked, runs)))

    def _people(self) -> set[str]:
        return {name for one, _ in self._rows for name in one.lineup}

    def _stand_ins(self, deals: int, bots: Bots | None, progress: bool) -> list[Run]:
        game, deals = self._game, whole("deals", deals, 2, MAX_DEALS)
        settings = [
            dict(one) for one in dict.fromkeys(map(self._rules_of, self._alone.plan.settings))
        ]

        def play(players: Sequence[Any], deals: int) -> Run:
            lineups = [[bot] for bot in players]
            return sweep(game, vary=settings, lineups=lineups, deals=deals, progress=progress)

        if bots is not None:
            return [play([bots] if callable(bots) else listed(bots), deals)]
        runs = [play([name for name, bot in game.bots.items() if bot.kind not in HELPERS], deals)]
        try:
            runs.append(play(["search"], min(deals, max(deals // _SEARCH_PLAYS, _FEWEST_DEALS))))
        except InputError as error:
            caution(f"The people are not compared with search. {error}")
        return runs

    def _rules_of(self, setting: Setting) -> tuple[tuple[str, Any], ...]:
        """All that changes the game itself, in a form that can be a key."""
        knobs, changed = self._game.knobs, self._game.changed(setting)
        own = (name for name in changed if name in (*knobs, SETUP) or whole_of(knobs, name)[0])
        return tuple((name, changed[name]) for name in sorted(own))

    def questions(
        self, targets: Mapping[str, object] | None = None, *, level: float = 0.95
    ) -> pd.DataFrame:
        """Whether the people's games meet each target, and how many `more_games` would tell.

        Args:
            targets: As `gl.tune` takes them. The default is the game's own, and that the first
                seat and each faction win within 5 points of an even share.
            level: How sure each verdict is.
        """
        return people.questions(self._alone, targets, checked_level(level))

    @cached_property
    def differences(self) -> pd.DataFrame:
        """After `beside`: whether each of the people's figures is `higher` or `lower` than each
        bot's, `alike`, or `unsure`; and how many `more_games` would tell."""
        if not self._beside:
            raise InputError("There are no bots to compare with yet. Call beside() first.")
        return people.differences(self._alone, self._beside, self._rules_of, 0.95)

    @property
    def nearest(self) -> str | None:
        """After `beside`: the bot whose figures are nearest the people's."""
        return next(iter(people.nearest_first(self.differences)), None)

    def remarks(self) -> dict[str, list[str]]:
        said = self._beside_the_bots() if self._beside else {}
        said["What these games settle"] = list(map(self._settled, _records(self.questions())))
        return {topic: own for topic, own in said.items() if own}

    def _figure(self, row: Data, name: str = "") -> str:
        metric = self.plan.schema.metrics.get(row["metric"])
        is_rate = bool(metric and metric.kind == "rate")
        if name or not row["high"] - row["low"] < float("inf"):
            return figure_text(row[name or "estimate"], is_rate)
        return interval_text(row, is_rate)

    def _settled(self, row: Data) -> str:
        verdict = {"met": "is within", "missed": "is outside"}.get(row["verdict"])
        said = f"{capital(people.topic(row))} is {self._figure(row)}"
        if verdict:
            return f"{said}, which {verdict} {row['target']}."
        return f"{said}. {_how_many(row)} whether it is within {row['target']}."

    def _beside_the_bots(self) -> dict[str, list[str]]:
        table, bots = self.differences, people.nearest_first(self.differences)
        if not bots:
            why = "That takes two games or more, and a bot against itself under the same rules."
            return {"": [f"People cannot be compared with these bots. {why}"]}
        sure = table[table["verdict"].isin(people.DIFFERS)]
        unsettled = {*table["bot"][table["verdict"] == strength.UNSETTLED]}
        others = [bot for bot in bots[1:] if bot not in {*sure["bot"]} | unsettled]
        level = [f"People play most like {bots[0]}."]
        if others:
            level.append(f"These games cannot yet tell them from {joined(others)}.")
        level += [f"{bot} is unsettled, so nothing is judged by it." for bot in sorted(unsettled)]
        differ = []
        for _, rows in sure.groupby(["metric", "for", "verdict"], sort=False):
            own = _records(rows.sort_values("bots_estimate"))
            theirs = joined([f"{r['bot']} ({self._figure(r, 'bots_estimate')})" for r in own])
            every = "with every bot:" if len(own) == len(bots) else "with"
            said = f"{capital(people.topic(own[0]))} is {self._figure(own[0])}"
            differ.append(f"{said}, {own[0]['verdict']} than {every} {theirs}.")
        open_rows = table[(table["bot"] == bots[0]) & (table["verdict"] == "unsure")]
        unsure = [
            f"{capital(people.topic(row))} is {self._figure(row)}, and {bots[0]}'s is "
            f"{self._figure(row, 'bots_estimate')}. {_how_many(row)} whether they differ."
            for row in _records(open_rows.sort_values("more_games"))
        ]
        return {
            "": level,
            "Where people surely differ": differ or ["Nowhere, so far."],
            f"What is still open, beside {bots[0]}": unsure,
        }

    def __repr__(self) -> str:
        lines = [super().__repr__()]
        for topic, said in self.remarks().items():
            lines += [topic, *(f"  {one}" for one in said)] if topic else said
        return "\n".join(lines)

    def samples(self, cells: Collection[Cell], deals: int, using: Using) -> Iterator[Sample]:
        """Only the bots' games have moves."""
        of_bots = [cell for cell in cells if isinstance(self._sources[cell.first_id], Run)]
        return super().samples(of_bots or cells, deals, using)

    def _match(self, played: Played, cell: Cell, row: Data, using: Using) -> NoReturn:
        raise InputError("A game on paper has no moves to play again.")


def _records(table: pd.DataFrame) -> list[Any]:
    return table.to_dict("records")


def _how_many(row: Data) -> str:
    if pd.isna(more := row["more_games"]):
        return "It is too soon to say how many more games would settle"
    rough = int(float(f"{more:.2g}"))
    return f"About {counted(rough, 'more game')} would settle"
