"""Queries whose predictions depend on no tie-break, solver or way of writing the distance."""

import numpy as np

# The k-th and the next neighbour differ in distance by at least this fraction.
CLEAR_GAP = 1e-3
# Neither this distance nor its square passes for zero under np.isclose.
CLOSEST = 4e-4
# Inverting a local fit's normal equations then leaves at least nine correct digits.
WORST_CONDITION = 1e6
ATTEMPTS = 2000


def lattice(rng, n, d, side):
    """n different rows of whole numbers around zero.

    Their squares are exact, so |a|^2 + |b|^2 - 2 a.b is exactly zero for coinciding rows.
    """
    cells = rng.choice(side**d, size=n, replace=False)
    return np.column_stack(np.unravel_index(cells, (side,) * d)) - float(side // 2)


def untied(rng, X, k, m):
    """m queries in and around the rows of X, close to none, each with a clear k-th neighbour."""

    def fair(query):
        return _distances(X, query).min() > CLOSEST and _is_untied(X, query, k)

    return np.array([_first(fair, lambda: _around(rng, X, 0.1)) for _ in range(m)])


def beside(rng, X, k, m, distance):
    """m queries, each that far from some row of X and with a clear k-th neighbour."""

    def draw():
        return rng.choice(X) + distance * _direction(rng, X)

    return np.array([_first(lambda query: _is_untied(X, query, k), draw) for _ in range(m)])


def only_untied(X, queries, k):
    """Those of the queries that have a clear k-th neighbour."""
    return queries[[_is_untied(X, query, k) for query in queries]]


def supported(rng, X, bandwidth, m):
    """m queries among the rows of X, each with enough weight around it to fix a plane."""
    design = np.column_stack([np.ones(len(X)), X])

    def fair(query):
        weights = np.exp(-0.5 * (_distances(X, query) / bandwidth) ** 2)
        gram = design.T @ (weights[:, None] * design)
        return weights.sum() > 0.1 and np.linalg.cond(gram) < WORST_CONDITION

    return np.array([_first(fair, lambda: _around(rng, X, 0)) for _ in range(m)])


def outside(rng, X, m, distance):
    """m queries beyond the rows of X, each at least that far from them all and hardly more."""
    queries = []
    for _ in range(m):
        direction = _direction(rng, X)
        queries.append(X[np.argmax(X @ direction)] + distance * direction)
    return np.array(queries)


def _first(fair, draw):
    for _ in range(ATTEMPTS):
        if fair(query := draw()):
            return query
    raise ValueError("found no fair query: use more rows, a wider bandwidth or another k")


def _around(rng, X, margin):
    low, high = X.min(axis=0), X.max(axis=0)
    return low + (high - low) * rng.uniform(-margin, 1 + margin, size=X.shape[1])


def _direction(rng, X):
    direction = rng.normal(size=X.shape[1])
    return direction / np.linalg.norm(direction)


def _distances(X, query):
    return np.linalg.norm(X - query, axis=1)


def _is_untied(X, query, k):
    distances = np.sort(_distances(X, query))
    return k == len(X) or distances[k - 1] < distances[k] * (1 - CLEAR_GAP)
