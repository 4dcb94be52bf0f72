"""Least squares in exact rational arithmetic, to measure the reference against."""

import math
from fractions import Fraction

import numpy as np

rational = np.vectorize(
    lambda v: v if isinstance(v, Fraction) else Fraction(float(v)), otypes=[object]
)


def exact_solution(A, y, weights=None, penalty=None):
    """Solve the normal equations by elimination. A holds Fractions and has full rank."""
    weighted = A.T if weights is None else A.T * rational(weights)
    system = weighted @ np.column_stack([A, rational(y)])
    if penalty is not None:
        system[np.diag_indices(len(system))] += rational(penalty)
    for i in range(len(system)):
        pivot = system[i] / system[i, i]
        system -= np.outer(system[:, i], pivot)
        system[i] = pivot
    return system[:, -1]


def exact_basis(X, degree=1):
    X = rational(np.reshape(X, (len(X), -1)))
    return np.hstack([X[:, :1] ** 0, *(X**power for power in range(1, degree + 1))])


def digits(found, true):
    """Correct significant digits in the least accurate entry."""
    worst = max(abs(a - b) / abs(b) for a, b in zip(rational(found), true, strict=True))
    return -math.log10(max(worst, 1e-17))
