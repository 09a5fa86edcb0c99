"""The table in a terminal."""

from contextlib import suppress

from gamelab.inputs.errors import IllegalAction, InputError
from gamelab.inputs.tables import aligned
from gamelab.sittings.scene import Scene
from gamelab.sittings.sitting import Sitting, factions_by_seat
from gamelab.sittings.table_config import scene_for

_COMMANDS = {
    "moves": "list the legal moves",
    "hint": "ask the search bot",
    "look": "show the table again",
    "quit": "leave the sitting, saved, to go on with later",
}
_MOST_LISTED = 200
_RECAP = 12


def play(sitting: Sitting) -> None:
    """Ask for moves until the game ends or the person leaves."""
    with suppress(ImportError):
        import readline  # noqa: F401  (it gives input() its arrow keys)
    say(scene_for(sitting).title(), "Type help for the commands.")
    while _play_deal(scene_for(sitting)):
        say("")


def _play_deal(scene: Scene) -> bool:
    """Gives whether it has been begun again, with other factions."""
    sitting = scene.sitting
    say(scene.terms(), _faction_help(sitting))
    told = max(len(scene.log()) - _RECAP, 0)
    while scene.table is sitting.table:
        say("", *scene.log()[told:], sitting.trouble or None)
        say("" if scene.log()[told:] else None, scene.text(), "")
        told = len(scene.log())
        if sitting.over:
            say(scene.outcome(), scene.record())
            return False
        say(scene.prompt())
        if not _take_turn(scene):
            return False
    return True


def _faction_help(sitting: Sitting) -> str | None:
    if not (names := sitting.faction_choices):
        return None
    return (
        f"The factions are {', '.join(names)}. To choose yours, type faction {names[0]}. "
        f"To choose the others' too, type faction {names[0]}, {names[-1]}"
    )


def _take_turn(scene: Scene) -> bool:
    """Ask until a move is made, or the person leaves."""
    sitting, made = scene.sitting, len(scene.sitting.events)
    while len(sitting.events) == made and scene.table is sitting.table:
        try:
            line = input("> ").strip()
        except EOFError:
            print()
            return False
        # A game's own move comes before a command of the same name.
        command = line.lower() if line.lower() in (*_COMMANDS, "help", "?") else ""
        command = "" if command and line in scene.moves() else command
        if command == "quit":
            return False
        try:
            reply = _command(scene, command) if command else _answer(scene, line)
            if reply is None:
                scene.enter(line)
            elif reply:
                say(reply)
        except IllegalAction as error:
            say(f"{error} Try again, or type help.")
    return True


def _answer(scene: Scene, line: str) -> str | None:
    sitting, (word, _, rest) = scene.sitting, line.partition(" ")
    if word.lower() != "faction" or not sitting.game.schema.faction or line in scene.moves():
        return scene.answer(line)
    try:
        names = rest.split(",")
        sitting.choose_factions(
            factions_by_seat(sitting.game, sitting.setting, names, sitting.seat)
        )
    except InputError as error:
        return str(error)
    return ""


def _command(scene: Scene, command: str) -> str:
    if command == "look":
        return f"{scene.text()}\n{scene.prompt()}"
    if command == "moves":
        return scene.listed(_MOST_LISTED) or "There are too many to list."
    if command == "hint":
        try:
            return f"Search would choose: {scene.worded(scene.sitting.hint())}"
        except InputError as error:
            return str(error)
    commands = aligned([("", *pair) for pair in (scene.commands | _COMMANDS).items()])
    return "\n".join(filter(None, [scene.prompt(), *commands, _faction_help(scene.sitting)]))


def say(*lines: str | None) -> None:
    """Names come from files, and a control character in one must not reach the terminal."""
    for line in lines:
        if line is not None:
            print("".join(c if c == "\n" or c.isprintable() else "?" for c in line), flush=True)
