"""Steps after every row."""

import numpy as np
from scipy.special import expit


def fit_logistic(X, labels, alpha, epochs):
    A = np.column_stack([np.ones(len(X)), X])
    b = np.zeros(A.shape[1])
    for _ in range(epochs):
        for row, label in zip(A, labels, strict=True):
            b -= alpha * (expit(row @ b) - label) * row
    return b
