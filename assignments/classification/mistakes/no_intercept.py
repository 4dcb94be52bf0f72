"""Fits no intercept."""

import numpy as np
from scipy.special import expit


def fit_logistic(X, labels, alpha, epochs):
    b = np.zeros(X.shape[1])
    for _ in range(epochs):
        b -= alpha * X.T @ (expit(X @ b) - labels)
    return b
