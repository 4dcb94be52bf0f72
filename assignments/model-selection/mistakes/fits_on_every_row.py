"""Leaves the held-out rows in the fit."""

import numpy as np


def cross_validate(x, y, degree, k):
    errors = []
    for fold in np.array_split(np.arange(len(x)), k):
        coefficients = np.polyfit(x, y, degree)
        misses = np.polyval(coefficients, x[fold]) - y[fold]
        errors.append(np.mean(misses**2))
    return np.mean(errors)
