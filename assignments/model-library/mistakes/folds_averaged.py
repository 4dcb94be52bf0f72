import numpy as np


def cross_validate(model, X, y, k):
    folds = [np.arange(len(y)) % k == fold for fold in range(k)]
    return np.mean([model.unfitted().fit(X[~f], y[~f]).error(X[f], y[f]) for f in folds])
