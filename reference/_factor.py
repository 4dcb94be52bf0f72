"""Factor a least-squares problem whose columns have about unit length.

Each route returns a whitener M, whose columns span the answers to consider and for which A @ M has
orthonormal columns. So M @ M.T inverts the normal equations. With it comes a rate: the fraction of
an error that can survive one correction by that inverse.
"""

import math
from contextlib import suppress

import numpy as np

from ._checks import Array, Indices

ROUNDING = 2.0**-53
# The normal equations square the condition number; past this, QR is the faster way to an answer.
WORST_GRAM = 1e10


def by_cholesky(gram: Array) -> tuple[Array, float] | None:
    """Factor A.T @ A, unless it is too close to singular."""
    try:
        whitener = _invert_upper(np.asarray(np.linalg.cholesky(gram)).T)
    except np.linalg.LinAlgError:
        return None
    condition = float(np.vdot(whitener, whitener))
    return (whitener, 16 * ROUNDING * condition) if condition < WORST_GRAM else None


def by_qr(A: Array, exponents: Indices) -> tuple[Array, float]:
    """Factor any A. Column j was divided by 2^exponents[j], which matters to what is shortest."""
    n, d = A.shape
    triangle = triangle_of(A) if n > d else A
    _, values, directions = np.linalg.svd(triangle, full_matrices=False)
    noise = noise_floor(n, d) * values[0]
    rank = int(np.count_nonzero(values > noise))
    if rank == 0:
        return np.zeros((d, 1)), 0.0
    rate = float(noise / values[rank - 1])
    if rank == d:
        return _invert_upper(triangle if n > d else triangle_of(A)), rate
    with suppress(np.linalg.LinAlgError):
        span = _shortest_answers(directions[:rank], exponents, min(rate, 1e-9))
        whitener = span @ _invert_upper(triangle_of(triangle @ span))
        if (shortest_rate := float(noise * np.linalg.norm(whitener))) < 1e-3:
            return whitener, shortest_rate
    # Those answers would cancel so heavily as to spoil the fit. The shortest scaled ones do not.
    return directions[:rank].T / values[:rank], rate


def noise_floor(n: int, d: int) -> float:
    """A singular value below this fraction of the largest is only rounding error."""
    return 4 * ROUNDING * (min(n, d) + math.sqrt(max(n, d)))


def triangle_of(A: Array) -> Array:
    """The R of A = Q R."""
    return np.asarray(np.linalg.qr(A, mode="r"))


def _invert_upper(R: Array) -> Array:
    """NumPy has no triangular inverse, and by halves is several times faster than a general one."""
    if len(R) <= 32:
        return np.asarray(np.linalg.inv(R))
    half = len(R) // 2
    inverse = np.zeros(R.shape)
    top = inverse[:half, :half] = _invert_upper(R[:half, :half])
    bottom = inverse[half:, half:] = _invert_upper(R[half:, half:])
    inverse[:half, half:] = -top @ R[:half, half:] @ bottom
    return inverse


def _shortest_answers(row_space: Array, exponents: Indices, noise: float) -> Array:
    """A basis of the scaled answers that are shortest in the caller's units.

    Undoing the scaling would magnify rounding error in row_space by the squared ratio of the
    units. So each column is first written as a combination of independent ones, and shares that are
    only rounding error are dropped: a repeated column then involves its twin and nothing else.
    """
    independent = _independent_columns(row_space, exponents)
    shares = np.linalg.solve(row_space[:, independent], row_space)
    shares[np.abs(shares) < noise] = 0
    shares[:, independent] = np.eye(len(independent))
    return np.asarray(np.ldexp(shares, 2 * (exponents - exponents[independent, None]))).T


def _independent_columns(row_space: Array, exponents: Indices) -> list[int]:
    """Pivoted Gram-Schmidt that prefers the columns which are longest in the caller's units."""
    chosen, rest = [], row_space.copy()
    for _ in range(len(row_space)):
        squares = np.einsum("ij,ij->j", rest, rest)
        usable = np.flatnonzero(squares > 1e-10)
        j = int(usable[np.argmax(np.log2(squares[usable]) + 2 * exponents[usable])])
        rest -= np.outer(rest[:, j], rest[:, j] @ rest / squares[j])
        chosen.append(j)
    return chosen
