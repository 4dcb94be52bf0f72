"""Reuses the training basis in predict."""

import numpy as np


class PolynomialRegression:
    def __init__(self, degree):
        self.degree = degree

    def expand(self, X):
        return np.column_stack([np.ones(len(X)), *(X**p for p in range(1, self.degree + 1))])

    def fit(self, X, y):
        self.basis = self.expand(X)
        self.coef_ = np.linalg.lstsq(self.basis, y, rcond=None)[0]
        return self

    def predict(self, X):
        return self.basis @ self.coef_
