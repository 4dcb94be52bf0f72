"""Make choices that rounding error cannot sway."""

import math

import numpy as np
from numpy.typing import NDArray

from ._checks import Array

# Sums taken in different orders agree to well within this fraction.
TIED = 1e-12


def simplest_best(errors: dict[int, float], y: Array) -> int:
    """The lowest degree whose mean squared error in predicting y is tied for the least."""
    if not errors:
        raise ValueError("degrees is empty; expected at least one degree")
    rounding_in_y = 16 * math.ulp(np.abs(y).max())
    limit = math.sqrt(min(errors.values())) * (1 + TIED) + rounding_in_y
    return min(degree for degree, error in errors.items() if math.sqrt(error) <= limit)


def first_best(gain: Array, allowed: NDArray[np.bool_]) -> tuple[int, int]:
    """The first allowed (row, column) whose gain is tied for the greatest.

    The gains come from standardised targets, so one far below 1 is itself only rounding error.
    """
    gain = np.where(allowed, gain, -np.inf)
    tied = gain >= gain.max() * (1 - TIED) - TIED**2
    return divmod(int(tied.argmax()), int(gain.shape[1]))


def standardised(y: Array) -> Array:
    """y centred and scaled to about [-1, 1], so that sums of it neither cancel nor overflow."""
    result: Array = y - y[0]
    result -= result.sum() / len(y)
    result /= np.abs(result).max() or 1.0
    return result


def midpoint(low: float, high: float) -> float:
    """Halfway from low to high, but below high even when no float lies between them."""
    middle = low / 2 + high / 2
    return float(middle if low <= middle < high else low)


def clearly_less(cost: float, other: float, scale: float) -> bool:
    """Whether one squared error beats another by more than rounding, for targets of this size."""
    return math.sqrt(cost) < math.sqrt(other) * (1 - TIED) - TIED * math.sqrt(scale) / 100
