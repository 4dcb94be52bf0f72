"""Standardises the test rows with their own mean and standard deviation."""

import numpy as np


def standardised(x):
    return (x - x.mean()) / (x.std() or 1)


def learning_curve(x, y, x_test, y_test, degree, sizes):
    train, test = [], []
    for m in sizes:
        powers = np.vander(standardised(x[:m]), degree + 1)
        w = np.linalg.lstsq(powers, y[:m], rcond=None)[0]
        train.append(np.mean((powers @ w - y[:m]) ** 2))
        test.append(np.mean((np.polyval(w, standardised(x_test)) - y_test) ** 2))
    return np.array(train), np.array(test)
