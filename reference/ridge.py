"""Ridge regression: least squares with a penalty on large coefficients."""

import math

import numpy as np
from numpy.typing import ArrayLike

from . import _checks as check
from ._checks import Array
from ._solver import Design, solve
from .least_squares import add_bias, squared_error


def norms(b: ArrayLike) -> tuple[int, float, float]:
    """Three measures of the size of b, leaving out its intercept b[0].

    b has shape (d + 1,). Return (L0, L1, L2): the number of non-zero entries, the sum of their
    absolute values, and the square root of the sum of their squares.

    Notes
    -----
    Only an exact zero counts as zero.
    """
    slopes = check.filled("b", check.vector("b", b))[1:]
    return int(np.count_nonzero(slopes)), float(np.abs(slopes).sum()), math.hypot(*slopes)


def ridge_cost(b: ArrayLike, X: ArrayLike, y: ArrayLike, lam: float) -> float:
    """(1/2) (sum of the squared errors) + (lam/2) (b[1]^2 + ... + b[d]^2).

    b has shape (d + 1,), intercept first; X has shape (n, d), with no column of ones; y has shape
    (n,). The intercept is not penalised. Return one number: a sum over the rows, not a mean.
    """
    design, lam = add_bias(X), check.non_negative("lam", lam)
    b = check.vector("b", b, design.shape[1])
    return squared_error(b, design, y) + lam / 2 * float(b[1:] @ b[1:])


def fit_ridge(X: ArrayLike, y: ArrayLike, lam: float) -> Array:
    """The b with the least ridge_cost, in closed form.

    X has shape (n, d), with no column of ones, y has shape (n,), and lam is zero or positive.
    Return b of shape (d + 1,), intercept first. The intercept is not penalised.

    Notes
    -----
    A positive lam makes b unique, also for singular or wide X; lam = 0 gives fit_with_intercept.
    """
    X, y = check.data(X, y)
    A = Design(add_bias(X))
    penalty = np.full(X.shape[1] + 1, check.non_negative("lam", lam))
    penalty[0] = 0
    return solve(A.T @ A + np.diag(penalty), A.T @ y)


def sgd_step(b: ArrayLike, x: ArrayLike, y: float, lam: float, alpha: float) -> Array:
    """One step of stochastic gradient descent, on the single row x with target y.

    b has shape (d + 1,), intercept first; x has shape (d,); y is a number. Every coefficient moves
    by the same error e, the old b's prediction for x minus y. The intercept becomes
    b[0] - alpha e. The coefficient b_j of feature x_j becomes (1 - alpha lam) b_j - alpha e x_j.
    Return the new b, of shape (d + 1,), and leave the old one unchanged.
    """
    x = check.vector("x", x)
    b = check.vector("b", b, len(x) + 1)
    lam, alpha = check.non_negative("lam", lam), check.non_negative("alpha", alpha)
    error = b[0] + b[1:] @ x - check.number("y", y)
    intercept = b[0] - alpha * error
    slopes = (1 - alpha * lam) * b[1:] - alpha * error * x
    return check.converged(np.concatenate([[intercept], slopes]))


def fit_ridge_sgd(X: ArrayLike, y: ArrayLike, lam: float, alpha: float, epochs: int) -> Array:
    """Fit ridge regression by stochastic gradient descent. Build on sgd_step.

    X has shape (n, d) and y (n,). Start from zeros. Each epoch takes one step per row, in order,
    with the same lam and alpha throughout. Return b of shape (d + 1,), intercept first; with
    epochs = 0 it is all zeros.

    Every step applies the whole penalty, so with a small alpha the result approaches
    fit_ridge(X, y, n * lam), not fit_ridge(X, y, lam).

    Notes
    -----
    An alpha so large that b overflows is refused.
    """
    X, y = check.data(X, y)
    lam, alpha = check.non_negative("lam", lam), check.non_negative("alpha", alpha)
    b = np.zeros(X.shape[1] + 1)
    with np.errstate(over="ignore", invalid="ignore"):
        for _ in range(check.integer("epochs", epochs)):
            for i in range(len(X)):
                b = sgd_step(b, X[i], y[i], lam, alpha)
    return b
