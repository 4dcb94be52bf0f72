"""Never visits the first row."""

import numpy as np


def fit_ridge_sgd(X, y, lam, alpha, epochs):
    b = np.zeros(X.shape[1] + 1)
    for _ in range(epochs):
        for i in range(1, len(X)):
            error = b[0] + b[1:] @ X[i] - y[i]
            b[0] -= alpha * error
            b[1:] = (1 - alpha * lam) * b[1:] - alpha * error * X[i]
    return b
