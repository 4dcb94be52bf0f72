import numpy as np


def cross_validate(model, X, y, k):
    folds = np.resize(np.arange(k), len(y))
    errors = np.empty(k)
    for fold in range(k):
        fitted = model.unfitted().fit(X[folds != fold], y[folds != fold])
        errors[fold] = fitted.error(X[folds == fold], y[folds == fold])
    return errors
