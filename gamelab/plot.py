"""Charts. Each takes `ax=` and returns the matplotlib Axes that it drew on."""

from gamelab.charts import catalogue as _catalogue

__all__ = list(_catalogue.HOME_OF)
__getattr__ = _catalogue.__getattr__


def __dir__() -> list[str]:
    return sorted(__all__)
