"""How a game is played by people: its scene, its opponents and its stakes."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from gamelab.engine.knobs import KnobValues, Setting
from gamelab.engine.registry import offered
from gamelab.engine.rulebook import Rulebook
from gamelab.sittings.pile_scene import PileScene, asks, piles_of
from gamelab.sittings.scene import Scene
from gamelab.sittings.sitting import Sitting


@dataclass(frozen=True)
class TableConfig:
    scene: type[Scene] = Scene
    opponent: str = ""  # the bot that a person usually meets, if there are no challengers
    challengers: Mapping[str, str] = field(default_factory=dict)  # characters, each with its bot
    knobs: KnobValues = field(default_factory=dict)  # a person's defaults, where a sweep's differ
    buy_in: float | None = None  # the usual stake in gold; None where there is no stake
    gold: Callable[[float, float, Setting], float] | None = None  # of a score, buy-in and knobs


def table_config_of(game: Rulebook) -> TableConfig:
    """A user's game may share its name with a built-in one, but not its views."""
    if game.built_in:
        return offered(game.schema.family, "table_config", TableConfig())
    return TableConfig(PileScene if piles_of(game) or asks(game) else Scene)


def scene_for(sitting: Sitting) -> Scene:
    return table_config_of(sitting.game).scene(sitting)
