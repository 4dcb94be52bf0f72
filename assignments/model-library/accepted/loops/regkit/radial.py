import math

import numpy as np
from regkit.base import Regressor


class RadialRidge(Regressor):
    def __init__(self, centres, width, lam):
        self.centres = centres
        self.width = width
        self.lam = lam

    def _bump(self, x, centre):
        return math.exp(-(math.dist(x, centre) ** 2) / (2 * self.width**2))

    def design(self, X):
        return np.array([[1] + [self._bump(x, centre) for centre in self.centres] for x in X])

    def fit(self, X, y):
        A = self.design(X)
        M = A.T @ A
        for j in range(1, len(M)):
            M[j, j] += self.lam
        self.coef_ = np.linalg.inv(M) @ A.T @ y
        return self

    def predict(self, X_new):
        return [sum(row * self.coef_) for row in self.design(X_new)]
