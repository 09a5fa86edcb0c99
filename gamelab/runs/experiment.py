"""An experiment, checked in full before anything runs: settings x line-ups x deals."""

import itertools
import math
from collections.abc import Iterable, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from gamelab import games
from gamelab.engine.bots import Bot
from gamelab.engine.knobs import CANDIDATE, Content, Setting, digest
from gamelab.engine.rng import MAX_SEED, lineup_seed
from gamelab.engine.rulebook import Rulebook
from gamelab.engine.setups import SETUP
from gamelab.games import GameLike
from gamelab.inputs.errors import InputError, brief, whole
from gamelab.players.learner import Weights
from gamelab.runs import grid
from gamelab.runs.candidates import read_candidates
from gamelab.runs.glossary import glossary_of
from gamelab.runs.plan import Cell, Plan, Seated

MAX_CELLS = 400_000
MAX_DEALS = 1_000_000_000
MAX_GAMES = 20_000_000_000

# An id is exact even as a float, which is what pandas and JSON readers often make of it.
_ID_SPACE = 2**53 - MAX_DEALS

Lineup = tuple[Bot, ...]


@dataclass(frozen=True)
class Experiment:
    game: Rulebook
    bots: dict[str, Bot]  # by label
    plan: Plan
    learned: dict[Seated, Weights] = field(default_factory=dict)
    checks_strength: bool = True

    def unchecked(self) -> "Experiment":
        """For games that no verdict on a learner's play rests on."""
        return replace(self, checks_strength=False)

    def lineup(self, cell: Cell) -> Lineup:
        return with_weights(self.bots, cell.lineup, self.weights(cell))

    def weights(self, cell: Cell) -> dict[str, Weights]:
        """By label, for those of its bots that have been trained."""
        found = {label: self.learned.get((cell.setting, label)) for label in cell.lineup}
        return {label: weights for label, weights in found.items() if weights}

    def with_deals(self, deals: object) -> "Experiment":
        plan = replace(self.plan, deals=whole("deals", deals, 1, MAX_DEALS))
        _check_games(plan.games)
        ids = sorted(cell.first_id for cell in plan.cells)
        if any(later - first < plan.deals for first, later in itertools.pairwise(ids)):
            raise InputError("By rare chance two games would share an id. Use another seed.")
        return replace(self, plan=plan)


def with_weights(
    bots: dict[str, Bot], labels: Sequence[str], weights: dict[str, Weights]
) -> Lineup:
    return tuple(
        bots[one].with_weights(weights[one]) if one in weights else bots[one] for one in labels
    )


def _check_games(count: int) -> None:
    if count > MAX_GAMES:
        raise InputError(
            f"That is {count:,} games; the limit is {MAX_GAMES:,}. Use fewer deals, values or bots."
        )


def cell_seed(plan: Plan, cell: Cell) -> int:
    return lineup_seed(plan.seed, plan.seed_names(cell), numbered=bool(plan.schema.faction))


def prepare(
    game: GameLike,
    *,
    vary: object = None,
    candidates: object = None,
    setup: object = None,
    knobs: object = None,
    bots: object = None,
    lineups: object = None,
    deals: object = 1000,
    seed: object = 0,
    duplicate: object = False,
    title: object = "",
    folder: Path | None = None,
    files: Mapping[str, str] | None = None,
) -> Experiment:
    rules, named = read_candidates(games.rulebook(game, folder), candidates, folder)
    if setup is not None and isinstance(knobs, Mapping | None):
        if SETUP in (knobs or {}):
            raise InputError(f"{SETUP} is given as a knob too. Keep it in one place.")
        knobs = {**(knobs or {}), SETUP: setup}
    seed, deals = whole("seed", seed, 0, MAX_SEED), whole("deals", deals, 1, MAX_DEALS)
    if not isinstance(duplicate, bool | np.bool_):
        raise InputError(f"duplicate must be true or false, not {brief(duplicate)}.")
    duplicate = bool(duplicate)
    if not isinstance(title, str):
        raise InputError(f"title must be text, not {brief(title)}.")
    players, listed = players_of(rules, bots, lineups, folder)
    players = {label: bot.seeded(seed) for label, bot in players.items()}

    def check_size(cell_count: int) -> None:
        if cell_count > MAX_CELLS:
            raise InputError(
                f"That is {cell_count:,} pairs of a setting and a line-up, or more; the limit is "
                f"{MAX_CELLS:,}. Use fewer values or bots, or name the lineups."
            )
        _check_games(cell_count * deals)

    fewest = 1 if listed or isinstance(rules.seat_count, str) else len(players) ** rules.seat_count
    varied, settings = grid.settings(
        rules,
        vary,
        knobs,
        list(players.values()),
        folder,
        lambda count: check_size(count * fewest),
        named,
    )
    counts = [rules.seats(setting) for setting in settings]
    check_size(sum(len(listed) if listed else len(players) ** seats for seats in counts))
    seatings = {seats: _seatings(rules, list(players), listed, seats) for seats in set(counts)}
    cells, identities = [], dict[str, str]()
    for index, setting in enumerate(settings):
        identity = digest([rules.schema.family, seed, duplicate, _changed(rules, setting)])
        name = setting[CANDIDATE] if named else ""
        if (other := identities.setdefault(identity, name)) != name:
            raise InputError(f"The candidates {other!r} and {name!r} have the same rules.")
        for lineup in seatings[counts[index]]:
            first_id = int(digest([identity, lineup])[:16], 16) % _ID_SPACE
            trainings = math.gcd(*(players[label].trainings(setting) for label in lineup))
            cells.append(Cell(index, lineup, first_id, trainings))
    sources = {
        f"bot {one.name}": one.source for bot in players.values() for one in bot.with_helpers
    }
    sources["game"] = rules.source
    plan = Plan(
        schema=deepcopy(rules.schema),  # which gains any count that is first met in play
        title=title,
        seed=seed,
        deals=1,  # until `with_deals` has checked the real number
        duplicate=duplicate,
        varied=varied,
        settings=settings,
        keys=[rules.keys(setting) for setting in settings],
        changes=[len(rules.changed(setting)) for setting in settings],
        cells=cells,
        bots={
            label: {"name": bot.name, "version": bot.full_version, "kind": bot.kind}
            for label, bot in players.items()
        },
        files={what: text for what, text in {**(files or {}), **sources}.items() if text},
        glossary=glossary_of(rules, players, settings[0]),
    )
    return Experiment(rules, players, plan).with_deals(deals)


def players_of(
    game: Rulebook, bots: object, lineups: object, folder: Path | None
) -> tuple[dict[str, Bot], list[tuple[str, ...]]]:
    """Every bot by label, and the line-ups that were named, if any were."""
    if bots is not None and lineups is not None:
        raise InputError("Give bots, for every ordered line-up, or lineups, but not both.")
    players: dict[str, Bot] = {}
    versions: dict[str, str] = {}
    known: dict[Any, tuple[Any, Bot]] = {}

    def enter(wanted: Any) -> str:
        key = wanted if isinstance(wanted, str) else id(wanted)
        if key not in known:
            known[key] = wanted, game.bot(wanted, folder, own)
        bot = known[key][1]
        if versions.setdefault(bot.name, bot.version) != bot.version:
            raise InputError(f"Two different bots are called {bot.name}. Rename one.")
        players[bot.label] = bot
        return bot.label

    if lineups is None:
        given = game.default_bots if bots is None else bots
        groups = [
            _listed([given] if isinstance(given, str | Bot) or callable(given) else given, "bots")
        ]
    else:
        example = "Each line-up, such as ('random', 'search'),"
        groups = [_listed(lineup, example) for lineup in _listed(lineups, "lineups")]
    # The label of search or the learner may name any of the user's functions that play too.
    functions = {id(one): one for group in groups for one in group if callable(one)}
    known |= {key: (one, game.bot(one, folder)) for key, one in functions.items()}
    own = {bot.name: bot for _, bot in known.values()}
    entered = [tuple(map(enter, group)) for group in groups]
    return players, [] if lineups is None else entered


def _listed(things: object, what: str) -> list[Any]:
    if isinstance(things, str | Mapping) or not isinstance(things, Iterable):
        raise InputError(f"{what} must be a list, not {brief(things)}.")
    if not (listed := list(itertools.islice(things, MAX_CELLS + 1))):
        raise InputError(f"{what} must not be empty.")
    if len(listed) > MAX_CELLS:
        raise InputError(f"{what} is too long; the limit is {MAX_CELLS:,}.")
    return listed


def _seatings(
    game: Rulebook, labels: Sequence[str], listed: list[tuple[str, ...]], seats: int
) -> list[tuple[str, ...]]:
    if not listed:
        return list(itertools.product(labels, repeat=seats))
    for lineup in listed:
        if len(lineup) > seats:
            raise InputError(
                f"The line-up {', '.join(lineup)} has {len(lineup)} bots, "
                f"but {game.name} seats {seats} here."
            )
    return list(dict.fromkeys(one + one[-1:] * (seats - len(one)) for one in listed))


def _changed(game: Rulebook, setting: Setting) -> dict[str, Any]:
    """Only what differs from the defaults, so that a knob added later changes no id."""
    return {
        name: [value.label, value.digest] if isinstance(value, Content) else value
        for name, value in game.changed(setting).items()
    }
