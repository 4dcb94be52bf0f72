"""Centres the weights on training row i instead of query i."""

import numpy as np


def locally_linear(X, y, X_new, bandwidth):
    A = np.column_stack([np.ones(len(X)), X])
    predictions = []
    for i, query in enumerate(X_new):
        w = np.exp(-((X - X[i]) ** 2).sum(axis=1) / (2 * bandwidth**2))
        b = np.linalg.pinv(A.T * w @ A) @ (A.T * w @ y)
        predictions.append(b[0] + query @ b[1:])
    return np.array(predictions)
