"""A right solution by another route: it centres the data, where the reference adds a column."""

import numpy as np


def norms(b):
    slopes = list(b)[1:]
    return sum(s != 0 for s in slopes), sum(map(abs, slopes)), sum(s * s for s in slopes) ** 0.5


def ridge_cost(b, X, y, lam):
    residuals = y - b[0] - X @ b[1:]
    return (residuals @ residuals + lam * norms(b)[2] ** 2) / 2


def fit_ridge(X, y, lam):
    U, s, Vt = np.linalg.svd(X - X.mean(axis=0), full_matrices=False)
    slopes = Vt.T @ (s / (s**2 + lam) * (U.T @ (y - y.mean())))
    return [y.mean() - X.mean(axis=0) @ slopes, *slopes]


def sgd_step(b, x, y, lam, alpha):
    error = b[0] + x @ b[1:] - y
    return b - alpha * np.r_[error, error * x + lam * b[1:]]


def fit_ridge_sgd(X, y, lam, alpha, epochs):
    b = np.zeros(X.shape[1] + 1)
    for row in list(range(len(y))) * epochs:
        b = sgd_step(b, X[row], y[row], lam, alpha)
    return b
