"""Inputs on which every sound way of solving least squares gives the same answer."""

import numpy as np

# Inverting the normal equations then leaves at least nine correct digits.
WORST_CONDITION = 1e6
ATTEMPTS = 1000


def features(rng, n, d, degree, low, high):
    """n rows between low and high whose powers up to degree are well-conditioned."""
    for _ in range(ATTEMPTS):
        X = np.column_stack([spaced(rng, n, low, high) for _ in range(d)])
        basis = np.column_stack([np.ones(n), *(X**p for p in range(1, degree + 1))])
        if n >= basis.shape[1] and np.linalg.cond(basis.T @ basis) < WORST_CONDITION:
            return X
    raise ValueError("the basis is ill-conditioned: lower the degree or move the range nearer 0")


def spaced(rng, n, low, high):
    """n values between low and high, uneven and shuffled, with no two close together."""
    cells = rng.permutation(n) + rng.uniform(0.2, 0.8, size=n)
    return low + (high - low) * cells / n


def off_nodes(rng, nodes, n, low, high):
    """n values between low and high, none so near a node that np.isclose takes it for one."""
    values = rng.uniform(low, high, size=10 * n + 20)
    clear = np.abs(values[:, None] - nodes).min(axis=1) > (high - low) / 200
    return values[clear][:n]
