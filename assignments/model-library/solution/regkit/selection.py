"""Choosing between models."""

import numpy as np


def cross_validate(model, X, y, k):
    """The error of `model` on each of k folds, when it is fitted to the other rows.

    Row i belongs to fold i % k, and 2 <= k <= n. `model` is any Regressor: use its methods, and
    fit copies of it. Return shape (k,).
    """
    # BEGIN SOLUTION
    errors = []
    for fold in range(k):
        held = np.arange(len(y)) % k == fold
        fitted = model.unfitted().fit(X[~held], y[~held])
        errors.append(fitted.error(X[held], y[held]))
    return np.array(errors)
    # END SOLUTION
