"""Polynomial least squares."""

from collections.abc import Callable

from ._checks import Array
from ._solver import solve


class CentredPolynomial:
    def __init__(self, basis: Callable[[Array, int], Array], X: Array, y: Array, degree: int):
        self.basis, self.degree, self.features = basis, degree, X.shape[1]
        self.w = solve(basis(X, degree), y)

    def coefficients(self) -> Array:
        return self.w

    def __call__(self, X: Array) -> Array:
        return self.basis(X, self.degree) @ self.w
