"""Newton's method."""

from .base import Solver
from .slopes import central_difference


class Newton(Solver):
    h = 1e-4

    def step(self, x):
        """Where the tangent to self.f at x crosses zero. Estimate its slope with self.h."""
        slope = central_difference(self.f, x, self.h)  # SOLUTION
        return x - self.f(x) / slope  # SOLUTION
