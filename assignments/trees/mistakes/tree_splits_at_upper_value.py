"""Keeps the upper of two neighbouring values as its threshold, and not their midpoint."""

import numpy as np


class RegressionTree:
    def __init__(self, max_depth, min_leaf=1, leaf="mean"):
        self.max_depth, self.min_leaf, self.leaf = max_depth, min_leaf, leaf

    def design(self, X):
        return np.c_[np.ones(len(X)), X] if self.leaf == "linear" else np.ones((len(X), 1))

    def fit(self, X, y):
        self.split = best_split(X, y, self.min_leaf) if self.max_depth else None  # noqa: F821
        if self.split is None:
            self.b = np.linalg.lstsq(self.design(X), y, rcond=None)[0]
            return self
        left = X[:, self.split[0]] <= self.split[1]
        feature = self.split[0]
        self.split = feature, X[~left, feature].min()
        settings = self.max_depth - 1, self.min_leaf, self.leaf
        self.left = RegressionTree(*settings).fit(X[left], y[left])
        self.right = RegressionTree(*settings).fit(X[~left], y[~left])
        return self

    def predict(self, X):
        if self.split is None:
            return self.design(X) @ self.b
        left = X[:, self.split[0]] < self.split[1]
        return np.where(left, self.left.predict(X), self.right.predict(X))
