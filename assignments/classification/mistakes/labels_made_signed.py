"""Turns the labels into -1 and 1, and keeps the gradient for 0 and 1."""

import numpy as np
from scipy.special import expit


def fit_logistic(X, labels, alpha, epochs):
    A = np.column_stack([np.ones(len(X)), X])
    b = np.zeros(A.shape[1])
    for _ in range(epochs):
        b -= alpha * A.T @ (expit(A @ b) - (2 * labels - 1))
    return b
