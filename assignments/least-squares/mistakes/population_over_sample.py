"""Divides cov_xy by n, while np.cov divides cov_xx by n - 1."""

import numpy as np


def gaussian_regression(X, y, X_new):
    centred = X - X.mean(axis=0)
    cov_xx = np.atleast_2d(np.cov(X.T))
    cov_xy = centred.T @ (y - y.mean()) / len(X)
    return y.mean() + (X_new - X.mean(axis=0)) @ np.linalg.solve(cov_xx, cov_xy)
