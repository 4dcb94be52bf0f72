"""The formulas as printed, with a pseudo-inverse, column vectors and an update in place."""

import numpy as np


def with_ones(X):
    return np.hstack([np.ones((X.shape[0], 1)), X])


def norms(b):
    slopes = b[1:]
    return np.sum(slopes != 0), np.sum(np.abs(slopes)), np.sqrt(np.sum(slopes**2))


def ridge_cost(b, X, y, lam):
    errors = with_ones(X) @ b.reshape(-1, 1) - y.reshape(-1, 1)
    return 0.5 * errors.T @ errors + 0.5 * lam * np.sum(b[1:] ** 2)


def fit_ridge(X, y, lam):
    A = with_ones(X)
    D = np.eye(A.shape[1])
    D[0, 0] = 0
    return np.linalg.pinv(A.T @ A + lam * D) @ A.T @ y.reshape(-1, 1)


def sgd_step(b, x, y, lam, alpha):
    e = b[0] + np.dot(b[1:], x) - y
    b[0] -= alpha * e
    b[1:] *= 1 - alpha * lam
    b[1:] -= alpha * e * x
    return b


def fit_ridge_sgd(X, y, lam, alpha, epochs):
    n, d = X.shape
    b = np.zeros(d + 1)
    for step in range(epochs * n):
        b = sgd_step(b, X[step % n], y[step % n], lam, alpha)
    return b
