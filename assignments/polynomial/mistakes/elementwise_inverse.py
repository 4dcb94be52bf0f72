"""Writes ** -1 for a matrix inverse."""

import numpy as np


class PolynomialRegression:
    def __init__(self, degree):
        self.degree = degree

    def expand(self, X):
        return np.column_stack([np.ones(len(X)), *(X**p for p in range(1, self.degree + 1))])

    def fit(self, X, y):
        Z = self.expand(X)
        self.coef_ = (Z.T @ Z) ** -1 @ Z.T @ y
        return self

    def predict(self, X):
        return self.expand(X) @ self.coef_
