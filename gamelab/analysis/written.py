"""Metrics as they are asked for: by name, or written out after the run."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from gamelab.engine.metrics import DRAMA, Metric, mean
from gamelab.inputs.errors import InputError, brief, checked_keys, find, listed
from gamelab.runs.plan import Plan

MetricLike = str | Metric | Mapping[str, Metric]
Metrics = MetricLike | Sequence[MetricLike] | None

_NUMBERS = ("int", "float")


def is_of_drama(asked: object) -> bool:
    return isinstance(asked, str) and asked.strip().lower() in DRAMA


def named(plan: Plan, asked: object) -> tuple[str, Metric]:
    """One metric, checked, and what tables call it."""
    schema = plan.schema
    kinds = schema.game_counts | schema.seat_counts
    if isinstance(asked, str) and asked not in schema.metrics and kinds.get(asked) in _NUMBERS:
        return asked, mean(asked)
    if is_of_drama(asked) and asked not in schema.metrics:  # as a stored run's own may be
        raise InputError(f"{asked} needs the games played again, so it comes from gl.drama(run).")
    if isinstance(asked, Metric):
        asked = {asked.counts + (f" per {asked.per}" if asked.per != "1" else ""): asked}
    if not isinstance(asked, Mapping):
        name = find("metric", asked, schema.metrics, f"of {schema.name}")
        return name, schema.metrics[name]
    if len(asked) != 1:
        raise InputError(f"This takes one metric, not {len(asked)}.")
    ((name, metric),) = asked.items()
    metric = _from_table(name, metric) if isinstance(metric, Mapping) else metric
    if not isinstance(name, str) or not isinstance(metric, Metric):
        raise InputError(
            "Write a metric as {'long_games': gl.rate('length > 20')}, with gl.rate or gl.mean, "
            f"not as {brief(asked)}."
        )
    if metric == schema.metrics.get(name):
        return name, metric
    knobs = {k: v for k, v in plan.settings[0].items() if isinstance(v, int | float | str)}
    words = {knob: () for knob, value in knobs.items() if isinstance(value, str)}
    schema.check_metric(name, metric, knobs, {"end": (), **words})
    if not metric.keys and any(kinds.get(one) in ("tally", "bits") for one in metric.names):
        metric = replace(metric, keys=tuple(plan.keys[0]))
    return name, schema.with_keys(metric)


def _from_table(name: object, table: Mapping[str, object]) -> Metric:
    """A metric as TOML can write it."""
    parts = checked_keys(table, ("rate", "mean", "per", "doc"), f"the metric {name}")
    kinds = [kind for kind in ("rate", "mean") if kind in parts]
    if len(kinds) != 1 or not all(isinstance(part, str) for part in parts.values()):
        raise InputError(
            f'Write the metric {name} as {{ rate = "length > 20" }} or {{ mean = "length" }}, '
            f"with any per and doc in quotes too, not as {brief(table)}."
        )
    return Metric(kinds[0], parts[kinds[0]], parts.get("per", "1"), parts.get("doc", ""))


def all_named(plan: Plan, metrics: object) -> list[tuple[str, Metric]]:
    found = []
    for given in [metrics] if isinstance(metrics, Mapping) else listed(metrics):
        each = [{name: given[name]} for name in given] if isinstance(given, Mapping) else [given]
        found += [named(plan, one) for one in each]
    for name, metric in found:
        if dict(found)[name] != metric:
            raise InputError(f"Two different metrics are called {name}. Rename one.")
    return found


def as_if_declared(plan: Plan, metrics: object) -> tuple[Plan, list[str]]:
    """The plan of a game that has these metrics too, and their names."""
    found = dict(all_named(plan, metrics))
    schema = replace(plan.schema, metrics=plan.schema.metrics | found)
    return replace(plan, schema=schema), list(found)
