"""Cumulative sums, and a list of boxes for a tree. Of equal splits, the lowest cut wins."""

import numpy as np


def best_split(X, y, min_leaf=1):
    n = len(y)
    order = np.argsort(X, axis=0)
    values, targets = np.take_along_axis(X, order, axis=0), y[order]
    count = np.arange(1, n)[:, None]
    allowed = (np.diff(values, axis=0) > 0) & (count >= min_leaf) & (n - count >= min_leaf)
    if not allowed.any():
        return None
    sums = np.cumsum(targets, axis=0)[:-1]
    errors = y @ y - sums**2 / count - (y.sum() - sums) ** 2 / (n - count)
    i, feature = np.unravel_index(np.where(allowed, errors, np.inf).argmin(), errors.shape)
    return feature, values[i : i + 2, feature].mean()


def inside(X, low, high):
    return ((low < X) & (high >= X)).all(axis=1)


class RegressionTree:
    def __init__(self, max_depth, min_leaf=1, leaf="mean"):
        self.max_depth, self.min_leaf, self.leaf = max_depth, min_leaf, leaf

    def fit(self, X, y):
        d = X.shape[1]
        self.boxes = []
        pending = [(np.full(d, -np.inf), np.full(d, np.inf), 0)]
        while pending:
            low, high, depth = pending.pop()
            rows = inside(X, low, high)
            split = best_split(X[rows], y[rows], self.min_leaf) if depth < self.max_depth else None
            if split is not None:
                axis = np.arange(d) == split[0]
                pending.append((low, np.where(axis, split[1], high), depth + 1))
                pending.append((np.where(axis, split[1], low), high, depth + 1))
                continue
            centre, level, slopes = X[rows].mean(axis=0), y[rows].mean(), np.zeros(d)
            if self.leaf == "linear":
                slopes = np.linalg.lstsq(X[rows] - centre, y[rows] - level, rcond=None)[0]
            self.boxes.append((low, high, level - centre @ slopes, slopes))
        return self

    def predict(self, X):
        return sum(inside(X, low, high) * (b + X @ slopes) for low, high, b, slopes in self.boxes)
