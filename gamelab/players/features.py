"""Features for a game that offers none, made from the tokens of its view and its moves.

A position has its numbers, its words, and what each pile holds. A move has its verb and arguments,
the parts of the view that they name, and how its cards stand beside those of each pile.
"""

from gamelab.engine.records import Record, dtype_of
from gamelab.engine.rng import child_seed
from gamelab.jit.compiler import inlined, kernel
from gamelab.jit.entry_points import native
from gamelab.jit.machine import records_at, wipe, wrapping_add, wrapping_multiply
from gamelab.players.buffer import WHOLE, RolloutBuffer, end_vector, set_feature
from gamelab.players.lookup import CARD, Lookup, Part, add_part, first_part, next_part
from gamelab.players.tokens import END, NO_RANK, NUMBER, ONE, PILE, ROOT, SEAT, WORD, WORDS

_EXACT = 12  # numbers up to this each have a feature. Beyond, the knots are 16, 24, 32, 48, ...
_TOP, _BOTTOM = 1, 2
_LARGE = 20  # cards in a shared pile
_INDEXED = 8  # the most cards in a pile from which a move is likely to pick by index
# What a feature says of its place.
_LINEAR, _KNOT, _IS, _SIZE, _COUNT, _ORDER, _BELOW, _ABOVE, _TOTAL, _ENDS, _NAMED = range(11)


class _Token(Record):
    value: int


_token_at = records_at(dtype_of(_Token))


@inlined
def _at(tokens: int, place: int) -> int:
    return _token_at(tokens, place).value


@inlined
def _key(first: int, second: int, third: int = 0) -> int:
    mixed = wrapping_multiply(first ^ first >> 23, 0x2545F4914F6CDD1D)
    mixed = wrapping_multiply(wrapping_add(mixed, second), 0x5851F42D4C957F2D)
    return wrapping_add(mixed, third) & WHOLE - 1


@inlined
def _suits_of(card: int) -> int:
    """Where they begin, among the tokens at a card's address."""
    return 2 + 2 * _at(card, 0)


@inlined
def _length(card: int) -> int:
    return _suits_of(card) + 2 * _at(card, 1)


@inlined
def _name(card: int) -> int:
    return _at(card, _suits_of(card))


@native
def encode(buffer: RolloutBuffer, tokens: int, moves: int) -> int:
    """From the tokens at an address, a vector for the position and one for each move."""
    lookup, start = buffer.lookup, buffer.entry_count
    wipe(lookup.first)
    lookup.count = lookup.shown_count = lookup.argument_count = 0
    at = _add_position(buffer, tokens)
    # Small games can then be learnt position by position.
    whole = 0
    for place in range(start, buffer.entry_count):
        entry = buffer.entries[place]
        whole = wrapping_add(whole, child_seed(entry.feature, int(entry.value * ONE)))
    buffer.position_key = _key(whole, 0) | WHOLE
    set_feature(buffer, buffer.position_key, 1.0)
    for place in range(lookup.shown_count):
        pile = lookup.parts[lookup.shown[place]]
        _add_card(buffer, pile.value, _key(pile.token_key, _TOP), pile.token)
    end_vector(buffer, 0)
    for _ in range(moves):
        set_feature(buffer, _key(whole, _at(tokens, at + 1)) | WHOLE, 1.0)
        kind, at = _at(tokens, at + 1) * (_at(tokens, at + 3) > 0), _add_move(buffer, tokens, at)
        end_vector(buffer, kind)
    return 0


@kernel
def _add_number(buffer: RolloutBuffer, place: int, parts: int) -> None:
    """Itself, and the two knots that it lies between, as its effect need not be a line."""
    if not parts:
        return
    size, sign = abs(parts) / ONE, 1 if parts > 0 else -1
    set_feature(buffer, _key(place, _LINEAR), sign * max(size - 1, 0.0))
    low, high = min(int(size), _EXACT), min(int(size), _EXACT) + 1
    if low == _EXACT:
        high = 16
        while high <= size:
            low, high = high, 2 * low
    share = (size - low) / (high - low)
    set_feature(buffer, _key(place, _KNOT, sign * low), (1 - share) * (low > 0))
    set_feature(buffer, _key(place, _KNOT, sign * high), share)


@kernel
def _add_position(buffer: RolloutBuffer, tokens: int) -> int:
    seat, seats, at = _at(tokens, 0), _at(tokens, 1), 2
    set_feature(buffer, _key(ROOT, _IS, seat), 1.0)
    while _at(tokens, at) != END:
        kind, path, key = _at(tokens, at), _at(tokens, at + 1), _at(tokens, at + 2)
        value, place = _at(tokens, at + 3), _key(path, key)
        if kind == PILE:
            at = _add_pile(buffer, tokens, at)
            continue
        if kind == WORD:
            set_feature(buffer, _key(place, value, seat * (key < SEAT)), 1.0)
        else:
            _add_number(buffer, place, value)
            # It may stand for a seat, and then what matters is whose it is.
            if path == ROOT and 0 <= value < seats * ONE:
                set_feature(buffer, _key(place, _IS, (value // ONE - seat) % seats), 1.0)
            elif key < SEAT and 0 < abs(value) <= seats * ONE:
                set_feature(buffer, _key(place, value, seat), 1.0)
        if path != ROOT and value:
            add_part(buffer.lookup, key, kind, at, path, key, value)
        at += 4
    return at + 4


@inlined
def _add_to_total(buffer: RolloutBuffer, start: int, key: int, value: float) -> None:
    """Add to a feature, if it is among those from `start` on."""
    totals = buffer.lookup.totals
    place = totals[key >> 20 & len(totals) - 1]
    if start <= place < buffer.entry_count and buffer.entries[place].feature == key:
        buffer.entries[place].value += value
    else:
        totals[key >> 20 & len(totals) - 1] = buffer.entry_count
        set_feature(buffer, key, value)


@kernel
def _count_cards(lookup: Lookup, tokens: int, first: int, known: int) -> int:
    """Into `lookup.cards`. Gives how many differ."""
    cards, copies, kinds = lookup.cards, lookup.copies, 0
    for at in range(first, first + known):
        card = _at(tokens, at)
        place = lookup.totals[_name(card) & len(lookup.totals) - 1]
        if not (place < kinds and cards[place] == card):
            place = 0
            while place < kinds and cards[place] != card:
                place += 1
            if place == kinds:
                cards[place], copies[place], kinds = card, 0, kinds + 1
            lookup.totals[_name(card) & len(lookup.totals) - 1] = place
        copies[place] += 1
    return kinds


@kernel
def _sort_cards(lookup: Lookup, kinds: int) -> None:
    """So that not even the rounding of a sum can tell in what order unseen cards lie."""
    cards, copies = lookup.cards, lookup.copies
    for end in range(1, kinds):
        card, count, place = cards[end], copies[end], end
        while place and _name(cards[place - 1]) > _name(card):
            cards[place], copies[place], place = cards[place - 1], copies[place - 1], place - 1
        cards[place], copies[place] = card, count


@kernel
def _add_pile(buffer: RolloutBuffer, tokens: int, at: int) -> int:
    lookup, path, key = buffer.lookup, _at(tokens, at + 1), _at(tokens, at + 2)
    size, known, has_top = _at(tokens, at + 3), _at(tokens, at + 4), _at(tokens, at + 5)
    place, first, start = _key(path, key, PILE), at + 6, buffer.entry_count
    if size != 1 or not known:
        _add_number(buffer, place, size * ONE)
    if not known:
        return first
    kinds = _count_cards(lookup, tokens, first, known)
    if not has_top:
        _sort_cards(lookup, kinds)
    top, is_seats = _at(tokens, first + known - 1), SEAT <= key < WORDS
    has_ends = has_top and size > 1 and not is_seats
    is_large = not size or (path == ROOT and size > _LARGE)  # with no size, it is only worked out
    for kind in range(kinds):
        card, copies = lookup.cards[kind], lookup.copies[kind]
        is_summed = is_large and _at(card, 1) > 1  # it counts only by its traits and suits
        if not is_summed:
            set_feature(buffer, _key(place, _name(card), min(copies, 4)), max(copies / 4, 1.0))
        for trait in range(2, _suits_of(card), 2):
            amount = copies * _at(card, trait + 1) / ONE
            _add_to_total(buffer, start, _key(place, _at(card, trait)), amount)
        ends = _TOP * (card == top) + _BOTTOM * (card == _at(tokens, first))
        for suit in range(_suits_of(card) + 2 * is_summed, _length(card), 2):
            part = add_part(lookup, _at(card, suit), CARD, at, path, key, _at(card, suit + 1))
            part.name, part.copies, part.ends = _name(card), copies, ends * has_ends
    if has_top:
        add_part(lookup, key, PILE, at, path, key, top)
        if path == ROOT and lookup.shown_count < len(lookup.shown):
            lookup.shown[lookup.shown_count] = lookup.count
            lookup.shown_count += 1
    if 1 < known == size <= _INDEXED and (path == ROOT or key == SEAT):
        for index in range(known):
            add_part(lookup, index, WORD, at, place, index, _name(_at(tokens, first + index)))
    return first + known


@kernel
def _add_move(buffer: RolloutBuffer, tokens: int, at: int) -> int:
    lookup, verb, count = buffer.lookup, _at(tokens, at + 2), _at(tokens, at + 3)
    set_feature(buffer, _key(verb, _IS, _at(tokens, at)), 1.0)
    set_feature(buffer, _key(verb, _NAMED), 1.0)
    if count > 1:
        set_feature(buffer, _key(_at(tokens, at + 1), _COUNT), 1.0)
    card, lookup.argument_count = tokens + 8 * (at + 4), count
    for argument in range(count):
        lookup.arguments[argument], card = _name(card), card + 8 * _length(card)
    card = tokens + 8 * (at + 4)
    for argument in range(count):
        place, name = _key(verb, argument, 1), lookup.arguments[argument]
        _add_card(buffer, card, place, 0)
        _add_named(buffer, tokens, name, place)
        if name < _at(tokens, 1):  # it may be a seat
            _add_named(buffer, tokens, SEAT + (name - _at(tokens, 0)) % _at(tokens, 1), place)
        card += 8 * _length(card)
    return (card - tokens) // 8


@kernel
def _add_traits(buffer: RolloutBuffer, card: int, place: int) -> None:
    set_feature(buffer, _key(place, _name(card)), 1.0)
    for trait in range(2, _suits_of(card), 2):
        set_feature(buffer, _key(place, _at(card, trait)), _at(card, trait + 1) / ONE)


@kernel
def _add_card(buffer: RolloutBuffer, card: int, place: int, own_pile: int) -> None:
    """What it is, and for each of its suits, what the other piles hold of that."""
    _add_traits(buffer, card, place)
    lookup, first = buffer.lookup, _suits_of(card)
    for suit in range(first, _length(card), 2):
        key, rank = _at(card, suit), _at(card, suit + 1)
        own, at = _key(place, suit - first, 2), first_part(lookup, key)
        while at:
            part = lookup.parts[at]
            if part.kind == CARD and part.token != own_pile:
                at = _add_suit(buffer, at, own, rank, _name(card) if suit > first else -1)
                continue
            if part.kind == NUMBER and suit > first:  # such as a track of its colour
                _add_number(buffer, _key(own, part.path), part.value)
            at = next_part(lookup, at)


@inlined
def _pile_of(lookup: Lookup, part: Part) -> int:
    """Piles side by side in a list or a dict count as one, but for any that the move names."""
    if part.path == ROOT or SEAT <= part.token_key < WORDS:
        return _key(part.path, part.token_key)
    for argument in range(lookup.argument_count):
        if lookup.arguments[argument] == part.token_key:
            return _key(part.path, argument, _NAMED)
    return part.path


@inlined
def _is_in(lookup: Lookup, part: Part, token: int, pile: int) -> bool:
    return part.kind == CARD and (part.token == token or _pile_of(lookup, part) == pile)


@kernel
def _add_suit(buffer: RolloutBuffer, at: int, place: int, rank: int, but: int) -> int:
    """How a rank stands among one pile's cards of a suit, `but` for any of one name. Gives the next
    part after those."""
    lookup = buffer.lookup
    suit, pile = lookup.parts[at].key, _pile_of(lookup, lookup.parts[at])
    token = lookup.parts[at].token
    count = lower = higher = total = ends = top = 0
    below = above = 5 * ONE
    while at and _is_in(lookup, lookup.parts[at], token, pile):
        part, at = lookup.parts[at], next_part(lookup, at)
        if part.name == but:
            continue
        count, ends = count + part.copies, ends | part.ends
        if part.value != NO_RANK:
            total += part.copies * part.value
            top = part.value if part.ends & _TOP else top
            if part.value < rank:
                lower, below = lower + part.copies, min(below, rank - part.value)
            elif part.value > rank:
                higher, above = higher + part.copies, min(above, part.value - rank)
    place = _key(place, pile)
    if count and rank == NO_RANK:
        set_feature(buffer, _key(place, suit * (suit >= SEAT), min(count, 6)), 1.0)
        set_feature(buffer, _key(place, _TOTAL), total / ONE)
    elif lower or higher:
        set_feature(buffer, _key(place, _ORDER, 8 * min(lower, 4) + min(higher, 4)), 1.0)
        set_feature(buffer, _key(place, _BELOW, below // ONE), 1.0 * (lower > 0))
        set_feature(buffer, _key(place, _ABOVE, above // ONE), 1.0 * (higher > 0))
        set_feature(buffer, _key(place, _TOTAL), total / ONE)
        if ends & _TOP:
            set_feature(buffer, _key(place, _LINEAR, rank > top), abs(rank - top) / ONE)
    if ends:
        set_feature(buffer, _key(place, _ENDS, ends), 1.0)
    return at


@kernel
def _add_named(buffer: RolloutBuffer, tokens: int, key: int, place: int) -> None:
    """The parts of the view that an argument is the index or the name of."""
    lookup = buffer.lookup
    at = first_part(lookup, key)
    while at:
        part = lookup.parts[at]
        own = _key(place, part.path, _NAMED)
        if part.kind == NUMBER:
            _add_number(buffer, own, part.value)
        elif part.kind == WORD:
            set_feature(buffer, _key(own, part.value), 1.0)
        elif part.kind == PILE:
            _add_number(buffer, _key(own, _SIZE), (_at(tokens, part.token + 3) - 1) * ONE)
            if key >= WORDS:
                _add_card(buffer, part.value, own, part.token)
            elif key < SEAT:
                _add_traits(buffer, part.value, own)
        at = next_part(lookup, at)
