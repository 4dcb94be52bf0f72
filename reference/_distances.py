"""Euclidean distances, taken from differences so that data far from zero lose nothing."""

from collections.abc import Iterator

import numpy as np

from ._checks import Array

# Floats in one block of work: small enough for the cache, large enough to hide Python's overhead.
BLOCK = 2**16
# A query is far when its nearest squared distance is this many times the spread of them all.
FAR = 16
# With fewer, too many pairs of points are close for a matrix product to save anything.
MANY_FEATURES = 12


def blocks(count: int, floats_each: int, budget: int = BLOCK) -> Iterator[slice]:
    """Slices that cover range(count), each within the budget or else a single item."""
    step = max(1, budget // max(1, floats_each))
    return (slice(start, start + step) for start in range(0, count, step))


def squared_distances(A: Array, B: Array) -> Array:
    """From each row of A to each row of B: shape (len(A), len(B))."""
    if len(A) > len(B) > 0:
        return squared_distances(B, A).T  # NumPy is fastest with the long axis last
    result = np.zeros((len(A), len(B)))
    with np.errstate(over="ignore"):
        for rows in blocks(len(A), len(B)):
            total = result[rows]
            gap = np.empty_like(total)
            for a, b in zip(A[rows].T, B.T, strict=True):
                np.subtract(a[:, None], b, out=gap)
                total += np.square(gap, out=gap)
    return result


def squared_distances_at_scale(A: Array, B: Array, length: float) -> Array:
    """squared_distances, for a caller who needs them only to 13 digits of length^2.

    For large inputs |a|^2 - 2 a.b + |b|^2, which is one matrix product, is much the faster. Unless
    all the points lie within a few lengths, the entries where it cancels are then measured again.
    """
    if A.size * len(B) <= BLOCK:
        return squared_distances(A, B)
    with np.errstate(over="ignore", invalid="ignore"):
        centre = B.mean(axis=0)
        a, b = A - centre, B - centre
        a_squared, b_squared = (np.einsum("nd,nd->n", points, points) for points in (a, b))
        reach = a_squared.max() + b_squared.max()
    compact = reach <= 256 * length**2
    if not (reach < 1e300 and (compact or A.shape[1] >= MANY_FEATURES)):
        return squared_distances(A, B)
    left = np.column_stack([a, a_squared, np.ones(len(a))])
    result: Array = left @ np.column_stack([-2 * b, np.ones(len(b)), b_squared]).T
    np.abs(result, out=result)
    if not compact:
        i, j = np.nonzero(result < reach / 16)
        for pairs in blocks(len(i), A.shape[1]):
            gaps = A[i[pairs]] - B[j[pairs]]
            result[i[pairs], j[pairs]] = np.einsum("pd,pd->p", gaps, gaps)
    return result


def excess_squared_distances(queries: Array, X: Array) -> Array:
    """Squared distances from each query to the rows of X, less the smallest for that query."""
    excess = squared_distances(queries, X)
    least, most = excess.min(axis=1), excess.max(axis=1)
    if np.isinf(least).any():
        raise ValueError("the squared distance from X_new to X overflows; rescale the data")
    excess -= least[:, None]
    for i in np.flatnonzero(least / FAR > most - least):
        # Subtracting two long distances would cancel, but a^2 - b^2 = (a - b) (a + b) does not.
        row = X[excess[i].argmin()]
        difference = ((X - row) * ((X - queries[i]) + (row - queries[i]))).sum(axis=1)
        excess[i] = difference - difference.min()
    return excess
