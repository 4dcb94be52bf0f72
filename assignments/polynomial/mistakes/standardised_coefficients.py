"""Standardises the features and does not convert coef_ back."""

import numpy as np


class PolynomialRegression:
    def __init__(self, degree):
        self.degree = degree

    def expand(self, X):
        X = (X - self.mean) / self.sd
        return np.column_stack([np.ones(len(X)), *(X**p for p in range(1, self.degree + 1))])

    def fit(self, X, y):
        self.mean, self.sd = X.mean(axis=0), X.std(axis=0)
        self.coef_ = np.linalg.lstsq(self.expand(X), y, rcond=None)[0]
        return self

    def predict(self, X):
        return self.expand(X) @ self.coef_
