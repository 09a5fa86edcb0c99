"""Work that names a game."""
