"""Sums the squared errors."""

import numpy as np


def learning_curve(x, y, x_test, y_test, degree, sizes):
    train, test = [], []
    for m in sizes:
        model = np.poly1d(np.polyfit(x[:m], y[:m], degree))
        train.append(np.sum((model(x[:m]) - y[:m]) ** 2))
        test.append(np.sum((model(x_test) - y_test) ** 2))
    return np.array(train), np.array(test)
