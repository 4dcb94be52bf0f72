"""Numbers in any container as one array, and how far two arrays are apart."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from numgrade.records.suite import Rule
from numgrade.wire.values import Table

Array = NDArray[Any]
NUMBERS = (bool, int, float, complex)
_BLOCK = 2**13


def untable(value: Any) -> Any:
    if not isinstance(value, Table):
        return value
    if value.names is None:
        return value.columns[0]
    return np.column_stack(value.columns) if value.columns else np.empty((len(value.index), 0))


def as_array(value: Any) -> Array | None:
    """None unless it is a rectangle of numbers. Text is never read as a number."""
    value = untable(value)
    if isinstance(value, np.ndarray):
        return np.asarray(value) if value.dtype != object else as_array(value.tolist())
    if isinstance(value, NUMBERS):
        array = np.asarray(value)
        return array if array.dtype != object else np.asarray(_to_float(value))
    if not isinstance(value, list | tuple):
        return None
    if all(type(item) is float for item in value):
        return np.array(value, dtype=float)
    parts = []
    for item in value:
        part = as_array(item)
        if part is None or part.ndim >= 31:
            return None
        parts.append(part)
    if len({part.shape for part in parts}) == 1:
        return np.array(parts)
    # Some numbers bare and some in arrays of one element, as `[b0, X.T @ e]` gives.
    return np.array([p.item() for p in parts]) if all(p.size == 1 for p in parts) else None


def _to_float(whole: Any) -> float:
    try:
        return float(whole)
    except OverflowError:
        return float("inf") if whole > 0 else float("-inf")


def excess(got: Array, expected: Array, rule: Rule) -> Array:
    """Each element's error as a multiple of its tolerance, which only `expected` sets."""
    if expected.size <= _BLOCK or got.shape != expected.shape:
        return _excess(got, expected, rule)
    # In blocks, the temporaries stay in the processor's cache.
    ratios = np.empty(expected.shape)
    flat, a, b = ratios.ravel(), got.ravel(), expected.ravel()
    for block in (slice(start, start + _BLOCK) for start in range(0, flat.size, _BLOCK)):
        flat[block] = _excess(a[block], b[block], rule)
    return ratios


def _excess(got: Array, expected: Array, rule: Rule) -> Array:
    whole = expected.dtype.kind in "biu"
    with np.errstate(all="ignore"):
        wanted = expected.astype(np.result_type(expected, float), copy=False)
        relative = rule.rtol * np.abs(wanted)
        allowed = rule.atol + (np.minimum(relative, 0.25) if whole else relative)
        ratio: Array = np.abs(got - wanted) / allowed
        if whole and got.dtype.kind in "iu":  # above 2**53, different integers share a float
            ratio = np.where((ratio == 0) & (got != expected), 1 / allowed, ratio)
        if np.isnan(ratio).any():
            same = (got == expected) | (np.isnan(got) & np.isnan(wanted))
            ratio = np.where(np.isnan(ratio), np.where(same, 0.0, np.inf), ratio)
    return ratio


def in_order_of(got: Array, expected: Array, rule: Rule) -> Array:
    """The rows of `got`, each moved to where its nearest expected row is."""
    if got.ndim == 1 and "c" not in (got.dtype.kind, expected.dtype.kind):
        arranged = np.empty_like(got)
        arranged[np.argsort(expected, kind="stable")] = np.sort(got)
        return arranged
    rows, free = got.reshape(len(got), -1), np.arange(len(got))
    order = []
    for row in expected.reshape(len(got), -1):
        nearest = excess(rows[free], row, rule).max(axis=1).argmin()
        order.append(free[nearest])
        free = np.delete(free, nearest)
    return got[order]
