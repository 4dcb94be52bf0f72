"""Whole-array NumPy and SciPy, with each function built on the earlier ones."""

import numpy as np
from scipy import linalg


def add_bias(X):
    return np.insert(X, 0, 1, axis=1)


def squared_error(w, X, y):
    return np.linalg.norm(X @ w - y) ** 2 / 2


def gradient(w, X, y):
    return (X @ w - y) @ X


def fit_least_squares(X, y):
    return linalg.lstsq(X, y)[0]


def fit_with_intercept(X, y):
    return fit_least_squares(add_bias(X), y)


def fit_weighted(X, y, weights):
    root = np.sqrt(weights)
    return fit_least_squares(X * root[:, None], y * root)


def gaussian_regression(X, y, X_new):
    return add_bias(X_new) @ fit_with_intercept(X, y)
