"""People's games as a run, alone or beside the bots' play; and a folder of sittings as one."""

import warnings
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from gamelab import games
from gamelab.analysis.run import Run
from gamelab.engine.batch import Batch, batch_of, changed_columns, winners_in
from gamelab.engine.bots import read_label
from gamelab.engine.knobs import Content, Setting, digest
from gamelab.engine.metrics import Schema
from gamelab.engine.registry import offered
from gamelab.engine.setups import SETUP
from gamelab.engine.table import Data
from gamelab.engine.versions import is_incomparable, latest
from gamelab.inputs.errors import Caution, IllegalAction, InputError, brief
from gamelab.players.trainings import Strength
from gamelab.runs.blocks import Block, HeldBlock
from gamelab.runs.glossary import Glossary
from gamelab.runs.match_file import Match
from gamelab.runs.plan import Cell, Plan, Seated
from gamelab.runs.replay import Replay, Sample, Using, same_code
from gamelab.runs.wording import counted
from gamelab.sittings import sitting_file
from gamelab.sittings.sitting import setting_of
from gamelab.sittings.sitting_file import Saved
from gamelab.sittings.table_config import TableConfig
from gamelab.tools.sweeps import sweep

_DAMAGE = (LookupError, TypeError, ValueError, AttributeError, OverflowError)


@dataclass
class Played:
    """One game that people played."""

    setting: Setting
    keys: dict[str, list[str]]
    changes: int  # knobs that are off their defaults
    lineup: tuple[str, ...]
    game_id: int
    luck: int  # games that share it were dealt alike, and are one unit
    batch: Batch
    unrecorded: frozenset[str] = frozenset()  # counts that nobody kept


@dataclass(frozen=True)
class _Played(Plan):
    """Not a grid: each of the people's games is a cell of its own."""

    noun: str = ""
    others: int = 0
    unrecorded: dict[int, frozenset[str]] = field(default_factory=dict)  # by each such cell's id

    @property
    def games(self) -> int:
        return len(self.unrecorded) + self.others

    @property
    def size(self) -> str:
        size = counted(len(self.unrecorded), f"finished {self.noun}")
        return f"{size} beside {self.others:,} games of bots" if self.others else size

    @property
    def usual_report(self) -> dict[str, Any]:
        return {"by": "bot"} if self.others else {}  # or the bots' games would swamp the people's

    def records(self, counts: Iterable[str | None], cell: Cell | None = None) -> bool:
        wanted, cells = set(counts), [cell] if cell else self.cells
        return any(wanted.isdisjoint(self.unrecorded.get(one.first_id, ())) for one in cells)


class PeoplesGames(Run, ABC):
    """People's games, in which a person's name stands where a bot's would."""

    def __init__(
        self,
        schema: Schema,
        played: list[Played],
        beside: Sequence[Run],
        noun: str,
        *,
        seed: int = 0,
        glossary: Glossary | None = None,
    ) -> None:
        settings: dict[tuple[Any, ...], tuple[Setting, Any, int]] = {}

        def place(setting: Setting, keys: Any, changes: int) -> int:
            settings.setdefault(key := tuple(sorted(setting.items())), (setting, keys, changes))
            return list(settings).index(key)

        cells = []
        bots: dict[str, dict[str, str]] = {}
        blocks: list[Block] = []
        strength: dict[Seated, Strength] = {}
        self._sources: dict[int, Played | Run] = {}
        # The bots' deals come first, so that none is taken to share its seed with a person's game.
        first_deal = max((run.plan.deals for run in beside), default=0)
        deals: dict[int, int] = {}  # by luck
        for one in played:
            deal = deals.setdefault(one.luck, first_deal + len(deals))
            at = place(one.setting, one.keys, one.changes)
            cells.append(cell := Cell(at, one.lineup, one.game_id - deal))
            blocks.append(HeldBlock(cell.first_id, range(deal, deal + 1), one.batch))
            self._sources[cell.first_id] = one
            bots |= {name: {"name": name, "version": "", "kind": "saved"} for name in cell.lineup}
        unrecorded = {c.first_id: one.unrecorded for c, one in zip(cells, played, strict=True)}
        for run in beside:
            plan = run.plan
            places = list(map(place, plan.settings, plan.keys, plan.changes))
            cells += [replace(cell, setting=places[cell.setting]) for cell in plan.cells]
            blocks += [block for own in run.blocks.values() for block in own]
            self._sources |= {cell.first_id: run for cell in plan.cells}
            bots |= plan.bots
            strength |= {(places[at], bot): one for (at, bot), one in plan.strength.items()}
        knobs, keys, changes = (list(part) for part in zip(*settings.values(), strict=True))
        # A sweep may set a knob, such as a bot's parameter, that a person's game does not have.
        names = dict.fromkeys(name for setting in knobs for name in setting)
        knobs = [names | setting for setting in knobs]
        varied = tuple(name for name in names if len({setting[name] for setting in knobs}) > 1)
        title, count = f"{noun.capitalize()}s of {schema.name}", first_deal + len(deals)
        whole = _Played(
            *(schema, title, seed, count, False, varied, knobs, keys, changes, cells, bots),
            glossary=glossary,
            strength=strength,
            noun=noun,
            others=sum(map(len, beside)),
            unrecorded=unrecorded,
        )
        super().__init__(whole, blocks, None, None)

    def _checked(self, run: Run) -> Run:
        """One that may stand beside these games."""
        if not isinstance(run, Run) or isinstance(run, PeoplesGames):
            raise InputError(f"beside needs a run of bots, from gl.sweep, not {brief(run)}.")
        ours, theirs = self.plan.schema, run.plan.schema
        if ours.name != theirs.name or not _same_rules(ours.version, theirs.version):
            raise InputError(
                f"These sittings are of {ours.name}, rules version {ours.version}, and that run "
                f"is of {theirs.name}, version {theirs.version}."
            )
        if both := self._people() & set(run.plan.bots):
            raise InputError(f"{both.pop()} is the name of both a person and a bot in that run.")
        return run

    def _replay(self, cell: Cell, deal: int, row: Data, using: Using) -> Replay:
        source = self._sources[cell.first_id]
        if isinstance(source, Run):
            return source.replay(cell.first_id + deal, using=using)
        return Replay(self._match(source, cell, row, using))

    def _sample(self, cell: Cell, block: Block, using: Using) -> Sample:
        source, rows = self._sources[cell.first_id], block.read()
        if isinstance(source, Run):
            own = next(one for one in source.plan.cells if one.first_id == cell.first_id)
            return replace(source._sample(own, block, using), cell=cell)  # noqa: SLF001
        match = self._match(source, cell, rows.row(0), using)
        recording = match.game.record_moves(match.new_table(), match.moves)
        played = match.game, match.setting, list[Any](), lambda deal: match.deal_seed, recording
        return Sample(cell, block.deals, rows, *played)

    @abstractmethod
    def _people(self) -> set[str]: ...

    @abstractmethod
    def _match(self, played: Played, cell: Cell, row: Data, using: Using) -> Match: ...


class Sittings(PeoplesGames):
    """Those that were played at gamelab's table."""

    def __init__(self, saved: list[Saved], beside: Sequence[Run] = ()) -> None:
        self._saved = saved
        finished = [one for one in saved if one.ending]
        schema = finished[-1].heading.outline
        # Knobs that a built-in game has gained since a sitting was saved were at their defaults.
        built_in = schema.name in games.NAMES and schema.version.isdecimal()
        usual = games.rulebook(schema.name).setting() if built_in else {}
        played = [
            Played(
                {k: v for k, v in usual.items() if k not in one.heading.knobs} | _setting(one),
                one.heading.keys,
                len(one.heading.changed),
                tuple(one.heading.lineup),
                _game_id(one),
                one.deal_seed,
                _batch(one, schema),
            )
            for one in finished
        ]
        super().__init__(schema, played, beside, "sitting", seed=finished[0].heading.seed)

    def _people(self) -> set[str]:
        return {one.person for one in self._saved}

    @cached_property
    def sittings(self) -> pd.DataFrame:
        """A row for each sitting, finished or not: who sat, who was beaten, and the gold."""
        table = pd.DataFrame(map(_record, self._saved))
        table["game_id"] = pd.array([_game_id(s) if s.ending else None for s in self._saved])
        return table if table["buy_in"].notna().any() else table.drop(columns=["buy_in", "gold"])

    def beside(self, run: Run | None = None, *, deals: int = 1000) -> "Sittings":
        """These sittings and bots' games as one run.

        Args:
            run: A sweep of your own. By default each of the game's usual bots takes the person's
                seat, under the same knobs and against the same opponents.
            deals: How many games each of those bots plays.
        """
        return Sittings(
            self._saved, self._stand_ins(deals) if run is None else [self._checked(run)]
        )

    def _stand_ins(self, deals: int) -> list[Run]:
        name, finished = self.plan.schema.name, [one for one in self._saved if one.ending]
        advice = "is not built in. Sweep it yourself, and pass that run to beside."
        if name not in games.NAMES:
            raise InputError(f"The game {name} {advice}")
        game = games.rulebook(name)
        lineups: dict[tuple[Any, ...], list[list[str]]] = defaultdict(list)
        for one in finished:
            seat, lineup = one.heading.seat, one.heading.lineup
            for label in lineup[:seat] + lineup[seat + 1 :]:
                if read_label(label)[0] not in game.bots:
                    raise InputError(f"The bot {label} {advice}")
            lineups[tuple(setting_of(game, one).items())] += [
                [*lineup[:seat], bot, *lineup[seat + 1 :]] for bot in game.default_bots
            ]
        return [
            sweep(game, knobs=dict(knobs), lineups=own, deals=deals, progress=False)
            for knobs, own in lineups.items()
        ]

    def _match(self, played: Played, cell: Cell, row: Data, using: Using) -> Match:
        saved = next(one for one in self._saved if one.ending and _game_id(one) == played.game_id)
        game = same_code(self.plan, replace(cell, lineup=()), None, using)[0]
        setting, actions = setting_of(game, saved), [action for _, action in saved.moves]
        setting |= game.checked({SETUP: saved.setup}, (), None) if saved.setup else {}
        table = game.table(setting, saved.deal_seed)
        try:
            for action in actions:
                table.play(action)
        except IllegalAction as error:
            raise InputError(f"{saved.path} holds an illegal move: {error}") from None
        if not table.over or changed_columns(row, table.row()):
            raise InputError(f"{saved.path}: its moves do not give the result that it records.")
        seed, buy_in = saved.heading.seed, saved.heading.buy_in
        return Match(game, setting, saved.deal_seed, actions, cell.lineup, seed, 0, buy_in)


def open_sittings(folder: Path) -> Run:
    """The finished sittings of a folder. A file holds its own counts, so no rules are run."""
    found, faults = sitting_file.read_all(folder)
    if len(names := sorted({one.heading.game for one in found})) > 1:
        raise InputError(
            f"{folder} holds sittings of {' and '.join(names)}. Give each game its own folder."
        )
    kept: list[Saved] = []
    newest, version = None, ""
    for one in reversed(found):
        if one.ending:
            try:
                if newest and not _same_rules(one.heading.rules_version, version):
                    faults.append(f"{one.path} was played under earlier rules.")
                    continue
                _check(one, newest or one)
            except _DAMAGE as error:
                faults.append(f"{one.path} is damaged ({type(error).__name__}: {error}).")
                continue
            newest, version = newest or one, one.heading.rules_version
        kept.insert(0, one)
    if newest is None:
        raise InputError(" ".join([f"{folder} has no finished sitting yet.", *faults[:3]]))
    for fault in faults:
        warnings.warn(f"{fault} It is left out.", stacklevel=3)
    return Sittings(kept)


def _same_rules(one: str, other: str) -> bool:
    if unsure := is_incomparable(one, other) or is_incomparable(other, one):
        warnings.warn(
            "Some of these games were played under an earlier gamelab or another Python, which "
            "marked your rules in another way. They are taken to be the same rules.",
            Caution,
            stacklevel=2,
        )
    return unsure or latest(one) == latest(other)


def _check(saved: Saved, newest: Saved) -> None:
    """Do with one file all that the run will, so that damage is met while it can be named."""
    _batch(saved, newest.heading.outline)
    _record(saved)
    hash(tuple(_setting(saved).values()))


def _setting(saved: Saved) -> Setting:
    def value(stored: object) -> object:
        if isinstance(stored, dict):
            return Content(stored["label"], stored["data"])
        return tuple(stored) if isinstance(stored, list) else stored

    return {name: value(stored) for name, stored in saved.heading.knobs.items()}


def _batch(saved: Saved, schema: Schema) -> Batch:
    assert saved.ending
    return batch_of([saved.ending["result"]], schema, len(saved.heading.lineup))


def _game_id(saved: Saved) -> int:
    return int(digest(saved.heading.id)[:13], 16)


def _record(saved: Saved) -> Data:
    heading, ending = saved.heading, saved.ending or {"beaten": [], "result": {}}
    score = ending["result"].get(f"score_{heading.seat}")
    winners = winners_in(ending["result"]) if saved.ending else []
    gold = heading.buy_in and offered(heading.outline.family, "table_config", TableConfig()).gold
    return {
        "game_id": None,
        "started": pd.to_datetime(heading.started, errors="coerce"),
        "person": saved.person,
        "seat": heading.seat,
        **({"faction": heading.factions[heading.seat]} if heading.factions else {}),
        "against": " + ".join(saved.opponents),
        "winner": " + ".join(heading.names[seat] for seat in winners) or None,
        "beaten": " + ".join(ending["beaten"]) or None,
        "end": ending["result"].get("end", "unfinished"),
        "score": score,
        "buy_in": heading.buy_in,
        "gold": gold(score, heading.buy_in, heading.knobs) if gold and score is not None else None,
        "moves": len(saved.moves),
        "hints": saved.hints,
        "file": saved.path.name,
    }
