"""Which moves and mechanics have no place in good play."""

from collections.abc import Iterator
from dataclasses import dataclass

import pandas as pd

from gamelab.analysis.display import quoted, spaced
from gamelab.engine.table import Table
from gamelab.reports.sentences import estimate_text
from gamelab.reviews.balance import aim_for_move
from gamelab.reviews.findings import FLAW, SOUND, UNSURE, Finding, figure_in, share_of, verdict_of
from gamelab.reviews.playing import Games
from gamelab.tools.card_sheets import rows_of_sheets

FEW_MOVES = 12  # different ones. Of more, such as squares, strong play needs only some.
_UNUSED, _COMMON = 0.05, 0.2  # of games, in strong play and in random play
_SHUNNED = 0.25  # of a move's share of all moves in random play
_NOTHING = 0.01  # lost by a player who is denied it, in `Games.unit`
_RESIGNS = 0.9  # of a move's uses, that lose the game there and then
_WATCHED = 200  # games, played again at a table
# Words for a move that is there for when nothing else will do.
_IDLE = {"pass", "done", "stop", "skip", "rest", "close", "wait", "end", "walk", "nothing"}
_LIMIT = f"It is used in under {_UNUSED:.0%} of games, or seldom and to no gain."


@dataclass(frozen=True)
class Option:
    """A kind of move, or one move, as a column of a table of moves names it."""

    column: str
    name: str

    def among(self, moves: pd.DataFrame) -> pd.Series:
        return moves[self.column] == self.name

    def by_game(self, moves: pd.DataFrame) -> pd.Series:
        return self.among(moves).groupby(moves["game_id"]).any()

    def others(self, moves: pd.DataFrame) -> set[str]:
        """What to deny a player, so that it makes this move whenever it can."""
        is_alike = moves["kind"].isin(moves["kind"][self.among(moves)])
        return {*moves["kind"][~is_alike], *moves["move"][is_alike & ~self.among(moves)]}


def kinds_of_move(games: Games) -> list[Option]:
    """Those that a designer would hope to see made."""
    return _hoped_for(games, [Option("kind", one) for one in games.random_moves["kind"].unique()])


def _named_moves(games: Games, kind: Option) -> list[Option]:
    """The moves of a kind, if they are a few words, as `visit well` is. Cards have their report."""
    names = games.random_moves["move"][kind.among(games.random_moves)].unique()
    cards = [card for _, card in rows_of_sheets(games.session.game, games.setting)]
    has_numbers = any(letter.isdigit() for name in names for letter in name)
    has_cards = any(card in name for name in names for card in cards)
    if len(names) == 1 or has_numbers or has_cards or not games.can_deny(names):
        return []
    return _hoped_for(games, [Option("move", one) for one in names])


def _hoped_for(games: Games, options: list[Option]) -> list[Option]:
    moves = games.random_moves
    is_last = moves["number"] == moves.groupby("game_id")["number"].transform("max")
    resigns = is_last & ~moves["won"] & games.is_for_wins
    common = [one for one in options if one.by_game(moves).mean() > _COMMON]
    return [
        one
        for one in (common if len(common) <= FEW_MOVES else ())
        if _IDLE.isdisjoint(spaced(one.name).lower().split())
        and resigns[one.among(moves)].mean() < _RESIGNS
    ]


def unused(games: Games) -> Iterator[Finding]:
    found = []
    for kind in kinds_of_move(games):
        found.append(whole := _move_finding(games, kind))
        if whole.verdict == SOUND:
            found += [_move_finding(games, move) for move in _named_moves(games, kind)]
    asked = {one.subject for one in found}
    for name in games.session.game.mechanics.keys() - asked:
        found.append(_finding(games, "mechanic", name, _games_using(games, name)))
    yield from sorted((one for one in found if one.verdict != SOUND), key=lambda one: one.subject)
    if len(found) > 1 and all(one.verdict == SOUND for one in found):
        said = f"Every kind of move has its use among {games.who}."
        yield Finding("strategy", "unused moves", SOUND, said, limit=_LIMIT)


def _move_finding(games: Games, option: Option) -> Finding:
    """Use alone can mislead. A learner makes any move once a game is decided, and keeps to one of
    two that are as good. So where it can be, a move is also forbidden, or forced."""
    found = _finding(games, "move", option.name, option.by_game(games.moves))
    strong, random = (option.among(one).mean() for one in (games.moves, games.random_moves))
    others = option.others(games.random_moves)
    if not games.can_deny([option.name, *others]):
        return found
    nothing = _NOTHING * games.unit
    if found.verdict != FLAW:
        if strong > _SHUNNED * random or _is_ever_forced(games, option.name):
            return found
        loss = games.loss([option.name])
        if loss["low"] > 0:
            return Finding("strategy", option.name, SOUND, "")
        found.verdict = FLAW if loss["high"] < nothing else UNSURE
        found.sentence = _claim("move", option.name, found.verdict)
        found.sentence += f" Among {games.who} it is {strong:.1%} of moves, and forbidding it costs"
        found.sentence += f" a player {games.loss_text(loss)}."
    if games.loss(others)["low"] <= 0:
        return Finding("strategy", option.name, SOUND, "")
    return found


def _finding(games: Games, noun: str, name: str, is_used: pd.Series) -> Finding:
    share = share_of(is_used, games.level)
    verdict = verdict_of(-share["high"], -share["low"], -_UNUSED)
    meaning = games.session.game.mechanics.get(name, "").rstrip(".")
    said = _claim(noun, name, verdict, meaning)
    said += f" Among {games.who} it is used in {estimate_text(share, True)} of games."
    found = Finding("strategy", name, verdict, said, figure_in(share), _LIMIT, is_minor=True)
    found.game, found.aim = games.example(games.moves["game_id"]), aim_for_move(games, name)
    return found


def _claim(noun: str, name: str, verdict: str, meaning: str = "") -> str:
    gloss = f" ({meaning[0].lower()}{meaning[1:]})" if meaning else ""
    has = "may have" if verdict == UNSURE else "has"
    return f"The {noun} {quoted(spaced(name))}{gloss} {has} no place in good play."


def _is_ever_forced(games: Games, name: str) -> bool:
    return any(
        table.uses(move, (name,)) and all(table.uses(one, (name,)) for one in table.legal_actions())
        for game in _watched(games)
        for table, move in game
    )


def _games_using(games: Games, mechanic: str) -> pd.Series:
    each = (any(table.uses(move, (mechanic,)) for table, move in game) for game in _watched(games))
    return pd.Series(each)


def _watched(games: Games) -> Iterator[Iterator[tuple[Table, str]]]:
    """Some strong games, each as its table before every move."""

    def played(table: Table, moves: list[str]) -> Iterator[tuple[Table, str]]:
        for move in moves:
            yield table, move
            table.play(move)

    run = games.strong
    for sample in run.samples(run.plan.cells, _WATCHED, ()):
        for deal, moves in zip(sample.deals, sample.recording.actions(), strict=True):
            yield played(games.session.game.table(sample.setting, sample.seed_of(deal)), moves)
