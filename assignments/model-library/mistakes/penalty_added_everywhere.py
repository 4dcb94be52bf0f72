import numpy as np
from regkit import radial


class RadialRidge(radial.RadialRidge):
    def fit(self, X, y):
        A = np.asarray(self.design(X))
        penalties = np.r_[0, np.full(len(self.centres), self.lam)]
        self.coef_ = np.linalg.lstsq(A.T @ A + penalties, A.T @ y, rcond=1e-10)[0]
        return self
