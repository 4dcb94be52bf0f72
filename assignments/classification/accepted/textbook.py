"""The formulas as printed, with a pseudo-inverse and column vectors."""

import numpy as np


def with_ones(X):
    return np.hstack([np.ones((X.shape[0], 1)), X])


def fit_classifier(X, labels):
    A = with_ones(X)
    return np.linalg.pinv(A.T @ A) @ A.T @ labels.reshape(-1, 1)


def classify(b, X):
    return (with_ones(X) @ b >= 0.5).astype(float)


def accuracy(labels, predicted):
    return 1 - np.sum(np.abs(labels - predicted)) / labels.size


def sigmoid(z):
    return np.exp(z) / (1 + np.exp(z))


def fit_logistic(X, labels, alpha, epochs):
    A, targets = with_ones(X), labels.reshape(-1, 1)
    b = np.zeros((A.shape[1], 1))
    for _ in range(epochs):
        b = b + alpha * A.T @ (targets - sigmoid(A @ b))
    return b
