"""Predicting from the training rows near each query. All distances are Euclidean."""

import numpy as np
from numpy.typing import ArrayLike

from . import _checks as check
from ._checks import Array
from ._distances import excess_squared_distances, nearby_rows, without_negligible
from ._rounding import Mean
from ._solver import Design, solve


def knn_predict(X: ArrayLike, y: ArrayLike, X_new: ArrayLike, k: int) -> Array:
    """For each row of X_new, the mean y of the k nearest rows of X by Euclidean distance.

    X has shape (n, d), y (n,) and X_new (m, d); k is from 1 to n. Return shape (m,).

    Notes
    -----
    Of rows at the same distance, the earlier is the nearer.
    """
    X, y, X_new = check.data_and_queries(X, y, X_new)
    k = check.integer("k", k, 1, len(X))
    predictions = []
    for rows, distances in nearby_rows(X, X_new, k):
        nearest = np.argsort(distances, kind="stable")[:k]
        predictions.append(y[rows[nearest]].mean())
    return np.array(predictions)


def weighted_knn_predict(X: ArrayLike, y: ArrayLike, X_new: ArrayLike, k: int) -> Array:
    """For each row of X_new, the mean y of the k nearest rows of X, weighted by 1 / distance.

    X has shape (n, d), y (n,) and X_new (m, d); k is from 1 to n. Distance is Euclidean. A query at
    distance zero from one or more rows gets the mean y of those rows. Return shape (m,).

    Notes
    -----
    Of rows at the same distance, the earlier is the nearer. At distance zero every coinciding row
    counts, even if there are more than k.
    """
    X, y, X_new = check.data_and_queries(X, y, X_new)
    k = check.integer("k", k, 1, len(X))
    predictions = []
    for rows, distances in nearby_rows(X, X_new, k):
        if distances.min() == 0:
            predictions.append(y[rows[distances == 0]].mean())
        else:
            nearest = np.argsort(distances, kind="stable")[:k]
            predictions.append(np.average(y[rows[nearest]], weights=1 / distances[nearest]))
    return np.array(predictions)


def nadaraya_watson(X: ArrayLike, y: ArrayLike, X_new: ArrayLike, bandwidth: float) -> Array:
    """For each row of X_new, a weighted mean of all of y.

    A row of X at Euclidean distance r from the query has weight exp(-r^2 / (2 bandwidth^2)).
    X has shape (n, d), y (n,) and X_new (m, d); bandwidth is positive. Return shape (m,).

    Notes
    -----
    Far from the data the prediction tends to the y of the nearest row; it is never 0 / 0.
    """
    X, y, X_new = check.data_and_queries(X, y, X_new)
    bandwidth = check.width("bandwidth", bandwidth)
    predictions = []
    for query in X_new:
        weights = _kernel(X, query, bandwidth)
        predictions.append(weights @ y / weights.sum())
    return np.array(predictions)


def locally_linear(X: ArrayLike, y: ArrayLike, X_new: ArrayLike, bandwidth: float) -> Array:
    """For each row of X_new, fit a weighted linear model with an intercept and evaluate it there.

    The fit minimises the sum over all rows of weight * error^2, where a row of X at Euclidean
    distance r from the query has weight exp(-r^2 / (2 bandwidth^2)). X has shape (n, d), y (n,) and
    X_new (m, d); bandwidth is positive. Return shape (m,).

    Notes
    -----
    Where the rows that carry weight do not determine the slope, the shortest slope is used. So a
    query far enough away for all weights but one to underflow gets the y of the nearest row. A row
    with under 1e-24 of the weight of the second-nearest distinct point does not set a slope.
    """
    X, y, X_new = check.data_and_queries(X, y, X_new)
    bandwidth = check.width("bandwidth", bandwidth)
    predictions = []
    for query in X_new:
        weights = without_negligible(_kernel(X, query, bandwidth), X)
        # The best fit passes through the weighted means, which leaves only its slope to find.
        mean_x, mean_y = Mean(X, weights), Mean(y, weights)
        A = Design(mean_x.deviations(X))
        slope = solve(A.T * weights @ A, A.T * weights @ mean_y.deviations(y))
        predictions.append(mean_y.value + mean_x.deviations(query) @ slope)
    return np.array(predictions)


def _kernel(X: Array, query: Array, bandwidth: float) -> Array:
    """The Gaussian weight of each row of X, scaled so that the nearest row has weight 1.

    A common factor changes no weighted fit, and this one keeps the weights from all underflowing.
    """
    with np.errstate(over="ignore"):
        return np.exp(-excess_squared_distances(X, query) / (2 * bandwidth**2))
