import numpy as np
from regkit import radial


class RadialRidge(radial.RadialRidge):
    def design(self, X):
        squares = np.sum((X[:, None] - self.centres) ** 2, axis=2)
        return np.c_[np.ones(len(X)), np.exp(-(squares**2) / (2 * self.width**2))]
