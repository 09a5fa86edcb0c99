"""The name on each contract's card."""

from collections.abc import Iterable

from gamelab.engine.knobs import Setting
from gamelab.games.noble_flood.contract_sets import contracts_in
from gamelab.games.noble_flood.wording import titles_of


def names_in(settings: Iterable[Setting]) -> dict[str, dict[str, str]]:
    files = dict.fromkeys(setting["contracts"] for setting in settings)
    by_id = {one.id: one for content in reversed(files) for one in contracts_in(content)}
    return {"contract": titles_of([*by_id.values()])}
