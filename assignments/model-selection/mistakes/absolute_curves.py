"""Reports mean absolute errors."""

import numpy as np


def learning_curve(x, y, x_test, y_test, degree, sizes):
    train, test = [], []
    for m in sizes:
        model = np.poly1d(np.polyfit(x[:m], y[:m], degree))
        train.append(np.mean(np.abs(model(x[:m]) - y[:m])))
        test.append(np.mean(np.abs(model(x_test) - y_test)))
    return np.array(train), np.array(test)
