"""A compiled game's methods, run as Python, which can say at what line they fail."""

import itertools
from collections.abc import Iterator
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass
from typing import Any

import numpy as np

from gamelab.engine.luck import DECK, NOISE, RNG_METHODS, branch, generator

_PLAYOUTS, _MOVES = 50, 1000


@dataclass
class Uncompiled:
    methods: dict[str, Any]
    fields: dict[str, Any]  # as they are before `start`
    actions: tuple[str, ...]

    def positions(self, luck: int, moves: list[int], dice: np.random.Generator) -> Iterator[Any]:
        """The game after these moves, and after each random one from there."""
        game = type("Game", (), self.methods)()
        vars(game).update(deepcopy(self.fields), rng=type("Rng", (), RNG_METHODS)())
        game.rng.state = branch(luck, DECK)
        game.start()
        for move in moves:
            game.play(move)
        for _ in range(_MOVES):
            if game.over_:
                return
            yield game
            game.play(int(dice.choice(self.legal(game))))

    def legal(self, game: Any) -> list[int]:
        return [move for move in range(len(self.actions)) if game.is_legal(move)]

    def error_like(self, raised: Exception, luck: int, moves: list[int]) -> Exception | None:
        """`moves` were made safely. The error was in the next, or in a playout of search's."""
        dice = generator(luck, NOISE)
        for _ in range(_PLAYOUTS):
            try:
                for game in self.positions(luck, moves, dice):
                    deepcopy(game).hide(game.to_act)
            except Exception as error:
                if type(error) is type(raised):
                    return error
        return None

    def lists_what_is_legal(self) -> bool:
        """Whether `legal_actions`, which compiled code never calls, agrees with `is_legal`."""
        numbers = {text: move for move, text in enumerate(self.actions)}
        with suppress(Exception):  # compiled play will report it
            for luck in range(10):
                for game in itertools.islice(self.positions(luck, [], generator(luck, NOISE)), 100):
                    if {numbers.get(one, one) for one in game.legal_actions()} != {
                        *self.legal(game)
                    }:
                        return False
        return True
