"""What a line of cards would do, before it is played. The figures come from the rules."""

from dataclasses import dataclass

from gamelab.backends.kernels.table import KernelTable
from gamelab.engine.cards import CLUBS, HEARTS, NAMES, SPADES, card_set, names, only, rank, suit
from gamelab.games.lien import rules
from gamelab.games.lien.detail import JOBS
from gamelab.games.lien.piles import ACES, FACES, less, players
from gamelab.games.lien.state import NO_AIM
from gamelab.runs.wording import counted


@dataclass
class Preview:
    brief: str  # what will come of it
    how: str
    landed: int | None = None  # of a take, after the soak
    warning: str = ""


def preview(table: KernelTable, line: list[str]) -> Preview:
    """It reads only what is face up, and what the player to act holds."""
    trial, knobs, lead = table.copy().state, table.knobs, NAMES.index(line[0])
    (me, rival), job, length = players(trial, trial.to_act), JOBS[suit(lead)], len(line)
    if length == 1 and only(lead) & FACES:
        amount = rules.face_value(knobs, rank(lead), suit(lead))
        how = f"{job} {amount} each turn, from your board"
        how = f"soaks {amount} from every take" if suit(lead) == CLUBS else how
        return Preview("stand", how, warning=_replacing(table, only(lead)))
    if length == 1 and only(lead) & ACES and rival.board:
        return Preview("ace", "discards one of their faces")
    if length > 1 and not rules.helds_allowed(knobs, length, length):
        return Preview(job, f"{length} cards")
    total, raised = int(rules.worth(knobs, me, lead, length)), rules.raises_for(knobs, me, lead)
    own, cards = rules.value(knobs, lead), counted(length, "card")
    sums = f"({own} + {raised} raised)" if raised else str(own)
    multiplied = total == (own + raised) * length
    how = f"{sums} × {cards} = {total}" if multiplied else f"{sums} leading {cards} makes {total}"
    found = Preview(f"{job} {total}", how)
    if suit(lead) == SPADES:
        soaking = table.copy().state
        defender = players(soaking, soaking.to_act)[1]
        found.landed = landed = int(rules.soak(soaking, knobs, defender, total))
        had = rules.chips(rival)
        rules.spades_take(trial, knobs, me, rival, total, NO_AIM)
        found.brief = f"{job} {had - rules.chips(rival)}"
        if landed < total:
            found.how += f"; they soak {total - landed}, so {landed} lands"
        if had < landed:
            found.how += f"; they have only {had}"
    elif suit(lead) == HEARTS and not rival.take_pile:
        found.brief = f"draw {knobs.heart_draw}"
        found.how += ", but their take pile is empty"
    elif suit(lead) == HEARTS and (won := rules.won_back(rival, total)) < total:
        found.brief = f"{job} {won}"
        found.how += f"; their take pile has only {won}"
    faces = rules.faces_entering(knobs, card_set(map(NAMES.index, line))) if length > 1 else 0
    found.warning = _replacing(table, int(faces))
    return found


def _replacing(table: KernelTable, faces: int) -> str:
    """The faces that these would put out, by standing."""
    trial, notes = table.copy().state, []
    me, rival = players(trial, trial.to_act)
    mine, theirs = int(me.board), int(rival.board)
    for face in names(faces):
        rules.stand(trial, me, rival, NAMES.index(face))
    if lost := less(mine, int(me.board)):
        notes.append(f"It replaces your own {' and '.join(names(lost))}.")
    if beaten := less(theirs, int(rival.board)):
        notes.append(f"It knocks out their {' and '.join(names(beaten))}.")
    return " ".join(notes)
