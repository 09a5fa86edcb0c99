"""What all games share: knobs, luck, cards, the play loop, stepping and search."""
