"""`gl.Game`, and running such a class, plain or compiled."""
