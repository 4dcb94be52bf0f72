import numpy as np
from regkit import radial


class RadialRidge(radial.RadialRidge):
    def predict(self, X_new):
        return np.asarray(self.design(X_new)) * self.coef_
