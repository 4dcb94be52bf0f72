"""Run an epoch of a linear row-by-row update without one Python call per row.

A step that is linear in (b, y) maps b to A b + c, and so does any run of such steps. Stepping the
identity matrix through the rows finds that A and c. Separate runs of rows can be stepped side by
side in one array and multiplied together afterwards, and then every epoch is one small product.
"""

import math
from collections.abc import Callable
from functools import partial

import numpy as np

from ._checks import Array

Step = Callable[[Array, Array, Array], Array]

# The matrix costs d^2 per row; beyond this many features a plain loop is as fast.
MOST_FEATURES = 64
# Floats in the array of side-by-side runs, chosen to stay in the processor's cache.
WORKSPACE = 2**14


def epoch_of(step: Step, X: Array, y: Array) -> Callable[[Array], Array]:
    """The function that takes b through step(b, X[i], y[i]) for each row i in order."""
    if X.shape[1] > MOST_FEATURES:
        return partial(_walk, step, X, y)

    size = X.shape[1] + 2  # b, and a constant 1 to carry c
    runs = min(math.isqrt(8 * len(X)), len(X), WORKSPACE // size**2)
    whole = len(X) - len(X) % runs
    maps = [*_maps(step, X[:whole], y[:whole], runs)]
    if whole < len(X):
        maps.extend(_maps(step, X[whole:], y[whole:], len(X) - whole))
    epoch = np.eye(size)
    for run in maps:
        epoch = run @ epoch
    return lambda b: epoch[:-1, :-1] @ b + epoch[:-1, -1]


def _walk(step: Step, X: Array, y: Array, b: Array) -> Array:
    for x, target in zip(X, y, strict=True):
        b = step(b, x, target)
    return b


def _maps(step: Step, X: Array, y: Array, runs: int) -> Array:
    """[[A, c], [0, 1]] for each of so many equally long runs of rows."""
    length, size = len(X) // runs, X.shape[1] + 2
    maps = np.repeat(np.eye(size)[:, :, None], runs, axis=2)
    rows = X.reshape(runs, length, size - 2).transpose(1, 2, 0)[:, :, None].copy()
    # Only the last column, which becomes c, feels the targets.
    targets = (target * maps[-1] for target in y.reshape(runs, length).T)
    b = maps[:-1]
    for x, target in zip(rows, targets, strict=True):
        b = step(b, x, target)
    maps[:-1] = b
    return maps.transpose(2, 0, 1).copy()
