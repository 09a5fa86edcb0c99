"""The names on a game's cards, which sentences and charts show in place of their ids."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from gamelab.engine.registry import offered
from gamelab.runs.plan import Plan

Names = Mapping[str, Mapping[Any, str]]  # for a key of the game's metrics, the name of each id


def own_offer(plan: Plan, what: str) -> Any:
    """A user's game may share a built-in's name, but has no keys before it is played."""
    return offered(plan.schema.family, what, None) if any(plan.keys) else None


def names_of(plan: Plan) -> Names:
    offer = own_offer(plan, "names")
    return offer(plan.settings) if offer else {}


def named(table: pd.DataFrame, names: Names) -> pd.DataFrame:
    own = {key: table[key].replace(dict(names[key])) for key in names if key in table}
    return table.assign(**own) if own else table


def named_filter(where: Mapping[str, list[Any]], plan: Plan) -> dict[str, list[Any]]:
    names = names_of(plan) if where else {}
    return {key: [names.get(key, {}).get(v, v) for v in values] for key, values in where.items()}
