"""What a player sees of a game, and a game determinized from that."""

from gamelab.engine.rng import Stream
from gamelab.games.noble_flood.knobs import Knobs
from gamelab.games.noble_flood.placement import add, list_options
from gamelab.games.noble_flood.rules import draw, gather
from gamelab.games.noble_flood.state import PLACING, Deck, Layout, State, View
from gamelab.jit.compiler import kernel
from gamelab.jit.machine import copy_into, members, wipe


@kernel
def observe(game: State, knobs: Knobs, seat: int, view: View) -> None:
    view.to_act, view.winner = game.to_act, game.result.winner
    copy_into(view.public, game.public)
    copy_into(view.map, game.layout.map)
    copy_into(view.hand, game.layout.hands[seat])
    for other in range(knobs.players):
        view.hand_sizes[other] = game.layout.hands[other].count
    # Only as far as `count`: past it are the cards of whoever acted before.
    wipe(view.options)
    if seat == game.to_act and game.public.phase == PLACING:
        options = game.layout.options
        view.options.moves, view.options.count = options.moves, options.count
        for place in range(options.count):
            view.options.cards[place] = options.cards[place]
            view.options.cells[place] = options.cells[place]


@kernel
def remove(deck: Deck, card: int) -> bool:
    """Take one copy of a card out of the deck, and say whether there was one."""
    for place in range(deck.count):
        if deck.cards[place] == card:
            deck.count -= 1
            deck.cards[place] = deck.cards[deck.count]
            return True
    return False


@kernel
def gather_unseen(view: View, knobs: Knobs, deck: Deck) -> None:
    gather(deck, knobs)
    for place in range(view.hand.count):
        remove(deck, int(view.hand.cards[place]))
    for cell in members(view.map.face_up):
        remove(deck, int(view.map.cards[cell]))
    for card in range(52):
        for _ in range(view.public.discards[card]):
            remove(deck, card)


@kernel
def guess_layout(view: View, knobs: Knobs, unseen: Deck, rng: Stream, layout: Layout) -> None:
    """Deal unseen cards to the places that the player cannot see. They stay in `unseen`."""
    count = unseen.count
    wipe(layout)
    copy_into(layout.map, view.map)
    copy_into(layout.hands[view.seat], view.hand)
    for _ in range(view.map.face_down.count):
        add(layout.start_cards, draw(unseen, rng))
    for seat in range(knobs.players):
        while layout.hands[seat].count < view.hand_sizes[seat]:
            add(layout.hands[seat], draw(unseen, rng))
    unseen.count = count


@kernel
def determinize(view: View, knobs: Knobs, game: State) -> None:
    game.to_act, game.is_sampled = view.to_act, True
    copy_into(game.public, view.public)
    gather_unseen(view, knobs, game.deck)
    guess_layout(view, knobs, game.deck, game.rng, game.layout)
    if view.public.phase == PLACING:
        list_options(game.layout, knobs, view.to_act)


@kernel
def reshuffle(game: State, knobs: Knobs) -> None:
    """The face-down start cards go back in the deck, and are drawn again."""
    deck, hidden, game.is_sampled = game.deck, game.layout.start_cards, True
    for place in range(hidden.count):
        deck.cards[deck.count] = hidden.cards[place]
        deck.count += 1
    for place in range(hidden.count):
        hidden.cards[place] = draw(deck, game.rng)


@kernel
def at_horizon(game: State, view: View) -> bool:
    return game.public.rounds != view.public.rounds


@kernel
def evaluate(game: State, knobs: Knobs, view: View, seat: int, seats: int, objective: int) -> float:
    """The next round is a new deal, so a round is worth the points gained on the others."""
    lead = 0.0
    for other in range(seats):
        gain = game.public.scores[other] - view.public.scores[other]
        lead += gain if other == seat else -gain / (seats - 1)
    return lead
