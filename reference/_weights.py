"""Refuse weights under which rows that the fit needs would be lost in the others' rounding."""

import numpy as np
from numpy.typing import ArrayLike

from . import _checks as check
from ._checks import Array
from ._factor import noise_floor

# Weights within this ratio cannot raise the condition number by more than its root.
HARMLESS_RATIO = 1e8
# Past this condition number, heavy rows that disagree cost two digits for each further one.
WORST_CONDITION = 1e9


def usable_weights(value: ArrayLike, X: Array) -> Array:
    """Any ratio will do if the heavier rows determine the fit by themselves."""
    weights = check.vector("weights", value, len(X))
    lightest, heaviest = weights.min(), weights.max()
    if lightest < 0 or heaviest == 0:
        raise ValueError("weights must be zero or positive, and at least one must be positive")
    if lightest == 0:
        lightest = weights.min(where=weights > 0, initial=heaviest)
    if heaviest / HARMLESS_RATIO > lightest and _drowns_rows(X[weights > 0], weights[weights > 0]):
        raise ValueError(
            f"weights run from {lightest:g} to {heaviest:g}, and the fit needs rows that are too "
            "light to survive rounding; bring the weights closer together"
        )
    return weights


def _drowns_rows(X: Array, weights: Array) -> bool:
    if not X.any():
        return False
    X = _scaled(X)
    plain = _singular_values(X)
    last = np.count_nonzero(plain > noise_floor(*X.shape)) - 1
    weighted = _singular_values(_scaled(X * np.sqrt(weights)[:, None]))
    # Columns that are nearly dependent whatever the weights are not the weights' fault.
    return bool(weighted[last] < min(1 / WORST_CONDITION, plain[last] / 100))


def _scaled(X: Array) -> Array:
    return np.asarray(np.ldexp(X, -np.frexp(np.abs(X).max(axis=0))[1]))


def _singular_values(X: Array) -> Array:
    """As fractions of the largest."""
    values = np.linalg.svd(X, compute_uv=False)
    return np.asarray(values / values[0])
