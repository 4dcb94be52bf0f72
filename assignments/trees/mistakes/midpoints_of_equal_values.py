"""Takes midpoints of the sorted values without dropping the repeats."""

import numpy as np


def best_split(X, y, min_leaf=1):
    best, least = None, np.inf
    for feature in range(X.shape[1]):
        values = np.sort(X[:, feature])
        for threshold in (values[:-1] + values[1:]) / 2:
            left, right = y[X[:, feature] <= threshold], y[X[:, feature] > threshold]
            if min(len(left), len(right)) < min_leaf:
                continue
            error = len(left) * left.var() + len(right) * right.var()
            if error < least:
                best, least = (feature, threshold), error
    return best
