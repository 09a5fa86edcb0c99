"""Why a contract held on a map, or failed. The judging is the rules' own."""

from dataclasses import dataclass

from gamelab.engine.knobs import Setting
from gamelab.engine.records import blank, copy_of
from gamelab.games.noble_flood import judging
from gamelab.games.noble_flood.contracts import MAX_LINE, Contract
from gamelab.games.noble_flood.grid import cell_at, just
from gamelab.games.noble_flood.knobs import Terms, write_terms
from gamelab.games.noble_flood.maps import Cells, bounds, lay_out
from gamelab.games.noble_flood.slots import order_of
from gamelab.games.noble_flood.state import Map
from gamelab.games.noble_flood.wording import Slots


@dataclass
class Evidence:
    holds: bool
    found: int  # of the cards that it asks for
    needed: int
    cells: set[tuple[int, int]]  # of those found; or of one that should have been absent


class Hearing:
    """One contract, before one finished map."""

    def __init__(
        self, contract: Contract, slots: Slots, cells: Cells, setting: Setting, as_simulated: bool
    ) -> None:
        down, across = bounds(cells)
        self._moved = {(row, col): (row - down.start, col - across.start) for row, col in cells}
        self._map, self._terms, top = blank(Map), blank(Terms), setting["top_number"]
        lay_out(self._map, {self._moved[cell]: card for cell, card in cells.items()}, MAX_LINE)
        as_simulated = as_simulated or setting["protocol"] == "designer"
        write_terms(self._terms, contract, top, as_simulated=as_simulated)
        self._order = order_of(contract, slots, top)
        self._side = max(setting["map_size"], len(down), len(across))

    def holds(self) -> bool:
        return bool(judging.holds(self._map, self._terms, self._order, self._side))

    def verdict(self) -> Evidence:
        """The cards that matter are those that cannot be turned face down without changing it."""
        table, cells, found = self._map, set(), self._found(self._map)
        for cell, place in self._moved.items():
            without, others = copy_of(table)[0], ~just(cell_at(*place))
            without.face_up &= others
            without.suits[:] &= others
            without.numbers[:] &= others
            if self._found(without) == found:
                table = without
            else:
                cells.add(cell)
        return Evidence(found == self._terms.cards, found, int(self._terms.cards), cells)

    def _found(self, table: Map) -> int:
        return int(judging.progress(table, self._terms, self._order, self._side, 0))
