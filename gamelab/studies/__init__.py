"""The ledger, and all else that knows one game. Importing a game's study registers it."""

from gamelab.studies import dilemma, holdem, liars_dice, lien, noble_flood  # noqa: F401
