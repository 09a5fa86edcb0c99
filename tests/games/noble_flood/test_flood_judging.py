import json
import random
from collections import defaultdict
from itertools import combinations, pairwise, permutations, product

import pandas as pd
import pytest

import gamelab as gl
from gamelab.engine.cards import RANKS, SUITS
from gamelab.games.noble_flood.contract_sets import built_in, read_set
from gamelab.games.noble_flood.contracts import read_contract
from gamelab.games.noble_flood.implications import implies
from gamelab.games.noble_flood.knobs import check_dealable
from gamelab.games.noble_flood.slots import order_of, slots_of
from gamelab.games.noble_flood.wording import filled, text_of

TOP = 6  # few numbers, so that small random maps meet many contracts


def test_every_reference_case_agrees_in_play_and_by_hand(here, judge):
    cases = [json.loads(line) for line in (here / "contract_cases.jsonl").read_text().splitlines()]
    assert len(cases) == 602
    for case in cases:
        name, slots, rows = case["contract"], case["slots"], case["board"]
        assert gl.contract_holds(name, slots, rows) is case["holds"], case
        assert judge({name: slots}, rows) == {name: case["holds"]}, case


FULL = ["AH 2D 3C 4S 5H", "2H 3D 4C 5S 6H", "3H 4D 5C 6S 7H", "4H 5D 6C 7S 8H", "9D 6D 7C 8S 9H"]


@pytest.mark.parametrize(
    ("name", "rows", "as_it_reads", "as_simulated"),
    [
        ("straight", ["6H 7D 8C 9S 10H"], True, False),
        ("straight", ["AH 2D 3C 4S 5H", "10H . . . ."], True, False),
        ("straight", ["AH 2D 3C 4S 5H"], True, True),
        ("straight", ["6H 2D 3C 4S 5H", "10H . . . ."], True, True),
        ("full_house_adjacent", ["2H 2D 2S 9C 5H", ". . . . 5S"], False, True),
        ("variety_suit_row_lack", ["2H 3D", "4C 5S"], False, True),
        ("variety_number_row_lack", ["2H 3D", "4C 5S"], False, True),
        ("variety_both_row_lack", ["2H 3D", "4C 5S"], False, True),
        ("variety_both_row_lack", FULL, False, False),
    ],
)
def test_the_designers_simulation_judged_five_differently(name, rows, as_it_reads, as_simulated):
    assert gl.contract_holds(name, [], rows) is as_it_reads
    assert gl.contract_holds(name, [], rows, as_simulated=True) is as_simulated


@pytest.mark.parametrize(
    ("name", "slots", "rows", "cause"),
    [
        ("pare", [3, 7], ["7H"], "Did you mean 'pair'"),
        ("pair", [3], ["7H"], "2 different numbers"),
        ("pair", [3, 3], ["7H"], "2 different numbers"),
        ("pair", [3, 11], ["7H"], "from 1 to 10"),
        ("flush", [3], ["7H"], "1 suit"),
        ("straight_restricted", [8], ["7H"], "from 4 to 7"),
        ("trio_any", [3], ["7H"], "no slots"),
        ("trio_any", [], ["7H 7X"], "not a card"),
        ("trio_any", [], ["7H KS"], "top_number is 10"),
        ("trio_any", [], ["7H 7S", "7D"], "has 1 cells"),
        ("trio_any", [], ["7H ?"], "face down"),
        ("trio_any", [], ["7H . . . . . . 7S"], "limit of 7 x 7"),
        ("trio_any", [], 7, "rows of text"),
    ],
)
def test_a_bad_question_is_refused_with_its_cause(name, slots, rows, cause):
    with pytest.raises(gl.InputError, match=cause):
        gl.contract_holds(name, slots, rows)


def test_slots_and_cards_may_be_spelled_as_people_do():
    assert gl.contract_holds("One_Suit_Options_Number", ["♥", "A", "t", "3"], "th .\n. 2s")


def test_royal_and_variety_follow_the_top_number():
    knobs = {"top_number": 13}
    assert gl.contract_holds("royal_flush", [], ["JH QH KH"], knobs=knobs)
    assert not gl.contract_holds("royal_flush", [], ["8H 9H 10H"], knobs=knobs)
    assert gl.contract_holds("variety_number", [], ["AH 2S 3S 4D 5C"], knobs={"top_number": 5})


def random_contracts(rng, count, kinds):
    """Descriptions from all over the vocabulary."""
    found = []
    while len(found) < count:
        cells = {
            "cards": rng.choice(["1", "2", "2", "3", "3", "4", "2+1", "2+2", "3+2"]),
            "numbers": rng.choice(["any", "alike", "different", "run"]),
            "from_numbers": rng.choice(
                ["", "", "", "3 slots", "4 slots", "not 1 slot", "2 3 4", "top", "start 2 to 3"]
            ),
            "suits": rng.choice(["any", "alike", "different"]),
            "from_suits": rng.choice(["", "", "", "2 slots", "3 slots", "not 1 slot", "H S"]),
            "where": rng.choice(["anywhere", "path", "line", "whole line"]),
        }
        if kinds == "sums, absences and shapes":
            cells |= a_sum_an_absence_or_a_shape(rng)
        try:
            check_dealable(contract := read_contract(f"c{len(found)}", 5, cells), TOP)
        except gl.InputError:
            continue
        found.append(contract)
    return found


def a_sum_an_absence_or_a_shape(rng):
    loose = {"numbers": "any", "suits": "any"}
    number = rng.randint(3, 18)
    total = rng.choice([f"{number}", f"at least {number}", f"at most {number}", f"{number} to 19"])
    block = {"where": "block", "cards": rng.choice(["4", "4", "2+2", "6", "3+2+1", "9"])}
    changes = rng.choice(
        [
            {"sum": total},
            {"sum": total, **loose},
            {"cards": "none", "where": rng.choice(["anywhere", "corners"]), **loose},
            {"where": "corners", "sum": rng.choice(["", total])},
            block,
            block | loose | {"sum": rng.choice(["", f"at least {2 * number}", total])},
        ]
    )
    return changes | rng.choice([{}, {"from_numbers": "", "from_suits": ""}])


def random_map(rng):
    height, width = rng.choice([(3, 4), (4, 3), (2, 5), (2, 7), (3, 3), (5, 2), (1, 7)])
    deck = [(number, suit) for number in range(1, TOP + 1) for suit in range(4)] * 2
    spots = rng.sample(
        list(product(range(height), range(width))), min(rng.randint(5, 9), height * width)
    )
    cards = dict(zip(spots, rng.sample(deck, len(spots)), strict=True))
    names = {spot: RANKS[number - 1] + SUITS[suit] for spot, (number, suit) in cards.items()}
    return cards, [" ".join(names.get((r, c), ".") for c in range(width)) for r in range(height)]


def slowly(card, cards):
    """The docs' meaning of a description, by trying every choice of cards."""
    cells, total = card.contract.cells(), sum(card.groups)

    def related(relation, values):
        ordered = sorted(values)
        return {
            "any": True,
            "alike": len(set(values)) == 1,
            "different": len(set(values)) == len(values),
            "run": ordered == list(range(ordered[0], ordered[0] + len(values))),
        }[relation]

    def fits(spots):
        chosen = [cards[spot] for spot in spots]
        numbers, suits = zip(*chosen, strict=True)
        if set(numbers) - set(card.numbers or numbers) or set(suits) - set(card.suits or suits):
            return False
        if card.latest_start and max(numbers) >= card.latest_start + total:
            return False
        least, most = card.contract.total or (0, 999)
        if not least <= sum(numbers) <= most:
            return False
        if len(card.groups) == 1:
            return related(cells["numbers"], numbers) and related(cells["suits"], suits)
        key = 0 if cells["numbers"] == "alike" else 1
        groups = [[c for c in chosen if c[key] == value] for value in {c[key] for c in chosen}]
        return sorted(map(len, groups), reverse=True) == list(card.groups) and all(
            related(cells["suits"], [suit for _, suit in group]) for group in groups
        )

    def is_path(spots):
        steps = list(pairwise(spots))
        touching = all(abs(a[0] - b[0]) + abs(a[1] - b[1]) == 1 for a, b in steps)
        return touching and (
            cells["numbers"] != "run" or all(cards[a] < cards[b] for a, b in steps)
        )

    lines = [[s for s in cards if s[axis] == at] for axis in (0, 1) for at in range(7)]
    if cells["where"] == "whole line":
        return any(len(line) >= total and fits(line) for line in lines)
    places = lines if cells["where"] == "line" else [cards]
    if cells["where"] == "corners":
        ends = [(min(axis), max(axis)) for axis in zip(*cards, strict=True)]
        places = [set(cards) & set(product(*ends))]
    if cells["where"] == "block":
        sizes = [(h, w) for h, w in product((2, 3), repeat=2) if h * w == total]
        blocks = (product(range(r, r + h), range(c, c + w)) for r, c in cards for h, w in sizes)
        places = [set(cards) & set(block) for block in blocks]
    return (cells["cards"] != "none") == any(
        fits(spots) and (cells["where"] != "path" or any(map(is_path, permutations(spots))))
        for place in places
        for spots in combinations(place, total)
    )


@pytest.fixture(scope="module", params=["poker hands", "sums, absences and shapes"])
def trials(judge, request):
    """Random contracts on random maps, with one order of slots for each map."""
    rng, found = random.Random(3), []
    every_slot = read_contract(
        "x", 5, {"cards": "1", "from_numbers": "6 slots", "from_suits": "3 slots"}
    )
    for _ in range(16):
        contracts = random_contracts(rng, 23, request.param)
        table = pd.DataFrame([c.cells() for c in (*contracts, built_in()["flush"])])
        knobs = {"contracts": read_set(table), "decks": 2, "top_number": TOP, "map_size": 7}
        for _ in range(12):
            cards, rows = random_map(rng)
            order = order_of(every_slot, [*rng.sample(SUITS, 3), *rng.sample(range(1, 7), 6)], TOP)
            slots = {c.id: slots_of(c, order) for c in contracts}
            found.append((contracts, slots, cards, rows, judge(slots, rows, **knobs)))
    return found


def test_any_description_is_judged_as_brute_force_judges_it(trials):
    met, seen = 0, defaultdict(set)
    for contracts, slots, cards, rows, verdicts in trials:
        for contract in contracts:
            card = filled(contract, slots[contract.id], TOP)
            assert verdicts[contract.id] == slowly(card, cards), (contract.cells(), card, rows)
            met += verdicts[contract.id]
            kind = contract.where, contract.absent, bool(contract.total)
            seen[kind].add(verdicts[contract.id])
    assert all(outcomes == {True, False} for outcomes in seen.values()), seen
    assert len(seen) in (4, 10)  # the four places; or six with a sum, two shapes and two absences
    assert 0.2 < met / (23 * len(trials)) < 0.8


def test_a_stricter_contract_never_holds_without_the_one_it_implies(trials):
    tested = 0
    for contracts, _, _, rows, verdicts in trials:
        for strict, loose in permutations(contracts, 2):
            if verdicts[strict.id] and implies(strict, loose, TOP, as_simulated=False):
                assert verdicts[loose.id], (strict.cells(), loose.cells(), rows)
                tested += 1
    assert tested > 200


@pytest.mark.parametrize(
    ("name", "slots", "text"),
    [
        ("pair_adjacent", [7, 3], "Two 3s or two 7s, sharing an edge."),
        ("trio_with_suits_any", ["C"], "same number: a diamond, a heart and a spade, anywhere"),
        ("straight_restricted", [5], "A run of four cards that starts at 5 or lower, anywhere"),
        (
            "royal_flush_adjacent",
            [],
            "An 8, a 9 and a 10, of the same suit, in order along a path.",
        ),
        ("row_number", [1], "Two aces, in one row or column."),
        ("variety_both_row_lack", [], "A row or column with just one card in it"),
    ],
)
def test_a_cards_text_follows_from_its_description(name, slots, text):
    assert text in text_of(filled(built_in()[name], slots, 10))


def test_no_two_built_in_contracts_read_alike():
    order = order_of(built_in()["trio_any"], [], 10)
    texts = [text_of(filled(c, slots_of(c, order), 10)) for c in built_in().values()]
    assert len(set(texts)) == len(texts) == 53
    assert len({contract.display_name for contract in built_in().values()} - {""}) == 53
