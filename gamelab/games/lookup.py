"""Looking at a game: what it offers, and a table to step through."""

from collections.abc import Mapping
from html import escape
from typing import Any

from gamelab.engine.errors import whole
from gamelab.engine.luck import MAX_SEED, branch, lineup_luck
from gamelab.engine.table import Table
from gamelab.games import rulebook


def start(
    game: Any,
    *,
    seed: int = 0,
    deal: int = 0,
    knobs: Mapping[str, Any] | None = None,
    setup: Mapping[str, Any] | None = None,
) -> Table:
    """A game to play a move at a time. Its luck is that of this deal under `duplicate=True`.

    `setup` lays out a position; each game's page has its form.
    """
    rules = rulebook(game)
    luck = lineup_luck(whole("seed", seed, 0, MAX_SEED))
    return rules.table(rules.setting(knobs), branch(luck, whole("deal", deal, 0, 2**62)), setup)


class Description(str):
    """Text that shows as itself at a prompt, and as tables in Jupyter."""

    sections: dict[tuple[str, ...], list[tuple[str, ...]]]

    def __repr__(self) -> str:
        return str(self)

    def _repr_html_(self) -> str:
        def row(cells: tuple[str, ...], tag: str) -> str:
            inner = "".join(f"<{tag} style='text-align:left'>{escape(c)}</{tag}>" for c in cells)
            return f"<tr>{inner}</tr>"

        tables = (
            f"<table>{row(header, 'th')}{''.join(row(cells, 'td') for cells in rows)}</table>"
            for header, rows in self.sections.items()
        )
        return f"<p>{escape(self.splitlines()[0])}</p>{''.join(tables)}"


def describe(game: Any) -> Description:
    """A game's knobs, bots, metrics and mechanics, a line each."""
    rules = rulebook(game)
    knobs = rules.knobs | {
        f"{bot.name}.{name}": knob
        for bot in rules.bots.values()
        for name, knob in bot.params.items()
    }
    sections: dict[tuple[str, ...], list[tuple[str, ...]]] = {
        ("knob", "default", "range", "meaning"): [
            (name, knob.default_text, knob.allowed, knob.doc) for name, knob in knobs.items()
        ],
        ("bot", "how it plays"): [(bot.name, bot.doc) for bot in rules.bots.values()],
        ("metric", "also by", "meaning"): [
            (name, ", ".join(metric.keys), metric.doc)
            for name, metric in rules.outline.metrics.items()
        ],
        ("mechanic", "what without denies"): list(rules.mechanics.items()),
    }
    sections = {header: rows for header, rows in sections.items() if rows}
    lines = [rules.doc or rules.name]
    for header, rows in sections.items():
        widths = [max(map(len, column)) for column in zip(header, *rows, strict=True)]
        lines.append("")
        for cells in (tuple(map(str.upper, header)), *rows):
            lines.append("  ".join(map(str.ljust, cells, widths)).rstrip())
    description = Description("\n".join(lines))
    description.sections = sections
    return description
