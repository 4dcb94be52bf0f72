"""Starts from ones."""

import numpy as np
from scipy.special import expit


def fit_logistic(X, labels, alpha, epochs):
    A = np.column_stack([np.ones(len(X)), X])
    b = np.ones(A.shape[1])
    for _ in range(epochs):
        b -= alpha * A.T @ (expit(A @ b) - labels)
    return b
