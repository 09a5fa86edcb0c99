"""Compiled bots of the built-in games that remember, and that ask for every legal move."""

import pytest

import gamelab as gl


def sweep(game, **options):
    return gl.sweep(game, **{"deals": 12, "jobs": 1, "progress": False} | options)


def same_rows(one, other):
    return one.seats.drop(columns="game_id").equals(other.seats.drop(columns="game_id"))


def note(memory, place):
    memory[place] = memory.get(place, 0) + 1
    return memory[place]


def wanderer(view, actions, rng, stride=3, memory=None):
    """Its move depends on every kind of thing that memory holds, and on the whole list."""
    if "mask" not in memory:
        memory["mask"], memory["odd"] = 1 << 62, False
    memory["mask"] += stride
    memory["odd"] = not memory["odd"]
    memory["mood"] = memory.get("mood", 0.5) * 0.75 + len(actions)
    place = memory["mask"] + memory["odd"] + int(4 * memory.get("mood", 0.0)) + len(memory)
    return actions[
        0
        if len(memory) == 3 and note(memory, -1)
        else (place + note(memory, place % 7)) % len(actions)
    ]


def test_memory_and_every_move_play_as_they_do_in_plain_python():
    plain, every, short = (
        sweep("lien", lineups=[(bot, bot), (gl.without(bot, "hold"), "taker")])
        for bot in (wanderer, gl.compiled(every_move=True)(wanderer), gl.compiled(wanderer))
    )
    assert plain.games.length.min() > 2
    assert same_rows(every, plain) and not same_rows(short, plain)
    for game_id in every.games.game_id[:3]:  # a replay takes one step at a time
        assert every.replay(game_id).actions == plain.replay(game_id).actions


@gl.compiled
def third(view, actions, rng, memory, fault=0):
    memory["moves"] = memory.get("moves", 0) + 1
    if fault == 1:
        return memory["unheard of"]
    if fault == 2:
        memory["moves"] = 0.5
    for key in range(300 * (fault == 3)):
        memory[key] = 0
    return "defect" if memory["moves"] == 3 else "cooperate"


def test_each_playout_of_search_starts_with_an_empty_memory_of_its_own():
    @gl.compiled
    def early(view, actions, rng, memory):
        memory["moves"] = memory.get("moves", 0) + 1
        return "cooperate" if memory["moves"] <= 6 else -5  # which would be refused

    lineups = [(early, "search(playout=early, budget=8)")]
    assert len(sweep("dilemma", lineups=lineups, knobs={"min_rounds": 6, "max_rounds": 6})) == 12
    with pytest.raises(gl.IllegalAction, match="early"):
        sweep("dilemma", bots=[early], knobs={"min_rounds": 7, "max_rounds": 7})


@pytest.mark.parametrize(
    ("fault", "message"),
    [(1, "no such key"), (2, r"fraction .* memory.get\(key, 0.0\)"), (3, "at most 256 keys")],
)
def test_a_fault_of_memory_is_explained(fault, message):
    with pytest.raises(gl.PlayError, match=f"third, in seat 0.*{message}"):
        sweep("dilemma", bots=[third], knobs={"third.fault": fault})


def test_memory_holds_only_numbers():
    @gl.compiled
    def hoarding(view, actions, rng, memory):
        memory["last"] = actions
        return actions[0]

    with pytest.raises(gl.InputError, match=r"test_bot_memory.py, line \d+\): .* only numbers"):
        sweep("dilemma", bots=[hoarding])
