"""Keeps the intercept out of coef_, as scikit-learn does."""

import numpy as np


class PolynomialRegression:
    def __init__(self, degree):
        self.degree = degree

    def expand(self, X):
        return np.column_stack([np.ones(len(X)), *(X**p for p in range(1, self.degree + 1))])

    def fit(self, X, y):
        b = np.linalg.lstsq(self.expand(X), y, rcond=None)[0]
        self.intercept_, self.coef_ = b[0], b[1:]
        return self

    def predict(self, X):
        return self.intercept_ + self.expand(X)[:, 1:] @ self.coef_
