"""Fits an intercept, but predicts with the slopes alone."""

import numpy as np


def locally_linear(X, y, X_new, bandwidth):
    A = np.column_stack([np.ones(len(X)), X])
    predictions = []
    for query in X_new:
        w = np.exp(-((X - query) ** 2).sum(axis=1) / (2 * bandwidth**2))
        b = np.linalg.pinv(A.T * w @ A) @ (A.T * w @ y)
        predictions.append(query @ b[1:])
    return np.array(predictions)
