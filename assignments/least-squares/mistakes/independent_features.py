"""Keeps only the variances of the features."""

import numpy as np


def gaussian_regression(X, y, X_new):
    centred = X - X.mean(axis=0)
    cov_xx = np.diag(X.var(axis=0))
    cov_xy = centred.T @ (y - y.mean()) / len(X)
    return y.mean() + (X_new - X.mean(axis=0)) @ np.linalg.solve(cov_xx, cov_xy)
