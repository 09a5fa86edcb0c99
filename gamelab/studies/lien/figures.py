"""The Lien write-up's figures that are rules, not metrics."""

from typing import Any

from gamelab.games.lien import GAME
from gamelab.studies.lien.scene import gold
from gamelab.tools.lookup import start


def worked_example(run: Any) -> tuple[float, float, float, float]:
    guest = {"hand": ["9S", "9H"], "hold": ["4H"], "raises": [{"cards": ["6D"], "value": 6}]}
    table = start("lien", setup={"seats": [guest]})
    table.play("chain 9S 9H 4H")
    taken = table.snapshot()["seats"][0]["take_pile"]
    return taken, taken, taken, 1


def chip_in_gold(run: Any) -> tuple[float, float, float, float]:
    worth = gold(1, 300, GAME.setting())
    return worth, worth, worth, 1


MEASURES = {"worked_example": worked_example, "chip_in_gold": chip_in_gold}
