"""The one entry to weighted and penalised least squares, which picks a route by shape."""

import numpy as np

from . import _exact as exact
from ._checks import Array
from ._exact import Pair
from ._factor import by_cholesky
from ._refine import Problem, solve_precisely

# With more columns than rows, a d by d matrix is avoided beyond WIDE where that is accurate, and
# beyond VERY_WIDE always.
WIDE, VERY_WIDE = 128, 512


def solve(X: Array, y: Array, weights: Array | None = None, penalty: Array | None = None) -> Array:
    """The shortest w that solves (X^T diag(weights) X + diag(penalty)) w = X^T diag(weights) y.

    The non-zero entries of penalty must be equal.
    """
    if penalty is not None and not penalty.any():
        penalty = None
    problem = Problem(X, y, penalty) if weights is None else _weighted(X, y, weights, penalty)
    if X.shape[1] > max(WIDE, len(X)):
        w = _by_dual(problem.X, problem.y, np.zeros(X.shape[1]) if penalty is None else penalty)
        if w is not None:
            return w
        if penalty is not None and X.shape[1] > VERY_WIDE:
            return _in_row_space(problem.X, problem.y, penalty)
    return solve_precisely(problem)[0]


def _weighted(X: Array, y: Array, weights: Array, penalty: Array | None) -> Problem:
    """Multiply each row by the root of its weight."""
    root = np.sqrt(weights)

    def lost() -> Pair:
        square, square_low = exact.two_product(root, root)
        root_low = (weights - square - square_low) / np.where(root > 0, 2 * root, 1)
        both = np.array([*X.T, y])
        low = exact.two_product(both, root)[1] + both * root_low
        return low[:-1].T, low[-1]

    return Problem(X * root[:, None], y * root, penalty, lost)


def _by_dual(X: Array, y: Array, penalty: Array) -> Array | None:
    """Solve for one number per row, from X X^T, if that matrix is well-conditioned.

    The penalised part of w is X^T a, where (X X^T + lam I) a is what the free columns leave of y.
    """
    lam = penalty.max()
    free = penalty < lam
    rest = X.compress(~free, axis=1)
    with np.errstate(all="ignore"):
        kernel = rest @ rest.T + lam * np.eye(len(X))
        scale = 1 / np.sqrt(kernel.diagonal())
        in_range = scale.min() > 1e-50 and scale.max() < 1e50
        factor = by_cholesky(kernel * scale * scale[:, None]) if in_range else None
    if factor is None or factor[1] > 1e-8:
        return None
    whitener = factor[0].T * scale
    free_columns = whitener @ X[:, free]
    w, a = np.zeros(len(penalty)), np.zeros(len(X))
    for _ in range(2):  # the second pass corrects the first
        residual = whitener @ (y - X @ w - lam * a)
        free_step = solve(free_columns, residual)
        step = (residual - free_columns @ free_step) @ whitener
        a += step
        w[free] += free_step
        w[~free] += step @ rest
    return w


def _in_row_space(X: Array, y: Array, penalty: Array) -> Array:
    """Ridge in an orthonormal basis of the rows, where the penalised part of w must lie."""
    free = penalty == 0
    basis, triangle = np.linalg.qr(X[:, ~free].T)
    size = len(triangle)
    penalties = np.append(np.full(size, penalty.max()), penalty[free])
    answer = solve_precisely(Problem(np.hstack([triangle.T, X[:, free]]), y, penalties))[0]
    w = np.empty(len(penalty))
    w[~free], w[free] = basis @ answer[:size], answer[size:]
    return w
