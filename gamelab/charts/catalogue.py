"""Every public chart, by name. Each is imported when first used."""

from importlib import import_module
from typing import Any

_HOMES = {
    "curves": "sweep comebacks lengths",
    "rows": "bars mirrors forest published",
    "grids": "heatmap matchups cards",
    "deciding": "metagame sensitivity tradeoff worth",
    "contracts": "contracts flood_map",
}
HOME_OF = {name: home for home, names in _HOMES.items() for name in names.split()}


def __getattr__(name: str) -> Any:
    if name not in HOME_OF:
        raise AttributeError(f"gl.plot has no chart {name!r}. It has: {', '.join(HOME_OF)}.")
    return getattr(import_module(f"gamelab.charts.{HOME_OF[name]}"), name)
