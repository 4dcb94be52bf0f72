"""Puts the distance, not its square, in the exponent."""

import numpy as np


def locally_linear(X, y, X_new, bandwidth):
    A = np.column_stack([np.ones(len(X)), X])
    predictions = []
    for query in X_new:
        w = np.exp(-np.linalg.norm(X - query, axis=1) / (2 * bandwidth**2))
        b = np.linalg.pinv(A.T * w @ A) @ (A.T * w @ y)
        predictions.append(b[0] + query @ b[1:])
    return np.array(predictions)
