"""How long games last, and how they end."""

import ast
import re
from collections.abc import Iterator

import pandas as pd

from gamelab.analysis.display import ENDS, figure_text, quoted
from gamelab.analysis.run import Run
from gamelab.engine.dependencies import Dependencies
from gamelab.engine.metrics import SEATS_THAT_WON, Metric, mean, rate
from gamelab.inputs.source import source_of
from gamelab.reports.sentences import estimate_text
from gamelab.reviews.findings import FLAW, SOUND, UNSURE, Finding, figure_in, verdict_of
from gamelab.reviews.playing import RANDOM, Games

_ARE = {FLAW: "are", UNSURE: "may be", SOUND: "are not"}
_FEW_TURNS, _SHORTER, _DRAGS = 5, 3, 5
_DRAWN, _CAPPED, _RARE = 0.3, 0.25, 0.02  # of games
_USUAL = 0.85  # the most that a repair leaves one end with
_NEARLY = 0.7  # of an even share of random games, for a way to win that is in reach
# Ends by these names are a last resort, and no way to win that a designer hopes to see.
_CAP = {"cap", "limit", "timeout", "stall", "stalled", "stalemate", "idle"}
_NO_VICTORY = _CAP | {"time", "draw", "tie", "turns", "rounds", "forfeit"}


def _has_word(end: str, words: set[str]) -> bool:
    return not words.isdisjoint(re.findall("[a-z]+", end.lower()))


def _row(games: Games, metric: str | dict[str, Metric], run: Run | None = None) -> pd.Series:
    return (run or games.strong).summary(metric, level=games.level).iloc[0]


def _quantile(games: Games, metric: str, run: Run | None = None) -> pd.Series:
    """Where trainings differ, its interval may have no ends but those of the games."""
    lengths = (run or games.strong).games["length"]
    return _row(games, metric, run)[ENDS].clip(max(lengths.min(), 1e-9), lengths.max())


def length(games: Games) -> Iterator[Finding]:
    schema, played = games.strong.plan.schema, games.strong.games
    median, unit = _quantile(games, "median_length"), schema.length_unit
    casual = {who: _quantile(games, "median_length", run) for who, run in games.casual.items()}
    slowest = max(casual.values(), key=lambda row: row["estimate"])
    verdict, turns = SOUND, games.moves.groupby("game_id")["turn"].max().median()
    if turns <= _FEW_TURNS:
        verdict = verdict_of(
            slowest["low"] / median["high"], slowest["high"] / median["low"], _SHORTER
        )
    said = f"Among {games.who}, half of games end within {estimate_text(median, False, unit)}."
    if verdict != SOUND:
        lengths = sorted(row["estimate"] for row in casual.values())
        usual = " to ".join(dict.fromkeys(figure_text(lengths[at], False) for at in (0, -1)))
        each = "" if "turn" in unit else f" The usual number of turns for a seat is {turns:.0f}."
        said = f"Games {_ARE[verdict]} over too soon. {said} Weaker players take {usual}.{each}"
    words = (
        f"A seat has {_FEW_TURNS} turns or fewer, and weaker play lasts {_SHORTER} times as long."
    )
    band = schema.metrics["median_length"].target or (2 * median["estimate"], None)
    game, aim = games.example(played["game_id"]), {"median_length": band}
    yield Finding(
        "length", "median_length", verdict, said, figure_in(median), words, game=game, aim=aim
    )
    tail = _quantile(games, "p90_length")
    if tail["estimate"] > _DRAGS * median["estimate"]:
        verdict = verdict_of(tail["low"] / median["high"], tail["high"] / median["low"], _DRAGS)
        said = f"Some games {'drag' if verdict == FLAW else 'may drag'} on. One in ten lasts "
        said += f"{estimate_text(tail, False, unit)} or more, "
        said += f"beside a usual {median['estimate']:g}."
        game = games.example(played["game_id"][played["length"] >= tail["estimate"]])
        words = f"One game in ten is {_DRAGS} times as long as the median."
        aim = {"p90_length": (None, _DRAGS / 2 * median["estimate"])}
        yield Finding(
            "length", "p90_length", verdict, said, figure_in(tail), words, game=game, aim=aim
        )


def _share(
    games: Games, subject: str, formula: str, of: str, limit: float, claim: str, shown: pd.Series
) -> Finding:
    """A share `of` games that is a flaw above a limit. `claim` has a gap for `are` or `are not`."""
    row = _row(games, {"share": rate(formula)})
    verdict = verdict_of(row["low"], row["high"], limit)
    said = f"{claim.format(_ARE[verdict])} Among {games.who}, {estimate_text(row, True)} {of}."
    found = Finding("ending", subject, verdict, said, figure_in(row))
    found.limit, found.size = f"Over {limit:.0%} {of}.", row["estimate"] / limit
    found.game = games.example(games.strong.games["game_id"][shown.to_numpy()])
    well_within = limit / 2 if limit < 1 / 2 else _USUAL
    found.aim = {"share": {"metric": rate(formula), "band": (None, well_within)}}
    return found


def _way_to_win(games: Games, end: str, ways: int) -> Finding:
    """One of several, which is a flaw if it is too rare."""
    played, metric = games.strong.games, rate(f"end == {end!r}")
    row = _row(games, {"share": metric})
    verdict = verdict_of(-row["high"], -row["low"], -_RARE)
    often = {FLAW: "hardly ever", UNSURE: "may hardly ever", SOUND: "do"}[verdict]
    said = f"Games {often} end by {quoted(end)}. "
    said += f"Among {games.who}, {estimate_text(row, True)} of games end that way."
    found = Finding("ending", end, verdict, said, figure_in(row))
    found.limit = f"Under {_RARE:.0%} of games end by {quoted(end)}."
    found.game = games.example(played["game_id"][played["end"] != end])
    goal = {"metric": metric, "band": (1 - _USUAL, None)}
    # A learner that has given an end up would not notice it come within reach. Random play would.
    if _row(games, {"share": metric}, games.casual[RANDOM])["high"] < (fair := _NEARLY / ways):
        goal |= {"band": (fair, None), "bots": [games.session.game.bot(RANDOM)]}
    found.aim = {"share": goal}
    return found


def endings(games: Games) -> Iterator[Finding]:
    played, winners = games.strong.games, games.strong.seats.groupby("game_id", sort=False)["won"]
    if games.is_for_wins and games.has_rivals:
        formula, shown = f"winner < 0 or {SEATS_THAT_WON} == seats", winners.nunique() == 1
        of, claim = "of games are tied, or lost by all", "Draws {} too common."
        yield _share(games, "no_winner_rate", formula, of, _DRAWN, claim, shown)
    elif games.is_for_wins:
        is_won = _row(games, {"won": mean("winner >= 0")})["estimate"] > 0.5
        formula, shown = "winner >= 0" if is_won else "winner < 0", winners.any() == is_won
        of = f"of games are {'won' if is_won else 'lost'}"
        claim = "Games {} too easy to win." if is_won else "Games {} too hard to win."
        yield _share(games, "win_rate", formula, of, 1 - _RARE, claim, shown)
    ways = _ways_to_win(games)
    for end in [one for one in played["end"].unique() if ways and _has_word(one, _CAP)]:
        of, claim = f"of games end by {quoted(end)}", "Games that run out {} too common."
        yield _share(games, end, f"end == {end!r}", of, _CAPPED, claim, played["end"] == end)
    if len(ways) > 1:
        yield from (_way_to_win(games, end, len(ways)) for end in ways)


def _ways_to_win(games: Games) -> list[str]:
    """The ends that any play has won by, or that the rules name beside a winner."""
    code, found = games.session.game.users_code, set()
    for run in [games.strong, *games.casual.values()]:
        played, won = run.games, run.seats.groupby("game_id", sort=False)["won"]
        is_won = won.nunique() > 1 if games.has_rivals else won.any()
        lengths = played[is_won.to_numpy()].groupby("end")["length"]
        # An end that only ever comes at the greatest length is a cap, whatever it is called.
        found |= {*lengths.min().index[lengths.min() < played["length"].max()]}
    ever = {end for run in [games.strong, *games.casual.values()] for end in run.games["end"]}
    if code:
        found |= {*_written_ends(code)} - ever
    return sorted(end for end in found if not _has_word(end, _NO_VICTORY))


def _written_ends(game: type) -> Iterator[str]:
    """Those that a call of `finish` spells out, and gives a winner."""
    sources = filter(None, (source_of(one.__code__) for one in Dependencies(game).functions))
    for node in (node for source in sources for node in ast.walk(source.node)):
        match node:
            case ast.Call(ast.Attribute(_, "finish"), [ast.Constant(None) | ast.List([])]):
                pass
            case ast.Call(
                ast.Attribute(_, "finish"), [_], [ast.keyword(_, ast.Constant(str(end)))]
            ):
                yield end
            case ast.Call(ast.Attribute(_, "finish"), [_], []):
                yield "win"
