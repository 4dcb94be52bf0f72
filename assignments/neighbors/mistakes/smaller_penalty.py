"""Adds a constant to the diagonal to keep the matrix invertible."""

import numpy as np


def locally_linear(X, y, X_new, bandwidth):
    A = np.column_stack([np.ones(len(X)), X])
    predictions = []
    for query in X_new:
        w = np.exp(-((X - query) ** 2).sum(axis=1) / (2 * bandwidth**2))
        b = np.linalg.solve(A.T * w @ A + 1e-8 * np.eye(A.shape[1]), A.T * w @ y)
        predictions.append(b[0] + query @ b[1:])
    return np.array(predictions)
