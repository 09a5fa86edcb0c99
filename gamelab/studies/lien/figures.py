"""The Lien write-up's figures that are rules, not metrics."""

from gamelab.games.lien import GAME
from gamelab.studies.lien.scene import gold
from gamelab.tools.lookup import start


def worked_example(run: None) -> float:
    guest = {"hand": ["9S", "9H"], "hold": ["4H"], "raises": [{"cards": ["6D"], "value": 6}]}
    table = start("lien", setup={"seats": [guest]})
    table.play("chain 9S 9H 4H")
    return table.snapshot()["seats"][0]["take_pile"]


def chip_in_gold(run: None) -> float:
    return gold(1, 300, GAME.setting())


MEASURES = {"worked_example": worked_example, "chip_in_gold": chip_in_gold}
