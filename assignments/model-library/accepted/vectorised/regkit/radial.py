import numpy as np

from . import base, distances


class RadialRidge(base.Regressor):
    def __init__(self, centres, width, lam):
        self.centres, self.width, self.lam = centres, width, lam

    def design(self, X):
        squares = distances.squared_distances(X / self.width, self.centres / self.width)
        return np.insert(np.exp(-0.5 * squares), 0, 1, axis=1)

    def fit(self, X, y):
        c = len(self.centres)
        A = np.vstack([self.design(X), np.sqrt(self.lam) * np.eye(c + 1)[1:]])
        self.coef_ = np.linalg.lstsq(A, np.r_[y, np.zeros(c)], rcond=None)[0]
        return self

    def predict(self, X_new):
        return np.dot(self.design(X_new), self.coef_)
