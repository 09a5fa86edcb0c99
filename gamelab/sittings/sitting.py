"""A person's game against bots, saved a move at a time."""

from collections.abc import Sequence
from dataclasses import replace

from gamelab.engine.batch import BotFailed
from gamelab.engine.bots import Bot
from gamelab.engine.knobs import Setting
from gamelab.engine.playing import LAST_MOVES, MAX_DECISIONS, going_round
from gamelab.engine.rulebook import Rulebook
from gamelab.engine.table import Data, Table
from gamelab.engine.versions import may_be_same
from gamelab.inputs.errors import FAILURES, IllegalAction, InputError, PlayError, find, listed
from gamelab.inputs.ownership import explained
from gamelab.runs import match_file, progress
from gamelab.runs.training import train_for_table
from gamelab.sittings.events import Event, played
from gamelab.sittings.sitting_file import Saved, SittingWriter

# A hint can think for longer than a bot that must play thousands of games.
_HINT_EFFORT = 10
ANY = "any"  # in place of a faction, which is then dealt


class Sitting:
    """Whatever is shown to the person is drawn from `view` and `events`, never from the table."""

    you = "You"  # what the scene calls this seat

    def __init__(
        self, game: Rulebook, setting: Setting, saved: Saved, bots: dict[int, Bot]
    ) -> None:
        self.game, self.setting, self._bots = game, setting, bots
        self.seat, self.buy_in = saved.heading.seat, saved.heading.buy_in
        self.names = saved.heading.names
        train_for_table(game, bots.values(), setting)
        self._open(saved, game.table(setting, saved.deal_seed, saved.setup))

    def _open(self, saved: Saved, table: Table) -> None:
        self.saved, self.table = saved, table
        self.view = self.table.view(self.seat)
        self.opening = self.table.logged()
        self.events: list[Event] = []
        self._tried = 0  # moves begun, which outnumber those saved only if one broke off
        with progress.compiling(True):
            self._players = {at: self.game.player(bot, table, at) for at, bot in self._bots.items()}
            self._catch_up()
            self._writer = SittingWriter(saved)
            self._let_bots_play()

    def _catch_up(self) -> None:
        """Make the saved moves. They stand, whatever today's bots would have chosen."""
        saved = self.saved
        for number, (seat, action) in enumerate(saved.moves, 1):
            try:
                if seat != self.table.to_act:
                    raise IllegalAction(f"it was not seat {seat}'s turn.")
                if seat in self._players:
                    self._choice(seat)  # so that its memory and its rng are where they were
                self._step(action)
            except IllegalAction as error:
                raise InputError(f"{saved.path}: move {number} cannot be made: {error}") from None

    @property
    def over(self) -> bool:
        return self.table.over

    @property
    def trouble(self) -> str:
        return self._writer.trouble

    @property
    def own_moves(self) -> int:
        return sum(event.seat == self.seat for event in self.events)

    @property
    def recent(self) -> list[Event]:
        """The person's last move and all since, whose results stay on show until their next."""
        own = [place for place, event in enumerate(self.events) if event.seat == self.seat]
        return self.events[own[-1] if own else 0 :]

    def legal_actions(self) -> list[str]:
        return self.table.legal_actions() if self.table.to_act == self.seat else []

    def refusal(self, action: str) -> str:
        """Why the rules would refuse a move; nothing if they would not."""
        try:
            self.table.copy().play(action)
        except IllegalAction as error:
            return str(error)
        return ""

    def play(self, action: str) -> None:
        """Make the person's move, and let the bots answer."""
        self._check_turn()
        self._step(action)
        self._save({"seat": self.seat, "move": self.events[-1].action})
        self._let_bots_play()

    @property
    def faction_choices(self) -> tuple[str, ...]:
        """They are open until the person's first move."""
        return () if self.own_moves or self.over else self.game.factions(self.setting)

    def choose_factions(self, wanted: Sequence[str | None]) -> None:
        """Begin the same deal again, in the same file. `wanted` is by seat, with None for any."""
        self._check_turn()
        if not self.faction_choices:
            raise InputError("Factions are chosen before your first move.")
        table = self.game.table(
            self.setting, self.saved.deal_seed, {self.game.schema.faction: wanted}
        )
        heading = replace(self.saved.heading, factions=factions_at(self.game, table))
        self.saved.path.unlink(missing_ok=True)
        self._open(Saved(self.saved.path, heading), table)

    def hint(self) -> str:
        """What search would do in the person's seat, knowing only what they know."""
        self._check_turn()
        if self.over or "search" not in self.game.bots:
            raise InputError("The game is over." if self.over else "This game has no search bot.")
        bot = self.game.bots["search"]
        if self.game.runs_compiled([bot]):
            budget = bot.params["budget"]
            bot = bot.varied({"budget": str(min(budget.default * _HINT_EFFORT, budget.high))}, {})
        action = self.game.player(bot, self.table, self.seat)()
        self._save({"hint": action})
        return action

    def _check_turn(self) -> None:
        self._writer.check_alone()
        if self._tried != len(self.saved.moves) or self.table.to_act not in (self.seat, None):
            raise InputError(f"A move broke off. Resume {self.saved.path.name} to go on.")

    def _step(self, action: str) -> None:
        self._tried += 1
        try:
            event = played(self.game, self.table, action, self.seat, self.view)
        except IllegalAction:
            self._tried -= 1
            raise
        except FAILURES as error:
            raise self._fault(None, f"raised {explained(error)}") from error
        self.view = event.after
        self.events.append(event)

    def _choice(self, seat: int) -> str:
        try:
            return self._players[seat]()
        except BotFailed as error:
            raise self._fault(seat, f"raised {explained(error.__cause__ or error)}") from error
        except FAILURES as error:
            raise self._fault(None, f"raised {explained(error)}") from error

    def _fault(self, seat: int | None, what: str) -> PlayError:
        lineup = self.saved.heading.lineup
        culprit = f"rules of {self.game.name}" if seat is None else f"bot {lineup[seat]}"
        return PlayError(f"The {culprit} {what}\nThe sitting so far is kept in {self.saved.path}.")

    def _let_bots_play(self) -> None:
        while (seat := self.table.to_act) is not None and seat != self.seat:
            if len(self.events) > MAX_DECISIONS:
                why = f"is still playing after {MAX_DECISIONS:,} moves"
                moves = [event.action for event in self.events[-LAST_MOVES:]]
                raise self._fault(seat, f"{going_round(why, moves)}.")
            try:
                self._step(self._choice(seat))
            except IllegalAction as error:
                raise self._fault(seat, f"made an illegal move: {error}") from None
            self._save({"seat": seat, "move": self.events[-1].action})
        if self.over and not self.saved.ending:
            winners = self.table.winners
            beaten = [n for seat, n in enumerate(self.names) if winners and seat not in winners]
            self._save({"beaten": beaten, "result": self.table.row()})

    def _save(self, line: Data) -> None:
        self.saved.add(line)
        self._writer.add(line)


def factions_at(game: Rulebook, table: Table) -> list[str]:
    """Each seat's, in a game that has any."""
    name = game.schema.faction
    return list(map(str, getattr(table.game, name))) if name else []  # type: ignore[attr-defined]


def factions_by_seat(
    game: Rulebook, setting: Setting, given: object, seat: int
) -> list[str | None]:
    """From the person's, followed by those of the other seats in order. None is for any."""
    every, wanted, seats = game.factions(setting), listed(given), game.seats(setting)
    if not every:
        raise InputError(f"{game.name} has no factions. A game declares them with gl.Faction.")
    if len(wanted) > seats:
        raise InputError(f"{len(wanted)} factions were named, but {game.name} has {seats} seats.")
    found = [None if one is None else find("faction", one, [*every, ANY]) for one in wanted]
    own, *others = [one if one in every else None for one in (found + [None] * seats)[:seats]]
    return [*others[:seat], own, *others[seat:]]


def setting_of(game: Rulebook, saved: Saved) -> Setting:
    """The sitting's knobs, checked, if these are the rules that it was played under."""
    heading = saved.heading
    if heading.game != game.name:
        raise InputError(f"{saved.path} is a sitting of {heading.game}, not of {game.name}.")
    if not may_be_same(heading.rules_version, game.schema.version):
        raise InputError(
            f"The rules of {game.name} have changed since {saved.path.name} (version "
            f"{heading.rules_version}, now {game.schema.version}), so it cannot be played on "
            "or replayed."
        )
    try:
        setting = match_file.stored_setting(game, heading.knobs)
        if game.seats(setting) != len(heading.lineup):
            raise InputError(f"lineup must name {game.seats(setting)} seats.")
        for name in heading.factions:
            find("faction", name, game.factions(setting))
    except (LookupError, TypeError, ValueError, AttributeError) as error:
        raise InputError(f"{saved.path}: its knobs are damaged. {error}") from None
    return setting
