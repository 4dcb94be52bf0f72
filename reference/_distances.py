"""Distances from a query to the training rows, safe from overflow and cancellation."""

from collections.abc import Iterator

import numpy as np

from ._checks import Array, Indices

# With fewer pairs of a query and a row, measuring them all is quicker than importing SciPy.
TREE_PAIRS = 1_000_000
# A row this much lighter than the heaviest that can tilt a local fit is left out of it.
NEGLIGIBLE = 1e-24


def nearby_rows(X: Array, X_new: Array, k: int) -> Iterator[tuple[Indices, Array]]:
    """For each query, the rows that may be among its k nearest, in order, and their distances.

    Every row tied with the k-th is included. Distances are in a unit that keeps squares in range.
    """
    unit = np.frexp(max(np.abs(X).max(initial=0), np.abs(X_new).max(initial=0)))[1]
    X, X_new = np.ldexp(X, -unit), np.ldexp(X_new, -unit)
    tree, rows = None, np.arange(len(X))
    if len(X) * len(X_new) >= TREE_PAIRS and X.shape[1]:
        from scipy.spatial import KDTree

        tree = KDTree(X)
    for query in X_new:
        if tree is not None:
            radius = tree.query(query, [k])[0][0] * (1 + 1e-9)
            rows = np.array(tree.query_ball_point(query, radius, return_sorted=True))
        yield rows, np.linalg.norm(X[rows] - query, axis=1)


def excess_squared_distances(X: Array, query: Array) -> Array:
    """The squared distance from the query to each row of X, less the smallest of them."""
    gaps = X - query
    squared = np.einsum("nd,nd->n", gaps, gaps)
    if np.isinf(squared.min()):
        raise ValueError("the squared distance from X_new to X overflows; rescale the data")
    # Subtracting two long distances would cancel, but a^2 - b^2 = (a - b) (a + b) does not.
    nearest = squared.argmin()
    excess = np.einsum("nd,nd->n", X - X[nearest], gaps + gaps[nearest])
    return np.asarray(excess - excess.min())


def without_negligible(weights: Array, X: Array) -> Array:
    """The weights, with zero for rows whose pull on a slope would be lost in rounding error."""
    can_tilt = (X - X[weights.argmax()]).any(axis=1)
    return np.where(weights > NEGLIGIBLE * weights.max(where=can_tilt, initial=0), weights, 0)
