"""Solvers for f(x) = 0."""
