"""Whole-array NumPy, with the intercept recovered by centring."""

import numpy as np


def norms(b):
    return tuple(np.linalg.norm(b[1:], order) for order in (0, 1, 2))


def ridge_cost(b, X, y, lam):
    errors = b[0] + X @ b[1:] - y
    return (errors @ errors + lam * norms(b)[2] ** 2) / 2


def fit_ridge(X, y, lam):
    mean_x, mean_y = X.mean(axis=0), y.mean()
    centred = X - mean_x
    slopes = np.linalg.solve(centred.T @ centred + lam * np.eye(X.shape[1]), centred.T @ y)
    return np.r_[mean_y - mean_x @ slopes, slopes]


def sgd_step(b, x, y, lam, alpha):
    row = np.r_[1, x]
    return b - alpha * ((row @ b - y) * row + lam * np.r_[0, b[1:]])


def fit_ridge_sgd(X, y, lam, alpha, epochs):
    b = np.zeros(X.shape[1] + 1)
    for _ in range(epochs):
        for row, target in zip(X, y, strict=True):
            b = sgd_step(b, row, target, lam, alpha)
    return b
