"""Noble Flood's contracts: judging one, scoring them all, and checking the scores."""

import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import permutations
from operator import itemgetter
from pathlib import Path
from typing import Any

import pandas as pd

from gamelab.analysis import strength
from gamelab.analysis.background import background_of
from gamelab.analysis.run import Names, Run
from gamelab.charts import source
from gamelab.engine.bots import BotLike
from gamelab.engine.cards import NAMES, rank
from gamelab.engine.knobs import KnobValues, Setting
from gamelab.games.noble_flood import GAME, contract_sets
from gamelab.games.noble_flood.contract_sets import contracts_in
from gamelab.games.noble_flood.contracts import (
    DESCRIPTION,
    OPTIONAL,
    Contract,
    points_for,
)
from gamelab.games.noble_flood.implications import implies
from gamelab.games.noble_flood.knobs import check_dealable
from gamelab.games.noble_flood.maps import read_map
from gamelab.games.noble_flood.rules import penalty_for
from gamelab.inputs.errors import InputError, find, listed, whole
from gamelab.inputs.tables import write_table
from gamelab.studies.noble_flood import score_tables
from gamelab.studies.noble_flood.chances import chances, kept_apart
from gamelab.studies.noble_flood.flags import (
    RESCORE,
    flags_of,
    ranks,
    severity_of,
    verdict_on,
    verdicts,
)
from gamelab.studies.noble_flood.names import names_in
from gamelab.studies.noble_flood.score_tables import checked_table
from gamelab.studies.noble_flood.verdicts import Hearing
from gamelab.tools.sweeps import sweep


def contract_holds(
    contract: str,
    slots: Sequence[str | int],
    rows: Sequence[str],
    *,
    as_simulated: bool = False,
    knobs: KnobValues | None = None,
) -> bool:
    """Whether a contract holds on a map: `contract_holds("pair", [3, 7], ["7H . 7S"])`.

    Args:
        contract: Its id.
        slots: Its suits, then its numbers.
        rows: The map, with `.` for an empty cell.
        as_simulated: Judge it as the designer's simulation did.
        knobs: `contracts`, to judge one of your own, `top_number` or `map_size`.
    """
    setting = score_tables.loose_setting(knobs)
    known = contract_sets.built_in() | {own.id: own for own in contracts_in(setting["contracts"])}
    chosen, top = known[find("contract", contract, known)], setting["top_number"]
    check_dealable(chosen, top)
    cells = read_map(rows)[0]
    for card in cells.values():
        if card is None:
            raise InputError("Contracts are judged on a finished map, with no card face down.")
        if rank(card) > top:
            raise InputError(f"{NAMES[card]} is not in a deck whose top_number is {top}.")
    return Hearing(chosen, slots, cells, setting, as_simulated).holds()


def score_contracts(
    run: Run, *, metric: str = "contract_chance", pool: Names = ("players",), level: float = 0.95
) -> pd.DataFrame:
    """Each contract's chance with its interval, and the points and penalty that are fair for it.

    `verdict` is `rescore`, `keep` or `unsure`, for the `present_points` that it was played at.
    Varied knobs that are not in `pool`, and line-ups, are kept apart. `flag` warns of a chance
    outside 10 to 90%, an interval that straddles two point values, and points that change with
    the player count. `severity` says how badly, from 0 to 1, and `flag_rank` is 1 for the worst.
    The table, or one setting's rows, can be played as the knob `contracts`.

    Args:
        run: The games to read, from `gl.sweep` or `gl.load`.
        metric: `contract_chance`, judged on every map, or `contract_success`, only when taken.
        pool: Merge the settings of these knobs, which are otherwise kept apart.
        level: How sure each interval is.
    """
    return _scored(_chances(run, metric, pool, level), run, metric, pool, level)


def _scored(
    table: pd.DataFrame, run: Run, metric: str, pool: Names, level: float = 0.95
) -> pd.DataFrame:
    apart = [name for name in kept_apart(table) if name != "players"]
    key_of = itemgetter(*apart, "contract")
    by_players = defaultdict(list)
    if "players" in run.plan.varied:
        others = [name for name in listed(pool) if name.strip().lower() != "players"]
        for row in _chances(run, metric, others).dropna(subset="chance").to_dict("records"):
            by_players[key_of(row)].append(row)
    scored, official = defaultdict[str, list[Any]](list), contract_sets.published()
    covered = score_tables.matcher(run.plan.settings, table.columns)
    present = []
    for row in table.to_dict("records"):
        contract, share, played_at = _described(covered(row), row["contract"])
        present.append(played_at)
        points = None if pd.isna(row["chance"]) else points_for(row["chance"])
        counts = by_players[key_of(row)]
        as_published = official.get(contract.id) == contract
        scored["points"].append(points)
        scored["penalty"].append(points and penalty_for(points, share))
        scored["published_points"].append(official[contract.id].points if as_published else None)
        scored["flag"].append("; ".join(flags_of(row, counts)))
        scored["severity"].append(severity_of(row, counts))
    for name, column in scored.items():
        table[name] = pd.array(column, "Int64") if None in column else column
    table.loc[strength.marked(table), ["flag", "severity"]] = "", float("nan")
    table["flag_rank"] = ranks(table, kept_apart(table))
    table["name"] = table["contract"].map(names_in(run.plan.settings)["contract"])
    table["present_points"] = pd.array(present, "Int64")
    table["verdict"] = verdicts(table)
    score_tables.remember(table, run.plan.settings)
    background_of(run.plan).keep_with(table)
    table.attrs |= {"measure": source.ask(run, metric).metric.doc, "level": level}
    return table


def _chances(run: Run, metric: str, pool: Names, level: float = 0.95) -> pd.DataFrame:
    # A varied knob `penalty` gives way to the column of that name.
    return chances(run, metric, pool, level).rename(columns={"penalty": "penalty_knob"})


def _described(settings: Sequence[Setting], name: str) -> tuple[Contract, float, int | None]:
    """With the share for its penalty, and its points if all these settings agree on them."""
    found = [
        (contract, setting["penalty"])
        for setting in settings
        for contract in contracts_in(setting["contracts"])
        if contract.id == name
    ]
    if len(set(found)) > 1:
        raise InputError(
            f"The pooled settings give {name} different descriptions or penalties. "
            "Leave contracts and penalty out of pool."
        )
    points = {contract.points for contract, _ in found}
    return *found[0], points.pop() if len(points) == 1 else None


def check_contracts(
    run: Run, *, metric: str = "contract_chance", pool: Names = ("players",)
) -> pd.DataFrame:
    """Every pair in which one contract implies the other, with both chances.

    `ok` is false where the stricter came out likelier. That cannot happen to `contract_chance`,
    which judges both on the same maps with the same slots. It can to `contract_success`.

    Args:
        run: The games to read, from `gl.sweep` or `gl.load`.
        metric: `contract_chance`, judged on every map, or `contract_success`, only when taken.
        pool: Merge the settings of these knobs, which are otherwise kept apart.
    """
    table = _chances(run, metric, pool)
    apart, rows = kept_apart(table), []
    covered = score_tables.matcher(run.plan.settings, apart)
    for values, part in table.groupby(apart, sort=False) if apart else [((), table)]:
        labels = dict(zip(apart, values, strict=True))
        chance = dict(zip(part["contract"], part["chance"], strict=True))
        pairs = [_implied_pairs(setting) for setting in covered(labels)]
        for strict, loose in pairs[0]:
            if all((strict, loose) in others for others in pairs[1:]):
                ok = not chance[strict] > chance[loose]
                rows.append((*values, strict, loose, chance[strict], chance[loose], ok))
    columns = [*apart, "stricter", "looser", "stricter_chance", "looser_chance", "ok"]
    return pd.DataFrame(rows, columns=columns).astype({"ok": bool})


def _implied_pairs(setting: Setting) -> list[tuple[str, str]]:
    as_simulated = setting["protocol"] == "designer"
    return [
        (strict.id, loose.id)
        for strict, loose in permutations(contracts_in(setting["contracts"]), 2)
        if implies(strict, loose, setting["top_number"], as_simulated=as_simulated)
    ]


@dataclass(frozen=True, repr=False)
class Settled:
    """What came of feeding points back into play."""

    still: bool  # the last pass moved no contract's points
    scores: pd.DataFrame  # the last pass's chances, with the points to play at
    history: pd.DataFrame  # a row a contract: its points at the start and after each pass

    def __repr__(self) -> str:
        moved = (self.history.diff(axis=1).iloc[:, 1:] != 0).sum()
        verdict = "hold still" if self.still else "have not settled"
        if note := strength.note_of(self.scores):
            return f"The points cannot be judged. {note}"
        counts = ", ".join(f"{count} in {name}" for name, count in moved.items())
        return f"The points {verdict}. Contracts that moved, of {len(self.history)}: {counts}."


def settle_contracts(
    scores: pd.DataFrame | Run,
    *,
    bot: BotLike = "planner",
    metric: str = "contract_chance",
    deals: int = 1000,
    passes: int = 5,
    seed: int = 0,
    jobs: int | None = None,
    progress: bool = True,
) -> Settled:
    """Play a table's points with `bot` in every seat, score again, and repeat until none move.

    The knobs and player counts are those of the run that was scored, and the counts weigh the
    same. A contract keeps its points while its interval allows them, so luck alone seldom moves it.

    Args:
        scores: A table from `score_contracts`, or a run to score.
        bot: The bot in every seat.
        metric: `contract_chance`, judged on every map, or `contract_success`, only when taken.
        deals: Games for each line-up at each setting.
        passes: The most times to play and score.
        seed: Fixes all the luck.
        jobs: Workers, or -1 for all cores. The default is all, unless the work is short.
        progress: Show the size of the job, and a progress bar.
    """
    table = score_contracts(scores) if isinstance(scores, Run) else checked_table(scores)
    settings = score_tables.knobs_behind(table)
    points = {contract.id: contract.points for contract in contract_sets.from_scores(table)}
    history = {"start": points}
    present = table.set_index("contract").get("present_points", pd.Series(points))
    for number in range(1, whole("passes", passes, 1, 100) + 1):
        run = sweep(
            GAME,
            vary=settings,
            knobs={"contracts": table},
            lineups=[[bot]],
            deals=deals,
            seed=seed,
            jobs=jobs,
            progress=progress,
        )
        table = _scored(_evenly_pooled(run, metric), run, metric, run.plan.varied)
        before = points
        points = history[f"pass {number}"] = {
            row["contract"]: _moved(before[row["contract"]], row)
            for row in table.to_dict("records")
        }
        table["points"] = list(points.values())
        share = run.plan.settings[0]["penalty"]
        table["penalty"] = [penalty_for(worth, share) for worth in points.values()]
        if points == before:
            break
    table["present_points"] = table["contract"].map(present)  # the designer's, and not a pass's
    table["verdict"] = verdicts(table)
    return Settled(points == before, table, pd.DataFrame(history).rename_axis("contract"))


def _evenly_pooled(run: Run, metric: str) -> pd.DataFrame:
    """The mean over player counts.

    Planners use up the contracts faster at big tables, so plain pooling would tilt towards small
    ones, and move points that play itself had not moved.
    """
    table = _chances(run, metric, [name for name in run.plan.varied if name != "players"])
    # Each count has its own deals, so the arms of their intervals add in squares.
    arms = {end: (table[end] - table["chance"]) ** 2 for end in ("low", "high")}
    counts = table.assign(**arms).groupby("contract", sort=False)
    pooled = counts[["chance"]].mean()
    for end, side in (("low", -1), ("high", 1)):
        reach = counts[end].sum(min_count=1) ** 0.5 / counts["chance"].count()
        pooled[end] = pooled["chance"] + side * reach
    return strength.mark(pooled.reset_index(), True, strength.note_of(table))


def _moved(points: int, row: Mapping[Any, Any]) -> int:
    return row["points"] if verdict_on(points, row) == RESCORE else points


def export_contracts(scores: pd.DataFrame, path: str | Path) -> None:
    """Save scores with their descriptions and knobs, so that the file can be played and printed.

    Args:
        scores: A table from `score_contracts`.
        path: A `.csv`, `.xlsx` or `.ods` file.
    """
    table = checked_table(scores)
    cells = [contract.cells() for contract in contract_sets.each_scored(table)]
    used = [name for name in OPTIONAL if any(name in c for c in cells)]
    columns = {name: [c.get(name, "") for c in cells] for name in (*DESCRIPTION, *used)}
    columns[score_tables.MEASURED_UNDER] = [
        json.dumps([{k: v for k, v in one.items() if v != GAME.knobs[k].default} for one in own])
        for own in score_tables.settings_of_rows(table)
    ]
    # A file names its cards in display_name.
    write_table(table.drop(columns="name", errors="ignore").assign(**columns), path)
