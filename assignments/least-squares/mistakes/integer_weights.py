"""Copies the weights into an integer matrix, which truncates them."""

import numpy as np


def fit_weighted(X, y, weights):
    W = np.diag([0] * len(X))
    for i, weight in enumerate(weights):
        W[i, i] = weight
    return np.linalg.pinv(X.T @ W @ X) @ X.T @ W @ y
