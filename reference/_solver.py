"""The one least-squares solver."""

import numpy as np

from ._checks import Array


def solve(X: Array, y: Array, weights: Array | None = None, penalty: Array | None = None) -> Array:
    """The shortest w that solves (X^T diag(weights) X + diag(penalty)) w = X^T diag(weights) y."""
    if weights is not None:
        X, y = np.sqrt(weights)[:, None] * X, np.sqrt(weights) * y
    if penalty is not None:
        X, y = np.vstack([X, np.diag(np.sqrt(penalty))]), np.append(y, 0 * penalty)
    return np.asarray(np.linalg.lstsq(X, y, rcond=None)[0])
