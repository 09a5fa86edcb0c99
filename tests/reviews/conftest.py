import pytest

import gamelab as gl
from gamelab.reviews import review
from gamelab.reviews.playing import Session


@pytest.fixture(autouse=True)
def time_enough(monkeypatch, request):
    """On any machine. Whether there is time for a second look would depend on the machine."""
    monkeypatch.setattr(Session, "seconds_left", 60)
    if "second_look" not in request.node.name:
        monkeypatch.setattr(review._Reviewer, "_second_look", lambda self, played: ())


@pytest.fixture
def reviewed():
    """A quick review, and its findings by kind and subject."""

    def reviewed(game, budget=1, **knobs):
        found = gl.review(game, knobs=knobs, budget=budget, jobs=1, progress=False)
        return found, {one.key: one for one in found.ranked}

    return reviewed
