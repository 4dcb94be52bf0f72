"""Removes the held-out rows by their x, and with them any row that repeats it."""

import numpy as np


def cross_validate(x, y, degree, k):
    errors = []
    for fold in np.array_split(np.arange(len(x)), k):
        rest = ~np.isin(x, x[fold])
        coefficients = np.polyfit(x[rest], y[rest], degree)
        misses = np.polyval(coefficients, x[fold]) - y[fold]
        errors.append(np.mean(misses**2))
    return np.mean(errors)
