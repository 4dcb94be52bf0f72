"""Predicting from the training rows near each query. All distances are Euclidean."""

import numpy as np
from numpy.typing import ArrayLike

from . import _checks as check
from ._checks import Array
from ._distances import blocks, excess_squared_distances
from ._nearest import mean_of_coinciding, nearest
from ._planes import local_planes


def knn_predict(X: ArrayLike, y: ArrayLike, X_new: ArrayLike, k: int) -> Array:
    """For each row of X_new, the mean y of the k nearest rows of X by Euclidean distance.

    X has shape (n, d), y (n,) and X_new (m, d); k is from 1 to n. Return shape (m,).

    Notes
    -----
    Of rows at the same distance, the earlier is the nearer.
    """
    X, y, X_new = check.data_and_queries(X, y, X_new)
    k = check.count("k", k, len(X))
    predictions = np.empty(len(X_new))
    for queries, neighbors, _ in nearest(X, X_new, k):
        predictions[queries] = y[neighbors].mean(axis=1)
    return predictions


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
    k = check.count("k", k, len(X))
    predictions = np.empty(len(X_new))
    for queries, neighbors, distances in nearest(X, X_new, k):
        with np.errstate(divide="ignore", invalid="ignore"):
            weights = 1 / distances
            predictions[queries] = (weights * y[neighbors]).sum(axis=1) / weights.sum(axis=1)
    on_a_row = np.isnan(predictions)  # an infinite weight gave inf / inf
    predictions[on_a_row] = mean_of_coinciding(X, y, X_new[on_a_row])
    return predictions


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
    predictions = np.empty(len(X_new))
    for queries in blocks(len(X_new), len(X)):
        weights = _kernel(X, X_new[queries], bandwidth)
        predictions[queries] = weights @ y / weights.sum(axis=1)
    return predictions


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
    predictions = np.empty(len(X_new))
    for queries in blocks(len(X_new), X.size):
        weights = _kernel(X, X_new[queries], bandwidth)
        predictions[queries] = local_planes(X, y, weights, X_new[queries])
    return predictions


def _kernel(X: Array, queries: Array, bandwidth: float) -> Array:
    """Gaussian weights, one row per query, scaled so that the nearest row of X has weight 1.

    A common factor changes no weighted fit, and this one keeps the weights from all underflowing.
    """
    with np.errstate(over="ignore"):
        return np.exp(excess_squared_distances(queries, X) / (-2 * bandwidth**2))
