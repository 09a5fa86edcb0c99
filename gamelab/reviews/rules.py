"""Whether the rules work at all: the checks, and games that fail or never end."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from itertools import count
from typing import Any

from gamelab.analysis.display import quoted
from gamelab.backends.python.probes import varied_play
from gamelab.engine.knobs import Setting
from gamelab.engine.playing import ENDLESS
from gamelab.engine.rng import child_seed, lineup_seed
from gamelab.inputs.errors import FAILURES, PlayError
from gamelab.inputs.ownership import explained
from gamelab.kit.declared import rewrites
from gamelab.reviews.findings import FLAW, SOUND, Finding
from gamelab.reviews.page import MOST_MOVES
from gamelab.reviews.playing import RANDOM, Session
from gamelab.runs.match_file import Match
from gamelab.runs.replay import Replay
from gamelab.tools.conformance import check_game

UNPLAYABLE = {"games end", "listed actions play"}  # checks, after which nothing else can be asked
_OTHER_KNOBS, _SEARCH = "games play at the ends of the knobs", "search sees no secret"
_MOVES_SOUGHT = 100_000  # for a game that fails as another did


def checks(session: Session, knobs: Mapping[str, Any]) -> Iterator[Finding]:
    checked = check_game(session.game, knobs=knobs, seed=session.seed)
    failures, remarks = dict(checked.failures), []
    if why := failures.pop(_OTHER_KNOBS, ""):
        remarks.append(f"With other knobs, the game fails: {why}")
    # A game with no redeal has promised search nothing, and a review does not use that bot.
    if _SEARCH in failures and not rewrites(session.game.users_code, "redeal"):
        remarks.append(f"The bot called search cannot play it yet: {failures.pop(_SEARCH)}".strip())
    for name, why in failures.items():
        kind = "ending" if name == "games end" and "not ended" in why else "rules"
        said = f"The game fails the check {quoted(name)}: {why}".strip()
        match = checked.games.get(name) or _game_like(session, session.game.setting(knobs), why)
        game = _replay(match, kind) if match else None
        yield Finding(kind, name, FLAW, said, limit="A check fails.", game=game)
    if not failures:
        passed = len(checked.passed) if remarks else f"all {len(checked.passed)}"
        said = " ".join([f"The rules pass {passed} checks.", *remarks])
        yield Finding("rules", "checks", SOUND, said, limit="A check fails.")


def failure(session: Session, setting: Setting, error: PlayError) -> Finding:
    """Of a game that random play could finish, and better play could not."""
    _, endless, advice = str(error).partition(ENDLESS)
    if endless:
        said = f"Play can go on for ever. Between players who try to win, {endless}{advice}"
        found = Finding("ending", "games end", FLAW, f"{said.rstrip('.')}.")
    else:
        found = Finding("rules", "play", FLAW, f"The game failed in play. {error}")
    if match := _game_like(session, setting, str(error)):
        found.game = _replay(match, found.kind)
    return found


def _game_like(session: Session, setting: Setting, message: str) -> Match | None:
    """A game that fails is not recorded. So players who favour some moves look for one that fails
    with the same `message`. It stops before the move that fails."""
    game, played = session.game, 0
    for deal in count():
        moves, seed = list[str](), child_seed(lineup_seed(session.seed), deal)
        lineup = [RANDOM] * game.seats(setting)
        match = Match(game, setting, seed, moves, lineup, session.seed, deal)
        try:
            for _, move in varied_play(table := match.new_table(), deal, biased=_MOVES_SOUGHT):
                moves.append(move)
            if not table.over and ENDLESS in message:
                return match
        except FAILURES as error:
            if explained(error) in message:
                return replace(match, moves=moves[:-1])
        if (played := played + len(moves) + 1) > _MOVES_SOUGHT:
            break
    return None


def _replay(match: Match, kind: str) -> Callable[[], Replay]:
    """Of a game that never ends, the start."""
    moves = match.moves[: MOST_MOVES // 3] if kind == "ending" else match.moves
    return partial(Replay, replace(match, moves=moves))
