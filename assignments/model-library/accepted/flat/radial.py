import numpy as np

from .base import Regressor
from .distances import squared_distances


class RadialRidge(Regressor):
    def __init__(self, centres, width, lam):
        self.centres = centres
        self.width = width
        self.lam = lam

    def design(self, X):
        A = np.ones((len(X), len(self.centres) + 1))
        A[:, 1:] = np.exp(-squared_distances(X, self.centres) / 2 / self.width**2)
        return A

    def fit(self, X, y):
        bumps = self.design(X)[:, 1:]
        means = bumps.mean(axis=0)
        U, s, Vt = np.linalg.svd(bumps - means, full_matrices=False)
        slopes = Vt.T @ (s / (s**2 + self.lam) * (U.T @ (y - y.mean())))
        self.coef_ = np.r_[y.mean() - means @ slopes, slopes]
        return self

    def predict(self, X_new):
        return self.design(X_new) @ self.coef_[:, None]
