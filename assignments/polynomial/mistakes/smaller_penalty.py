"""Adds a constant to the diagonal to keep the matrix invertible."""

import numpy as np


class PolynomialRegression:
    def __init__(self, degree):
        self.degree = degree

    def expand(self, X):
        return np.column_stack([np.ones(len(X)), *(X**p for p in range(1, self.degree + 1))])

    def fit(self, X, y):
        Z = self.expand(X)
        self.coef_ = np.linalg.solve(Z.T @ Z + 1e-8 * np.eye(Z.shape[1]), Z.T @ y)
        return self

    def predict(self, X):
        return self.expand(X) @ self.coef_
