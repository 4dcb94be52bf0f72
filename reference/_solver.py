"""The one solver of normal equations, accurate to 13 digits in every coefficient.

Rounding X^T X to float64 would square the condition number of X. So for a Design, `X.T @ X` only
records its factors, and `solve` works from those:

1. Factor X by QR, which also finds dependent columns.
2. Solve in float64, and estimate the error of each coefficient. Most problems end here.
3. While an estimate is too large, correct the answer from the gradient, taken with 50 digits.
"""

import math
from contextlib import suppress
from dataclasses import dataclass, replace
from decimal import Decimal

import numpy as np

from ._checks import Array, Indices
from ._rounding import ROUNDING, decimals, fifty_digits

# The relative error allowed in a coefficient, if X holds floats and if it holds Decimals.
TOLERANCE, DECIMAL_TOLERANCE = 1e-13, 1e-30
MOST_CORRECTIONS = 40
# With more penalised columns than this and than rows, a d by d matrix is avoided.
WIDE = 512
# A Decimal takes 13 times the memory of a float, so only this many entries are converted at once.
BLOCK = 2**14


@dataclass(frozen=True)
class Product:
    """(X^T * weights) @ right + diag(penalty), not multiplied out."""

    X: Array
    weights: Array
    penalty: Array
    right: "Design | Array | None" = None

    def __mul__(self, weights: Array) -> "Product":
        return replace(self, weights=self.weights * weights)

    def __matmul__(self, right: "Design | Array") -> "Product":
        return replace(self, right=right)

    def __add__(self, diagonal: "Diagonal") -> "Product":
        return replace(self, penalty=self.penalty + diagonal.entries)


@dataclass(frozen=True)
class Diagonal:
    """np.diag(entries), without the zeros. The entries that are not zero must be equal."""

    entries: Array


@dataclass(frozen=True)
class Design:
    """A matrix X for writing normal equations: X.T @ X, X.T * weights @ y, X.T @ X + Diagonal."""

    X: Array

    @property
    def T(self) -> Product:
        return Product(self.X, np.ones(len(self.X)), np.zeros(self.X.shape[1]))


def solve(gram: Product, moments: Product) -> Array:
    """The shortest w with gram @ w = moments. If X holds Decimals, so does w."""
    y, in_decimals = moments.right, gram.X.dtype == object
    assert isinstance(gram.right, Design) and gram.right.X is gram.X is moments.X
    assert isinstance(y, np.ndarray) and np.array_equal(gram.weights, moments.weights)
    if np.count_nonzero(gram.penalty) > max(WIDE, len(y)):
        return _solve_in_row_space(gram, y)

    # These are the normal equations of A w = b, whose rows carry the weights and the penalty.
    root = np.sqrt(gram.weights)
    A, b = np.asarray(gram.X, float) * root[:, None], y * root
    if gram.penalty.any():
        A, b = np.vstack([A, np.diag(np.sqrt(gram.penalty))]), np.append(b, 0 * gram.penalty)
    (A, units), (b, y_unit) = _unit_length(A), _unit_length(b)

    M, rate = _factor(A, units)
    w = M @ (b @ A @ M)
    residual = b - A @ w
    step = residual @ A @ M
    w += M @ step

    # Rounding disturbs A w and A^T residual in the last place, and M carries both into w.
    reach = np.linalg.norm(M, axis=1)
    noise = ROUNDING * (max(math.hypot(*w), 1) + np.linalg.norm(residual) * reach.max(initial=0))
    tolerance = DECIMAL_TOLERANCE if in_decimals else TOLERANCE

    def accurate(w: Array, error: float) -> bool:
        # The second term lets a coefficient whose true value is zero come to rest.
        return bool((error * reach <= tolerance * (np.abs(w) + ROUNDING)).all())

    if not in_decimals and accurate(w, noise + rate * math.hypot(*step)):
        with np.errstate(over="ignore"):
            return _in_range(np.ldexp(w, y_unit - units))
    with fifty_digits():
        y_scale = Decimal(2) ** int(y_unit)
        scale = y_scale / Decimal(2) ** units.astype(object)
        answer, previous = decimals(w) * scale, math.inf
        for _ in range(MOST_CORRECTIONS):
            step = np.asarray(_gradient(gram, y, answer) * scale / y_scale**2, float) @ M
            if not (length := math.hypot(*step)) < previous:
                break
            answer, previous = answer - decimals(M @ step) * scale, length
            if accurate(np.asarray(answer / scale, float), rate * length):
                break
    return answer if in_decimals else _in_range(np.asarray(answer, float))


def refuse_drowned_rows(X: Array, weights: Array) -> None:
    """Raise ValueError if the fit needs rows so light that the others' rounding swamps them."""
    X, weights = _unit_length(X[weights > 0])[0], weights[weights > 0]
    if weights.max() / 1e8 <= weights.min() or not X.any():
        return
    plain = np.linalg.svd(X, compute_uv=False)
    weighted = np.linalg.svd(_unit_length(X * np.sqrt(weights)[:, None])[0], compute_uv=False)
    last = np.count_nonzero(plain > _noise_floor(X) * plain[0]) - 1
    # Columns that are nearly dependent whatever the weights are not the weights' fault.
    if weighted[last] / weighted[0] < min(1e-9, plain[last] / plain[0] / 100):
        raise ValueError(
            f"weights run from {weights.min():g} to {weights.max():g}, and the fit needs rows that "
            "are too light to survive rounding; bring the weights closer together"
        )


def _solve_in_row_space(gram: Product, y: Array) -> Array:
    """Solve in an orthonormal basis of the rows, where the penalised part of w must lie."""
    free = gram.penalty == 0
    basis, R = np.linalg.qr(gram.X[:, ~free].T)
    A = Design(np.hstack([R.T, gram.X[:, free]]))
    penalty = Diagonal(np.append(np.full(len(R), gram.penalty.max()), gram.penalty[free]))
    answer = solve(A.T * gram.weights @ A + penalty, A.T * gram.weights @ y)
    w = np.empty(len(free))
    w[~free], w[free] = basis @ answer[: len(R)], answer[len(R) :]
    return w


def _gradient(gram: Product, y: Array, w: Array) -> Array:
    """X^T (weights * (X w - y)) + penalty * w, in Decimals."""
    total = decimals(gram.penalty) * w
    step = BLOCK // (len(w) + 1) + 1
    for start in range(0, len(y), step):
        X, targets, weights = (decimals(a[start : start + step]) for a in (gram.X, y, gram.weights))
        total += X.T @ (weights * (X @ w - targets))
    return total


def _unit_length(A: Array) -> tuple[Array, Indices]:
    """Each column divided by a power of two, which is exact, and the exponents of those powers."""
    coarse = np.frexp(np.abs(A).max(axis=0))[1]  # first, so that no square overflows
    units = coarse + np.frexp(np.linalg.norm(np.ldexp(A, -coarse), axis=0))[1]
    return np.ldexp(A, -units), units


def _noise_floor(A: Array) -> float:
    """The fraction of the largest singular value below which one is only rounding error."""
    return float(4 * ROUNDING * (min(A.shape) + math.sqrt(max(A.shape))))


def _factor(A: Array, units: Indices) -> tuple[Array, float]:
    """M with M M^T = (A^T A)^-1, and the fraction of an error that survives a correction by it.

    If columns are dependent, the columns of M span only the shortest answers.
    """
    if not A.any():
        return np.zeros((A.shape[1], 1)), 0.0
    R = np.linalg.qr(A, mode="r")
    _, values, directions = np.linalg.svd(R, full_matrices=False)
    noise = _noise_floor(A) * values[0]
    rank = np.count_nonzero(values > noise)
    rate = noise / values[rank - 1]
    if rank == A.shape[1]:
        return np.linalg.inv(R), rate
    with suppress(np.linalg.LinAlgError), np.errstate(all="ignore"):
        span = _shortest_answers(directions[:rank], units, min(rate, 1e-9))
        M = span @ np.linalg.inv(np.linalg.qr(R @ span, mode="r"))
        if (shortest_rate := noise * np.linalg.norm(M)) < 1e-3:
            return M, shortest_rate
    # Those answers would cancel so heavily as to spoil the fit. The shortest scaled ones do not.
    return directions[:rank].T / values[:rank], rate


def _shortest_answers(row_space: Array, units: Indices, noise: float) -> Array:
    """A basis of the scaled answers that are shortest in the caller's units.

    Undoing the scaling would magnify rounding error in row_space by the squared ratio of the
    units. So each column is first written as a combination of independent ones, and shares that are
    only rounding error are dropped: a repeated column then involves its twin and nothing else.
    """
    independent, rest = [], row_space.copy()
    for _ in row_space:  # Gram-Schmidt, taking the column that is longest in the caller's units
        squares = (rest**2).sum(axis=0)
        j = np.where(squares > 1e-10, np.log2(squares) + 2 * units, -np.inf).argmax()
        rest -= np.outer(rest[:, j], rest[:, j] @ rest / squares[j])
        independent.append(j)
    shares = np.linalg.solve(row_space[:, independent], row_space)
    shares[np.abs(shares) < noise] = 0
    shares[:, independent] = np.eye(len(independent))
    return np.asarray(np.ldexp(shares, 2 * (units - units[independent][:, None]))).T


def _in_range(w: Array) -> Array:
    if not np.isfinite(w).all():
        raise ValueError("the coefficients are too large for float64; rescale the data")
    return w
