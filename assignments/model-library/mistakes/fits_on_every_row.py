import numpy as np


def cross_validate(model, X, y, k):
    folds = [np.arange(len(y)) % k == fold for fold in range(k)]
    return [model.unfitted().fit(X, y).error(X[held], y[held]) for held in folds]
