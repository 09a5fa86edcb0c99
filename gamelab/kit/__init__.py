"""What a designer writes a game with: `gl.Game`, piles, secrets, verbs and sheets."""
