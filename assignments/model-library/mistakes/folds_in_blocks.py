import numpy as np


def cross_validate(model, X, y, k):
    folds = [np.isin(range(len(y)), run) for run in np.array_split(range(len(y)), k)]
    return [model.unfitted().fit(X[~held], y[~held]).error(X[held], y[held]) for held in folds]
