"""A game in words."""

from gamelab.engine.knobs import label
from gamelab.engine.recording import Told
from gamelab.engine.table import Table, who_wins
from gamelab.runs.match_file import Match

_WIDEST = 24  # a longer move does not widen every line


def heading(match: Match) -> str:
    game = match.game
    players = list(match.lineup)
    if faction := game.schema.faction:
        sides = getattr(match.new_table().game, faction)  # type: ignore[attr-defined]
        players = [f"{bot} as {side}" for bot, side in zip(players, sides, strict=True)]
    seats = ", ".join(f"{game.seat_name(seat)} {bot}" for seat, bot in enumerate(players))
    knobs = "".join(f", {k}={label(v)}" for k, v in game.changed(match.setting).items())
    return f"{game.name}, seed {match.seed}, deal {match.deal}{knobs}: {seats}"


def passages(match: Match) -> list[list[str]]:
    """The lines that tell of the start, and then of each move."""
    game, table, narration = match.game, match.new_table(), match.game.narration
    names = [game.seat_name(seat) for seat in range(table.seats)]
    found, movers, told = [narration.opening(table) if narration else table.logged()], [], []
    for action in match.moves:
        movers.append(names[table.to_act or 0])
        before = narration and table.copy()
        table.play(action)
        told.append(
            narration.narrate(before, action, table)
            if narration
            else Told("; ".join(table.logged()))
        )
    moves = [one.move or action for one, action in zip(told, match.moves, strict=True)]
    columns = [movers, ["", *(one.next_up for one in told)][:-1], moves]
    widths = [min(max(map(len, ["", *column])), _WIDEST) for column in columns]
    for number, (one, *cells) in enumerate(zip(told, *columns, strict=True), 1):
        shown = [cell.ljust(width) for cell, width in zip(cells, widths, strict=True) if width]
        line = f"{number:>3} {'  '.join([*shown, one.note])}".rstrip()
        found.append([line, *(f"    {below}" for below in one.below)])
    if table.over:
        found[-1].append(_result(table, names, game.schema.length_unit))
    return found


def _result(table: Table, names: list[str], length_unit: str) -> str:
    row, verdict = table.row(), who_wins([names[seat] for seat in table.winners])
    scores = ", ".join(f"{row[f'score_{seat}']:g}" for seat in range(len(names)))
    how = "" if row["end"] in ("win", "draw") else f" ({row['end']})"
    return f"{verdict}{how}; {length_unit}: {row['length']:g}; scores: {scores}"
