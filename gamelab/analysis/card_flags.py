"""What a card's figures say of it, and its place in the ranking."""

import math
from typing import Any

import pandas as pd

ALWAYS, CROWDED, TRAP = "always right", "crowded out", "a trap"
NEVER, UNOFFERED = "never right", "never offered"
_ORDER = (ALWAYS, "", CROWDED, TRAP, NEVER, UNOFFERED)
SELDOM, MOSTLY = 0.2, 0.8  # of players. Between these, a card is a real choice.
TELLING = 0.3  # a loss, as a share of what the bot gets with every card
MEANINGS = {
    ALWAYS: "nearly everyone chooses it, and doing without it costs dearly.",
    CROWDED: "it is chosen once the cards that are always right have their fair costs.",
    TRAP: "players do better when they are denied it.",
    NEVER: "hardly anyone chooses it, and nobody misses it.",
    UNOFFERED: "nobody had it, or could choose it.",
}


def flags(table: pd.DataFrame, usual: float) -> pd.Series:
    """`usual` is what the bot gets with every card. A card that is in doubt has no flag."""
    never_had = table["win_with"].isna() & table["chosen"].notna().any()
    rules = {
        ALWAYS: (table["chosen"] > MOSTLY) & (table["loss_low"] > TELLING * abs(usual)),
        TRAP: table["loss_high"] < 0,
        NEVER: (table["chosen_high"] < SELDOM) & ~(table["loss_low"] > 0),
        UNOFFERED: table["chosen"].isna() & never_had,
    }
    return pd.Series("", table.index).case_when([(holds, flag) for flag, holds in rules.items()])


def ranked(table: pd.DataFrame, choices: pd.DataFrame) -> pd.DataFrame:
    """Denying a card that nobody takes costs nothing, so those go by `choices`: how seldom it is
    chosen, and then how seldom it is offered."""

    def place(card: str) -> tuple[Any, ...]:
        flag, loss = table.loc[card, ["flag", "loss"]]
        chosen, offered = choices.loc[card, ["estimate", "n"]].fillna(0)
        by_loss = flag in (ALWAYS, "", TRAP) and not math.isnan(loss)
        return _ORDER.index(flag), -loss if by_loss else math.inf, -chosen, -offered, card

    return table.loc[sorted(table.index, key=place)]
