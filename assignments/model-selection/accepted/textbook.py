"""The normal equations with a pseudo-inverse, and masks for the folds."""

import numpy as np


def powers(x, degree):
    return np.column_stack([x**power for power in range(degree + 1)])


def fit(x, y, degree):
    A = powers(x, degree)
    return np.linalg.pinv(A.T @ A) @ A.T @ y


def mse(w, x, y):
    errors = powers(x, len(w) - 1) @ w - y
    return errors @ errors / len(y)


def kfold_indices(n, k):
    lengths = np.full(k, n // k)
    lengths[: n % k] += 1
    ends = np.cumsum(lengths)
    return [np.arange(end - length, end) for end, length in zip(ends, lengths, strict=True)]


def cross_validate(x, y, degree, k):
    total = 0
    for fold in kfold_indices(x.size, k):
        train = np.ones(x.size, dtype=bool)
        train[fold] = False
        total += mse(fit(x[train], y[train], degree), x[~train], y[~train])
    return total / k


def select_degree(x, y, degrees, k):
    return min(degrees, key=lambda degree: cross_validate(x, y, degree, k))


def learning_curve(x, y, x_test, y_test, degree, sizes):
    train_mse, test_mse = np.zeros(len(sizes)), np.zeros(len(sizes))
    for i, m in enumerate(sizes):
        w = fit(x[:m], y[:m], degree)
        train_mse[i] = mse(w, x[:m], y[:m])
        test_mse[i] = mse(w, x_test, y_test)
    return train_mse, test_mse


def bias_variance(predictions, f_true, noise_var):
    mean = np.mean(predictions, axis=0)
    variance = np.mean(np.mean(predictions**2, axis=0) - mean**2)
    total = np.mean((predictions - f_true) ** 2) + noise_var
    return np.mean((mean - f_true) ** 2), variance, total
