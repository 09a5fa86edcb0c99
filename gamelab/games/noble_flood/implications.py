"""Which contracts are stricter forms of others, worked out from their descriptions."""

from gamelab.games.noble_flood import contracts
from gamelab.games.noble_flood.contracts import ALIKE, ANY, BLOCK, PATH, WHOLE_LINE, Contract, Pool


def implies(strict: Contract, loose: Contract, top_number: int, *, as_simulated: bool) -> bool:
    """Whether `loose` holds on every map where `strict` does, with slots from one order.

    It says yes only when some of the cards that meet `strict` must meet `loose`.
    """
    strict, loose = (c.as_judged(top_number, as_simulated) for c in (strict, loose))
    if strict.absent or loose.absent:
        # To forbid more cards, in more places, is stricter.
        return (
            strict.absent == loose.absent
            and strict.where in (contracts.ANYWHERE, loose.where)
            and _pools_follow(loose, strict)
        )
    if strict.quirk == contracts.SHORT_LINES and loose.quirk != contracts.SHORT_LINES:
        return False
    if loose.quirk == contracts.SORTED_AS_TEXT and strict.quirk != contracts.SORTED_AS_TEXT:
        return False
    return (
        _place_follows(strict, loose)
        and _cards_follow(strict, loose)
        and _sum_follows(strict, loose)
        and _pools_follow(strict, loose)
        and (loose.where != WHOLE_LINE or loose.from_numbers.kind not in ("top", "start"))
    )


def _place_follows(strict: Contract, loose: Contract) -> bool:
    if loose.where == contracts.ANYWHERE:
        return True
    if loose.where >= BLOCK or strict.where >= BLOCK:
        same_size = sum(strict.groups) == sum(loose.groups)
        return strict.where == loose.where and (same_size or loose.where != BLOCK)
    if strict.where == PATH and len(strict.groups) > 1:
        # The groups may be mixed along the path, so no part of it need be alike.
        return loose.where == PATH and strict.groups == loose.groups
    if loose.where == contracts.LINE:
        return strict.where != contracts.ANYWHERE and (
            strict.where != PATH or sum(loose.groups) <= 2
        )
    if loose.where == WHOLE_LINE and len(strict.groups) + len(loose.groups) > 2:
        return strict.where == WHOLE_LINE and strict.groups == loose.groups
    return strict.where == loose.where


def _cards_follow(strict: Contract, loose: Contract) -> bool:
    def follows(given: int, wanted: int) -> bool:
        return wanted in (ANY, given) or (given, wanted) == (contracts.RUN, contracts.DIFFERENT)

    if loose.where != WHOLE_LINE and loose.groups == (1,):
        return True
    if not follows(strict.numbers, loose.numbers) or not follows(strict.suits, loose.suits):
        return False
    if loose.numbers == loose.suits == ANY:
        return sum(loose.groups) <= sum(strict.groups)
    if len(loose.groups) > 1 and (loose.numbers == ALIKE) != (strict.numbers == ALIKE):
        return False
    return len(loose.groups) <= len(strict.groups) and all(
        fewer <= more for fewer, more in zip(loose.groups, strict.groups, strict=False)
    )


def _sum_follows(strict: Contract, loose: Contract) -> bool:
    """A sum carries over only to the very same cards."""
    if not strict.total or not loose.total:
        return not loose.total
    return (
        strict.groups == loose.groups
        and (strict.where == WHOLE_LINE) == (loose.where == WHOLE_LINE)
        and loose.total[0] <= strict.total[0]
        and strict.total[1] <= loose.total[1]
    )


def _pools_follow(narrow: Contract, wide: Contract) -> bool:
    suits = _within(narrow.from_suits, wide.from_suits)
    return suits and _within(narrow.from_numbers, wide.from_numbers)


def _within(narrow: Pool, wide: Pool) -> bool:
    if wide.kind == "all" or narrow == wide:
        return True
    if (narrow.kind, narrow.excluded) != (wide.kind, wide.excluded) or wide.kind == "start":
        return False
    if narrow.excluded:
        narrow, wide = wide, narrow
    return narrow.slots <= wide.slots and set(narrow.values) <= set(wide.values)
