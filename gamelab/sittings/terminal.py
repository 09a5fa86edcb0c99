"""The table in a terminal."""

from contextlib import suppress

from gamelab.inputs.errors import IllegalAction, InputError
from gamelab.inputs.tables import aligned
from gamelab.sittings.scene import Scene
from gamelab.sittings.sitting import Sitting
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
    scene = scene_for(sitting)
    say(scene.title(), scene.terms(), "Type help for the commands.")
    told = max(len(scene.log()) - _RECAP, 0)
    while True:
        say("", *scene.log()[told:], sitting.trouble or None)
        say("" if scene.log()[told:] else None, scene.text(), "")
        told = len(scene.log())
        if sitting.over:
            say(scene.outcome(), scene.record())
            return
        say(scene.prompt())
        if not _take_turn(scene):
            return


def _take_turn(scene: Scene) -> bool:
    """Ask until a move is made, or the person leaves."""
    sitting, made = scene.sitting, len(scene.sitting.events)
    while len(sitting.events) == made:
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
            reply = _command(scene, command) if command else scene.answer(line)
            if reply is None:
                scene.play(line)
            elif reply:
                say(reply)
        except IllegalAction as error:
            say(f"{error} Try again, or type help.")
    return True


def _command(scene: Scene, command: str) -> str:
    if command == "look":
        return f"{scene.text()}\n{scene.prompt()}"
    if command == "moves":
        moves = scene.moves()
        more = [f"and {len(moves) - _MOST_LISTED:,} more"] * (len(moves) > _MOST_LISTED)
        return ", ".join(moves[:_MOST_LISTED] + more) or "There are too many to list."
    if command == "hint":
        try:
            return f"Search would choose: {scene.sitting.hint()}"
        except InputError as error:
            return str(error)
    commands = aligned([("", *pair) for pair in (scene.commands | _COMMANDS).items()])
    return "\n".join([scene.prompt(), *commands])


def say(*lines: str | None) -> None:
    """Names come from files, and a control character in one must not reach the terminal."""
    for line in lines:
        if line is not None:
            print("".join(c if c == "\n" or c.isprintable() else "?" for c in line), flush=True)
