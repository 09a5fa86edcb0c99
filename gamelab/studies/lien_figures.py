"""The Lien write-up's figures that are rules, not metrics."""

from typing import Any

from gamelab.games.lookup import start


def worked_example(run: Any) -> tuple[float, float, float, float]:
    guest = {"hand": ["9S", "9H"], "hold": ["4H"], "raises": [{"cards": ["6D"], "value": 6}]}
    table = start("lien", setup={"seats": [guest]})
    table.play("chain 9S 9H 4H")
    taken = table.snapshot()["seats"][0]["take_pile"]
    return taken, taken, taken, 1


MEASURES = {"worked_example": worked_example}
