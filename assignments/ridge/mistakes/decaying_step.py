"""Shortens the step after every epoch."""

import numpy as np


def fit_ridge_sgd(X, y, lam, alpha, epochs):
    b = np.zeros(X.shape[1] + 1)
    for epoch in range(epochs):
        step = alpha / (epoch + 1)
        for i in range(len(X)):
            error = b[0] + b[1:] @ X[i] - y[i]
            b[0] -= step * error
            b[1:] = (1 - step * lam) * b[1:] - step * error * X[i]
    return b
