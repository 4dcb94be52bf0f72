"""Expanded distances, a diagonal weight matrix and pinv. The earlier row wins a tie."""

import numpy as np


def squared_distances(A, B):
    return np.maximum((A**2).sum(axis=1)[:, None] + (B**2).sum(axis=1) - 2 * A @ B.T, 0)


def knn_predict(X, y, X_new, k):
    predictions = np.zeros((len(X_new), 1))
    for i, squared in enumerate(squared_distances(X_new, X)):
        predictions[i] = np.mean(y[np.argsort(squared, kind="stable")[:k]])
    return predictions


def weighted_knn_predict(X, y, X_new, k):
    predictions = np.zeros(len(X_new))
    for i, distances in enumerate(np.sqrt(squared_distances(X_new, X))):
        coinciding = np.isclose(distances, 0)
        if coinciding.any():
            predictions[i] = y[coinciding].mean()
        else:
            rows = np.argsort(distances, kind="stable")[:k]
            predictions[i] = np.average(y[rows], weights=1 / distances[rows])
    return predictions


def nadaraya_watson(X, y, X_new, bandwidth):
    K = np.exp(-squared_distances(X_new, X) / (2 * bandwidth**2))
    return K @ y / K.sum(axis=1)


def locally_linear(X, y, X_new, bandwidth):
    A = np.hstack([np.ones((len(X), 1)), X])
    predictions = np.zeros(len(X_new))
    for i, squared in enumerate(squared_distances(X_new, X)):
        W = np.diag(np.exp(-squared / (2 * bandwidth**2)))
        b = np.linalg.pinv(A.T @ W @ A) @ A.T @ W @ y
        predictions[i] = b[0] + X_new[i] @ b[1:]
    return predictions
