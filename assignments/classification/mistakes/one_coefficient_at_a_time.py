"""Recomputes the probabilities after moving each coefficient."""

import numpy as np
from scipy.special import expit


def fit_logistic(X, labels, alpha, epochs):
    A = np.column_stack([np.ones(len(X)), X])
    b = np.zeros(A.shape[1])
    for _ in range(epochs):
        for j in range(len(b)):
            b[j] -= alpha * A[:, j] @ (expit(A @ b) - labels)
    return b
