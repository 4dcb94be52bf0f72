"""Passes alpha where lam belongs, and lam where alpha does."""

import numpy as np


def fit_ridge_sgd(X, y, lam, alpha, epochs):
    b = np.zeros(X.shape[1] + 1)
    for _ in range(epochs):
        for x, target in zip(X, y, strict=True):
            error = b[0] + b[1:] @ x - target
            b = np.r_[b[0] - lam * error, (1 - lam * alpha) * b[1:] - lam * error * x]
    return b
