"""Linear regression by least squares."""

import numpy as np
from numpy.typing import ArrayLike

from . import _checks as check
from ._checks import Array
from ._rounding import Mean
from ._solver import Design, refuse_drowned_rows, solve


def add_bias(X: ArrayLike) -> Array:
    """Put a column of ones in front of X.

    X has shape (n, d). Return a new array of shape (n, d + 1).
    """
    X = check.matrix("X", X)
    return np.column_stack([np.ones(len(X)), X])


def squared_error(w: ArrayLike, X: ArrayLike, y: ArrayLike) -> float:
    """Half the sum of the squared errors: (1/2) ||Xw - y||^2.

    w has shape (d,), X (n, d) and y (n,). Use X as given, without adding a column of ones.
    Return one number: a sum over the rows, not a mean.
    """
    X, y = check.data(X, y)
    w = check.vector("w", w, X.shape[1])
    errors = X @ w - y
    return float(errors @ errors / 2)


def gradient(w: ArrayLike, X: ArrayLike, y: ArrayLike) -> Array:
    """The gradient of squared_error with respect to w: X^T (Xw - y).

    w has shape (d,), X (n, d) and y (n,). Use X as given. Return shape (d,).
    """
    X, y = check.data(X, y)
    w = check.vector("w", w, X.shape[1])
    return X.T @ (X @ w - y)


def fit_least_squares(X: ArrayLike, y: ArrayLike) -> Array:
    """The w with the least squared_error, which solves the normal equations X^T X w = X^T y.

    X has shape (n, d) and y (n,). Use X as given: there is no intercept. Return shape (d,).

    Notes
    -----
    With dependent columns, or more columns than rows, many w fit equally well and the shortest is
    returned. Whether columns count as dependent does not depend on their units.
    """
    X, y = check.data(X, y)
    A = Design(X)
    return solve(A.T @ A, A.T @ y)


def fit_with_intercept(X: ArrayLike, y: ArrayLike) -> Array:
    """Fit y = b[0] + b[1] x_1 + ... + b[d] x_d by least squares.

    X has shape (n, d), with no column of ones, and y (n,). Return b of shape (d + 1,), intercept
    first. Build on add_bias and fit_least_squares.

    Notes
    -----
    Among equally good fits the shortest b is returned, the intercept counting towards its length.
    """
    return fit_least_squares(add_bias(X), y)


def fit_weighted(X: ArrayLike, y: ArrayLike, weights: ArrayLike) -> Array:
    """The w that minimises the sum over rows i of weights[i] (w . X[i] - y[i])^2.

    X has shape (n, d); y and weights have shape (n,). Weights are zero or positive. Use X as given:
    there is no intercept. Return shape (d,).

    Notes
    -----
    Among equally good fits the shortest w is returned. Negative or all-zero weights are refused,
    and so are weights so far apart that rows which the fit needs would be lost to rounding.
    """
    X, y = check.data(X, y)
    weights = check.weights(weights, len(X))
    refuse_drowned_rows(X, weights)
    A = Design(X)
    return solve(A.T * weights @ A, A.T * weights @ y)


def gaussian_regression(X: ArrayLike, y: ArrayLike, X_new: ArrayLike) -> Array:
    """Fit one Gaussian to the points (x, y), and predict the mean of y given x.

    That mean is mean_y + cov_yx cov_xx^-1 (x - mean_x), and it equals the prediction of the linear
    fit with an intercept. X has shape (n, d), y (n,) and X_new (m, d). Return shape (m,).

    Notes
    -----
    A singular cov_xx is inverted by its pseudo-inverse, so the prediction is flat along directions
    in which X does not vary.
    """
    X, y, X_new = check.data_and_queries(X, y, X_new)
    mean_x, mean_y = Mean(X), Mean(y)
    A = Design(mean_x.deviations(X))
    # Both covariances would be divided by n, which cancels.
    cov_xx, cov_xy = A.T @ A, A.T @ mean_y.deviations(y)
    return mean_y.value + mean_x.deviations(X_new) @ solve(cov_xx, cov_xy)
