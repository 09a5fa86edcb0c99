"""A match's hands in the Poker Hand History format (PHH), which PokerKit reads.

Heads up, PHH's p1 is the big blind and p2 the button.
"""

import json
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from gamelab.engine.table import Data
from gamelab.games.holdem.rules import button
from gamelab.games.holdem.state import STREETS
from gamelab.inputs.errors import InputError
from gamelab.runs.match_file import Match

_VERBS = {"fold": "f", "check": "cc", "call": "cc", "raise": "cbr"}
_NEW_CARDS = {"flop": slice(0, 3), "turn": slice(3, 4), "river": slice(4, 5)}

Moves = dict[str, list[tuple[int, str]]]  # for each street, each seat and its action


def file_text(match: Match, path: Path) -> str:
    hands = _hand_histories(match)
    if path.suffix.lower() == ".phhs":
        return "\n".join(f"[{number}]\n{hand}" for number, hand in enumerate(hands, 1))
    if len(hands) != 1:
        raise InputError(
            f"A .phh file holds one hand, and this match has {len(hands)}. "
            f"Export it as {path.with_suffix('.phhs').name}."
        )
    return hands[0]


def _hand_histories(match: Match) -> list[str]:
    """The text of each hand that its moves finish."""
    table: Any = match.new_table()
    now = table.snapshot()
    hands = list(now["settled"])
    moves: dict[int, Moves] = defaultdict(lambda: defaultdict(list))
    for action in match.moves:
        moves[now["hand"]][now["street"]].append((now["to_act"], action))
        table.play(action)
        now = table.snapshot()
        hands += now["settled"]
    blinds = table.notation.blinds
    return [_history(one, moves[one["hand"]], blinds(one["hand"]), match.lineup) for one in hands]


def _history(hand: Data, moves: Moves, blinds: list[int], players: Sequence[str]) -> str:
    if blinds[0] == blinds[1]:
        raise InputError(
            "PHH cannot hold a match with equal blinds: its readers would have the button act "
            "second before the flop. Export it as .json."
        )
    order = [1 - button(hand["hand"]), button(hand["hand"])]
    gains = [hand["won"] if seat == hand["winner"] else -hand["won"] for seat in range(2)]
    fields = {
        "variant": "NT",
        "antes": [0, 0],
        "blinds_or_straddles": blinds,
        "min_bet": blinds[1],
        "starting_stacks": [hand["stacks"][seat] - gains[seat] for seat in order],
        "actions": _actions(hand, moves, order),
        "hand": hand["hand"],
        "seats": [seat + 1 for seat in order],
        "players": [players[seat] for seat in order],
        "finishing_stacks": [hand["stacks"][seat] for seat in order],
    }
    # These values are spelt the same in JSON and TOML.
    return "".join(f"{k} = {json.dumps(v, ensure_ascii=False)}\n" for k, v in fields.items())


def _actions(hand: Data, moves: Moves, order: list[int]) -> list[str]:
    names = {seat: f"p{place}" for place, seat in enumerate(order, 1)}
    holes = {names[seat]: _cards(hand["hole"][seat]) for seat in order}
    played = [f"d dh {name} {hole}" for name, hole in holes.items()]
    run_out: list[str] = []
    for street in STREETS:
        if street in _NEW_CARDS and (cards := hand["board"][_NEW_CARDS[street]]):
            (played if moves[street] else run_out).append(f"d db {_cards(cards)}")
        for seat, action in moves[street]:
            verb, *total = action.lower().split()
            played.append(" ".join([names[seat], _VERBS[verb], *total]))
    # After an all-in, cards are shown before the rest of the board is dealt.
    shown = [f"{name} sm {hole}" for name, hole in holes.items() if hand["showdown"]]
    return played + shown + run_out


def _cards(cards: list[str]) -> str:
    return "".join(card[:-1].replace("10", "T") + card[-1].lower() for card in cards)
