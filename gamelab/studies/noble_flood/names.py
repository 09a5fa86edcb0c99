"""The name on each contract's card."""

from collections import Counter
from collections.abc import Iterable

from gamelab.engine.knobs import Setting
from gamelab.games.noble_flood.contract_sets import contracts_in


def names_in(settings: Iterable[Setting]) -> dict[str, dict[str, str]]:
    """Contracts that share a name are told apart by their ids."""
    titles: dict[str, str] = {}
    for content in dict.fromkeys(setting["contracts"] for setting in settings):
        titles = {contract.id: contract.title for contract in contracts_in(content)} | titles
    uses = Counter(titles.values())
    return {"contract": {k: title + f" ({k})" * (uses[title] > 1) for k, title in titles.items()}}
