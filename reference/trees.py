"""Regression trees: divide the rows by thresholds, and fit something simple to each part."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _checks as check
from ._checks import Array
from ._rounding import Mean, first_greatest, midpoint, standardised
from .least_squares import fit_least_squares


def best_split(X: ArrayLike, y: ArrayLike, min_leaf: int = 1) -> tuple[int, float] | None:
    """The split of the rows that leaves the least total squared error about the two sides' means.

    X has shape (n, d) and y (n,). Return (feature, threshold): rows with X[:, feature] <= threshold
    go left and the others right. The thresholds to try are the midpoints between distinct
    neighbouring values of a feature. Each side must keep at least min_leaf rows. Return the best
    allowed split even if it gains nothing, and None only if no split is allowed.

    Notes
    -----
    Splits whose errors differ only by rounding are tied; the lowest feature wins, then the lowest
    threshold.
    """
    X, y = check.data(X, y)
    min_leaf = check.integer("min_leaf", min_leaf, 1)
    order = np.argsort(X.T)
    values, y = np.sort(X.T), standardised(y)

    # Entry [feature, i] describes the cut between that feature's sorted values i and i + 1.
    left_rows = np.arange(1, len(y))
    right_rows = len(y) - left_rows
    left_sum = np.cumsum(y[order], axis=1)[:, :-1]
    right_sum = y.sum() - left_sum
    allowed = (values[:, :-1] < values[:, 1:]) & (np.minimum(left_rows, right_rows) >= min_leaf)
    if not allowed.any():
        return None

    # A side's squared error is sum(y^2) - sum(y)^2 / rows, and no cut changes the total of y^2.
    gain = left_sum**2 / left_rows + right_sum**2 / right_rows
    feature, i = first_greatest(np.where(allowed, gain, -np.inf))
    return feature, midpoint(values[feature, i], values[feature, i + 1])


class RegressionTree:
    """A tree grown by applying best_split to the rows, then to each side, and so on.

    A node becomes a leaf at depth max_depth, or when best_split returns None. The root has depth 0,
    so max_depth 0 is a single leaf. With leaf="mean" a leaf predicts the mean y of its rows; with
    leaf="linear" it predicts by least squares, with an intercept, on its rows. The splits are the
    same for both. A second fit replaces the first, and two trees share nothing.

    Notes
    -----
    A node whose y are all equal is not split further, which changes no prediction. A linear leaf
    whose rows do not determine the slope uses the shortest one, so a leaf of one row is flat.
    """

    def __init__(self, max_depth: int, min_leaf: int = 1, leaf: str = "mean") -> None:
        """Remember the settings. min_leaf is passed to best_split; leaf is "mean" or "linear"."""
        self.max_depth = check.integer("max_depth", max_depth)
        self.min_leaf = check.integer("min_leaf", min_leaf, 1)
        self.leaf = check.choice("leaf", leaf, "mean", "linear")

    def fit(self, X: ArrayLike, y: ArrayLike) -> "RegressionTree":
        """Grow the tree on X of shape (n, d) and y of shape (n,). Return self."""
        X, y = check.data(X, y)
        self._features = X.shape[1]
        self._root = _Node()
        # A list, not recursion: a lopsided tree can be deeper than Python's call stack.
        pending = [(self._root, X, y, 0)]
        while pending:
            node, X, y, depth = pending.pop()
            may_split = depth < self.max_depth and np.ptp(y)
            node.split = best_split(X, y, self.min_leaf) if may_split else None
            if node.split is None:
                node.leaf = _Leaf(X, y, linear=self.leaf == "linear")
                continue
            left = _goes_left(X, *node.split)
            node.left, node.right = _Node(), _Node()
            pending.append((node.left, X[left], y[left], depth + 1))
            pending.append((node.right, X[~left], y[~left], depth + 1))
        return self

    def predict(self, X: ArrayLike) -> Array:
        """The prediction of the leaf that each row of X, of shape (m, d), reaches. Shape (m,)."""
        check.fitted(self, "_root")
        X = check.matrix("X", X, self._features)
        predictions = np.empty(len(X))
        pending = [(self._root, np.arange(len(X)))]
        while pending:
            node, rows = pending.pop()
            if node.split is None:
                predictions[rows] = node.leaf.predict(X[rows])
            elif len(rows):
                left = _goes_left(X[rows], *node.split)
                pending += [(node.left, rows[left]), (node.right, rows[~left])]
        return predictions


def _goes_left(X: Array, feature: int, threshold: float) -> NDArray[np.bool_]:
    return X[:, feature] <= threshold


class _Node:
    """A split with its two children or, if split is None, a leaf."""

    split: tuple[int, float] | None
    left: "_Node"
    right: "_Node"
    leaf: "_Leaf"


class _Leaf:
    """The mean of y or, if linear, the least-squares fit, which passes through the means."""

    def __init__(self, X: Array, y: Array, linear: bool) -> None:
        self.mean_x, self.mean_y = Mean(X), Mean(y)
        self.slope = np.zeros(X.shape[1])
        if linear:
            self.slope = fit_least_squares(self.mean_x.deviations(X), self.mean_y.deviations(y))

    def predict(self, X: Array) -> Array:
        return self.mean_y.value + self.mean_x.deviations(X) @ self.slope
