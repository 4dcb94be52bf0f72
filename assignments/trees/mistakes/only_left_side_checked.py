"""Lets the right side have fewer than min_leaf rows."""

import numpy as np


def best_split(X, y, min_leaf=1):
    best, least = None, np.inf
    for feature in range(X.shape[1]):
        order = np.argsort(X[:, feature], kind="stable")
        values, targets = X[order, feature], y[order]
        for i in range(min_leaf, len(y)):
            if values[i - 1] == values[i]:
                continue
            error = i * targets[:i].var() + (len(y) - i) * targets[i:].var()
            if error < least:
                best, least = (feature, (values[i - 1] + values[i]) / 2), error
    return best
