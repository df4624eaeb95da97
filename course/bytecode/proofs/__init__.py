"""Proving that two versions of a function do the same, however often their loops turn.

claims      what must be proved of each function, for two programs to do the same
symbols     values that are not known, and how two states are generalized to one
running     one version, run on such values from one branch to the next
solver      asking Z3 about values that are not plainly equal
prover      the two versions side by side
"""
