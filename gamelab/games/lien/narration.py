"""What happened between two snapshots of a sitting, in a few words."""

from gamelab.engine.table import Data

SEATS = ("guest", "host")


def opening(snapshot: Data) -> str:
    return "; ".join(
        f"{name} has {seat['stack']} chips and {' '.join(seat['hand']) or 'no cards'}"
        for name, seat in zip(SEATS, snapshot["seats"], strict=True)
    )


def narrate(before: Data, action: str, after: Data) -> str:
    """The changes up to the next decision, which include the next turn's board and draw."""
    notes = []
    for name, old, new in zip(SEATS, before["seats"], after["seats"], strict=True):
        changes = []
        for laid in ("guards", "raises"):
            total = sum(stack["value"] for stack in new[laid])
            if total != sum(stack["value"] for stack in old[laid]):
                changes.append(f"{laid} {total}")
        changes += [f"loses {card}" for card in old["board"] if card not in new["board"]]
        if (old["stack"], old["take_pile"]) != (new["stack"], new["take_pile"]):
            changes.append(f"chips {new['stack']}+{new['take_pile']}")
        if drawn := [card for card in new["hand"] if card not in old["hand"]]:
            changes.append(f"draws {' '.join(drawn)}")
        if changes:
            notes.append(f"{name} {', '.join(changes)}")
    if after["phase"] == "break_through":
        notes.append("breaks through")
    return "; ".join(notes)
