"""Stores lam in an integer array, which truncates it."""

import numpy as np


def fit_ridge(X, y, lam):
    A = np.column_stack([np.ones(len(X)), X])
    diagonal = np.array([0] * A.shape[1])
    diagonal[1:] = lam
    penalty = np.diag(diagonal)
    return np.linalg.solve(A.T @ A + penalty, A.T @ y)
