"""Rewrite rules: their notation, the engine that fires them, and their proofs."""
