"""Stops searching when the error first goes up."""

import numpy as np


def error_of(x, y, degree, k):
    errors = []
    for fold in np.array_split(np.arange(len(x)), k):
        coefficients = np.polyfit(np.delete(x, fold), np.delete(y, fold), degree)
        errors.append(np.mean((np.polyval(coefficients, x[fold]) - y[fold]) ** 2))
    return np.mean(errors)


def select_degree(x, y, degrees, k):
    best, least = None, np.inf
    for degree in degrees:
        error = error_of(x, y, degree, k)
        if error > least:
            break
        best, least = degree, error
    return best
