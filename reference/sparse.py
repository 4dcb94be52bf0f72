"""Penalties that set coefficients exactly to zero: L1 (the lasso) and L0 (best subset)."""

from itertools import combinations

import numpy as np
from numpy.typing import ArrayLike

from . import _checks as check
from ._checks import Array, Indices
from ._rounding import ROUNDING, Mean, first_least
from .least_squares import fit_least_squares, fit_with_intercept, squared_error

MOST_SUBSET_FEATURES = 15
# Features that may enter the lasso in one round. Most of a larger batch would only leave again.
BATCH = 16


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
    A, target = Mean(X).deviations(X), Mean(y).deviations(y)
    w = np.zeros(X.shape[1])
    # Each round ends on the least cost for its signs, so they recur only once nothing changes.
    seen = set()
    while (signs := np.sign(w).astype(np.int8).tobytes()) not in seen:
        seen.add(signs)
        residual = target - A @ w
        for j in _wanted_features(A, target, w, lam):
            # With the others fixed, the best w[j] is its least-squares value, shrunk towards 0.
            pull = A[:, j] @ residual
            w[j] = (pull - np.clip(pull, -lam, lam)) / (A[:, j] @ A[:, j])
            residual -= w[j] * A[:, j]
        used = np.flatnonzero(w)
        w[used] = _best_with_signs(A[:, used], target, w[used], lam)
    return np.append(y.mean() - X.mean(axis=0) @ w, w)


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
    # On the few rows of R, any slopes have the error that they have on the data with an intercept.
    table = np.column_stack([X, y])
    R = np.asarray(np.linalg.qr(Mean(table).deviations(table), mode="r"))
    A, target = R[:, :-1], R[:, -1]
    least_error = squared_error(fit_least_squares(A, target), A, target)
    subsets: list[list[int]] = []
    costs: list[float] = []
    for size in range(d + 1):
        if costs and least_error + lam * size >= min(costs):
            break
        for subset in map(list, combinations(range(d), size)):
            w = fit_least_squares(A[:, subset], target)
            subsets.append(subset)
            costs.append(squared_error(w, A[:, subset], target) + lam * size)
    best = subsets[first_least(costs, size=4 * float(np.linalg.norm(target)))]
    b = np.zeros(d + 1)
    b[[0, *(j + 1 for j in best)]] = fit_with_intercept(X[:, best], y)
    return b


def _wanted_features(A: Array, y: Array, w: Array, lam: float) -> Indices:
    """The unused features whose pull on the errors most exceeds lam, beyond rounding error."""
    lengths, y_length = np.linalg.norm(A, axis=0), np.linalg.norm(y)
    if not np.isfinite(lengths.sum() * y_length):
        raise ValueError("the squares of X or y overflow; rescale the data")
    excess = np.abs((y - A @ w) @ A) - lam
    noise = 16 * ROUNDING * (y_length + np.abs(w) @ lengths) * lengths
    wanted = np.flatnonzero((excess > noise) & (w == 0) & (lengths > 0))
    return wanted[np.argsort(-excess[wanted] / lengths[wanted], kind="stable")[:BATCH]]


def _best_with_signs(A: Array, y: Array, w: Array, lam: float) -> Array:
    """Move w to the least lasso cost that it can reach with no coefficient changing sign.

    With the signs fixed the cost is quadratic, so a Newton step lands on its minimum. If the step
    would take a coefficient through zero, it stops there and that feature drops out.
    """
    gram, xy = A.T @ A, A.T @ y
    while len(used := np.flatnonzero(w)):
        lengths, signs = np.sqrt(gram.diagonal()[used]), np.sign(w[used])
        values, vectors = np.linalg.eigh(gram[np.ix_(used, used)] / np.outer(lengths, lengths))
        vectors /= lengths[:, None]
        if values[0] > 16 * ROUNDING * len(used):
            descent = xy[used] - gram[used] @ w - lam * signs
            step, limit = vectors @ (descent @ vectors / values), 1.0
        else:  # Dependent features: this direction leaves the fit alone and lowers the penalty.
            step, limit = vectors[:, 0] * (-1 if vectors[:, 0] @ signs > 0 else 1), np.inf
        shrinking = np.flatnonzero(step * signs < 0)
        to_zero = -w[used[shrinking]] / step[shrinking]
        if not (to_zero <= limit).any():
            w[used] += step
            break
        w[used] += to_zero.min() * step
        w[used[shrinking[to_zero.argmin()]]] = 0
    return w
