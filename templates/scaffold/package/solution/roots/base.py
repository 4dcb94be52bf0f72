"""What every solver shares. This file is given, and the grader uses its own copy."""


class Solver:
    """A subclass supplies `step(x)`, which returns a better guess than x."""

    def __init__(self, f):
        self.f = f

    def solve(self, x, steps=20):
        for _ in range(steps):
            x = self.step(x)
        return x
