"""Leaves out the rows that equal the query, as if they were the query itself."""

import numpy as np


def locally_linear(X, y, X_new, bandwidth):
    A = np.column_stack([np.ones(len(X)), X])
    predictions = []
    for query in X_new:
        w = np.exp(-((X - query) ** 2).sum(axis=1) / (2 * bandwidth**2))
        w[(query == X).all(axis=1)] = 0
        b = np.linalg.pinv(A.T * w @ A) @ (A.T * w @ y)
        predictions.append(b[0] + query @ b[1:])
    return np.array(predictions)
