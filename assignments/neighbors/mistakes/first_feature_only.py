"""Measures distance in the first feature alone."""

import numpy as np


def locally_linear(X, y, X_new, bandwidth):
    A = np.column_stack([np.ones(len(X)), X])
    predictions = []
    for query in X_new:
        w = np.exp(-((X[:, 0] - query[0]) ** 2) / (2 * bandwidth**2))
        b = np.linalg.pinv(A.T * w @ A) @ (A.T * w @ y)
        predictions.append(b[0] + query @ b[1:])
    return np.array(predictions)
