"""Adds lam to every entry of the matrix."""

import numpy as np


def fit_ridge(X, y, lam):
    A = np.column_stack([np.ones(len(X)), X])
    return np.linalg.pinv(A.T @ A + lam) @ A.T @ y
