"""The knobs of liar's dice."""

from gamelab.engine.knobs import Knob, Setting
from gamelab.games.arena import ArenaKnobs
from gamelab.inputs.errors import InputError

MAX_DICE = 20
MAX_FACES = 20


class Knobs(ArenaKnobs):
    dice = Knob(5, low=1, high=MAX_DICE, doc="Each seat's dice at the start of a game.")
    faces = Knob(6, low=2, high=MAX_FACES, doc="Faces on a die.")
    games_to_win = Knob(2, low=1, high=100, doc="Games that win the match: 2 is best of three.")
    wild_ones = Knob(False, doc="Ones count as every face.")
    wild_face = Knob(0, low=0, high=MAX_FACES, doc="A face that counts as every face; 0 for none.")

    own_wilds: bool  # a variant's, under which any die may count


def check(setting: Setting) -> None:
    if setting["wild_face"] > setting["faces"]:
        raise InputError(
            f"wild_face is {setting['wild_face']}, but a die has {setting['faces']} faces."
        )
