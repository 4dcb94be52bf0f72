import numpy as np
from regkit import radial


class RadialRidge(radial.RadialRidge):
    def fit(self, X, y):
        A = np.asarray(self.design(X))
        self.coef_ = np.linalg.solve(A.T @ A + self.lam * np.eye(A.shape[1]), A.T @ y)
        return self
