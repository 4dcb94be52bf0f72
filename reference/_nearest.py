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
Precision = type[np.float32] | type[np.float64]

WORKSPACE = 2**19
# A k-d tree repays its building and SciPy's import only for many queries in few dimensions.
TREE_PAIRS, TREE_QUERIES, TREE_FEATURES = 2_000_000, 200, 7


def nearest(X: Array, queries: Array, k: int) -> Iterator[tuple[Indices, Indices, Array]]:
    """Yield batches of (positions in queries, their k nearest rows of X, the distances to those).

    Distances are in an arbitrary unit, the same throughout.
    """
    X, queries = _rescaled(X, queries)
    pending, count = np.arange(len(queries)), k + 1
    originals, search = np.arange(len(X)), _search(X, len(queries), np.float32)
    while len(pending):
        if count == 16 * (k + 1):
            # Failing twice means that many rows are tied, or too close for single precision.
            originals = _first_copies(X, k)
            X = X[originals]
            search = _search(X, len(pending), np.float64)
        propose, candidates = (search, count) if count < len(X) else (_every_row, len(X))
        unsettled = []
        for block in blocks(len(pending), candidates * (X.shape[1] + 1), WORKSPACE):
            batch = pending[block]
            rows, bound = propose(queries[batch], candidates)
            rows, squared = _measured(X, queries[batch], rows, k)
            settled = squared[:, -1] < bound
            yield batch[settled], originals[rows[settled]], np.sqrt(squared[settled])
            unsettled.append(batch[~settled])
        pending, count = np.concatenate(unsettled), 4 * count


def mean_of_coinciding(X: Array, y: Array, queries: Array) -> Array:
    """For each query, the mean y of the rows of X that are equal to it."""
    if len(queries) == 0:
        return np.empty(0)
    groups = _groups(np.concatenate([queries, X]))
    asked, known = groups[: len(queries)], groups[len(queries) :]
    counts = np.bincount(known, minlength=len(groups))[asked]
    if not counts.all():
        raise ValueError("a distance from X_new to X is too small to square; rescale the data")
    return np.bincount(known, weights=y)[asked] / counts


def _groups(points: Array) -> Indices:
    """A label for each row, shared by equal rows only."""
    groups = np.zeros(len(points), dtype=np.intp)
    for column in points.T:
        ranks = np.unique(column, return_inverse=True)[1]
        labels, groups = np.unique(groups * len(points) + ranks, return_inverse=True)
        if len(labels) == len(points):
            break
    return groups


def _first_copies(X: Array, k: int) -> Indices:
    """The rows that can be among the k nearest: those with fewer than k equal rows before them."""
    groups = _groups(X)
    order = np.argsort(groups, kind="stable")
    earlier_copies = np.arange(len(X)) - np.searchsorted(groups[order], groups[order])
    return np.sort(order[earlier_copies < k])


def _measured(X: Array, queries: Array, candidates: Indices, k: int) -> tuple[Indices, Array]:
    """The k nearest of each query's candidates, and their squared distances."""
    rows = np.sort(candidates)
    gaps = X.take(rows, axis=0)
    gaps -= queries[:, None]
    squared = np.einsum("qcd,qcd->qc", gaps, gaps)
    best = np.arange(len(queries))[:, None], np.argsort(squared, kind="stable")[:, :k]
    return rows[best], squared[best]


def _rescaled(X: Array, queries: Array) -> tuple[Array, Array]:
    """Extreme data times a power of two, which is exact, so that their squares fit in float32."""
    largest = max(max(points.max(initial=0), -points.min(initial=0)) for points in (X, queries))
    if 1e-6 < largest < 1e15:
        return X, queries
    shift = 48 - math.frexp(largest)[1]
    return np.ldexp(X, shift), np.ldexp(queries, shift)


def _search(X: Array, queries: int, precision: Precision) -> Search:
    many = queries >= TREE_QUERIES and queries * len(X) >= TREE_PAIRS
    if many and 0 < X.shape[1] <= TREE_FEATURES:
        return _tree_search(X)
    return _product_search(X, precision)


def _every_row(queries: Array, count: int) -> tuple[Indices, Array]:
    return np.tile(np.arange(count), (len(queries), 1)), np.full(len(queries), np.inf)


def _tree_search(X: Array) -> Search:
    from scipy.spatial import KDTree

    tree = KDTree(X, leafsize=16, balanced_tree=False, compact_nodes=False)

    def search(queries: Array, count: int) -> tuple[Indices, Array]:
        distances, rows = tree.query(queries, count)
        return np.asarray(rows), np.asarray(distances)[:, -1] ** 2 * (1 - 1e-14)

    return search


def _product_search(X: Array, precision: Precision) -> Search:
    """Rank rows by |x|^2 - 2 q.x, which one matrix product gives for many queries q at once."""
    n, d = X.shape
    centre = np.full(n, 1 / n) @ X
    table = np.empty((n, d + 1), precision)
    centred = np.subtract(X, centre, out=table[:, :d])
    # Shrinking both squared lengths by the worst rounding error turns scores into lower bounds.
    limits = np.finfo(precision)
    shrink = 1 - 2 * (d + 4) * float(limits.eps)
    table[:, d] = shrink * np.einsum("nd,nd->n", centred, centred)

    def search(queries: Array, count: int) -> tuple[Indices, Array]:
        queries = queries - centre
        probes = np.ones((len(queries), d + 1), precision)
        probes[:, :d] = -2 * queries
        rows = np.empty((len(queries), count), dtype=np.intp)
        bound = shrink * np.einsum("qd,qd->q", queries, queries) - float(limits.tiny)
        for block in blocks(len(queries), n, 4 * WORKSPACE):
            rows[block], highest = _lowest(probes[block] @ table.T, count)
            bound[block] += highest
        return rows, bound

    return search


def _lowest(scores: Array, count: int) -> tuple[Indices, Array]:
    """The columns of the count lowest scores in each row, and the highest of those scores."""
    m, n = scores.shape
    depth = math.isqrt(n // count) // 2
    if depth < 4:
        return _partitioned(scores, count)
    # A minimum is far cheaper than a partition, and the lowest scores all lie in the count groups
    # with the lowest minima, or in the columns left over from grouping.
    groups = n // depth
    minima = scores[:, : depth * groups].reshape(m, depth, groups).min(axis=1)
    chosen = _partitioned(minima, count)[0][:, :, None] + groups * np.arange(depth)
    columns = np.hstack([chosen.reshape(m, -1), np.tile(np.arange(depth * groups, n), (m, 1))])
    best, highest = _partitioned(np.take_along_axis(scores, columns, axis=1), count)
    return np.take_along_axis(columns, best, axis=1), highest


def _partitioned(scores: Array, count: int) -> tuple[Indices, Array]:
    """As _lowest. Partitioning values is several times faster than partitioning their indices."""
    highest = np.partition(scores, count - 1)[:, count - 1]
    places = np.flatnonzero(scores <= highest[:, None])
    starts = np.searchsorted(places, np.arange(len(scores)) * scores.shape[1])
    columns = places[starts[:, None] + np.arange(count)] % scores.shape[1]
    tied = np.diff(starts, append=len(places)) > count
    if tied.any():
        columns[tied] = np.argpartition(scores[tied], count - 1)[:, :count]
    return columns, highest
