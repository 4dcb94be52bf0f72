"""Stops when a step hardly changes b."""

import numpy as np
from scipy.special import expit


def fit_logistic(X, labels, alpha, epochs):
    A = np.column_stack([np.ones(len(X)), X])
    b = np.zeros(A.shape[1])
    for _ in range(epochs):
        step = alpha * A.T @ (expit(A @ b) - labels)
        b -= step
        if np.linalg.norm(step) < 1e-6:
            break
    return b
