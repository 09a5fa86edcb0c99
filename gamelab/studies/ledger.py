"""Published figures beside measured ones, misses and all."""

import math
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from gamelab import games
from gamelab.analysis import strength
from gamelab.analysis.groups import Query
from gamelab.analysis.run import Run
from gamelab.engine.registry import offered
from gamelab.engine.table import Data
from gamelab.inputs.errors import InputError, brief, caution, find
from gamelab.inputs.files import as_path, bundled
from gamelab.inputs.tables import column_name, write_table
from gamelab.runs.plan import Plan
from gamelab.studies.claims import COLUMNS, DIFFERS, INCONCLUSIVE, Claim, read_claims
from gamelab.tools.sweeps import read_experiment, sweep_file

LEVEL = 0.9

# A study's measure takes the run of its row's experiment, if any. It gives a number that is exact,
# or else a figure: estimate, low, high and n.
Figure = tuple[float, float, float, float]


def reproduce(
    game: str | Path | None = None,
    *,
    deals: int | None = None,
    out: str | Path | None = None,
    experiment: str | Path | None = None,
    jobs: int | None = None,
    progress: bool = True,
) -> pd.DataFrame:
    """Grade published figures against measured ones.

    Args:
        game: A game's name, or a table of your own figures. The default is every game.
        deals: In place of each experiment's own.
        out: A folder for the runs and `ledger.csv`.
        experiment: The TOML file for rows of your table that name none.
        jobs: Workers, or -1 for all cores. The default is all, unless the work is short.
        progress: Show the size of the job, and a progress bar.
    """
    changes: dict[str, Any] = {} if deals is None else {"deals": deals}
    out = None if out is None else as_path("out", out).absolute()
    claims = [(name, claim) for name, table in _tables(game, experiment) for claim in table]
    plans: dict[Path, Plan] = {}
    for name, claim in claims:  # every row is checked before any game is played
        try:
            if claim.experiment and claim.experiment not in plans:
                plans[claim.experiment] = read_experiment(claim.experiment, changes)[0].plan
            if claim.metric not in offered(name, "measures", {}):
                if claim.experiment is None:
                    raise InputError("name an experiment, in that column or as experiment=.")
                _check(claim, plans[claim.experiment])
        except InputError as error:
            raise claim.row.error(error) from None
    stems = [path.stem for path in plans]
    rows: dict[int, Data] = {}
    for path in dict.fromkeys(claim.experiment for _, claim in claims):
        run = None
        if path:
            suffix = f"_{list(plans).index(path)}" if stems.count(path.stem) > 1 else ""
            folder = out / (path.stem + suffix) if out else None
            run = sweep_file(path, **changes, out=folder, jobs=jobs, progress=progress)
        for index, (name, claim) in enumerate(claims):
            if claim.experiment == path:
                rows[index] = _graded(name, claim, run)
    ledger = pd.DataFrame([rows[index] for index in sorted(rows)])
    if out:
        write_table(ledger, out / "ledger.csv")
    return ledger


def _tables(game: object, experiment: object) -> list[tuple[str, list[Claim]]]:
    """Each built-in game's name and figures; or a user's figures, under no name."""
    if isinstance(game, Path) or (isinstance(game, str) and Path(game).suffix):
        if not isinstance(experiment, str | Path | None):
            raise InputError(
                f"experiment must be the path of a TOML file, not {brief(experiment)}."
            )
        path = Path(game).expanduser()
        return [("", read_claims(path, path.parent, Path(experiment) if experiment else None))]
    if experiment is not None:
        raise InputError("experiment= goes with a table of your own, such as my_table.csv.")
    folder = bundled("data") / "published"
    names = [name for name in games.NAMES if (folder / f"{name}.csv").exists()]
    if game is not None:
        names = [find("game with published figures", game, names)]
    return [(name, read_claims(folder / f"{name}.csv", bundled("experiments"))) for name in names]


def _check(claim: Claim, plan: Plan) -> None:
    query = Query(plan, claim.metric)
    if query.metric.kind == "rate":
        claim.check_as_rate()
    known = {column_name(name): name for name in query.known}
    unused = [name for name in (*known, *COLUMNS) if name not in claim.row.cells]
    filters = {name: cell for name, cell in claim.row.cells.items() if cell and name not in COLUMNS}
    for name, cell in filters.items():
        if name in known:
            if name in map(column_name, claim.where):
                raise InputError(f"{name} is given both in its own column and in where.")
            claim.where[known[name]] = [value.strip() for value in cell.split("|")]
        elif near := get_close_matches(name, unused, n=1, cutoff=0.75):
            raise InputError(f"the header has {name!r}. Did you mean {near[0]!r}?")
        else:
            caution(f"The column {name} is no knob, bot or filter, so it is not used.")
    claim.by = list(dict.fromkeys([*claim.by, *claim.leaders]))
    query = Query(plan, claim.metric, claim.by, claim.where, claim.pool)
    leaders = {query.column(name, "published"): values for name, values in claim.leaders.items()}
    claim.leaders = {name: [query.value(name, v) for v in own] for name, own in leaders.items()}
    groups = query.groups()
    for name in plan.varied:
        loose = name not in (*query.by, *query.pool, *query.where)
        if loose and len({group.labels[name] for group in groups}) > 1:
            raise InputError(
                f"the experiment varies {name}. Say which value this figure is for, in a column "
                f"{name} or in where; or list it under by, if the figure holds for every value."
            )
    kept = ", ".join(f"{name} {'/'.join(map(str, v))}" for name, v in query.where.items())
    claim.figure = claim.figure or query.name + (f" ({kept})" if kept else "")


def _graded(game: str, claim: Claim, run: Any) -> Data:
    figures = ["estimate", "low", "high", "n"]
    if measure := offered(game, "measures", {}).get(claim.metric):
        found = measure(run)
        figure = found if isinstance(found, tuple) else (found, found, found, 1)
        table, played = pd.DataFrame([figure], columns=figures), len(run or ())
    else:
        table, played = _measured(claim, run)
    first, (least, most) = "", claim.band
    if claim.ranking:
        leads = np.logical_and.reduce([table[k].isin(v) for k, v in claim.leaders.items()])
        leaders, rest = table[leads], table[~leads]
        verdict = claim.ranking_verdict(leaders, rest)
        worst = leaders.sort_values("estimate", ascending=claim.ranking == "highest").iloc[0]
        ranked = table.sort_values("estimate", ascending=claim.ranking == "lowest")
        first = " & ".join(f"{name}={ranked[name].iloc[0]}" for name in claim.leaders)
        # To come first, it must clear the interval of the best of the rest.
        if claim.ranking == "highest":
            least = rest["high"].max()
        else:
            most = rest["low"].min()
    else:
        verdict = claim.verdict(table, played)
        table["wide_low"], table["wide_high"] = low, high = claim.widened(table, played)
        # The row that decides is the furthest out: by its near end if any differs.
        near, far = (high, low) if verdict == DIFFERS else (low, high)
        worst = table.iloc[np.fmax(least - near, far - most).fillna(math.inf).argmax()]
        least, most = least - claim.tolerance, most + claim.tolerance
    if strength.marked(table).any():  # its summary has said why
        verdict = INCONCLUSIVE
    rerun = claim.experiment and (
        f"experiments/{claim.experiment.name}" if game else str(claim.experiment)
    )
    return {
        "game": game or run.plan.schema.name,
        "figure": claim.figure,
        "source": claim.row["source"],
        "published": claim.published,
        "tolerance": claim.allowance,
        **{name: float(worst[name]) for name in figures},
        "verdict": verdict,
        "basis": claim.row["basis"].lower() or "predicted",
        "experiment": rerun or "",
        "origin": claim.row["origin"].lower() or "published",
        "claim": claim.row["published"],
        **{f"wide_{end}": float(worst.get(f"wide_{end}", worst[end])) for end in ("low", "high")},
        "least": least,
        "most": most,
        "first": first,
        "is_rate": not measure and Query(run.plan, claim.metric).metric.kind == "rate",
    }


def _measured(claim: Claim, run: Run) -> tuple[pd.DataFrame, int]:
    """The claim's rows, and the games behind them at one setting, which is what `sample` counts."""
    options: Any = {"by": claim.by, "where": claim.where, "pool": claim.pool}
    options |= {"level": LEVEL, "simultaneous": True}
    if claim.baseline:
        table = run.compare(claim.metric, baseline=claim.baseline, **options)
    else:
        table = run.summary(claim.metric, **options)
    plan = run.plan
    first = Query(plan, claim.metric, claim.by, claim.where, claim.pool).groups()
    settings = {cell.setting for cell in max(first, key=lambda group: len(group.members)).members}
    return table, plan.deals * sum(cell.setting in settings for cell in plan.cells)
