"""Turn arguments into finite float64 values, or say what is wrong with them.

An array that needs no conversion is returned as it came, so callers must not write to it.
"""

import math
import numbers
from collections.abc import Iterable, Sized
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[np.float64]
Indices = NDArray[np.intp]
Items = TypeVar("Items", bound=Sized)


class Decimals(np.ndarray):
    """Marks an array of Decimals that the reference made itself. The checks let it through."""


def floats(name: str, value: ArrayLike, *, infinite: bool = False) -> Array:
    """Real numbers in any shape."""
    if isinstance(value, Decimals):
        return value
    try:
        array = np.asarray(value)
        if array.dtype.kind not in "biufO":
            raise TypeError(f"got dtype {array.dtype}")
        array = array.astype(np.float64, copy=False)
    except (TypeError, ValueError, OverflowError) as error:
        raise ValueError(f"{name} must be a rectangular array of real numbers: {error}") from None
    if not np.isfinite(array).all():
        bad = np.isnan(array) if infinite else ~np.isfinite(array)
        if bad.any():
            place = "".join(f"[{i}]" for i in np.argwhere(bad)[0])
            raise ValueError(f"{name}{place} is {array[bad][0]}; expected a finite number")
    return array


def matrix(name: str, value: ArrayLike, columns: int | None = None) -> Array:
    """One row per point. A flat array is one column."""
    array = floats(name, value)
    if array.ndim == 1:
        array = array[:, None]
    if array.ndim != 2 or columns not in (None, array.shape[1]):
        width = "d" if columns is None else columns
        raise ValueError(f"{name} has shape {np.shape(value)}, expected (n, {width})")
    return array


def vector(name: str, value: ArrayLike, length: int | None = None) -> Array:
    """A flat array. One column is flattened."""
    array = floats(name, value)
    if array.ndim == 2 and array.shape[1] == 1:
        array = array[:, 0]
    if array.ndim != 1 or length not in (None, len(array)):
        size = "n" if length is None else length
        raise ValueError(f"{name} has shape {np.shape(value)}, expected ({size},)")
    return array


def filled(name: str, values: Items) -> Items:
    if len(values) == 0:
        raise ValueError(f"{name} is empty; expected at least one entry")
    return values


def data(X: ArrayLike, y: ArrayLike, y_name: str = "y") -> tuple[Array, Array]:
    """At least one row of features, and a target for each."""
    X = filled("X", matrix("X", X))
    return X, vector(y_name, y, len(X))


def data_and_queries(X: ArrayLike, y: ArrayLike, X_new: ArrayLike) -> tuple[Array, Array, Array]:
    X, y = data(X, y)
    return X, y, matrix("X_new", X_new, X.shape[1])


def curve(x: ArrayLike, y: ArrayLike, suffix: str = "") -> tuple[Array, Array]:
    """At least one point in one variable."""
    x = filled(f"x{suffix}", vector(f"x{suffix}", x))
    return x, vector(f"y{suffix}", y, len(x))


def labelled(X: ArrayLike, labels: ArrayLike) -> tuple[Array, Array]:
    X, labels = data(X, labels, "labels")
    other = labels[(labels != 0) & (labels != 1)]
    if other.size:
        raise ValueError(f"labels must be 0 or 1, got {other[0]:g}")
    return X, labels


def weights(value: ArrayLike, rows: int) -> Array:
    array = vector("weights", value, rows)
    if array.min() < 0 or not array.any():
        raise ValueError("weights must be zero or positive, and at least one must be positive")
    return array


def distinct(name: str, value: ArrayLike) -> Array:
    array = filled(name, vector(name, value))
    if len(np.unique(array)) < len(array):
        raise ValueError(f"{name} must all differ")
    return array


def integer(name: str, value: object, least: int = 0, most: float = math.inf) -> int:
    if isinstance(value, bool) or not isinstance(value, int | np.integer):
        raise ValueError(f"{name} must be an integer, got {value!r}")
    if not least <= int(value) <= most:
        allowed = f"at least {least}" if most == math.inf else f"from {least} to {most}"
        raise ValueError(f"{name} must be {allowed}, got {value}")
    return int(value)


def integers(name: str, values: Iterable[int], least: int = 0, most: float = math.inf) -> list[int]:
    if not np.iterable(values):
        raise ValueError(f"{name} must be a sequence of integers, got {values!r}")
    return [integer(f"each of {name}", value, least, most) for value in values]


def number(name: str, value: object) -> float:
    if isinstance(value, np.ndarray) and value.ndim == 0:
        value = value.item()
    if not isinstance(value, numbers.Real) or not math.isfinite(value):
        raise ValueError(f"{name} must be a finite number, got {value!r}")
    return float(value)


def non_negative(name: str, value: object) -> float:
    result = number(name, value)
    if result < 0:
        raise ValueError(f"{name} must be zero or positive, got {value}")
    return result


def width(name: str, value: object) -> float:
    """A positive length whose square neither overflows nor vanishes."""
    result = number(name, value)
    if not 1e-150 <= result <= 1e150:
        raise ValueError(f"{name} must be positive (from 1e-150 to 1e150), got {value}")
    return result


def choice(name: str, value: str, *allowed: str) -> str:
    if value not in allowed:
        raise ValueError(f"{name} must be {' or '.join(map(repr, allowed))}, got {value!r}")
    return value


def fitted(model: object, attribute: str) -> None:
    if not hasattr(model, attribute):
        raise ValueError(f"this {type(model).__name__} is not fitted; call fit before predict")


def converged(b: Array) -> Array:
    if not np.isfinite(b).all():
        raise ValueError("the descent diverged until it overflowed; use a smaller alpha")
    return b
