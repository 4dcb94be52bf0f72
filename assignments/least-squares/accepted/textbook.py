"""The formulas as printed, with inverses, a diagonal weight matrix and column vectors."""

import numpy as np


def add_bias(X):
    return np.hstack([np.ones((X.shape[0], 1)), X])


def squared_error(w, X, y):
    errors = X @ w.reshape(-1, 1) - y.reshape(-1, 1)
    return 0.5 * errors.T @ errors


def gradient(w, X, y):
    return X.T @ X @ w - X.T @ y


def fit_least_squares(X, y):
    return np.linalg.pinv(X.T @ X) @ X.T @ y.reshape(-1, 1)


def fit_with_intercept(X, y):
    return fit_least_squares(add_bias(X), y)


def fit_weighted(X, y, weights):
    W = np.diag(weights)
    return np.linalg.inv(X.T @ W @ X) @ X.T @ W @ y


def gaussian_regression(X, y, X_new):
    joint = np.column_stack([X, y])
    mean, cov = joint.mean(axis=0), np.cov(joint, rowvar=False)
    return mean[-1] + cov[-1, :-1] @ np.linalg.inv(cov[:-1, :-1]) @ (X_new - mean[:-1]).T
