"""Cuts k folds of n // k rows, so that the leftover rows only ever train."""

import numpy as np


def cross_validate(x, y, degree, k):
    errors, size = [], len(x) // k
    for fold in np.arange(size * k).reshape(k, size):
        rest = np.delete(np.arange(len(x)), fold)
        coefficients = np.polyfit(x[rest], y[rest], degree)
        errors.append(np.mean((np.polyval(coefficients, x[fold]) - y[fold]) ** 2))
    return np.mean(errors)
