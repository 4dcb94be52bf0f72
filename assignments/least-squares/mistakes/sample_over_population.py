"""Divides cov_xy by n - 1 and cov_xx by n."""

import numpy as np


def gaussian_regression(X, y, X_new):
    centred = X - X.mean(axis=0)
    cov_xx = centred.T @ centred / len(X)
    cov_xy = centred.T @ (y - y.mean()) / (len(X) - 1)
    return y.mean() + (X_new - X.mean(axis=0)) @ np.linalg.solve(cov_xx, cov_xy)
