"""Returns the folds' errors without averaging them."""

import numpy as np


def cross_validate(x, y, degree, k):
    errors = []
    for fold in np.array_split(np.arange(len(x)), k):
        rest = np.delete(np.arange(len(x)), fold)
        coefficients = np.polyfit(x[rest], y[rest], degree)
        misses = np.polyval(coefficients, x[fold]) - y[fold]
        errors.append(np.mean(misses**2))
    return errors
