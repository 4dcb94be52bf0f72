"""Uses the gradient for labels of -1 and 1."""

import numpy as np
from scipy.special import expit


def fit_logistic(X, labels, alpha, epochs):
    A = np.column_stack([np.ones(len(X)), X])
    b = np.zeros(A.shape[1])
    for _ in range(epochs):
        b += alpha * A.T @ (labels * expit(-labels * (A @ b)))
    return b
