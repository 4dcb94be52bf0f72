"""Weighted variances, a tree of trees and pinv. The last of two equally good splits wins."""

import numpy as np


def best_split(X, y, min_leaf=1):
    best, least = None, np.inf
    for j in range(X.shape[1]):
        values = np.unique(X[:, j])
        for threshold in values[:-1] + np.diff(values) / 2:
            left = X[:, j] <= threshold
            if min(left.sum(), (~left).sum()) >= min_leaf:
                error = left.mean() * np.var(y[left]) + (~left).mean() * np.var(y[~left])
                if error <= least:
                    best, least = [j, threshold], error
    return best


class RegressionTree:
    def __init__(self, max_depth, min_leaf=1, leaf="mean"):
        self.max_depth = max_depth
        self.min_leaf = min_leaf
        self.leaf = leaf

    def design(self, X):
        ones = np.ones((len(X), 1))
        return np.hstack([ones, X]) if self.leaf == "linear" else ones

    def fit(self, X, y):
        self.split = None
        if self.max_depth > 0 and not np.allclose(y, y[0]):
            self.split = best_split(X, y, self.min_leaf)
        if self.split is None:
            A = self.design(X)
            self.b = np.linalg.pinv(A.T @ A) @ A.T @ y.reshape(-1, 1)
            return self
        left = X[:, self.split[0]] <= self.split[1]
        settings = self.max_depth - 1, self.min_leaf, self.leaf
        self.left = RegressionTree(*settings).fit(X[left], y[left])
        self.right = RegressionTree(*settings).fit(X[~left], y[~left])
        return self

    def predict(self, X):
        if self.split is None:
            return self.design(X) @ self.b
        left = X[:, [self.split[0]]] <= self.split[1]
        return np.where(left, self.left.predict(X), self.right.predict(X))
