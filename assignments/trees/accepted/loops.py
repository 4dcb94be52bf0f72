"""Loops, lists and recursion on tuples. The first of two equally good splits wins."""

from itertools import pairwise


def mean(values):
    return sum(values) / len(values)


def squared_error(values):
    centre = mean(values)
    return sum((value - centre) ** 2 for value in values)


def best_split(X, y, min_leaf=1):
    best, least = None, float("inf")
    for feature in range(len(X[0])):
        pairs = [(float(row[feature]), float(target)) for row, target in zip(X, y, strict=True)]
        for low, high in pairwise(sorted({value for value, _ in pairs})):
            threshold = (low + high) / 2
            left = [target for value, target in pairs if value <= threshold]
            right = [target for value, target in pairs if value > threshold]
            if len(left) < min_leaf or len(right) < min_leaf:
                continue
            error = squared_error(left) + squared_error(right)
            if error < least:
                best, least = (feature, threshold), error
    return best


def least_squares(X, y):
    """Gauss-Jordan elimination on the normal equations, intercept first."""
    rows = [[1.0, *row, target] for row, target in zip(X, y, strict=True)]
    size = len(rows[0]) - 1
    system = [[sum(r[i] * r[j] for r in rows) for j in range(size + 1)] for i in range(size)]
    for i in range(size):
        system[i] = [value / system[i][i] for value in system[i]]
        for j in range(size):
            if j != i:
                factor = system[j][i]
                system[j] = [p - factor * q for p, q in zip(system[j], system[i], strict=True)]
    return [row[-1] for row in system]


class RegressionTree:
    def __init__(self, max_depth, min_leaf=1, leaf="mean"):
        self.max_depth = max_depth
        self.min_leaf = min_leaf
        self.leaf = leaf

    def grow(self, X, y, depth):
        split = best_split(X, y, self.min_leaf) if depth < self.max_depth else None
        if split is None:
            return least_squares(X, y) if self.leaf == "linear" else [mean(y)]
        feature, threshold = split
        left = [i for i in range(len(y)) if X[i][feature] <= threshold]
        right = [i for i in range(len(y)) if X[i][feature] > threshold]
        children = [self.grow(X[rows], y[rows], depth + 1) for rows in (left, right)]
        return feature, threshold, *children

    def fit(self, X, y):
        self.root = self.grow(X, y, 0)

    def predict(self, X):
        predictions = []
        for row in X:
            node = self.root
            while isinstance(node, tuple):
                feature, threshold, left, right = node
                node = left if row[feature] <= threshold else right
            predictions.append(node[0] + sum(b * row[j] for j, b in enumerate(node[1:])))
        return predictions
