"""Measures each fit on its own training rows."""

import numpy as np


def cross_validate(x, y, degree, k):
    errors = []
    for fold in np.array_split(np.arange(len(x)), k):
        rest = np.delete(np.arange(len(x)), fold)
        coefficients = np.polyfit(x[rest], y[rest], degree)
        misses = np.polyval(coefficients, x[rest]) - y[rest]
        errors.append(np.mean(misses**2))
    return np.mean(errors)
