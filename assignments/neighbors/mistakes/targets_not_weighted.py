"""Scales the rows of the design matrix but not the targets."""

import numpy as np


def locally_linear(X, y, X_new, bandwidth):
    A = np.column_stack([np.ones(len(X)), X])
    predictions = []
    for query in X_new:
        w = np.exp(-((X - query) ** 2).sum(axis=1) / (2 * bandwidth**2))
        b = np.linalg.lstsq(np.sqrt(w)[:, None] * A, y, rcond=None)[0]
        predictions.append(b[0] + query @ b[1:])
    return np.array(predictions)
