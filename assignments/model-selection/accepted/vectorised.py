"""Whole-array NumPy, with np.polyfit."""

import numpy as np


def mse(coefficients, x, y):
    return np.mean((np.polyval(coefficients, x) - y) ** 2)


def kfold_indices(n, k):
    return np.array_split(np.arange(n), k)


def cross_validate(x, y, degree, k):
    errors = []
    for fold in kfold_indices(len(x), k):
        coefficients = np.polyfit(np.delete(x, fold), np.delete(y, fold), degree)
        errors.append(mse(coefficients, x[fold], y[fold]))
    return np.mean(errors)


def select_degree(x, y, degrees, k):
    return degrees[np.argmin([cross_validate(x, y, degree, k) for degree in degrees])]


def learning_curve(x, y, x_test, y_test, degree, sizes):
    curves = np.empty((2, len(sizes)))
    for i, m in enumerate(sizes):
        coefficients = np.polyfit(x[:m], y[:m], degree)
        curves[:, i] = mse(coefficients, x[:m], y[:m]), mse(coefficients, x_test, y_test)
    return curves


def bias_variance(predictions, f_true, noise_var):
    bias = np.mean((predictions.mean(axis=0) - f_true) ** 2)
    variance = predictions.var(axis=0).mean()
    return np.array([bias, variance, bias + variance + noise_var])
