"""Fits an intercept but leaves it out of the predictions."""

import numpy as np


class PolynomialRegression:
    def __init__(self, degree):
        self.degree = degree

    def expand(self, X):
        return np.column_stack([np.ones(len(X)), *(X**p for p in range(1, self.degree + 1))])

    def fit(self, X, y):
        self.coef_ = np.linalg.lstsq(self.expand(X), y, rcond=None)[0]
        return self

    def predict(self, X):
        return self.expand(X)[:, 1:] @ self.coef_[1:]
