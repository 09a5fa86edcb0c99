"""Wording that runs, reports and tables share."""


def counted(number: int, noun: str, nouns: str = "") -> str:
    """`1 deal`, or `2,000 deals`. `nouns` is for a plural that does not just add an s."""
    return f"{number:,} {noun if number == 1 else nouns or noun + 's'}"
