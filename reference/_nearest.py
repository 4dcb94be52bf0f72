"""Find the k nearest rows exactly, the earlier row winning a tie, in bounded memory.

A fast, approximate search proposes a few more than k candidates, with a lower bound on the distance
to every other row. The candidates are then measured directly. A query whose k-th neighbour is not
clearly inside the bound is asked again with more candidates, and in the end with all the rows.
"""

import math
from collections.abc import Callable, Iterator

import numpy as np

from ._checks import Array, Indices
from ._distances import blocks

# (queries, count) -> count candidates per query, and a bound on the other rows' squared distances
Search = Callable[[Array, int], tuple[Indices, Array]]

EPSILON = float(np.finfo(np.float64).eps)
WORKSPACE = 2**19
# A k-d tree repays its building and SciPy's import only for many queries in few dimensions.
TREE_PAIRS, TREE_QUERIES, TREE_FEATURES = 2_000_000, 200, 7


def nearest(X: Array, queries: Array, k: int) -> Iterator[tuple[Indices, Indices, Array]]:
    """Yield batches of (positions in queries, their k nearest rows of X, the distances to those).

    Distances are in an arbitrary unit, the same throughout.
    """
    X, queries = _rescaled(X, queries)
    n, d = X.shape
    many = len(queries) >= TREE_QUERIES and len(queries) * n >= TREE_PAIRS
    search = _tree_search(X) if many and 0 < d <= TREE_FEATURES else _product_search(X)
    pending, count = np.arange(len(queries)), k + 1
    while len(pending):
        unsettled = []
        for block in blocks(len(pending), min(count, n) * (d + 1), WORKSPACE):
            batch = pending[block]
            if count < n:
                rows, bound = search(queries[batch], count)
                rows = np.sort(rows)
            else:
                rows, bound = np.tile(np.arange(n), (len(batch), 1)), np.full(len(batch), np.inf)
            gaps = X.take(rows, axis=0) - queries[batch, None]
            squared = np.einsum("qcd,qcd->qc", gaps, gaps)
            best = np.arange(len(batch))[:, None], np.argsort(squared, kind="stable")[:, :k]
            rows, squared = rows[best], squared[best]
            settled = squared[:, -1] < bound
            yield batch[settled], rows[settled], np.sqrt(squared[settled])
            unsettled.append(batch[~settled])
        pending, count = np.concatenate(unsettled), 4 * count


def mean_of_coinciding(X: Array, y: Array, queries: Array) -> Array:
    """For each query, the mean y of the rows of X that are equal to it."""
    if len(queries) == 0:
        return np.empty(0)
    points = np.concatenate([queries, X])
    groups = np.zeros(len(points), dtype=np.intp)
    for column in points.T:
        ranks = np.unique(column, return_inverse=True)[1]
        groups = np.unique(groups * len(points) + ranks, return_inverse=True)[1]
    asked, known = groups[: len(queries)], groups[len(queries) :]
    counts = np.bincount(known, minlength=len(points))[asked]
    if not counts.all():
        raise ValueError("a distance from X_new to X is too small to square; rescale the data")
    return np.bincount(known, weights=y)[asked] / counts


def _rescaled(X: Array, queries: Array) -> tuple[Array, Array]:
    """Extreme data times a power of two, which is exact, so that their squares stay in range."""
    largest = max(max(points.max(initial=0), -points.min(initial=0)) for points in (X, queries))
    if 1e-50 < largest < 1e140:
        return X, queries
    shift = 400 - math.frexp(largest)[1]
    return np.ldexp(X, shift), np.ldexp(queries, shift)


def _tree_search(X: Array) -> Search:
    from scipy.spatial import KDTree

    tree = KDTree(X, leafsize=16, balanced_tree=False, compact_nodes=False)

    def search(queries: Array, count: int) -> tuple[Indices, Array]:
        distances, rows = tree.query(queries, count)
        return np.asarray(rows), np.asarray(distances)[:, -1] ** 2 * (1 - 64 * EPSILON)

    return search


def _product_search(X: Array) -> Search:
    """Rank rows by |x|^2 - 2 q.x, which one matrix product gives for many queries q at once."""
    n, d = X.shape
    centre = np.full(n, 1 / n) @ X
    table = np.empty((n, d + 1))
    centred = np.subtract(X, centre, out=table[:, :d])
    # Shrinking both squared lengths by the worst rounding error turns scores into lower bounds.
    shrink = 1 - 8 * (d + 2) * EPSILON
    table[:, d] = shrink * np.einsum("nd,nd->n", centred, centred)

    def search(queries: Array, count: int) -> tuple[Indices, Array]:
        queries = queries - centre
        probes = np.column_stack([-2 * queries, np.ones(len(queries))])
        rows = np.empty((len(queries), count), dtype=np.intp)
        bound = shrink * np.einsum("qd,qd->q", queries, queries)
        for block in blocks(len(queries), n, 2 * WORKSPACE):
            scores = probes[block] @ table.T
            rows[block] = _lowest(scores, count)
            bound[block] += np.take_along_axis(scores, rows[block], axis=1).max(axis=1)
        return rows, bound

    return search


def _lowest(scores: Array, count: int) -> Indices:
    """The columns of the count lowest scores in each row."""
    m, n = scores.shape
    depth = math.isqrt(n // count) // 2
    if depth < 4:
        return np.argpartition(scores, count - 1)[:, :count]
    # A minimum is far cheaper than a partition, and the lowest scores all lie in the count groups
    # with the lowest minima, or in the columns left over from grouping.
    groups = n // depth
    minima = scores[:, : depth * groups].reshape(m, depth, groups).min(axis=1)
    chosen = np.argpartition(minima, count - 1)[:, :count, None] + groups * np.arange(depth)
    columns = np.hstack([chosen.reshape(m, -1), np.tile(np.arange(depth * groups, n), (m, 1))])
    best = np.argpartition(np.take_along_axis(scores, columns, axis=1), count - 1)[:, :count]
    return np.take_along_axis(columns, best, axis=1)
