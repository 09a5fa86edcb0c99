import pytest


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    """Sittings are saved under the current folder."""
    monkeypatch.chdir(tmp_path)


def _walk(widget):
    yield widget
    for child in getattr(widget, "children", ()):
        yield from _walk(child)


class Screen:
    """A table's widgets, as a browser would be sent them."""

    def __init__(self, table):
        self.table = table

    @property
    def widgets(self):
        return list(_walk(self.table._widget.children[1]))

    @property
    def html(self):
        parts = ("value", "description", "tooltip", "placeholder")
        return "\n".join(str(getattr(w, part, "") or "") for w in self.widgets for part in parts)

    @property
    def buttons(self):
        return [w for w in self.widgets if hasattr(w, "click") and not w.disabled]

    def click(self, *names):
        """Each by its tooltip, which is its card or move, or else by its label."""
        for name in names:
            next(b for b in self.buttons if name in (b.tooltip, b.description)).click()


@pytest.fixture
def screen():
    return Screen


@pytest.fixture
def play_out():
    def play(table, bot=None, moves=10**6):
        """Make the person's moves as one of the game's bots would."""
        sitting = table._sitting
        game = sitting.game
        choose = game.player(game.bot(bot or game.default_bots[0]), sitting.table, sitting.seat)
        for _ in range(moves):
            if table.over:
                break
            sitting.play(choose())
        return table

    return play
