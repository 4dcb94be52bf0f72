"""Guards against rounding error: longer numbers, careful centring, and rules for ties."""

import math
from contextlib import AbstractContextManager
from decimal import Context, Decimal, localcontext

import numpy as np

from ._checks import Array, Decimals

ROUNDING = 2.0**-53
# Sums taken in different orders agree to well within this fraction.
TIED = 1e-12


def fifty_digits() -> AbstractContextManager[Context]:
    """A context in which Decimals have 50 digits, whatever the caller has set."""
    return localcontext(Context(prec=50, traps=[]))


def decimals(values: Array) -> Array:
    """The same numbers as Decimals, on which NumPy's operators work as usual."""
    return np.asarray(np.frompyfunc(Decimal, 1, 1)(values)).view(Decimals)


class Mean:
    """The weighted mean of some rows, held as the heaviest row plus a remainder.

    Deviations from it are then accurate however far the rows lie from zero, and those of a
    constant column are exactly zero.
    """

    def __init__(self, X: Array, weights: Array | None = None) -> None:
        weights = np.ones(len(X)) if weights is None else weights
        self._row = X[weights.argmax()].copy()
        self._remainder = weights @ (X - self._row) / weights.sum()
        self.value: Array = self._row + self._remainder

    def deviations(self, X: Array) -> Array:
        return np.asarray(X - self._row - self._remainder)


class Rescaling:
    """The change of features t = (x - median) / 2^k that brings X within [-1, 1], in Decimals."""

    def __init__(self, X: Array) -> None:
        median = np.sort(X, axis=0)[len(X) // 2]
        spread = np.abs(X - median).max(axis=0)
        self._median = decimals(median)
        self._unit = Decimal(2) ** np.frexp(np.where(spread > 0, spread, median))[1].astype(object)

    def __call__(self, X: Array) -> Array:
        t: Array = (decimals(X) - self._median) / self._unit
        return t

    def coefficients_of_x(self, w: Array, degree: int) -> Array:
        """Convert a polynomial in t, in the order of poly_basis, to the same one in x."""
        # Row p holds each feature's coefficient of the power p. Row 0 gathers their constants.
        terms = np.vstack([0 * self._unit, w[1:].reshape(degree, len(self._unit))])
        terms /= self._unit ** np.arange(degree + 1, dtype=object)[:, None]
        for lowest in range(degree):  # Horner's rule, repeated, shifts x - median to x
            for power in reversed(range(lowest, degree)):
                terms[power] -= self._median * terms[power + 1]
        coefficients = np.array([w[0] + terms[0].sum(), *terms[1:].flat], float)
        if not np.isfinite(coefficients).all():
            raise ValueError("coef_ is too large for float64; rescale X")
        return coefficients


def standardised(y: Array) -> Array:
    """y centred and scaled to [-1, 1], so that sums of it neither cancel nor overflow."""
    y = Mean(y).deviations(y)
    return y / (np.abs(y).max() or 1.0)


def midpoint(low: float, high: float) -> float:
    """Halfway from low to high, but below high even when no float lies between them."""
    middle = low / 2 + high / 2
    return float(middle if low <= middle < high else low)


def first_least(errors: list[float], size: float) -> int:
    """The position of the first squared error that is tied for the least, for y of this size."""
    roots = np.sqrt(errors)
    return int(np.argmax(roots <= roots.min() * (1 + TIED) + 16 * math.ulp(size)))


def first_greatest(gain: Array) -> tuple[int, int]:
    """The first (row, column) whose gain, from standardised targets, is tied for the greatest."""
    tied = gain >= gain.max() * (1 - TIED) - TIED**2
    return divmod(int(tied.argmax()), int(gain.shape[1]))
