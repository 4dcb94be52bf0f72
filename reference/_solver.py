"""The one solver of normal equations, accurate to 13 digits in every coefficient.

Rounding X^T X to float64 would square the condition number of X. So for a Design, `X.T @ X` only
records its factors. `solve` factors X by QR, solves in float64, and then corrects the answer from
the gradient, which it takes with twice float64's digits.
"""

import math
from contextlib import suppress
from dataclasses import dataclass, replace
from decimal import Decimal

import numpy as np

from ._checks import Array, Indices
from ._rounding import ROUNDING, decimals, fifty_digits

Pair = tuple[Array, Array]
"""Numbers of 32 digits, each held as the sum of two floats."""
MOST_CORRECTIONS = 40
BLOCK = 2**14  # entries at a time, so that temporary arrays stay in the processor's cache


@dataclass(frozen=True)
class Design:
    """A matrix for writing normal equations, such as `X.T * weights @ X + np.diag(penalty)`."""

    X: Array
    weights: Array | float = 1.0
    right: "Design | Array | None" = None
    penalty: Array | float = 0.0
    transposed: bool = False

    @property
    def T(self) -> "Design":
        return replace(self, transposed=not self.transposed)

    def __mul__(self, weights: Array) -> "Design":
        return replace(self, weights=weights)

    def __matmul__(self, right: "Design | Array") -> "Design":
        if not self.transposed:
            raise ValueError("normal equations start with the transpose, as in X.T @ X")
        return replace(self, right=right)

    def __add__(self, diagonal: Array) -> "Design":
        return replace(self, penalty=diagonal.diagonal())


def solve(gram: Design, moments: Design) -> Array:
    """The shortest w with gram @ w = moments. If X holds Decimals, so does w."""
    (table, remainder), weights = _rows(gram, np.asarray(moments.right))
    table, units = _unit_length(table)
    remainder = np.ldexp(remainder, -units)
    weighted = table * np.sqrt(weights)[:, None]
    A, b = weighted[:, :-1], weighted[:, -1]

    M, rate = _factor(A, units[:-1])
    in_decimals = gram.X.dtype == object
    w, previous = (M @ (b @ A @ M), np.zeros(len(M))), math.inf
    for _ in range(MOST_CORRECTIONS):
        step = _gradient((table, remainder), weights, w) @ M
        if not (length := math.hypot(*step)) < previous:
            break
        w, previous = _total((np.array([*w, -M @ step]), np.zeros(1)), axis=0), length
        # ROUNDING lets a coefficient whose true value is zero come to rest.
        error = rate * length * np.linalg.norm(M, axis=1) / (np.abs(sum(w)) + ROUNDING)
        if (error <= (1e-30 if in_decimals else 1e-14)).all():
            break

    with fifty_digits():
        scale = Decimal(2) ** (units[-1] - units[:-1]).astype(object)
        answer: Array = (decimals(w[0]) + decimals(w[1])) * scale
    if not np.isfinite(rounded := np.asarray(answer, float)).all():
        raise ValueError("the coefficients are too large for float64; rescale the data")
    return answer if in_decimals else rounded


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


def _rows(gram: Design, y: Array) -> tuple[Pair, Array]:
    """The table [X y] and its weights. A penalty is one more row for each coefficient."""
    X = np.asarray(gram.X, float)
    table, weights = np.column_stack([X, y]), gram.weights * np.ones(len(y))
    if np.any(gram.penalty):
        table = np.vstack([table, np.eye(X.shape[1], X.shape[1] + 1)])
        weights = np.append(weights, gram.penalty)
    remainder = np.zeros(table.shape)
    if gram.X.dtype == object:
        remainder[: len(X), :-1] = gram.X - decimals(X)
    # Powers of two move from the weights into the rows, which is exact.
    shift = np.frexp(np.sqrt(weights))[1]
    factor = np.where(weights > 0, np.ldexp(1.0, shift), 0)[:, None]
    return (table * factor, remainder * factor), np.ldexp(weights, -2 * shift)


def _gradient(table: Pair, weights: Array, w: Pair) -> Array:
    """X^T (weights * (X w - y)), rounded only at the end."""
    w = np.append(w[0], -1)[:, None], np.append(w[1], 0)[:, None]
    size = BLOCK // len(w[0]) + 8
    sums = []
    for rows in (slice(start, start + size) for start in range(0, len(weights), size)):
        block = table[0][rows].T.copy(), table[1][rows].T.copy()
        errors = _product(_total(_product(block, w), axis=0), (weights[rows], np.zeros(1)))
        sums.append(_total(_product(block, errors), axis=1))
    high, low = np.array(sums).swapaxes(0, 1)
    return np.asarray(sum(_total((high, low), axis=0)))[:-1]


def _product(a: Pair, b: Pair) -> Pair:
    """Dekker's product: the halves of two floats multiply without rounding."""
    a1, b1 = (x * (2**27 + 1) - (x * (2**27 + 1) - x) for x in (a[0], b[0]))
    a2, b2, high = a[0] - a1, b[0] - b1, a[0] * b[0]
    return high, a1 * b1 - high + a1 * b2 + a2 * b1 + a2 * b2 + a[0] * b[1] + a[1] * (b[0] + b[1])


def _total(terms: Pair, axis: int) -> Pair:
    """The sum along an axis. Terms that are rounded to one coarse grid add up exactly."""
    grid = 4 * np.abs(terms[0]).sum(axis, keepdims=True)
    coarse = terms[0] + grid - grid
    exact, rest = coarse.sum(axis), (terms[0] - coarse + terms[1]).sum(axis)
    high = exact + rest
    return high, exact - high + rest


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
