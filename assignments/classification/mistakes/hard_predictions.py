"""Rounds each probability to a label before taking the error."""

import numpy as np


def fit_logistic(X, labels, alpha, epochs):
    A = np.column_stack([np.ones(len(X)), X])
    b = np.zeros(A.shape[1])
    for _ in range(epochs):
        b -= alpha * A.T @ ((A @ b >= 0) - labels)
    return b
