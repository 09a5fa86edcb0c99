"""The vocabulary: knobs, bots, metrics, luck, cards, records, Rulebook and Table."""
