import numpy as np

from gamelab.engine.rng import generator


def test_tests_of_dice_add_up_however_they_are_rolled():
    rng, usual = generator(1, 0), np.random.Generator(generator(1, 0).bit_generator)
    rolled = rng.integers(4, 7, size=2)
    assert rolled.tolist() == usual.integers(4, 7, size=2).tolist()
    for one, two in (
        rolled,
        (rolled[0], rolled.max()),
        (rng.integers(4, 7), rng.choice([4, 5])),
        rng.choice([4, 5], size=2),
        rng.permutation([4, 5]),
        rng.random(2) + 4,
    ):
        assert (one > 3) + (two > 3) == 2
    assert rng.choice([(1, 2)]) == (1, 2) and rng.choice([1, "a"][:1]) == 1
