"""What compiled games call. This code is only ever compiled, never run by Python.

In a module marked RAW, a number is a bare 64-bit word, and nothing is checked. The other modules
are compiled as a user's code is. `raise` stops the game, and its text says what to write instead.
"""
