"""What to write instead, where a slip with a pile raises one of Python's own errors."""

import re

_ADVICE = {
    "'Cards' object": "A pile is changed only by add, shuffle, draw, deal, move and move_all.",
    "'Secrets' object": "A secret is set by deal(values) or choose(seat, value, among).",
    "'(Pile|Secret)' object": "Declare gl.Pile and gl.Secret on the game's class, not in play.",
    "no attribute '(cards|seers)'": "Cards go to one pile, such as self.hand[seat].",
    "'Piles' object has no attribute": (
        "Each seat has one of these piles, so say whose, as in self.hand[seat]."
    ),
    "'dict' object has no attribute '(add|shuffle|draw|deal|move|peek|reveal|kinds|lacks)": (
        "There is one of these piles for each key, so say which, as in self.heap[colour]."
    ),
    "'Piles' object does not support item assignment": "To pass hands, call self.hand.rotate(1).",
}


def advise(error: Exception) -> None:
    for pattern, advice in _ADVICE.items():
        if re.search(pattern, str(error)):
            return error.add_note(advice)
