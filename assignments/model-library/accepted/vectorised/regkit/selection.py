import numpy as np


def cross_validate(model, X, y, k):
    def held_out(fold):
        rows = np.s_[fold::k]
        fitted = model.unfitted().fit(np.delete(X, rows, axis=0), np.delete(y, rows))
        return fitted.error(X[rows], y[rows])

    return np.array([held_out(fold) for fold in range(k)])
