"""Least squares to 13 digits in every coefficient, working only as hard as the data require.

1. Scale the columns by powers of two, which is exact, and factor: by Cholesky when that is safe,
   otherwise by QR, which also finds dependent columns.
2. Solve, correct once from the residual, and estimate the error of each coefficient. Most problems
   end here.
3. Otherwise keep correcting, with the residual and X^T r taken in extended precision.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from . import _exact as exact
from ._checks import Array, Indices
from ._distances import blocks
from ._exact import Pair
from ._factor import ROUNDING, by_cholesky, by_qr

# Relative errors: what step 2 may leave, by a pessimistic estimate, and what step 3 aims for.
ACCEPTED, AIM = 1e-13, 1e-15
MOST_SLICES, MOST_CORRECTIONS = 3, 40


@dataclass(frozen=True)
class Problem:
    """Minimise |X w - y|^2 + sum(penalty * w^2)."""

    X: Array
    y: Array
    penalty: Array | None = None
    # Returns what rounding took from X and y, if they were computed. Only step 3 calls it.
    lost: Callable[[], Pair] | None = None
    # The caller will report readout @ w, so that is what must be accurate.
    readout: Array | None = None

    @cached_property
    def low(self) -> Pair | None:
        return self.lost() if self.lost else None


def solve_precisely(problem: Problem) -> Pair:
    """The shortest solution, with as many digits beyond float64 as its readout needs."""
    d = problem.X.shape[1]
    if d == 0 or not problem.y.any():
        return np.zeros(d), np.zeros(d)
    with np.errstate(all="ignore"):
        gram = _gram(problem)
        squares = [*gram.diagonal().tolist(), problem.y @ problem.y]
        if min(squares) > 1e-150 and max(squares) < 1e150:
            w = _solve_in_range(problem, gram, 0)
        else:
            w = _solve_rescaled(problem)
    if not np.isfinite(w[0]).all():
        raise ValueError("the coefficients are too large for float64; rescale the data")
    return w


def _gram(problem: Problem) -> Array:
    gram = problem.X.T @ problem.X
    if problem.penalty is not None:
        gram.flat[:: len(gram) + 1] += problem.penalty
    return gram


def _solve_rescaled(problem: Problem) -> Pair:
    """Solve a problem whose squares would overflow or vanish, in units where they do not."""
    largest, penalty, readout = np.abs(problem.X).max(axis=0), problem.penalty, problem.readout
    units = np.frexp(largest if penalty is None else np.maximum(largest, np.sqrt(penalty)))[1]
    y_unit = math.frexp(np.abs(problem.y).max())[1]

    def scaled(X: Array, y: Array) -> Pair:
        return np.ldexp(X, -units), np.ldexp(y, -y_unit)

    lost = problem.lost
    problem = Problem(
        *scaled(problem.X, problem.y),
        penalty=None if penalty is None else np.ldexp(penalty, -2 * units),
        lost=None if lost is None else lambda: scaled(*lost()),
        readout=None if readout is None else np.ldexp(readout, -units),
    )
    high, low = _solve_in_range(problem, _gram(problem), units.astype(np.intp))
    return np.ldexp(high, y_unit - units), np.ldexp(low, y_unit - units)


def _solve_in_range(problem: Problem, gram: Array, units: Indices | int) -> Pair:
    X, y, penalty = problem.X, problem.y, problem.penalty
    exponents = np.frexp(np.sqrt(gram.diagonal()))[1]
    scale = np.ldexp(1.0, -exponents)
    factor = by_cholesky(gram * scale * scale[:, None])
    if factor is None:
        A = X if penalty is None else np.vstack([X, np.diag(np.sqrt(penalty))])
        factor = by_qr(A * scale, (exponents + units).astype(np.intp))
    scaled_whitener, rate = factor
    whitener = scaled_whitener * scale[:, None]

    w = whitener @ (y @ X @ whitener)
    residual = y - X @ w
    step = (residual @ X if penalty is None else residual @ X - penalty * w) @ whitener
    w += whitener @ step

    # Rounding disturbs X w by about `fitted`, and X^T r by about `unfitted`, in the last place.
    readout = problem.readout
    rows = whitener if readout is None else readout @ whitener
    reach = _row_lengths(rows)
    fitted, unfitted = max(_length(w / scale), _length(y)), _length(residual)
    noise = ROUNDING * (fitted * reach + unfitted * _row_lengths(rows @ scaled_whitener.T))
    size = np.abs(w if readout is None else readout @ w)
    answer = w, np.zeros(len(w))
    if (noise + rate * _length(step) * reach <= ACCEPTED * size).all():
        return answer

    previous = math.inf
    for _ in range(MOST_CORRECTIONS):
        step = _descent(problem, answer, scale, _slices_for(noise, size)) @ whitener
        length = _length(step)
        if not length < previous:
            break
        answer, previous = exact.add(answer, (whitener @ step, np.zeros(len(w)))), length
        size = np.abs(answer[0] if readout is None else readout @ answer[0])
        # The second term lets a coefficient that is truly zero stop at the limit of a Pair.
        if (rate * length * reach <= AIM * size + ROUNDING * noise).all():
            break
    return answer


def _slices_for(noise: Array, size: Array) -> int:
    """How many slices bring the effect of rounding on every coefficient down to the aim."""
    for depth in range(1, MOST_SLICES):
        if (noise <= 2.0 ** (exact.SLICE_BITS * depth - 2) * AIM * size).all():
            return depth
    return MOST_SLICES


def _descent(problem: Problem, w: Pair, scale: Array, depth: int) -> Array:
    """X^T (y - X w) - penalty * w, rounded only after all of its cancellation."""
    X, y, low = problem.X, problem.y, problem.low
    minus_w = -w[0] / scale, -w[1] / scale
    zeros = np.zeros(len(scale))
    total = zeros, zeros
    if problem.penalty is not None:
        total = exact.multiply((problem.penalty * scale**2, zeros), minus_w)
    for rows in blocks(len(X), max(len(scale), 8), 8 * exact.MOST_TERMS):
        # Columns go first, since NumPy and BLAS are fastest along a long last axis.
        parts = exact.slices(np.multiply(X[rows].T, scale[:, None], order="C"), depth)
        targets = y[rows], np.zeros_like(y[rows]) if low is None else low[1][rows]
        if low is not None:
            parts[-1] += low[0][rows].T * scale[:, None]
        residual = exact.add_product(targets, [part.T for part in parts], minus_w)
        total = exact.add_product(total, parts, residual)
    return total[0] / scale


def _length(vector: Array) -> float:
    return math.sqrt(vector @ vector)


def _row_lengths(matrix: Array) -> Array:
    return np.asarray(np.sqrt((matrix * matrix).sum(axis=1)))
