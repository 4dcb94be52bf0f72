"""Adds the diagonal as a vector, which broadcasts to every row."""

import numpy as np


def fit_ridge(X, y, lam):
    A = np.column_stack([np.ones(len(X)), X])
    penalty = lam * np.ones(A.shape[1])
    penalty[0] = 0
    return np.linalg.pinv(A.T @ A + penalty) @ A.T @ y
