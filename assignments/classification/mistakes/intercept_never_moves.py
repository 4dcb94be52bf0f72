"""Updates the slopes alone."""

import numpy as np
from scipy.special import expit


def fit_logistic(X, labels, alpha, epochs):
    A = np.column_stack([np.ones(len(X)), X])
    b = np.zeros(A.shape[1])
    for _ in range(epochs):
        b[1:] -= alpha * X.T @ (expit(A @ b) - labels)
    return b
