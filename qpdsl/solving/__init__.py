"""Solving a standard form: the solvers, our own test of an answer, and why there is none."""
