"""Multiplies each error by the derivative of the sigmoid."""

import numpy as np
from scipy.special import expit


def fit_logistic(X, labels, alpha, epochs):
    A = np.column_stack([np.ones(len(X)), X])
    b = np.zeros(A.shape[1])
    for _ in range(epochs):
        p = expit(A @ b)
        b -= alpha * A.T @ ((p - labels) * p * (1 - p))
    return b
