"""Peephole rules: their notation, their test on the machine, and the engine that fires them."""
