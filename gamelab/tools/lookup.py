"""Looking at a game: what it offers, and a table to step through."""

from collections.abc import Mapping

import jinja2

from gamelab.engine.knobs import KnobValues
from gamelab.engine.rng import MAX_SEED, child_seed, lineup_seed
from gamelab.engine.rulebook import Rulebook
from gamelab.engine.table import Table
from gamelab.games import GameLike, rulebook
from gamelab.inputs.errors import whole
from gamelab.inputs.tables import aligned

_RULES = "Rules that gl.variant may replace, with their usual code:"
_PAGE = """<p>{{ about }}</p>{% for header, rows in sections.items() %}<table>
<tr>{% for cell in header %}<th style="text-align:left">{{ cell }}</th>{% endfor %}</tr>
{% for row in rows %}<tr>{% for cell in row %}<td style="text-align:left">{{ cell }}</td>
{% endfor %}</tr>{% endfor %}</table>{% endfor %}
{% if rules %}<p>{{ heading }}</p><pre>{{ rules }}</pre>{% endif %}"""


def start(
    game: GameLike,
    *,
    seed: int = 0,
    deal: int = 0,
    knobs: KnobValues | None = None,
    setup: Mapping[str, object] | None = None,
) -> Table:
    """A game to play a move at a time.

    Args:
        game: A built-in game's name, a variant, a `gl.Game` class, or `"file.py:name"`.
        seed: Fixes all the luck.
        deal: Which deal. Its luck is the one that a sweep gives it under `duplicate=True`.
        knobs: Values for any knobs that should differ from their defaults.
        setup: A position to start from. Each game's page has its form.
    """
    rules = rulebook(game)
    shared = lineup_seed(whole("seed", seed, 0, MAX_SEED), numbered=bool(rules.schema.faction))
    setting = rules.setting(knobs)
    return rules.table(setting, child_seed(shared, whole("deal", deal, 0, 2**62)), setup)


class Description(str):
    """Text that shows as itself at a prompt, and as tables in Jupyter."""

    sections: dict[tuple[str, ...], list[tuple[str, ...]]]
    rules: str

    def __repr__(self) -> str:
        return str(self)

    def _repr_html_(self) -> str:
        return jinja2.Template(_PAGE, autoescape=True).render(
            about=self.splitlines()[0], sections=self.sections, heading=_RULES, rules=self.rules
        )


def _factions(rules: Rulebook) -> tuple[str, ...]:
    return rules.factions(rules.setting()) if rules.schema.faction else ()


def describe(game: GameLike) -> Description:
    """A game's knobs, bots, metrics and mechanics, and the rules that a variant may replace.

    Args:
        game: A built-in game's name, a variant, a `gl.Game` class, or `"file.py:name"`.
    """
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
        ("faction", "known as"): [(name, rules.schema.faction) for name in _factions(rules)],
        ("bot", "how it plays"): [(bot.name, bot.doc) for bot in rules.bots.values()],
        ("metric", "also by", "meaning"): [
            (name, ", ".join(metric.keys), metric.doc)
            for name, metric in rules.schema.metrics.items()
        ],
        ("mechanic", "what without denies"): list(rules.mechanics.items()),
    }
    sections = {header: rows for header, rows in sections.items() if rows}
    lines = [rules.doc or rules.name]
    for header, rows in sections.items():
        lines += ["", *aligned([tuple(map(str.upper, header)), *rows])]
    replaced = {name for one in rules.variants for name in one.rules}
    parts = []
    for name, rule in rules.rules.items():
        note = f" {rules.name} replaces it." if name in replaced else ""
        parts.append(f"# Gives {rule.gives}.{note}\n{rule.code}")
    if code := "\n\n".join(parts).rstrip():
        lines += ["", _RULES, "", code]
    description = Description("\n".join(lines))
    description.sections, description.rules = sections, code
    return description
