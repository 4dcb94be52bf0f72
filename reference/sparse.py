"""Penalties that set coefficients exactly to zero: L1 (the lasso) and L0 (best subset)."""

import math
from itertools import combinations

import numpy as np
from numpy.typing import ArrayLike

from . import _checks as check
from ._checks import Array
from ._lasso import Lasso
from ._planes import compressed
from ._solver import solve
from ._ties import clearly_less
from .least_squares import fit_with_intercept, squared_error

MOST_SUBSET_FEATURES = 15


def fit_lasso(X: ArrayLike, y: ArrayLike, lam: float) -> Array:
    """The b that minimises (1/2) (sum of the squared errors) + lam (|b[1]| + ... + |b[d]|).

    X has shape (n, d), with no column of ones, y has shape (n,), and lam is zero or positive.
    Return b of shape (d + 1,), intercept first. The intercept is not penalised.

    Notes
    -----
    Coordinate descent finds which coefficients are non-zero, and their values are then solved for,
    so there is no tolerance to choose and unused features get exactly 0. If several b are equally
    good, one whose features are independent is returned. lam = 0 gives fit_with_intercept.
    """
    X, y = check.data(X, y)
    lam = check.non_negative("lam", lam)
    if lam == 0:
        return fit_with_intercept(X, y)
    lasso = Lasso(X, y, lam)
    w = np.zeros(X.shape[1])
    for features in lasso.features_to_update(w):
        for j in features:
            # With the others fixed, the best w[j] is its least-squares value, shrunk towards 0.
            column = lasso.gram(j)
            pull = lasso.xy[j] - column @ w + column[j] * w[j]
            w[j] = math.copysign(max(abs(pull) - lam, 0), pull) / column[j]
        lasso.solve_with_signs_of(w)
    return lasso.with_intercept(w)


def fit_best_subset(X: ArrayLike, y: ArrayLike, lam: float) -> Array:
    """The b that minimises (1/2) (sum of the squared errors) + lam (number of non-zero b[1:]).

    X has shape (n, d), with no column of ones, y has shape (n,), and lam is zero or positive.
    Return b of shape (d + 1,), intercept first. The intercept is not penalised.

    Notes
    -----
    The search is exhaustive, so more than 15 features are refused. Of subsets whose costs differ
    only by rounding, the smallest wins, then the one with the earliest features.
    """
    X, y = check.data(X, y)
    lam = check.non_negative("lam", lam)
    d = X.shape[1]
    if d > MOST_SUBSET_FEATURES:
        raise ValueError(
            f"X has {d} features, and trying all their subsets is practical only up to "
            f"{MOST_SUBSET_FEATURES}; use fit_lasso"
        )
    A, target = compressed(X, y)

    def error(subset: list[int]) -> float:
        return squared_error(solve(A[:, subset], target), A[:, subset], target)

    best: list[int] = []
    best_cost = worst_error = error(best)
    least_error = error(list(range(d)))
    for size in range(1, d + 1):
        if least_error + lam * size >= best_cost:
            break
        for subset in map(list, combinations(range(d), size)):
            cost = error(subset) + lam * size
            if clearly_less(cost, best_cost, worst_error):
                best, best_cost = subset, cost
    b = np.zeros(d + 1)
    b[[0, *(j + 1 for j in best)]] = fit_with_intercept(X[:, best], y)
    return b
