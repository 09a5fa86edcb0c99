"""One suite that every game must pass, built in or not."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field

from gamelab import games
from gamelab.backends.python.rulebook import PlainRulebook
from gamelab.backends.python.set_order import Unrepeatable
from gamelab.engine.checks import Broken
from gamelab.engine.knobs import KnobValues
from gamelab.engine.packing import pack
from gamelab.engine.rng import MAX_SEED
from gamelab.games import GameLike
from gamelab.inputs.errors import FAILURES, InputError, PlayError, whole
from gamelab.inputs.notebook import with_cells_named
from gamelab.inputs.ownership import explained
from gamelab.runs.match_file import Match
from gamelab.tools.checks import Suite


@dataclass
class Findings:
    """What `check_game` found. `failures` explains each check that failed, by its name."""

    game: str
    passed: list[str] = field(default_factory=list)
    failures: dict[str, str] = field(default_factory=dict)
    skipped: dict[str, str] = field(default_factory=dict)
    games: dict[str, Match] = field(default_factory=dict)  # up to where each check failed

    @property
    def ok(self) -> bool:
        return not self.failures

    def __bool__(self) -> bool:
        return self.ok

    def __repr__(self) -> str:
        lines = [f"{self.game}: {len(self.passed)} checks passed, {len(self.failures)} failed"]
        lines += [f"  ok       {name}" for name in self.passed]
        lines += [f"  skipped  {name}: {why}" for name, why in self.skipped.items()]
        lines += [f"  FAILED   {name}: {why}" for name, why in self.failures.items()]
        return with_cells_named("\n".join(lines))


def check_game(
    game: GameLike, *, knobs: KnobValues | None = None, deals: int = 10, seed: int = 0
) -> Findings:
    """Play a game at random and with its bots, and explain each promise that it breaks.

    Args:
        game: A built-in game's name, a variant, a `gl.Game` class, or `"file.py:name"`.
        knobs: Values for any knobs that should differ from their defaults.
        deals: Random games to play.
        seed: Fixes all the luck.
    """
    rules, seed = games.rulebook(game), whole("seed", seed, 0, MAX_SEED)
    findings = Findings(rules.name)
    try:
        suite = Suite(rules, knobs, whole("deals", deals, 1, 100_000), seed)
    except Unrepeatable as error:
        findings.failures["the same deal gives the same game"] = str(error)
        return findings
    if isinstance(rules, PlainRulebook) and not rules.built_in:
        with suppress(InputError):
            suite.pristine = pack(rules, [rules.users_code])
    checks: dict[str, Callable[[], str | None]] = {
        "games end": suite.games_end,
        "listed actions play": suite.listed_actions_play,
        "illegal actions change nothing": suite.illegal_actions_change_nothing,
        "views and snapshots are plain data": suite.plain_data,
        "looking changes nothing": suite.looking_changes_nothing,
        "the same deal gives the same game": suite.same_deal_same_game,
        "hidden things never change a view": suite.hidden_things_stay_hidden,
        "search sees no secret": suite.search_sees_no_secret,
        "copies and other settings leave a game alone": suite.games_are_apart,
        "metrics look for ends that exist": suite.ends_exist,
        "games play at the ends of the knobs": suite.knobs_ends_play,
        "bots play legally, and replays equal their rows": suite.replays_equal_rows,
    }
    for name, check in checks.items():
        suite.place, suite.position = "", None
        try:
            if skipped := check():
                findings.skipped[name] = skipped
            else:
                findings.passed.append(name)
        except Broken as failure:
            findings.failures[name] = f"{failure} {suite.place}"
        except FAILURES as error:
            cause = str(error) if isinstance(error, InputError | PlayError) else explained(error)
            findings.failures[name] = f"{cause} {suite.place}".strip()
        if name in findings.failures and (match := suite.game_so_far()):
            findings.games[name] = match
        if "games end" in findings.failures:  # the other checks all need its games
            break
    return findings
