"""The compiler behind `@gl.compiled`: everyday Python to machine code, with the same results."""
