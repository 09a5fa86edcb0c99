"""The API reference, from the public names' signatures and docstrings."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import griffe

import gamelab as gl

# Classes that users are handed, or extend, and those of their members that are public.
MEMBERS = {
    "analysis.run.Run": "games seats finished summary compare scorecard moves replay",
    "kit.game.Game": "start legal_actions play is_legal view redeal ask later answers teammates "
    "check snapshot finish",
    "engine.table.Table": "to_act over winner winners legal_actions play view snapshot",
    "runs.replay.Replay": "export",
    "runs.match_file.Verdict": "",
    "analysis.tuning.Tuning": "",
    "tools.worth.Exploit": "",
    "backends.kernels.variants.Variant": "",
    "tools.conformance.Findings": "",
    "kit.sheets.Sheet": "deck numbers",
    "kit.sheets.Card": "",
    "kit.piles.Cards": "add shuffle draw deal move move_at move_all peek reveal lacks count kinds",
    "kit.piles.Piles": "rotate",
    "kit.secrets.Secrets": "deal choose clear peek reveal holders count",
    "kit.verbs.Move": "",
    "sittings.panel.TablePanel": "path over view legal_actions play",
    "sittings.stepping.ReplayPanel": "go_to",
    "sittings.as_run.Sittings": "sittings beside",
    "explorer.panel.Explorer": "knobs close",
    "studies.noble_flood.scores.Settled": "",
}
# Short names that signatures use.
ALIASES = (
    "games.GameLike engine.bots.BotLike engine.bots.Bots engine.bots.Lineups runs.replay.Using "
    "engine.knobs.KnobValues runs.grid.Grid analysis.run.Names analysis.run.Where "
    "analysis.written.MetricLike analysis.written.Metrics engine.table.Data"
)
HEADING = """# API reference

`python docs/refresh.py` writes this page from the code. These names are public, with what the rest
of the manual shows of them. Anything else is private, whether or not it has an underscore.
"""

PACKAGE = griffe.load(
    "gamelab", search_paths=[Path(gl.__file__).parents[1]], docstring_parser="google"
)


def public() -> Iterator[tuple[str, Any]]:
    """Each public function, class and member, under the name that a user knows it by."""
    homes = {}
    for prefix, module in (("gl", gl), ("gl.plot", gl.plot)):
        for name in sorted(set(module.__all__) - {"plot"}, key=str.lower):
            homes[f"{getattr(module, name).__module__}.{name}".removeprefix("gamelab.")] = (
                f"{prefix}.{name}"
            )
    for home in homes | MEMBERS:
        thing = PACKAGE[home]
        yield homes.get(home, thing.name), thing
        for member in MEMBERS.get(home, "").split():
            yield f"{thing.name}.{member}", thing.all_members[member]


def parameters(name: str, thing: Any) -> list[Any]:
    made_by_users = name.startswith("gl.") and thing.name != "Run" and "__init__" in thing.members
    called = thing.is_function or (thing.is_class and made_by_users)
    return [one for one in thing.parameters if one.name != "self"] if called else []


def explained(thing: Any) -> dict[str, str]:
    sections = (part.value for part in thing.docstring.parsed if part.kind.value == "parameters")
    return {
        one.name.strip("*"): " ".join(one.description.split()) for part in sections for one in part
    }


def _entry(name: str, thing: Any) -> list[str]:
    given, meanings = parameters(name, thing), explained(thing)
    words = [("**" if "variadic" in one.kind.value else "") + one.name for one in given]
    if keywords := [n for n, one in enumerate(given) if one.kind.value == "keyword-only"]:
        words.insert(keywords[0], "*")
    lines = [f"{'##' if name.startswith('gl.') or thing.is_class else '###'} `{name}`", ""]
    if thing.is_function or given:
        returns = f" -> {thing.returns}" if thing.is_function else ""
        lines += [f"`{name}({', '.join(words)}){returns}`", ""]
    lines += [thing.docstring.parsed[0].value, ""]
    if given:
        lines += ["| argument | type | default | meaning |", "| --- | --- | --- | --- |"]
        for one in given:
            default = "" if one.required or "variadic" in one.kind.value else f"`{one.default}`"
            cells = f"`{one.name}`", f"`{one.annotation}`", default, meanings[one.name]
            lines.append("| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |")
        lines.append("")
    return lines


def page() -> str:
    lines = [HEADING, *(line for pair in public() for line in _entry(*pair))]
    aliases = (PACKAGE[home] for home in ALIASES.split())
    return "\n".join(
        [*lines, "## Types", "", *(f"- `{one.name} = {one.value}`" for one in aliases), ""]
    )
