"""Lists all the powers of one feature before the next feature."""

import numpy as np


class PolynomialRegression:
    def __init__(self, degree):
        self.degree = degree

    def expand(self, X):
        powers = [x**p for x in X.T for p in range(1, self.degree + 1)]
        return np.column_stack([np.ones(len(X)), *powers])

    def fit(self, X, y):
        self.coef_ = np.linalg.lstsq(self.expand(X), y, rcond=None)[0]
        return self

    def predict(self, X):
        return self.expand(X) @ self.coef_
