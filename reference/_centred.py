"""Polynomial least squares in shifted and scaled features, t = (x - median) / 2^k.

Powers of calendar years are dependent to working precision by about degree 6; powers of t are not.
Converting back to powers of x cancels heavily, so it is done in integers, from coefficients that
the solver was told to make accurate enough.
"""

from collections.abc import Callable, Iterator

import numpy as np

from . import _exact as exact
from ._checks import Array
from ._distances import blocks
from ._exact import Pair
from ._refine import Problem, solve_precisely

# A prediction this many times smaller than its terms is worked out again in extended precision.
CANCELLATION = 128


class CentredPolynomial:
    """The least-squares fit of y on basis(t, degree), whose columns are in poly_basis order."""

    def __init__(self, basis: Callable[[Array, int], Array], X: Array, y: Array, degree: int):
        self.features, self._degree, self._basis = X.shape[1], degree, basis
        columns, middle = X.T.copy(), len(X) // 2
        self._centre = np.partition(columns, middle)[:, middle, None].copy()
        columns -= self._centre
        spread = np.abs(columns).max(axis=1, keepdims=True)
        self._scale = np.ldexp(1.0, -np.frexp(np.where(spread > 1e-300, spread, self._centre))[1])
        design = basis((columns * self._scale).T, degree)
        problem = Problem(design, y, lost=lambda: self._lost(X, design), readout=self._readout())
        self._w = solve_precisely(problem)

    def __call__(self, X: Array) -> Array:
        values = np.empty(len(X))
        high, low = self._w
        for rows in blocks(len(X), len(high), 2**18):
            design = self._basis(((X[rows].T - self._centre) * self._scale).T, self._degree)
            values[rows] = block = design @ high
            cancelled = np.flatnonzero(np.abs(design) @ np.abs(high) > CANCELLATION * np.abs(block))
            if len(cancelled):
                design = design[cancelled]
                basis = design, self._lost(X[rows][cancelled], design)[0]
                values[rows][cancelled] = _row_sums(exact.multiply(basis, (high, low)))
        return values

    def coefficients(self) -> Array:
        """The same polynomial in powers of x, rounded once."""
        bits = 1200 + 64 * self._degree  # fixed point, finer than the smallest float
        pairs = zip(*(part.tolist() for part in self._w), strict=True)
        w = [_fixed(high, bits) + _fixed(low, bits) for high, low in pairs]
        units = [1 << bits] * len(w)
        for j, (centre, scale) in enumerate(zip(self._centre.flat, self._scale.flat, strict=True)):
            top, bottom = float(centre * scale).as_integer_ratio()
            places = [0, *range(1 + j, len(w), self.features)]
            # Repeated synthetic division turns p(t) into p(u - centre * scale), with u = x * scale.
            for first in range(self._degree):
                for power in reversed(range(first, self._degree)):
                    w[places[power]] -= w[places[power + 1]] * top // bottom
            up, down = float(scale).as_integer_ratio()
            for power, place in enumerate(places):
                w[place] *= up**power
                units[place] *= down**power
        try:
            return np.array([value / unit for value, unit in zip(w, units, strict=True)])
        except OverflowError:
            raise ValueError("coef_ is too large for float64; rescale X") from None

    def _readout(self) -> Array:
        """The conversion of coefficients() as a matrix, apart from the scale of each row."""
        size = self.features * self._degree + 1
        readout = np.eye(size)
        shift = -(self._centre * self._scale)[:, 0]
        previous = np.repeat(readout[:, :1], self.features, axis=1)
        # Column (power, j) is column (power - 1, j) times (u_j + shift_j).
        with np.errstate(over="ignore", invalid="ignore"):
            for power in range(self._degree):
                column = previous * shift
                column[1 : 1 + self.features] += np.diag(previous[0])
                column[1 + self.features :] += previous[1 : size - self.features]
                start = 1 + power * self.features
                previous = readout[:, start : start + self.features] = column
        return readout

    def _lost(self, X: Array, design: Array) -> Pair:
        """What rounding took from the design matrix of X, and from the targets: nothing."""
        low = np.zeros_like(design)
        for rows in blocks(len(X), self.features, 2**13):
            for power, (high, rest) in enumerate(self._powers(X[rows])):
                columns = slice(1 + power * self.features, 1 + (power + 1) * self.features)
                low[rows, columns] = (high.T - design[rows, columns]) + rest.T
        return low, np.zeros(len(X))

    def _powers(self, X: Array) -> Iterator[Pair]:
        high, low = exact.two_sum(X.T.copy(), -self._centre)
        t = power = high * self._scale, low * self._scale
        for exponent in range(self._degree):
            power = exact.multiply(power, t) if exponent else t
            yield power


def _fixed(value: float, bits: int) -> int:
    top, bottom = value.as_integer_ratio()
    return top << (bits + 1 - bottom.bit_length())


def _row_sums(terms: Pair) -> Array:
    """Sum each row, by keeping what every partial sum loses."""
    high, low = terms
    partial = np.cumsum(high, axis=1)
    lost = exact.two_sum(partial[:, :-1], high[:, 1:])[1]
    return np.asarray(partial[:, -1] + (lost.sum(axis=1) + low.sum(axis=1)))
