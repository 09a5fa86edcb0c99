"""`gl.review`: the other tools, joined up to say what is wrong with a game."""
